// Poisson mixtures of gamma and beta distributions, of which the non-central distributions are made
// (Abramowitz and Stegun, 26.4.25 and 26.6.20).
//
// X has the gamma distribution whose shape is `a` plus a Poisson count of mean m, and Y that of shape b. The
// lower tail is the chance that X is at most level Y / b, where Y / b is 1 for an infinite b. The slope is
// its derivative by log(level).
// @provides own_hypot
// @depends same_bits

/// For numbers that are not negative.
FUNCTION double own_hypot(double x, double y) {
    const double most = x > y ? x : y, least = x > y ? y : x;
    if (most > 0x1p-500 && most < 0x1p500)
        return sqrt(x * x + y * y);
    return least > 0 ? most * sqrt(1 + (least / most) * (least / most)) : most;
}

// @provides scaled_exp_times
// @depends LEAST_NORMAL extended extended_add extended_log scaled_exp scaled_exp_log

ROUTINE scaled_exp scaled_exp_times_far(scaled_exp x, double times, double over) {
    const extended log_ratio =
        extended_subtract(extended_log(extended_of(times)), extended_log(extended_of(over)));
    return scaled_exp_of(extended_add(scaled_exp_log(x), log_ratio), 1);
}

/// x times / over, with a factor from 2^-460 to 2^460. `times` may be 0.
FUNCTION scaled_exp scaled_exp_times(scaled_exp x, double times, double over) {
    const double product = x.factor * times, factor = product / over;
    if (factor > 0x1p-460 && factor < 0x1p460 && product > LEAST_NORMAL)
        return scaled_exp_of(x.exponent, factor);
    return scaled_exp_times_far(x, times, over);
}

// @provides scaled_exp_add
// @depends ENDLESS extended extended_exp extended_subtract scaled_exp

/// The factors are within the range that scaled_exp_times keeps.
ROUTINE scaled_exp scaled_exp_add(scaled_exp x, scaled_exp y) {
    if (x.exponent.high == -ENDLESS || y.exponent.high == -ENDLESS)
        return x.exponent.high == -ENDLESS ? y : x;
    const extended lead = extended_subtract(x.exponent, y.exponent);
    return lead.high > 0
               ? scaled_exp_of(x.exponent, x.factor + y.factor * extended_exp(extended_negate(lead)))
               : scaled_exp_of(y.exponent, y.factor + x.factor * extended_exp(lead));
}

// @provides scaled_exp_multiply
// @depends extended_add scaled_exp scaled_exp_times

FUNCTION scaled_exp scaled_exp_multiply(scaled_exp x, scaled_exp y) {
    return scaled_exp_times(scaled_exp_of(extended_add(x.exponent, y.exponent), x.factor), y.factor, 1);
}

// @provides mixture mixture_of
// @depends ROOT_2 ROUTINE beta_point extended extended_add extended_multiply own_hypot

typedef struct mixture {
    double a, b;
    extended m;
    beta_point at;   ///< x / y = level / b, so that x is 0 for an infinite b.
    extended reach;  ///< b x, or the level for an infinite b.
    extended excess; ///< reach - (a + m) y, which is positive above the mean.
    double peak;     ///< The count that matters most to the tail on this side of the mean.
    double tilt;     ///< peak / m - 1, accurate near 0.
    double shift;    ///< peak - m, likewise.
} mixture;

/// The peak is where two neighbouring terms are equal: peak (a + peak) = m x (a + b + peak).
ROUTINE mixture mixture_of(double a, double b, extended m, beta_point at, extended reach) {
    const extended excess =
        extended_subtract(reach, extended_add(extended_times(at.y, a), extended_multiply(at.y, m)));
    const double linear = a / 2 - m.high / 2 * at.x.high,
                 constant_root = sqrt(m.high) * ROOT_2 * sqrt(reach.high / 2 + a / 2 * at.x.high);
    const double root = own_hypot(fabs(linear), constant_root), middle = m.high / 4 + linear / 4 + root / 4;
    const double peak =
        linear > 0 ? constant_root * (constant_root / 2 / (root / 2 + linear / 2)) : root - linear;
    const mixture result = {a,
                            b,
                            m,
                            at,
                            reach,
                            excess,
                            peak,
                            excess.high / 4 / middle,
                            m.high > 0 ? excess.high * (m.high / 4 / middle) : 0};
    return result;
}

// @provides mixture_of_odds
// @depends BETA_FAR ENDLESS beta_law beta_point_of_odds beta_shape_of extended extended_multiply mixture

/// Where the level is u v / 2 and b is w / 2. All are positive, and u v / 2 is finite unless w is.
ROUTINE mixture mixture_of_odds(double a, extended m, double u, double v, double w) {
    const extended level = u > v ? extended_product(u / 2, v) : extended_product(u, v / 2);
    // A level that underflows is held by the beta's point, with a b that is as good as infinite.
    const double twice_b = w == ENDLESS && level.high < BETA_FAR ? LARGEST / 2 : w;
    const double b = beta_shape_of(twice_b);
    const beta_law shapes = {a, b, 0, 0, 0, false};
    const beta_point of_gamma = {{0, 0}, {1, 0}, {0, 0}, {0, 0}};
    const beta_point at = b < ENDLESS ? beta_point_of_odds(&shapes, u, v, twice_b) : of_gamma;
    return mixture_of(a, b, m, at,
                      at.x.high < 0.5 ? extended_multiply(level, at.y) : extended_times(at.x, b));
}

// @provides mixture_sums mixture_sums_empty MIXTURE_SLOPE MIXTURE_LOWER MIXTURE_UPPER MIXTURE_SPAN
// @depends ENDLESS scaled_exp

/// What is wanted of a sum: the slope alone, or a tail too.
#define MIXTURE_SLOPE 0
#define MIXTURE_LOWER 1
#define MIXTURE_UPPER 2

/// Counts that are more standard deviations than this from the peak add less than a rounding error.
#define MIXTURE_SPAN 8.5

typedef struct mixture_sums {
    scaled_exp tail, slope;
} mixture_sums;

FUNCTION mixture_sums mixture_sums_empty(void) {
    const mixture_sums sums = {{{-ENDLESS, 0}, 1}, {{-ENDLESS, 0}, 1}};
    return sums;
}

// @provides mixture_central
// @depends ENDLESS MIXTURE_LOWER beta_deviance beta_law beta_point beta_tail beta_tail_at extended
// @depends extended_plus gamma_law gamma_tail mixture poisson_term scaled_exp scaled_exp_times
// @depends scaled_exp_value

/// Of the central distribution with this shape. In place of the slope it gives that over the shape: the term
/// that the lower tail loses when the shape grows by one (DLMF 8.8.5 and 8.17.20).
ROUTINE mixture_sums mixture_central(const mixture *mix, double shape, int wanted) {
    const bool is_lower = wanted == MIXTURE_LOWER;
    mixture_sums sums = mixture_sums_empty();
    if (mix->b == ENDLESS) {
        sums.slope = poisson_term(shape, mix->reach);
        if (wanted == MIXTURE_SLOPE || shape == 0)
            return sums;
        const gamma_law law = gamma_law_of(shape, 1);
        const gamma_tail tail = gamma_tail_at(&law, mix->reach.high);
        sums.tail = tail.is_lower == is_lower
                        ? tail.size
                        : scaled_exp_of(extended_of(0), 1 - scaled_exp_value(tail.size, false));
        return sums;
    }
    const beta_law law = beta_law_of(shape, mix->b);
    const beta_point point = beta_point_of(&law, mix->at.x, mix->at.y, mix->at.far_log);
    if (wanted != MIXTURE_SLOPE) {
        const beta_tail tail = beta_tail_at(&law, &point);
        const scaled_exp size = scaled_exp_of(tail.exponent, tail.factor);
        sums.tail = tail.is_lower == is_lower
                        ? size
                        : scaled_exp_of(extended_of(0), beta_tail_as(&tail, is_lower, false));
        if (tail.factor > LEAST_NORMAL && tail.slope > LEAST_NORMAL) {
            sums.slope = scaled_exp_times(size, tail.slope, shape);
            return sums;
        }
    }
    const extended exponent = extended_plus(extended_negate(beta_deviance(&law, &point)), law.excess);
    sums.slope = scaled_exp_times(scaled_exp_of(exponent, law.root), 1, shape);
    return sums;
}

// @provides mixture_series
// @depends EPSILON MIXTURE_LOWER extended_negate mixture mixture_central poisson_term scaled_exp
// @depends scaled_exp_add scaled_exp_multiply scaled_exp_times

/// Sums over the counts `first`, `first` + 1 and so on, for a peak up to a few thousand. With Poisson weights
/// w and central terms t, the lower tail is the sum of t[k] (w[0] + ... + w[k]), and each central upper tail
/// is the one before it plus a term. So both run upwards with nothing subtracted. Only products of a weight
/// and a term are held, as multiples of the first, since each alone may leave a double's range.
ROUTINE mixture_sums mixture_series(const mixture *mix, double first, int wanted) {
    const double a = mix->a, m = mix->m.high, x = mix->at.x.high, base = mix->reach.high + a * x;
    const double least = floor(mix->peak - MIXTURE_SPAN * sqrt(mix->peak)),
                 start = first + (least > 0 ? least : 0);
    const double negligible = EPSILON / 8, slow_decay = 0.7;
    const bool is_lower = wanted == MIXTURE_LOWER, is_upper = wanted == MIXTURE_UPPER;
    double j = start, product = 1, slope = a + j, part = is_lower ? 1 : 0, parts = part, weight = 1,
           weights = 1;
    bool has_rest = false;
    for (int turn = 0; turn < 2000; turn++) {
        const double next = j + 1, of_weights = m / next, of_terms = (base + x * j) / (a + next);
        const double next_product = product * (of_weights * of_terms), slope_part = next_product * (a + next);
        part = is_lower ? part * of_terms + next_product : is_upper ? (part + product) * of_weights : 0;
        product = next_product;
        weight *= of_weights;
        j = next;
        slope += slope_part;
        parts += part;
        weights += weight;
        if (slope_part > negligible * slope)
            continue;
        has_rest = is_lower && (of_terms > slow_decay || x > slow_decay);
        if (has_rest || !(part > negligible * parts || (is_upper && weight > negligible * weights)))
            break;
    }
    const scaled_exp first_weight =
        start == 0 ? scaled_exp_of(extended_negate(mix->m), 1) : poisson_term(start, mix->m);
    const mixture_sums at_start = mixture_central(mix, a + start, is_upper ? wanted : MIXTURE_SLOPE);
    const scaled_exp unit = scaled_exp_multiply(first_weight, at_start.slope);
    mixture_sums sums = {unit, scaled_exp_times(unit, slope, 1)};
    if (wanted != MIXTURE_SLOPE)
        sums.tail = scaled_exp_times(unit, parts, 1);
    if (has_rest || is_upper) {
        const scaled_exp central = is_upper ? at_start.tail : mixture_central(mix, a + j + 1, wanted).tail;
        sums.tail = scaled_exp_add(sums.tail,
                                   scaled_exp_multiply(scaled_exp_times(first_weight, weights, 1), central));
    }
    // Where both shapes are tiny, the count 0 has a lower tail that dwarfs all the others'.
    if (is_lower && least > 0 && a + mix->b < 1e-3) {
        const scaled_exp none = scaled_exp_of(extended_negate(mix->m), 1);
        sums.tail =
            scaled_exp_add(sums.tail, scaled_exp_multiply(none, mixture_central(mix, a, wanted).tail));
    }
    return sums;
}

// @provides mixture_strides
// @depends LARGEST MIXTURE_SLOPE extended extended_add extended_poisson_exponent mixture mixture_central
// @depends poisson_count scaled_exp scaled_exp_add scaled_exp_multiply scaled_exp_times

/// For a large peak. The terms lie on a smooth bell, so by Poisson's summation formula a few of them, at a
/// stride of 0.65 standard deviations, have the sum of all.
ROUTINE mixture_sums mixture_strides(const mixture *mix, int wanted) {
    const double stride = 0.65 * sqrt(mix->peak);
    const bool is_near = fabs(mix->tilt) < 0.5;
    mixture_sums sums = mixture_sums_empty();
    for (int k = -13; k <= 13; k++) {
        const extended moved = extended_plus(extended_product(k, stride), is_near ? mix->shift : mix->peak);
        const extended count = is_near ? extended_add(mix->m, moved) : moved,
                       gap = is_near ? moved : extended_subtract(moved, mix->m);
        const poisson_count of = poisson_count_of(count.high);
        const scaled_exp weight =
            scaled_exp_of(extended_poisson_exponent(&of, count, mix->m, gap), of.factor * stride);
        const double sum = mix->a + count.high, shape = sum < LARGEST ? sum : LARGEST;
        const mixture_sums central = mixture_central(mix, shape, wanted);
        const scaled_exp slope = scaled_exp_times(central.slope, shape, 1);
        sums.slope = scaled_exp_add(sums.slope, scaled_exp_multiply(weight, slope));
        if (wanted != MIXTURE_SLOPE)
            sums.tail = scaled_exp_add(sums.tail, scaled_exp_multiply(weight, central.tail));
    }
    return sums;
}

// @provides mixture_depth
// @depends ENDLESS extended extended_add extended_deviance extended_multiply mixture

/// Minus the least value of the cumulant generating function of X - level Y / b. It is a sum of three
/// deviances, which an error in the peak changes only to second order.
FUNCTION extended mixture_depth(const mixture *mix) {
    const bool is_near = fabs(mix->tilt) < 0.5;
    const extended count = is_near ? extended_plus(mix->m, mix->shift) : extended_of(mix->peak),
                   shift = is_near ? extended_of(mix->shift) : extended_subtract(count, mix->m);
    const extended shape = extended_plus(count, mix->a), kept = extended_multiply(mix->at.y, shape),
                   gap = extended_subtract(mix->excess, extended_multiply(mix->at.y, shift));
    const extended mean = extended_add(mix->reach, extended_multiply(mix->at.x, shape));
    const extended depth = extended_add(count.high > 0 ? extended_deviance(count, mix->m, shift) : mix->m,
                                        extended_deviance(shape, mean, extended_negate(gap)));
    if (mix->b == ENDLESS)
        return depth;
    const extended other_mean = extended_add(kept, extended_times(mix->at.y, mix->b));
    return extended_add(depth, extended_deviance(extended_of(mix->b), other_mean, gap));
}

// @provides mixture_inversion
// @depends PI ROOT_2 ROUTINE extended extended_exp mixture mixture_depth mixture_sums own_cospi own_exp
// @depends own_hypot scaled_exp scaled_exp_times

/// For a + peak and b both large, and the tail on this side of the mean. It inverts the moment generating
/// function by the midpoint rule on the vertical line through the saddle point, in units of a standard
/// deviation, and adds what the rule misses of a pole that is near (Rice, "Distribution of quadratic forms in
/// normal random variables: evaluation by numerical integration", 1980; Trefethen and Weideman, "The
/// exponentially convergent trapezoidal rule", 2014).
ROUTINE mixture_sums mixture_inversion(const mixture *mix) {
    const double spacing = 0.6, side = mix->excess.high < 0 ? -1 : 1, shape = mix->a + mix->peak;
    const double of_y = shape / sqrt(mix->b),
                 deviation = own_hypot(ROOT_2 * sqrt(shape / 2 + mix->peak / 2), of_y);
    const double unit = 1 / deviation, y_share = of_y * unit, y_unit = y_share / sqrt(mix->b);
    // Entry k is cumulant k + 2 over its factorial.
    double series[26], power = 1, y_power = y_share * y_share;
    for (int k = 0; k < 26; k++) {
        series[k] = (mix->a * unit * unit * power + y_power) / (k + 2) + mix->peak * unit * unit * power;
        power *= side * unit;
        y_power *= -side * y_unit;
    }
    // Beyond this bound the depth is too great for a factor to show.
    const double distance = fabs(mix->tilt) * deviation, pole = distance < 1e100 ? distance : 1e100;
    double even[16] = {0}, odd[16] = {0}, tail = 0, slope = 0;
    for (int k = 24; k >= 0; k -= 2)
        for (int node = 0; node < 16; node++) {
            const double t = (node + 0.5) * spacing;
            even[node] = (even[node] + series[k]) * -(t * t);
            odd[node] = (odd[node] + series[k + 1]) * -(t * t);
        }
    for (int node = 0; node < 16; node++) {
        const double t = (node + 0.5) * spacing, lean = side * y_unit * t;
        const double size = own_exp(even[node]), turn = odd[node] * t / PI;
        const double real = size * own_cospi(turn), imaginary = size * own_sinpi(turn);
        tail += (real * pole + imaginary * t) / (pole * pole + t * t);
        slope += (real + imaginary * lean) / (1 + lean * lean);
    }
    const extended exponent = extended_negate(mixture_depth(mix));
    if (exponent.high > -30)
        tail += PI / spacing / extended_exp(exponent) / (1 + own_exp(2 * PI / spacing * pole));
    const scaled_exp height = scaled_exp_of(exponent, spacing / PI);
    const mixture_sums sums = {scaled_exp_times(height, tail, 1),
                               scaled_exp_times(height, slope, deviation / shape)};
    return sums;
}

// @provides mixture_sum
// @depends BETA_FAR ENDLESS mixture mixture_inversion mixture_series mixture_strides mixture_sums
// @depends scaled_exp_add

/// With `has_halves` the counts are 0, 1 / 2, 1 and so on, at half the weight. Far from 0 that changes
/// nothing.
ROUTINE mixture_sums mixture_sum(const mixture *mix, bool has_halves, int wanted) {
    const double large_shape = 200, most_for_series = 2000, far_from_zero = 80, shape = mix->a + mix->peak;
    if (shape > large_shape && mix->b > large_shape && mix->reach.high + mix->at.x.high * shape > BETA_FAR &&
        mix->at.y.high > BETA_FAR && shape < ENDLESS)
        return mixture_inversion(mix);
    if (mix->peak > most_for_series)
        return mixture_strides(mix, wanted);
    mixture_sums sums = mixture_series(mix, 0, wanted);
    if (has_halves && mix->peak < far_from_zero) {
        const mixture_sums halves = mix->m.high > 0 ? mixture_series(mix, 0.5, wanted) : mixture_sums_empty();
        sums.tail = scaled_exp_add(sums.tail, halves.tail);
        sums.slope = scaled_exp_add(sums.slope, halves.slope);
        sums.tail.factor /= 2;
        sums.slope.factor /= 2;
    }
    return sums;
}
