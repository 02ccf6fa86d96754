// The geometric distribution: the failures before the first success.
// @provides geometric_law geometric_law_of
// @depends NOT_A_NUMBER own_log1p

typedef struct geometric_law {
    double prob, log_failure; ///< `prob` is NaN if it was out of range.
} geometric_law;

FUNCTION geometric_law geometric_law_of(double prob) {
    const geometric_law law = {prob > 0 && prob <= 1 ? prob : NOT_A_NUMBER, own_log1p(-prob)};
    return law;
}

// @provides geometric_exponent
// @depends extended extended_log1p extended_times geometric_law

/// The logarithm of (1 - prob)^count, with more digits where it is large.
FUNCTION extended geometric_exponent(const geometric_law *law, double count) {
    const double plain = count > 0 ? count * law->log_failure : 0;
    return plain > -48 ? extended_of(plain) : extended_times(extended_log1p(-law->prob), count);
}

// @operation dgeom
// @hoists dgeom geometric_density geometric_law_of
// @provides dgeom
// @depends NOT_A_NUMBER extended extended_exp geometric_exponent geometric_law is_fractional no_density
// @depends own_log

FUNCTION double geometric_density(const geometric_law *law, double x, bool give_log) {
    if (isnan(x) || isnan(law->prob))
        return NOT_A_NUMBER;
    if (x < 0 || isinf(x) || is_fractional(x))
        return no_density(give_log);
    const extended exponent = geometric_exponent(law, rint(x));
    return give_log ? exponent.high + own_log(law->prob) : law->prob * extended_exp(exponent);
}

FUNCTION double dgeom(double x, double prob, bool give_log) {
    const geometric_law law = geometric_law_of(prob);
    return geometric_density(&law, x, give_log);
}

// @operation pgeom
// @hoists pgeom geometric_distribution geometric_law_of
// @provides pgeom geometric_distribution
// @depends NOT_A_NUMBER extended extended_exp geometric_exponent geometric_law tail_beyond tail_from_log

ROUTINE double geometric_distribution(const geometric_law *law, double q, bool lower_tail, bool log_p) {
    if (isnan(q) || isnan(law->prob))
        return NOT_A_NUMBER;
    if (q < 0 || isinf(q) || law->prob == 1)
        return tail_beyond(q < 0, lower_tail, log_p);
    const extended exponent = geometric_exponent(law, floor(q + 1e-7) + 1);
    return lower_tail || log_p ? tail_from_log(exponent.high, false, lower_tail, log_p)
                               : extended_exp(exponent);
}

FUNCTION double pgeom(double q, double prob, bool lower_tail, bool log_p) {
    const geometric_law law = geometric_law_of(prob);
    return geometric_distribution(&law, q, lower_tail, log_p);
}

// @operation qgeom
// @hoists qgeom geometric_quantile geometric_law_of
// @provides qgeom
// @depends ENDLESS count_search geometric_distribution geometric_law is_probability is_reached log_of_tail

FUNCTION double geometric_quantile(const geometric_law *law, double p, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || isnan(law->prob))
        return NOT_A_NUMBER;
    const double log_upper = log_of_tail(p, false, lower_tail, log_p);
    if (law->prob == 1 || log_upper == 0)
        return 0;
    const double trials = log_upper / law->log_failure, k = floor(trials);
    // Only next to a whole number can rounding errors decide. The last digit of a p near 1 is `blur` trials,
    // and counts where it tells neighbours apart.
    const double blur = lower_tail && !log_p ? EPSILON / 2 / (1 - p) / -law->log_failure : 0;
    const double margin = 0x1p-40 * (trials + 1 / law->prob) + (blur < 1 ? 2 * blur : 0);
    if (isinf(trials) || (trials - k > margin && k + 1 - trials > margin))
        return k;
    count_search search = count_search_of(k, 0, ENDLESS);
    while (search.goes_on)
        count_search_step(&search, is_reached(geometric_distribution(law, search.x, lower_tail, log_p), p,
                                              lower_tail, log_p));
    return search.x;
}

FUNCTION double qgeom(double p, double prob, bool lower_tail, bool log_p) {
    const geometric_law law = geometric_law_of(prob);
    return geometric_quantile(&law, p, lower_tail, log_p);
}

// @operation rgeom
// @hoists rgeom geometric_draw geometric_law_of
// @provides rgeom
// @depends NOT_A_NUMBER draws exp_rand geometric_law

FUNCTION double geometric_draw(const geometric_law *law, draws *stream) {
    return isnan(law->prob) ? NOT_A_NUMBER : floor(exp_rand(stream) / -law->log_failure);
}

FUNCTION double rgeom(draws *stream, double prob) {
    const geometric_law law = geometric_law_of(prob);
    return geometric_draw(&law, stream);
}
