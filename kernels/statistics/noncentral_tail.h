// A tail of a non-central distribution, and the search for the point at which it is a given probability.
// @provides noncentral_tail
// @depends scaled_exp

/// A tail that is not near 1, and the size of its derivative by the logarithm of the point or of its odds.
typedef struct noncentral_tail {
    scaled_exp size, slope;
    double far_rate; ///< Their ratio, for where their exponents are too large to be subtracted.
    bool is_lower;
} noncentral_tail;

// @provides noncentral_tail_as
// @depends LEAST_NORMAL noncentral_tail scaled_exp_value tail_from

ROUTINE double noncentral_tail_as(const noncentral_tail *tail, bool lower_tail, bool log_p) {
    const double value = scaled_exp_value(tail->size, false);
    if (value < LEAST_NORMAL && log_p && tail->is_lower == lower_tail)
        return scaled_exp_value(tail->size, true);
    return tail_from(value, tail->is_lower, lower_tail, log_p);
}

// @provides mixture_tail
// @depends MIXTURE_LOWER ROUTINE mixture mixture_sum noncentral_tail scaled_exp_value

/// The tail on the point's side of the mean is near 1 only where a shape is tiny.
ROUTINE noncentral_tail mixture_tail(const mixture *mix, bool has_halves) {
    bool is_lower = mix->excess.high < 0;
    mixture_sums sums = mixture_sum(mix, has_halves, is_lower ? MIXTURE_LOWER : MIXTURE_UPPER);
    if ((mix->a + mix->m.high < 1 || mix->b < 1) && scaled_exp_value(sums.tail, false) > 0.9) {
        is_lower = !is_lower;
        sums = mixture_sum(mix, has_halves, is_lower ? MIXTURE_LOWER : MIXTURE_UPPER);
    }
    const double far_rate = (mix->a + mix->peak) * fabs(mix->tilt);
    const noncentral_tail tail = {sums.tail, sums.slope, far_rate, is_lower};
    return tail;
}

// @provides noncentral_search noncentral_search_of noncentral_search_goes_on
// @depends EPSILON extended_subtract noncentral_tail own_exp own_expm1 own_log root_search scaled_exp_value
// @depends tail_target

typedef struct noncentral_search {
    root_search root;
    tail_target target;
    double last_x, last_rate; ///< The rate is negative for an upper tail, and 0 before the first step.
} noncentral_search;

/// `end` is 1 for a search by the odds of the point, and otherwise infinite.
FUNCTION noncentral_search noncentral_search_of(tail_target target, double guess, double end) {
    const noncentral_search search = {root_search_of(guess, 0, end, 0), target, end, 0};
    return search;
}

/// Newton's method for the logarithm of the tail, bent as if its rate grew exponentially from the last point
/// to this one. That is exact both for a tail that is a power and for one that is an exponential.
ROUTINE bool noncentral_search_goes_on(noncentral_search *search, const noncentral_tail *tail, bool by_odds) {
    const bool is_same = tail->is_lower == search->target.is_lower;
    const double x = search->root.x, side = tail->is_lower ? 1 : -1;
    const double value = scaled_exp_value(tail->size, false),
                 wanted = is_same ? search->target.p : 1 - search->target.p;
    const double log_wanted = is_same ? search->target.log_p : own_log1p(-search->target.p);
    const bool is_plain = value > 1e-300 && wanted > 1e-300;
    const double miss = is_plain ? own_log(value / wanted) : scaled_exp_value(tail->size, true) - log_wanted;
    const double depth = is_plain ? -log_wanted - miss : -scaled_exp_value(tail->size, true);
    const double apart = extended_subtract(tail->slope.exponent, tail->size.exponent).high;
    const double rate =
        side * (depth < 1e12 ? own_exp(apart) * (tail->slope.factor / tail->size.factor) : tail->far_rate);
    const double newton = -miss / rate;
    double bend = -1;
    if (rate * side > 0 && search->last_rate * side > 0) {
        const double moved = own_log(x / search->last_x * (by_odds ? (1 - search->last_x) / (1 - x) : 1));
        bend = own_log(rate / search->last_rate) / moved * newton;
    } else if (miss < 1)
        bend = 0;
    // Failing a last point, or a bend that reaches the target, the depth is taken to grow exponentially.
    const double stride = !(bend > -0.9)       ? own_log(-log_wanted / depth) * depth / -rate
                          : fabs(bend) > 1e-10 ? newton * (own_log1p(bend) / bend)
                                               : newton;
    const double growth = own_exp(stride), rise = own_expm1(stride);
    const double proposal = fabs(stride) < 0.5 ? x + x * (by_odds ? rise * (1 - x) / (1 + x * rise) : rise)
                            : by_odds          ? x / (x + (1 - x) / growth)
                                               : x * growth;
    const double scale = depth > 1 ? depth : 1, most = by_odds ? 1 - EPSILON / 2 : LARGEST, least = 0x1p-1074;
    search->last_x = x;
    search->last_rate = rate;
    search->root.tolerance = fabs(miss) < 1e-7 * scale && fabs(stride) < 1e-7 ? 1
                             : fabs(stride) > 0                               ? EPSILON / 2
                                                                              : -1;
    const bool is_met = fabs(miss) <= EPSILON * (is_plain ? 1 : -log_wanted);
    return root_search_goes_on(&search->root, is_met ? 0 : side * miss,
                               proposal > most && x < most     ? most
                               : proposal < least && x > least ? least
                                                               : proposal);
}

// @provides mixture_guess
// @depends ROUTINE qnorm5 tail_target

/// A level near the quantile. X is taken for a gamma variable of the same mean and variance (Patnaik, 1949),
/// and the cube roots of it and of Y for normal ones (Wilson and Hilferty, 1931).
ROUTINE double mixture_guess(tail_target target, double a, double b, double m) {
    const double z = qnorm5(target.log_p, 0, 1, target.is_lower, true), mean = a + m;
    const double of_x = (1 + m / mean) / mean / 9, of_y = 1 / b / 9, pull = z / sqrt(of_x + of_y),
                 least = 0.1;
    const double above = 1 + of_x * (pull - 1), below = 1 - of_y * (pull + 1);
    const double root = (above > least ? above : least) / (below > least ? below : least);
    return mean * root * root * root;
}
