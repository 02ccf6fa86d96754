// The logistic distribution, whose standard form has the lower tail 1 / (1 + exp(-z)).
// @operation dlogis
// @provides dlogis usual_dlogis
// @depends NOT_A_NUMBER is_usual_scale own_exp own_log scale_term

FUNCTION double usual_dlogis(double x, double location, double scale, double term, bool give_log) {
    const double size = fabs((x - location) / scale), odds = own_exp(-size);
    const double density =
        give_log ? -(size + 2 * own_log1p(odds) + term) : odds * term / ((1 + odds) * (1 + odds));
    return (is_usual_scale(scale) & (give_log | (size < 700))) ? density : NOT_A_NUMBER;
}

ROUTINE double dlogis(double x, double location, double scale, bool give_log) {
    const double usual = usual_dlogis(x, location, scale, scale_term(scale, give_log), give_log);
    if (!isnan(usual) || !(scale > 0))
        return usual;
    const double logarithm = usual_dlogis((x - location) / scale, 0, 1, 0, true) - own_log(scale);
    return give_log ? logarithm : own_exp(logarithm);
}

// It has no branch.
// @operation plogis
// @provides plogis
// @depends NOT_A_NUMBER own_exp own_log1p

FUNCTION double plogis(double q, double location, double scale, bool lower_tail, bool log_p) {
    const double z = (lower_tail ? q - location : location - q) / scale, odds = own_exp(-fabs(z));
    const double tail = log_p ? (z < 0 ? z : 0) - own_log1p(odds) : (z < 0 ? odds : 1) / (1 + odds);
    return scale > 0 ? tail : NOT_A_NUMBER;
}

// @provides middle_logistic_quantile standard_logistic_quantile
// @depends NOT_A_NUMBER centred_tail own_log

FUNCTION double middle_logistic_quantile(centred_tail tail) {
    const double z = copysign(own_log1p(fabs(tail.difference) / tail.smaller), tail.difference);
    return tail.smaller > 1e-300 ? z : NOT_A_NUMBER;
}

/// For a valid probability.
ROUTINE double standard_logistic_quantile(double p, bool lower_tail, bool log_p) {
    const centred_tail tail = centred_tail_of(p, lower_tail, log_p);
    if (tail.smaller > 1e-300)
        return middle_logistic_quantile(tail);
    return copysign(log_p && p < -1 ? p : own_log(tail.smaller), tail.difference);
}

// @operation qlogis
// @provides qlogis usual_qlogis
// @depends NOT_A_NUMBER centred_tail_of is_probability middle_logistic_quantile moved_quantile usual_moved

FUNCTION double usual_qlogis(double p, double location, double scale, bool lower_tail, bool log_p) {
    return usual_moved(middle_logistic_quantile(centred_tail_of(p, lower_tail, log_p)), location, scale);
}

FUNCTION double qlogis(double p, double location, double scale, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p))
        return NOT_A_NUMBER;
    return moved_quantile(standard_logistic_quantile(p, lower_tail, log_p), location, scale);
}

// @operation rlogis
// @provides rlogis
// @depends draws moved_draw standard_logistic_quantile unif_rand

FUNCTION double rlogis(draws *stream, double location, double scale) {
    return moved_draw(standard_logistic_quantile(unif_rand(stream), true, false), location, scale);
}
