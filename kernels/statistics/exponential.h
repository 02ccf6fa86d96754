// The exponential distribution with mean `scale`. All but the density's rare cases are without a branch.
// @operation dexp
// @provides dexp usual_dexp
// @depends ENDLESS exp_times is_usual_scale own_exp own_log

FUNCTION double usual_dexp(double x, double scale, bool give_log) {
    const double exponent = x < 0 ? -ENDLESS : -x / scale;
    const double density = give_log ? exponent - own_log(scale) : exp_times(exponent, -0.0, 1 / scale);
    return is_usual_scale(scale) ? density : NOT_A_NUMBER;
}

ROUTINE double dexp(double x, double scale, bool give_log) {
    if (is_usual_scale(scale) || !(scale > 0))
        return usual_dexp(x, scale, give_log);
    const double logarithm = x < 0 ? -ENDLESS : -x / scale - own_log(scale);
    return give_log ? logarithm : own_exp(logarithm);
}

// @operation pexp
// @provides pexp usual_pexp
// @depends ENDLESS LOG_2 log_plus own_exp own_expm1

FUNCTION double usual_pexp(double q, double scale, bool lower_tail, bool log_p) {
    const double hazard = q <= 0 ? 0 : q / scale, lower = 0 - own_expm1(-hazard);
    double tail = log_p ? 0 - hazard : own_exp(-hazard);
    if (lower_tail && log_p) {
        // The logarithm is of the lower tail where that is small, and of 1 less the upper one elsewhere.
        const double upper = own_exp(-hazard), larger = 1 - upper;
        const double logarithm =
            log_plus(hazard < LOG_2 ? lower : larger, hazard < LOG_2 ? 0 : ((1 - larger) - upper) / larger);
        tail = hazard > 1e-300 ? logarithm : NOT_A_NUMBER;
    } else if (lower_tail) {
        tail = lower;
    }
    return scale >= 0 ? tail : NOT_A_NUMBER;
}

ROUTINE double pexp(double q, double scale, bool lower_tail, bool log_p) {
    const double usual = usual_pexp(q, scale, lower_tail, log_p);
    if (!isnan(usual) || isnan(q) || !(scale >= 0) || !(lower_tail && log_p))
        return usual;
    return q <= 0 ? -ENDLESS : own_log(q) - own_log(scale);
}

// @operation qexp
// @provides qexp
// @depends NOT_A_NUMBER is_probability log_of_tail

FUNCTION double qexp(double p, double scale, bool lower_tail, bool log_p) {
    const double log_upper = log_of_tail(p, false, lower_tail, log_p);
    const double x = log_upper == 0 ? 0 : -scale * log_upper;
    return (is_probability(p, log_p) & (scale >= 0)) ? x : NOT_A_NUMBER;
}

// @operation rexp
// @provides rexp
// @depends draws exp_rand moved_draw

FUNCTION double rexp(draws *stream, double scale) {
    return moved_draw(exp_rand(stream), 0, scale);
}
