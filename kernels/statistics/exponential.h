// The exponential distribution with mean `scale`.
// @provides exponential_law_of exponential_law
// @depends own_log

typedef struct exponential_law {
    double scale, log_scale;
} exponential_law;

FUNCTION exponential_law exponential_law_of(double scale) {
    const exponential_law law = {scale, own_log(scale)};
    return law;
}

// @operation dexp
// @hoists dexp exponential_density exponential_law_of
// @provides dexp
// @depends NOT_A_NUMBER exponential_law no_density own_exp

FUNCTION double exponential_density(const exponential_law *law, double x, bool give_log) {
    if (isnan(x) || !(law->scale > 0))
        return NOT_A_NUMBER;
    if (x < 0)
        return no_density(give_log);
    const double exponent = -x / law->scale;
    if (give_log)
        return exponent - law->log_scale;
    return exponent > -700 ? own_exp(exponent) / law->scale : own_exp(exponent - law->log_scale);
}

FUNCTION double dexp(double x, double scale, bool give_log) {
    const exponential_law law = exponential_law_of(scale);
    return exponential_density(&law, x, give_log);
}

// @operation pexp
// @provides pexp
// @depends NOT_A_NUMBER tail_beyond tail_from_log

FUNCTION double pexp(double q, double scale, bool lower_tail, bool log_p) {
    if (isnan(q) || !(scale >= 0))
        return NOT_A_NUMBER;
    return q <= 0 ? tail_beyond(true, lower_tail, log_p)
                  : tail_from_log(-q / scale, false, lower_tail, log_p);
}

// @operation qexp
// @provides qexp
// @depends NOT_A_NUMBER is_probability log_of_tail

FUNCTION double qexp(double p, double scale, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !(scale >= 0))
        return NOT_A_NUMBER;
    const double log_upper = log_of_tail(p, false, lower_tail, log_p);
    return log_upper == 0 ? 0 : -scale * log_upper;
}

// @operation rexp
// @provides rexp
// @depends ENDLESS draws exp_rand

FUNCTION double rexp(draws *stream, double scale) {
    if (!(scale > 0 && scale < ENDLESS))
        return scale == 0 ? 0 : NOT_A_NUMBER;
    return scale * exp_rand(stream);
}
