// Weibull's distribution, whose upper tail is exp(-(x / scale)^shape).
// @provides weibull_power
// @depends ROUTINE extended extended_log extended_ratio extended_subtract extended_times is_usual_scale

/// shape log(x / scale), for a positive x.
ROUTINE extended weibull_power(double x, double shape, double scale) {
    const extended ratio = extended_ratio(x, scale);
    if (is_usual_scale(ratio.high) && is_usual_scale(x))
        return ratio.high == 1 && ratio.low == 0 ? extended_of(0)
                                                 : extended_times(extended_log(ratio), shape);
    return extended_times(extended_subtract(extended_log(extended_of(x)), extended_log(extended_of(scale))),
                          shape);
}

// @operation dweibull
// @provides dweibull
// @depends ENDLESS extended extended_add extended_exp extended_log no_density own_log weibull_power

ROUTINE double dweibull(double x, double shape, double scale, bool give_log) {
    if (isnan(x) || !(shape > 0 && scale > 0))
        return NOT_A_NUMBER;
    if (x < 0 || x == ENDLESS || (x == 0 && shape > 1))
        return no_density(give_log);
    if (x == 0)
        return shape < 1 ? ENDLESS : give_log ? 0 - own_log(scale) : 1 / scale;
    const extended power = weibull_power(x, shape, scale);
    const double hazard = extended_exp(power);
    if (hazard == ENDLESS || power.high == -ENDLESS)
        return no_density(give_log);
    const extended factor = extended_subtract(extended_log(extended_of(shape)), extended_log(extended_of(x)));
    const extended logarithm = extended_plus(extended_add(power, factor), -hazard);
    return give_log ? logarithm.high : extended_exp(logarithm);
}

// @operation pweibull
// @provides pweibull
// @depends NOT_A_NUMBER extended extended_exp tail_beyond tail_from_log weibull_power

ROUTINE double pweibull(double q, double shape, double scale, bool lower_tail, bool log_p) {
    if (isnan(q) || !(shape > 0 && scale > 0))
        return NOT_A_NUMBER;
    if (q <= 0)
        return tail_beyond(true, lower_tail, log_p);
    const extended power = weibull_power(q, shape, scale);
    if (lower_tail && log_p && power.high < -40)
        return power.high;
    return tail_from_log(-extended_exp(power), false, lower_tail, log_p);
}

// @operation qweibull
// @provides qweibull
// @depends ENDLESS extended extended_add extended_divide extended_exp extended_log is_probability
// @depends log_of_tail

ROUTINE double qweibull(double p, double shape, double scale, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !(shape > 0 && scale > 0))
        return NOT_A_NUMBER;
    const extended log_hazard = lower_tail && log_p && p < -40
                                    ? extended_of(p)
                                    : extended_log(extended_of(0 - log_of_tail(p, false, lower_tail, log_p)));
    if (isinf(log_hazard.high))
        return log_hazard.high < 0 ? 0 : ENDLESS;
    return extended_exp(
        extended_add(extended_divide(log_hazard, extended_of(shape)), extended_log(extended_of(scale))));
}

// @operation rweibull
// @provides rweibull
// @depends ENDLESS draws exp_rand own_exp own_log

FUNCTION double rweibull(draws *stream, double shape, double scale) {
    if (!(shape > 0 && shape < ENDLESS && scale > 0 && scale < ENDLESS))
        return scale == 0 && shape > 0 ? 0 : NOT_A_NUMBER;
    return scale * own_exp(own_log(exp_rand(stream)) / shape);
}
