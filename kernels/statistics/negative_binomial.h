// The negative binomial distribution: the failures before `size` successes, given by the probability of a
// success or by the mean. Its lower tail at k is I_prob(size, k + 1) (DLMF 8.17.24).
// @provides failures_law failures_by_prob failures_by_mean
// @depends same_bits

typedef struct failures_law {
    double size;
    double prob, mean; ///< The one that was not given is rounded, and may have left the range of doubles.
    bool has_mean;     ///< Whether it was the mean that was given.
    bool is_valid;
    bool is_zero;      ///< Whether all the mass is at 0.
    bool is_unbounded; ///< Whether a parameter of infinity moves all the mass there.
} failures_law;

FUNCTION failures_law failures_by_prob(double size, double prob) {
    const failures_law law = {size,
                              prob,
                              size * (1 - prob) / prob,
                              false,
                              size >= 0 && prob > 0 && prob <= 1,
                              size == 0 || prob == 1,
                              isinf(size) != 0};
    return law;
}

FUNCTION failures_law failures_by_mean(double size, double mu) {
    const failures_law law = {
        size, 1 / (1 + mu / size), mu, true, size >= 0 && mu >= 0, size == 0 || mu == 0, isinf(mu) != 0};
    return law;
}

// @provides failures_point
// @depends BETA_FAR beta_law beta_point_of_odds extended extended_multiply extended_plus failures_law

/// For the shapes `size` and `count`, whose rounding matters only to lambda.
FUNCTION beta_point failures_point(const failures_law *law, const beta_law *shapes, extended count) {
    beta_point point = law->has_mean ? beta_point_of_odds(shapes, law->size, 1, law->mean)
                                     : beta_point_at(shapes, law->prob, 1 - law->prob);
    if (law->has_mean && point.x.high >= BETA_FAR)
        point.lambda = extended_multiply(point.x, extended_plus(extended_negate(count), law->mean));
    else
        point.lambda = extended_plus(point.lambda, -count.low * point.x.high);
    return point;
}

// @provides failures_density
// @depends NOT_A_NUMBER beta_kernel beta_law beta_log_of_multiple beta_point dpois_raw extended
// @depends extended_exp extended_times failures_law failures_point is_fractional no_density

ROUTINE double failures_density(failures_law law, double x, bool give_log) {
    if (isnan(x) || !law.is_valid)
        return NOT_A_NUMBER;
    if (x < 0 || isinf(x) || is_fractional(x))
        return no_density(give_log);
    const double k = rint(x);
    if (law.is_zero)
        return k > 0 ? no_density(give_log) : give_log ? 0 : 1;
    if (isinf(law.size) || law.is_unbounded)
        return dpois_raw(k, law.mean, give_log);
    const beta_law shapes = beta_law_of(law.size, k > 0 ? k : 1);
    const beta_point point = failures_point(&law, &shapes, extended_of(shapes.b));
    if (k > 0)
        return beta_kernel(&shapes, &point, k, give_log);
    const extended exponent =
        point.y.high < 0x1p-60
            ? extended_of(-law.mean)
            : extended_times(beta_log_of_multiple(&point, point.x, extended_of(1)), law.size);
    return give_log ? exponent.high : extended_exp(exponent);
}

// @provides failures_distribution
// @depends NOT_A_NUMBER beta_law beta_point beta_probability extended failures_law failures_point ppois
// @depends tail_beyond

ROUTINE double failures_distribution(failures_law law, double q, bool lower_tail, bool log_p) {
    if (isnan(q) || !law.is_valid || law.is_unbounded)
        return NOT_A_NUMBER;
    if (q < 0 || isinf(q) || law.is_zero)
        return tail_beyond(q < 0, lower_tail, log_p);
    if (isinf(law.size))
        return ppois(q, law.mean, lower_tail, log_p);
    const extended count = extended_sum(floor(q + 1e-7), 1);
    const beta_law shapes = beta_law_of(law.size, count.high);
    const beta_point point = failures_point(&law, &shapes, count);
    return beta_probability(&shapes, &point, lower_tail, log_p);
}

// @provides failures_quantile
// @depends ENDLESS count_search failures_distribution failures_law is_probability is_reached
// @depends standard_normal_quantile tail_target

/// The quantile of the gamma variate with the same first three moments, by Wilson and Hilferty's cube root.
FUNCTION double failures_guess(failures_law law, double z) {
    const double deviation = sqrt(law.mean) / sqrt(law.prob),
                 skew = (2 - law.prob) / (law.prob * deviation) / 6;
    const double shifted = z - skew, bend = skew * shifted;
    return law.mean + deviation * (shifted * (1 + bend * (1 + bend / 3))) + 0.5;
}

ROUTINE double failures_quantile(failures_law law, double p, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !law.is_valid)
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (law.is_zero || (target.log_p == -ENDLESS && target.is_lower))
        return 0;
    if (target.log_p == -ENDLESS || law.is_unbounded)
        return ENDLESS;
    count_search search =
        count_search_of(failures_guess(law, standard_normal_quantile(p, lower_tail, log_p)), 0, ENDLESS);
    while (search.goes_on)
        count_search_step(&search, is_reached(failures_distribution(law, search.x, lower_tail, log_p), p,
                                              lower_tail, log_p));
    return search.x;
}

// @provides failures_draw
// @depends LARGEST draws failures_law rgamma rpois

/// A Poisson variate whose mean is a gamma variate.
FUNCTION double failures_draw(failures_law law, draws *stream) {
    if (!law.is_valid || law.size == 0 || (law.is_unbounded && !law.is_zero))
        return NOT_A_NUMBER;
    if (law.is_zero)
        return 0;
    const double size = law.size < LARGEST ? law.size : LARGEST, variate = rgamma(stream, size, 1);
    const double mean = law.has_mean ? variate / size * law.mean : variate * (1 - law.prob) / law.prob;
    return isinf(mean) ? mean : rpois(stream, mean);
}

// @operation dnbinom
// @provides dnbinom
// @depends failures_by_prob failures_density

FUNCTION double dnbinom(double x, double size, double prob, bool give_log) {
    return failures_density(failures_by_prob(size, prob), x, give_log);
}

// @operation pnbinom
// @provides pnbinom
// @depends failures_by_prob failures_distribution

FUNCTION double pnbinom(double q, double size, double prob, bool lower_tail, bool log_p) {
    return failures_distribution(failures_by_prob(size, prob), q, lower_tail, log_p);
}

// @operation qnbinom
// @provides qnbinom
// @depends failures_by_prob failures_quantile

FUNCTION double qnbinom(double p, double size, double prob, bool lower_tail, bool log_p) {
    return failures_quantile(failures_by_prob(size, prob), p, lower_tail, log_p);
}

// @operation rnbinom
// @provides rnbinom
// @depends draws failures_by_prob failures_draw

FUNCTION double rnbinom(draws *stream, double size, double prob) {
    return failures_draw(failures_by_prob(size, prob), stream);
}

// @operation dnbinom_mu
// @provides dnbinom_mu
// @depends failures_by_mean failures_density

FUNCTION double dnbinom_mu(double x, double size, double mu, bool give_log) {
    return failures_density(failures_by_mean(size, mu), x, give_log);
}

// @operation pnbinom_mu
// @provides pnbinom_mu
// @depends failures_by_mean failures_distribution

FUNCTION double pnbinom_mu(double q, double size, double mu, bool lower_tail, bool log_p) {
    return failures_distribution(failures_by_mean(size, mu), q, lower_tail, log_p);
}

// @operation qnbinom_mu
// @provides qnbinom_mu
// @depends failures_by_mean failures_quantile

FUNCTION double qnbinom_mu(double p, double size, double mu, bool lower_tail, bool log_p) {
    return failures_quantile(failures_by_mean(size, mu), p, lower_tail, log_p);
}

// @operation rnbinom_mu
// @provides rnbinom_mu
// @depends draws failures_by_mean failures_draw

FUNCTION double rnbinom_mu(draws *stream, double size, double mu) {
    return failures_draw(failures_by_mean(size, mu), stream);
}
