// Searches for quantiles. The language has no function pointers, so the caller has the loop and a search says
// where to look next. Each ends within a fixed number of steps, whatever it is told.
// @provides halfway_between
// @depends bits_of

/// The middle one of the doubles between two, so that 64 halvings tell any two apart.
FUNCTION double halfway_between(double low, double high) {
    const int64_t from = (int64_t)bits_of(fabs(low)), to = (int64_t)bits_of(fabs(high));
    if (low < 0 && high > 0)
        return 0;
    const double size = double_of((uint64_t)(from + (to - from) / 2));
    return high > 0 ? size : -size;
}

// For the root of a rising function:
//
//     root_search search = root_search_of(guess, low, high, 1e-8);
//     do {
//         error = f(search.x) - wanted;
//     } while (root_search_goes_on(&search, error, search.x - error / slope(search.x)));
//
// The root is then `search.x`. It takes at most 24 + 2 * 64 steps.
// @provides root_search root_search_of root_search_goes_on
// @depends NOT_A_NUMBER halfway_between

typedef struct root_search {
    double x, low, high; ///< The root is between the ends, which may be infinite and are never tried.
    double tolerance;    ///< A proposal that moves x by at most this share of itself is the last.
    int steps;
} root_search;

FUNCTION root_search root_search_of(double guess, double low, double high, double tolerance) {
    const root_search search = {guess > low && guess < high ? guess : halfway_between(low, high), low, high,
                                tolerance, 0};
    return search;
}

/// Only the sign of `error` counts. A proposal outside the ends, or NaN, gives way to a halving, and so does
/// every other one once they have had their chance. A root beyond the last double before an end is that end.
FUNCTION bool root_search_goes_on(root_search *search, double error, double proposal) {
    const int free_steps = 24;
    const double x = search->x;
    if (!(error > 0 || error < 0)) {
        search->x = error == 0 ? x : NOT_A_NUMBER;
        return false;
    }
    search->low = error < 0 ? x : search->low;
    search->high = error > 0 ? x : search->high;
    if (fabs(proposal - x) <= search->tolerance * fabs(x) && proposal >= search->low &&
        proposal <= search->high) {
        search->x = proposal;
        return false;
    }
    const double middle = halfway_between(search->low, search->high);
    if (!(middle > search->low && middle < search->high)) {
        const double other = error < 0 ? search->high : search->low;
        search->x = other == 0 || isinf(other) ? other : x;
        return false;
    }
    search->steps++;
    const bool is_trusted = search->steps <= free_steps || search->steps % 2 == 0;
    search->x = is_trusted && proposal > search->low && proposal < search->high ? proposal : middle;
    return true;
}

// For the least whole number at which a probability is reached:
//
//     count_search search = count_search_of(guess, least, most);
//     while (search.goes_on)
//         count_search_step(&search, is_reached(tail(search.x), p, lower_tail, log_p));
//
// The number is then `search.x`. A guess that is off by d takes about 2 log2(d) + 2 steps, and none takes
// over 120.
// @provides count_search count_search_of count_search_step
// @depends EPSILON halfway_between

typedef struct count_search {
    double x;
    double below, reached; ///< The number is above the first, and at most the second.
    double stride; ///< It doubles until the number is passed, or it is too long to help; then it is 0.
    int steps;
    bool was_reached, goes_on;
} count_search;

/// `least` is not negative. `most` may be infinite, and counts as reached.
FUNCTION count_search count_search_of(double guess, double least, double most) {
    const double whole = guess > least ? floor(guess < LARGEST ? guess : LARGEST) : least;
    const double before = most > 0x1p53 ? most * (1 - EPSILON / 2) : most - 1;
    const double last = before > least ? before : least, x = whole < last ? whole : last;
    const count_search search = {x, least - 1, most,        x * EPSILON > 1 ? floor(x * EPSILON) : 1,
                                 0, false,     least < most};
    return search;
}

FUNCTION void count_search_step(count_search *search, bool has_reached) {
    const int most_strides = 48;
    const double x = search->x;
    search->below = has_reached ? search->below : x;
    search->reached = has_reached ? x : search->reached;
    if ((search->steps > 0 && has_reached != search->was_reached) || search->steps >= most_strides)
        search->stride = 0;
    search->was_reached = has_reached;
    search->steps++;
    double next = has_reached ? x - search->stride : x + search->stride;
    search->stride *= 2;
    if (!(next > search->below && next < search->reached)) {
        const bool is_near = search->reached < 0x1p53;
        next = is_near ? search->below + floor((search->reached - search->below) / 2)
                       : ceil(halfway_between(search->below + 1, search->reached));
        search->stride = 0;
    }
    search->goes_on = next > search->below && next < search->reached;
    search->x = search->goes_on ? next : search->reached;
}
