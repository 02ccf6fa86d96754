// The binomial distribution: the successes in `size` trials.
// @provides is_binomial
// @depends is_fractional

FUNCTION bool is_binomial(double size, double prob) {
    return size >= 0 && !is_fractional(size) && prob >= 0 && prob <= 1;
}

// @operation dbinom
// @provides dbinom
// @depends NOT_A_NUMBER binomial_term extended_of is_binomial is_fractional no_density scaled_exp_value

FUNCTION double dbinom(double x, double size, double prob, bool give_log) {
    if (isnan(x) || !is_binomial(size, prob))
        return NOT_A_NUMBER;
    const double k = rint(x), n = rint(size);
    if (x < 0 || is_fractional(x) || k > n || isinf(k))
        return no_density(give_log);
    if (prob == 0 || prob == 1 || isinf(n))
        return k == (prob == 0 ? 0 : n) ? (give_log ? 0 : 1) : no_density(give_log);
    return scaled_exp_value(
        binomial_term(extended_of(k), extended_sum(n, -k), extended_of(prob), extended_sum(1, -prob)),
        give_log);
}

// @provides binomial_tail
// @depends ROUTINE beta_law beta_point beta_probability extended_add extended_product

/// For whole k from 0 to below n, and prob strictly between 0 and 1. The upper tail is I_prob(k + 1, n - k)
/// (DLMF 8.17.5).
ROUTINE double binomial_tail(double k, double n, double prob, bool lower_tail, bool log_p) {
    const beta_law law = beta_law_of(k + 1, n - k);
    beta_point point = beta_point_at(&law, prob, 1 - prob);
    // Beyond 2^53 the shapes are rounded, which matters only here.
    point.lambda = extended_add(extended_plus(extended_product(-n, prob), k), extended_sum(1, -prob));
    return beta_probability(&law, &point, !lower_tail, log_p);
}

// @operation pbinom
// @provides pbinom
// @depends NOT_A_NUMBER binomial_tail is_binomial tail_beyond

FUNCTION double pbinom(double q, double size, double prob, bool lower_tail, bool log_p) {
    if (isnan(q) || !is_binomial(size, prob) || isinf(size))
        return NOT_A_NUMBER;
    const double k = floor(q + 1e-7), n = rint(size);
    if (q < 0 || k >= n || prob == 0 || prob == 1)
        return tail_beyond(q < 0 || (k < n && prob == 1), lower_tail, log_p);
    return binomial_tail(k, n, prob, lower_tail, log_p);
}

// @operation qbinom
// @provides qbinom
// @depends ENDLESS binomial_tail count_search is_binomial is_probability is_reached
// @depends standard_normal_quantile tail_target

FUNCTION double qbinom(double p, double size, double prob, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_binomial(size, prob) || size != rint(size) || isinf(size))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : size;
    if (prob == 0 || prob == 1 || size == 0)
        return prob * size;
    // The expansion of Cornish and Fisher, as far as the skewness.
    const double z = standard_normal_quantile(p, lower_tail, log_p), mean = size * prob;
    const double guess = mean + z * sqrt(mean * (1 - prob)) + (1 - 2 * prob) * (z * z - 1) / 6;
    count_search search = count_search_of(guess + 0.5, 0, size);
    while (search.goes_on)
        count_search_step(&search, is_reached(binomial_tail(search.x, size, prob, lower_tail, log_p), p,
                                              lower_tail, log_p));
    return search.x;
}

// @operation rbinom
// @provides rbinom
// @depends NOT_A_NUMBER binomial_term draws extended is_binomial own_exp own_log scaled_exp unif_rand

/// By inversion, for a mean below 10 and p up to 1 / 2.
FUNCTION double binomial_by_inversion(draws *stream, double n, double p) {
    const double odds = p / (1 - p);
    double rest = unif_rand(stream), term = own_exp(n * own_log1p(-p)), k = 0;
    // Rounding may leave a little of the uniform number over, so a negligible term ends the search too.
    while (rest > term && k < n && term > 0x1p-60) {
        rest -= term;
        term *= (n - k) * odds / (k + 1);
        k += 1;
    }
    return k;
}

/// log(P(k) / P(mode))
ROUTINE double binomial_log_ratio(double k, double mode, double n, double p) {
    const extended prob = extended_of(p), rest = extended_sum(1, -p);
    const scaled_exp at_k = binomial_term(extended_of(k), extended_sum(n, -k), prob, rest),
                     at_mode = binomial_term(extended_of(mode), extended_sum(n, -mode), prob, rest);
    return (at_k.exponent.high - at_mode.exponent.high) + own_log(at_k.factor / at_mode.factor);
}

/// Whether `height` is at most P(k) / P(mode).
FUNCTION bool is_under_binomial(double height, double k, double n, double p) {
    const double mode = floor((n + 1) * p), distance = fabs(k - mode), odds = p / (1 - p);
    if (distance > 24) {
        // The squeeze of Kachitvichyanukul and Schmeiser, "Binomial random variate generation", 1988.
        const double variance = n * p * (1 - p), share = distance / variance;
        const double log_height = own_log(height), excess = log_height + distance * share / 2;
        if (distance < variance / 2 - 1 &&
            fabs(excess) > share * (((distance / 3 + 0.625) * share + 1 / (6 * variance)) + 0.5))
            return excess < 0;
        return log_height <= binomial_log_ratio(k, mode, n, p);
    }
    const double first = k < mode ? k : mode;
    double ratio = 1;
    for (int i = 0; i < (int)distance; i++)
        ratio *= (n - first - i) * odds / (first + i + 1);
    return k < mode ? height * ratio <= 1 : height <= ratio;
}

/// By the transformed rejection of Hoermann, "The generation of binomial random variates", 1993, for a mean
/// of 10 or more and p up to 1 / 2. Over 7 in 10 tries succeed.
FUNCTION double binomial_by_rejection(draws *stream, double n, double p) {
    const double mean = n * p, spread = sqrt(mean * (1 - p)), whole = floor(mean);
    const double b = 1.15 + 2.53 * spread, a = -0.0873 + 0.0248 * b + 0.01 * p, sure = 0.92 - 4.2 / b;
    for (int turn = 0; turn < 100; turn++) {
        const double u = unif_rand(stream) - 0.5, v = unif_rand(stream), edge = 0.5 - fabs(u);
        const double k = whole + floor((2 * a / edge + b) * u + (mean - whole + 0.5));
        if (k >= 0 && k <= n &&
            ((edge >= 0.07 && v <= sure) ||
             is_under_binomial(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b), k, n, p)))
            return k;
    }
    return whole;
}

ROUTINE double rbinom(draws *stream, double size, double prob) {
    if (!is_binomial(size, prob) || size != rint(size) || isinf(size))
        return NOT_A_NUMBER;
    const double p = prob > 0.5 ? 1 - prob : prob;
    const double rarer =
        size * p < 10 ? binomial_by_inversion(stream, size, p) : binomial_by_rejection(stream, size, p);
    return prob > 0.5 ? size - rarer : rarer;
}
