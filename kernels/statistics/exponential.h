// The exponential distribution with mean `scale`. All but the density's rare cases are without a branch.
// @operation dexp
// @provides dexp usual_dexp
// @depends ENDLESS exp_times is_usual_scale own_exp own_log scale_term

FUNCTION double usual_dexp(double x, double scale, double term, bool give_log) {
    const double exponent = x < 0 ? -ENDLESS : -x / scale;
    const double density = give_log ? exponent - term : exp_times(exponent, -0.0, term);
    return is_usual_scale(scale) ? density : NOT_A_NUMBER;
}

ROUTINE double dexp(double x, double scale, bool give_log) {
    if (is_usual_scale(scale) || !(scale > 0))
        return usual_dexp(x, scale, scale_term(scale, give_log), give_log);
    const double logarithm = x < 0 ? -ENDLESS : -x / scale - own_log(scale);
    return give_log ? logarithm : own_exp(logarithm);
}

// @operation pexp
// @provides pexp usual_pexp
// @depends ENDLESS LOG_2 log_plus own_exp own_expm1

FUNCTION double usual_pexp(double q, double scale, bool lower_tail, bool log_p) {
    const double hazard = q <= 0 ? 0 : q / scale, tail = tail_from_log(0 - hazard, false, lower_tail, log_p);
    return ((scale >= 0) & (!(lower_tail && log_p) | (hazard > 1e-300))) ? tail : NOT_A_NUMBER;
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
