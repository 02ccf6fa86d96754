// Cauchy's distribution, whose standard form has the upper tail atan(1 / z) / pi for a positive z.
// @operation dcauchy
// @provides dcauchy
// @depends LOG_PI NOT_A_NUMBER PI own_log

ROUTINE double dcauchy(double x, double location, double scale, bool give_log) {
    if (!(scale > 0))
        return NOT_A_NUMBER;
    const double distance_to = fabs(x - location), z = distance_to / scale;
    if (!(z > 1e10))
        return give_log ? -(LOG_PI + own_log(scale) + own_log1p(z * z)) : 1 / (PI * (1 + z * z)) / scale;
    return give_log ? own_log(scale) - 2 * own_log(distance_to) - LOG_PI
                    : scale / distance_to / PI / distance_to;
}

// @operation pcauchy
// @provides pcauchy
// @depends LOG_PI NOT_A_NUMBER PI own_atan own_log tail_from

ROUTINE double pcauchy(double q, double location, double scale, bool lower_tail, bool log_p) {
    if (!(scale > 0))
        return NOT_A_NUMBER;
    const double away = fabs(q - location), smaller = own_atan(scale / away) / PI;
    if (log_p && smaller < 1e-300 && (q < location) == lower_tail)
        return own_log(scale) - own_log(away) - LOG_PI;
    return tail_from(smaller, q < location, lower_tail, log_p);
}

// @provides standard_cauchy_quantile
// @depends centred_tail own_tanpi

FUNCTION double standard_cauchy_quantile(centred_tail tail) {
    const double tangent = own_tanpi(tail.smaller < 0.25 ? tail.smaller : tail.difference / 2);
    return tail.smaller < 0.25 ? copysign(1 / tangent, tail.difference) : tangent;
}

// @operation qcauchy
// @provides qcauchy
// @depends LOG_PI NOT_A_NUMBER centred_tail is_probability own_exp own_log standard_cauchy_quantile

ROUTINE double qcauchy(double p, double location, double scale, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !(scale >= 0))
        return NOT_A_NUMBER;
    if (scale == 0)
        return location;
    const centred_tail tail = centred_tail_of(p, lower_tail, log_p);
    const double log_smaller = log_p && p < -1 ? p : own_log(tail.smaller);
    // A small scale may bring back a quantile whose standard form overflows.
    if (log_smaller < -690)
        return location + copysign(own_exp(own_log(scale) - LOG_PI - log_smaller), tail.difference);
    return tail.difference == 0 ? location : location + scale * standard_cauchy_quantile(tail);
}

// @operation rcauchy
// @provides rcauchy
// @depends centred_tail_of draws moved_draw standard_cauchy_quantile unif_rand

FUNCTION double rcauchy(draws *stream, double location, double scale) {
    return moved_draw(standard_cauchy_quantile(centred_tail_of(unif_rand(stream), true, false)), location,
                      scale);
}
