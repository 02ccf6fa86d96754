// The inverse of the incomplete beta function. It works in s = log(x / y), whose density is log-concave, and
// so are both its tails.
// @provides beta_guess
// @depends ENDLESS beta_law own_exp own_log standard_normal_quantile tail_target

/// log F where the lower tail of F = (x / y) (b / a) is exp(log_p), from the first two terms of DLMF 8.17.8.
/// `second` gets the size of the second, which is small where this is good.
ROUTINE double beta_power_guess(const beta_law *law, double a, double b, double log_p, double *second) {
    const double ratio = a / b, spread = ratio > EPSILON ? (1 + 1 / ratio) * own_log1p(ratio) : 1;
    const double first = (log_p + own_log(a / law->root) - law->excess) / a - spread;
    *second = (1 + ratio) * a / (a + 1) * own_exp(first);
    return first - own_log(1 - (*second < 0.7 ? *second : 0.7));
}

/// An estimate of log F at the target. Away from the ends it is that of Paulson, "An approximate
/// normalization of the analysis of variance distribution", 1942.
ROUTINE double beta_guess(const beta_law *law, tail_target target) {
    const double a = target.is_lower ? law->a : law->b, b = target.is_lower ? law->b : law->a;
    const double z = standard_normal_quantile(target.p > 0 ? target.p : target.log_p, true, !(target.p > 0));
    const double of_a = 1.0 / 9 / a, of_b = 1.0 / 9 / b, rest_a = 1 - of_a, rest_b = 1 - of_b;
    const double room = rest_a * rest_a - of_a * z * z;
    const double cube_root = room / (rest_a * rest_b - z * sqrt(of_a * rest_b * rest_b + of_b * room));
    const bool is_usable = a > 0.25 && b > 0.25 && cube_root > 0;
    double guess = 3 * own_log(cube_root);
    if (!(is_usable && cube_root > 0.6)) {
        double second, other_second = ENDLESS, other = 0;
        const double own = beta_power_guess(law, a, b, target.log_p, &second);
        if (second > 0.3 && !is_usable)
            other = -beta_power_guess(law, b, a, own_log1p(-target.p), &other_second);
        if (second <= 0.3 || !is_usable)
            guess = other_second < second && other_second < 0.5 ? other : own;
    }
    return target.is_lower ? guess : -guess;
}

// @provides beta_step
// @depends EPSILON own_log1p

/// The change in s that makes up for `error` in the logarithm of a tail, whose derivative is `slope`. Near
/// the root it reverts the Taylor series to the fourth power, and further off it takes the slope to change
/// exponentially. `is_last` is set if the step leaves no error to speak of.
FUNCTION double beta_step(double a, double b, double x, double y, double lambda, bool is_far, double error,
                          double slope, bool *is_last) {
    const double e = -error / slope, c = a * x * y + b * x * y;
    // k is the derivative of log |slope|, and k1 is its own. Far out, lambda - slope cancels.
    const double k = is_far ? -c / lambda : lambda - slope, k1 = -c - slope * k;
    const double size_squared = e * e * (is_far ? 1 + k * k : 1 + k * k + c + fabs(slope * k));
    *is_last = size_squared < (is_far ? 1e-16 : 4e-6);
    if (is_far || !(size_squared < 0.5)) {
        const double bend = k * e;
        return e * (fabs(bend) < EPSILON ? 1 : bend > -0.98 ? own_log1p(bend) / bend : bend > -2 ? 4 : 1);
    }
    const double bend = k * e, bend1 = k1 * e * e,
                 bend2 = -c * e * e * (y - x) * e + error * (bend * bend + bend1);
    const double second = bend / 2, third = (bend * bend + bend1) * (1.0 / 6),
                 fourth = (bend * (bend * bend + 3 * bend1) + bend2) * (1.0 / 24);
    return e *
           (1 - second + (2 * second * second - third) + (5 * second * (third - second * second) - fourth));
}

// @provides beta_wanted_log
// @depends beta_law beta_log_share extended extended_log extended_multiply extended_plus extended_ratio
// @depends log1mexp

/// The logarithm that beta_series must give for its tail. With a tiny shape, the last digit of a tail spans
/// many of the root's.
FUNCTION extended beta_wanted_log(const beta_law *law, bool is_lower, double p, bool lower_tail, bool log_p) {
    if (log_p)
        return extended_of(is_lower == lower_tail ? p : log1mexp(-p));
    const extended tail = is_lower == lower_tail ? extended_of(p) : extended_sum(1, -p);
    const double a = is_lower ? law->a : law->b, b = is_lower ? law->b : law->a;
    if (!(b < 1e-4 && a * 0x1p-1000 < b && a >= b * 0x1p-60))
        return extended_log(tail);
    // With two, the tail is all but b / (a + b). The error of that logarithm is made to cancel.
    return extended_subtract(extended_log(extended_multiply(tail, extended_plus(extended_ratio(a, b), 1))),
                             beta_log_share(a, b));
}

// @provides beta_root
// @depends ENDLESS beta_law beta_point beta_point_of_odds beta_step beta_tail beta_tail_at beta_wanted_log
// @depends extended_exp extended_subtract own_exp own_expm1 own_log root_search tail_target

/// The v at which x / y = u v / w has the probability p, which is not that of an end. With u = 0, x / y is
/// v^2 / w. A root beyond the range of doubles is 0 or infinity.
ROUTINE double beta_root(const beta_law *law, double u, double w, double guess, tail_target target, double p,
                         bool lower_tail, bool log_p) {
    const double least = 0x1p-1074;
    root_search search = root_search_of(guess < least     ? least
                                        : guess > LARGEST ? LARGEST
                                                          : guess,
                                        0, ENDLESS, 0);
    double error, proposal;
    do {
        const double v = search.x;
        const beta_point point = beta_point_of_odds(law, u > 0 ? u : v, v, w);
        const beta_tail tail = beta_tail_at(law, &point);
        double slope = tail.slope, log_tail = tail.exponent.high;
        bool is_lower = tail.is_lower;
        if (tail.factor == 1) {
            error =
                extended_subtract(tail.exponent, beta_wanted_log(law, is_lower, p, lower_tail, log_p)).high;
        } else if (is_lower == target.is_lower) {
            error = (log_tail - target.log_p) + own_log(tail.factor);
        } else {
            const double other = tail.factor * extended_exp(tail.exponent);
            is_lower = target.is_lower;
            log_tail = own_log1p(-other);
            slope *= other / (1 - other);
            error = log_tail - target.log_p;
        }
        bool is_last;
        const double change = beta_step(law->a, law->b, point.x.high, point.y.high, point.lambda.high,
                                        log_tail < -1e7, error, is_lower ? slope : -slope, &is_last);
        const double scaled = u > 0 ? change : change / 2;
        proposal = fabs(scaled) < 0.5 ? v + v * own_expm1(scaled) : own_exp(own_log(v) + scaled);
        proposal = proposal < least && v > least       ? least
                   : proposal > LARGEST && v < LARGEST ? LARGEST
                                                       : proposal;
        search.tolerance = is_last ? 1 : EPSILON;
        error = is_lower ? error : -error;
    } while (root_search_goes_on(&search, error, proposal));
    return search.x;
}
