// The beta distribution. A shape of 0 or infinity gives its limit, which has all its mass at one or two
// points.
// @provides beta_is_spread beta_atom
// @depends ENDLESS

FUNCTION bool beta_is_spread(double shape1, double shape2) {
    return shape1 > 0 && shape1 < ENDLESS && shape2 > 0 && shape2 < ENDLESS;
}

/// Where the mass of a limit is, unless both shapes are 0: then half is at each end.
FUNCTION double beta_atom(double shape1, double shape2) {
    return shape1 == shape2 ? 0.5 : shape1 < shape2 ? 0 : 1;
}

// @provides beta_share_of
// @depends same_bits

/// The x for which x / (1 - x) is `odds`.
FUNCTION double beta_share_of(double odds) {
    return odds > 1 ? 1 - 1 / (1 + odds) : odds / (1 + odds);
}

// @operation dbeta
// @hoists dbeta beta_density beta_law_of
// @provides dbeta
// @depends ENDLESS beta_atom beta_kernel beta_law beta_point extended extended_log extended_log1p
// @depends extended_multiply no_density own_log scaled_exp_of scaled_exp_value

FUNCTION double beta_density(const beta_law *law, double x, bool give_log) {
    const double a = law->a, b = law->b;
    if (isnan(x) || !(a >= 0 && b >= 0))
        return NOT_A_NUMBER;
    if (x < 0 || x > 1)
        return no_density(give_log);
    if (!beta_is_spread(a, b))
        return (a == 0 && b == 0 ? x == 0 || x == 1 : x == beta_atom(a, b)) ? ENDLESS : no_density(give_log);
    if (x == 0 || x == 1) {
        const double near = x == 0 ? a : b, other = x == 0 ? b : a;
        return near > 1 ? no_density(give_log) : near < 1 ? ENDLESS : give_log ? own_log(other) : other;
    }
    // A mere power keeps the uniform density at exactly 1, and the logarithm of those near it accurate.
    if (a == 1 || b == 1) {
        const extended power = extended_multiply(a == 1 ? extended_log1p(-x) : extended_log(extended_of(x)),
                                                 extended_sum(a * b, -1));
        return scaled_exp_value(scaled_exp_of(power, a * b), give_log);
    }
    const beta_point point = beta_point_at(law, x, 1 - x);
    return beta_kernel(law, &point, x * (1 - x), give_log);
}

FUNCTION double dbeta(double x, double shape1, double shape2, bool give_log) {
    const beta_law law = beta_law_of(shape1, shape2);
    return beta_density(&law, x, give_log);
}

// @operation pbeta
// @hoists pbeta beta_distribution beta_law_of
// @provides pbeta
// @depends LOG_2 NOT_A_NUMBER beta_atom beta_law beta_probability_at tail_beyond

FUNCTION double beta_distribution(const beta_law *law, double q, bool lower_tail, bool log_p) {
    if (isnan(q) || !(law->a >= 0 && law->b >= 0))
        return NOT_A_NUMBER;
    if (q <= 0 || q >= 1)
        return tail_beyond(q <= 0, lower_tail, log_p);
    if (law->a == 0 && law->b == 0)
        return log_p ? -LOG_2 : 0.5;
    if (!beta_is_spread(law->a, law->b))
        return tail_beyond(q < beta_atom(law->a, law->b), lower_tail, log_p);
    return beta_probability_at(law, q, 1 - q, lower_tail, log_p);
}

FUNCTION double pbeta(double q, double shape1, double shape2, bool lower_tail, bool log_p) {
    const beta_law law = beta_law_of(shape1, shape2);
    return beta_distribution(&law, q, lower_tail, log_p);
}

// @operation qbeta
// @hoists qbeta beta_quantile beta_law_of
// @provides qbeta
// @depends ENDLESS LOG_2 beta_atom beta_guess beta_law beta_root beta_share_of is_probability own_exp
// @depends own_log tail_target

FUNCTION double beta_quantile(const beta_law *law, double p, bool lower_tail, bool log_p) {
    const double a = law->a, b = law->b;
    if (!is_probability(p, log_p) || !(a >= 0 && b >= 0))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : 1;
    if (a == b && p == (log_p ? -LOG_2 : 0.5))
        return 0.5;
    if (!beta_is_spread(a, b))
        return a == 0 && b == 0 ? (target.is_lower ? 0 : 1) : beta_atom(a, b);
    const double log_f = beta_guess(law, target), guess = a / b * own_exp(log_f);
    const double odds =
        beta_root(law, 1, 1, guess > 0 && guess < ENDLESS ? guess : own_exp(log_f + own_log(a) - own_log(b)),
                  target, p, lower_tail, log_p);
    return beta_share_of(odds);
}

FUNCTION double qbeta(double p, double shape1, double shape2, bool lower_tail, bool log_p) {
    const beta_law law = beta_law_of(shape1, shape2);
    return beta_quantile(&law, p, lower_tail, log_p);
}

// @provides gamma_ratio_draw
// @depends ROUTINE draws exp_rand extended_of own_exp own_log rgamma scaled_exp unif_rand

/// For shapes above 1, by rejection from a log-logistic variate (Cheng, "Generating beta variates with
/// nonintegral shape parameters", 1978). Over 2 in 3 tries succeed. Its test cancels for huge shapes.
FUNCTION double cheng_ratio_draw(draws *stream, double a, double b) {
    const double sum = a + b, steepness = sqrt((a * (b - 1) + b * (a - 1)) / ((a - 1) + (b - 1)));
    double w = a;
    for (int turn = 0; turn < 64; turn++) {
        const double u = unif_rand(stream), log_height = own_log(4 * u * u * unif_rand(stream));
        const double v = own_log(u / (1 - u)) / steepness, rise = (a + steepness) * v - log_height;
        w = a * own_exp(v);
        if (rise >= w - a || rise >= sum * own_log((b + w) / sum))
            break;
    }
    return w / b;
}

/// The ratio of two gamma variates, as factor exp(exponent). One of a shape below 1 is one of the next shape
/// times a power of a uniform number (Stuart's theorem), which would underflow if it were worked out.
ROUTINE scaled_exp gamma_ratio_draw(draws *stream, double a, double b) {
    if (a > 1 && b > 1 && a + b < 1e6)
        return scaled_exp_of(extended_of(0), cheng_ratio_draw(stream, a, b));
    const double above = rgamma(stream, a < 1 ? a + 1 : a, 1), below = rgamma(stream, b < 1 ? b + 1 : b, 1);
    const double of_a = a < 1 ? exp_rand(stream) : 0, of_b = b < 1 ? exp_rand(stream) : 0,
                 least = a < b ? a : b;
    return scaled_exp_of(extended_of(least < 1 ? (of_b * (least / b) - of_a * (least / a)) / least : 0),
                         above / below);
}

// @operation rbeta
// @provides rbeta
// @depends NOT_A_NUMBER beta_atom beta_share_of draws gamma_ratio_draw own_exp own_log scaled_exp unif_rand

FUNCTION double rbeta(draws *stream, double shape1, double shape2) {
    if (!(shape1 >= 0 && shape2 >= 0))
        return NOT_A_NUMBER;
    if (shape1 == 0 && shape2 == 0)
        return unif_rand(stream) < 0.5 ? 0 : 1;
    if (!beta_is_spread(shape1, shape2))
        return beta_atom(shape1, shape2);
    const scaled_exp ratio = gamma_ratio_draw(stream, shape1, shape2);
    return beta_share_of(ratio.exponent.high == 0 ? ratio.factor
                                                  : own_exp(ratio.exponent.high + own_log(ratio.factor)));
}
