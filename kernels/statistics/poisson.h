// The Poisson distribution.
// @operation dpois
// @provides dpois
// @depends dpois_raw is_fractional

FUNCTION double dpois(double x, double lambda, bool give_log) {
    return dpois_raw(x < 0 || is_fractional(x) ? -1 : rint(x), lambda, give_log);
}

// @operation ppois
// @provides ppois
// @depends ENDLESS extended gamma_law gamma_probability tail_beyond

/// The lower tail at k is Q(k + 1, lambda), by DLMF 8.4.10.
ROUTINE double ppois(double q, double lambda, bool lower_tail, bool log_p) {
    if (isnan(q) || !(lambda >= 0))
        return NOT_A_NUMBER;
    if (q < 0 || lambda == 0 || q == ENDLESS)
        return tail_beyond(q < 0, lower_tail, log_p);
    const extended shape = extended_sum(floor(q + 1e-7), 1);
    gamma_law law = gamma_law_of(shape.high, 1);
    law.shape_low = shape.low;
    return gamma_probability(&law, lambda, !lower_tail, log_p);
}

// @operation qpois
// @provides qpois
// @depends ENDLESS ROOT_2 count_search is_probability is_reached own_log ppois standard_normal_quantile
// @depends tail_beyond

/// From Cornish and Fisher's expansion, or in a long tail by Newton's steps towards a deviance of z^2 / 2.
FUNCTION double poisson_guess(double lambda, double z) {
    const double root = sqrt(lambda), depth = 0.5 * z * z;
    if (z < -ROOT_2 * root)
        return 0;
    if (z < 3 * root)
        return lambda + (z * root + (z * z + 2) / 6 - z / root * (z * z + 2) / 72);
    double k = lambda + z * root + depth / 3;
    for (int turn = 0; turn < 4; turn++)
        k = (k - lambda + depth) / (own_log(k) - own_log(lambda));
    return k;
}

ROUTINE double qpois(double p, double lambda, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !(lambda >= 0 && lambda < ENDLESS))
        return NOT_A_NUMBER;
    if (lambda == 0 || p == tail_beyond(true, lower_tail, log_p))
        return 0;
    if (p == tail_beyond(false, lower_tail, log_p))
        return ENDLESS;
    count_search search =
        count_search_of(poisson_guess(lambda, standard_normal_quantile(p, lower_tail, log_p)), 0, ENDLESS);
    while (search.goes_on)
        count_search_step(&search,
                          is_reached(ppois(search.x, lambda, lower_tail, log_p), p, lower_tail, log_p));
    return search.x;
}

// @operation rpois
// @provides rpois
// @depends ENDLESS dpois_raw draws norm_rand own_exp unif_rand

/// By inversion, for a small mean. Rounding may leave the uniform number above the whole sum, which costs a
/// trial.
FUNCTION double small_poisson_draw(draws *stream, double lambda) {
    const double first = own_exp(-lambda);
    for (int trial = 0; trial < 4; trial++) {
        double rest = unif_rand(stream), term = first;
        for (int k = 0; k < 100; k++) {
            rest -= term;
            if (rest <= 0)
                return k;
            term *= lambda / (k + 1);
        }
    }
    return floor(lambda);
}

/// For a mean from 10 on: Hoermann, "The transformed rejection method for generating Poisson random
/// variables", 1993.
FUNCTION double large_poisson_draw(draws *stream, double lambda) {
    const double whole = floor(lambda), b = 0.931 + 2.53 * sqrt(lambda), a = -0.059 + 0.02483 * b;
    for (int trial = 0; trial < 128; trial++) {
        const double u = unif_rand(stream) - 0.5, v = unif_rand(stream), edge = 0.5 - fabs(u);
        const double k = whole + floor((2 * a / edge + b) * u + (lambda - whole + 0.43));
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
            return k;
        if (k >= 0 && (edge >= 0.013 || v <= edge) &&
            v * (1.1239 + 1.1328 / (b - 3.4)) <= (a / (edge * edge) + b) * dpois_raw(k, lambda, false))
            return k;
    }
    return whole;
}

ROUTINE double rpois(draws *stream, double lambda) {
    if (!(lambda >= 0 && lambda < ENDLESS))
        return NOT_A_NUMBER;
    if (lambda < 20)
        return small_poisson_draw(stream, lambda);
    if (lambda < 0x1p52)
        return large_poisson_draw(stream, lambda);
    // The next term of this expansion moves no probability by more than 1e-16.
    const double z = norm_rand(stream);
    return rint(lambda + (z * sqrt(lambda) + (z * z - 1) / 6));
}
