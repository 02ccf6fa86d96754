// The non-central chi-squared, F and beta distributions.
//
// The first two are both the distribution of a non-central chi-squared variable with 2 a degrees of freedom,
// over `scale`, and over a central one's mean square, which has `df2` degrees of freedom and is 1 if they are
// infinite.
// @provides noncentral_ratio_density
// @depends ENDLESS MIXTURE_SLOPE extended_of mixture mixture_of_odds mixture_sum no_density scaled_exp_of
// @depends scaled_exp_times scaled_exp_value

ROUTINE double noncentral_ratio_density(double x, double a, double scale, double df2, double ncp,
                                        bool give_log) {
    if (x < 0 || x == ENDLESS || (df2 == ENDLESS && x / 2 * scale == ENDLESS) || (x == 0 && a > 1))
        return no_density(give_log);
    if (x == 0)
        return a < 1 ? ENDLESS : scaled_exp_value(scaled_exp_of(extended_of(-ncp / 2), scale / 2), give_log);
    const mixture mix = mixture_of_odds(a, extended_of(ncp / 2), x, scale, df2);
    return scaled_exp_value(scaled_exp_times(mixture_sum(&mix, false, MIXTURE_SLOPE).slope, 1, x), give_log);
}

// @provides noncentral_ratio_probability
// @depends ENDLESS extended_of mixture mixture_of_odds mixture_tail noncentral_tail noncentral_tail_as
// @depends tail_beyond

ROUTINE double noncentral_ratio_probability(double q, double a, double scale, double df2, double ncp,
                                            bool lower_tail, bool log_p) {
    if (q <= 0 || q == ENDLESS || (df2 == ENDLESS && q / 2 * scale == ENDLESS))
        return tail_beyond(q <= 0, lower_tail, log_p);
    const mixture mix = mixture_of_odds(a, extended_of(ncp / 2), q, scale, df2);
    const noncentral_tail tail = mixture_tail(&mix, false);
    return noncentral_tail_as(&tail, lower_tail, log_p);
}

// @provides noncentral_ratio_quantile
// @depends ENDLESS extended_of mixture mixture_guess mixture_of_odds mixture_tail noncentral_search
// @depends noncentral_tail tail_target

ROUTINE double noncentral_ratio_quantile(tail_target target, double a, double scale, double df2, double ncp) {
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : ENDLESS;
    noncentral_search search =
        noncentral_search_of(target, mixture_guess(target, a, df2 / 2, ncp / 2) / scale * 2, ENDLESS);
    noncentral_tail tail;
    do {
        const noncentral_tail beyond = {{{-ENDLESS, 0}, 1}, {{-ENDLESS, 0}, 1}, 0, false};
        tail = beyond;
        if (df2 < ENDLESS || search.root.x / 2 * scale < ENDLESS) {
            const mixture mix = mixture_of_odds(a, extended_of(ncp / 2), search.root.x, scale, df2);
            tail = mixture_tail(&mix, false);
        }
    } while (noncentral_search_goes_on(&search, &tail, false));
    return search.root.x;
}

// @provides is_finite_size
// @depends ENDLESS

FUNCTION bool is_finite_size(double x) {
    return x >= 0 && x < ENDLESS;
}

// @operation dnchisq
// @provides dnchisq
// @depends ENDLESS beta_shape_of is_finite_size no_density noncentral_ratio_density

FUNCTION double dnchisq(double x, double df, double ncp, bool give_log) {
    if (isnan(x) || !is_finite_size(df) || !is_finite_size(ncp))
        return NOT_A_NUMBER;
    if (df == 0 && ncp / 2 == 0 && x != 0)
        return no_density(give_log);
    return noncentral_ratio_density(x, beta_shape_of(df), 1, ENDLESS, ncp, give_log);
}

// @operation pnchisq
// @provides pnchisq
// @depends BETA_FAR ENDLESS beta_shape_of is_finite_size noncentral_ratio_probability tail_from_log

/// With no degrees of freedom, 0 has the probability exp(-ncp / 2).
FUNCTION double pnchisq(double q, double df, double ncp, bool lower_tail, bool log_p) {
    if (isnan(q) || !is_finite_size(df) || !is_finite_size(ncp))
        return NOT_A_NUMBER;
    if (df == 0 && q >= 0 && (q / 2 < BETA_FAR || ncp / 2 == 0))
        return tail_from_log(-ncp / 2, true, lower_tail, log_p);
    return noncentral_ratio_probability(q, beta_shape_of(df), 1, ENDLESS, ncp, lower_tail, log_p);
}

// @operation qnchisq
// @provides qnchisq
// @depends ENDLESS beta_shape_of is_finite_size is_probability log_of_tail noncentral_ratio_quantile
// @depends tail_target

FUNCTION double qnchisq(double p, double df, double ncp, bool lower_tail, bool log_p) {
    const tail_target target = target_of(p, lower_tail, log_p);
    const bool is_end = target.log_p == -ENDLESS;
    if (!is_probability(p, log_p) || !is_finite_size(df) || !(ncp >= 0) || (ncp == ENDLESS && !is_end))
        return NOT_A_NUMBER;
    if (df == 0 && !is_end && log_of_tail(p, true, lower_tail, log_p) <= -ncp / 2)
        return 0;
    return noncentral_ratio_quantile(target, beta_shape_of(df), 1, ENDLESS, ncp);
}

// @operation rnchisq
// @provides rnchisq
// @depends NOT_A_NUMBER draws is_finite_size norm_rand rgamma rpois

/// One degree of freedom can take all of the non-centrality. With less, it is the Poisson mixture.
FUNCTION double rnchisq(draws *stream, double df, double ncp) {
    if (!(df >= 0) || !is_finite_size(ncp))
        return NOT_A_NUMBER;
    const double normal = df >= 1 ? norm_rand(stream) + sqrt(ncp) : 0;
    const double shape = df >= 1 ? (df - 1) / 2 : df / 2 + rpois(stream, ncp / 2);
    return normal * normal + rgamma(stream, shape, 2);
}

// @provides is_noncentral_f finite_numerator_df
// @depends ENDLESS is_finite_size

FUNCTION bool is_noncentral_f(double df1, double df2, double ncp) {
    return df1 > 0 && df2 > 0 && is_finite_size(ncp) && (df1 < ENDLESS || df2 < ENDLESS);
}

/// A double cannot tell 2^1000 degrees of freedom from infinitely many.
FUNCTION double finite_numerator_df(double df1) {
    return df1 < ENDLESS ? df1 : 0x1p1000;
}

// @operation dnf
// @provides dnf
// @depends ENDLESS beta_shape_of finite_numerator_df is_finite_size no_density noncentral_ratio_density

FUNCTION double dnf(double x, double df1, double df2, double ncp, bool give_log) {
    if (df1 == ENDLESS && df2 == ENDLESS && is_finite_size(ncp) && !isnan(x))
        return x == 1 ? ENDLESS : no_density(give_log);
    if (isnan(x) || !is_noncentral_f(df1, df2, ncp))
        return NOT_A_NUMBER;
    const double df = finite_numerator_df(df1);
    return noncentral_ratio_density(x, beta_shape_of(df), df, df2, ncp, give_log);
}

// @operation pnf
// @provides pnf
// @depends NOT_A_NUMBER beta_shape_of finite_numerator_df noncentral_ratio_probability

FUNCTION double pnf(double q, double df1, double df2, double ncp, bool lower_tail, bool log_p) {
    if (isnan(q) || !is_noncentral_f(df1, df2, ncp))
        return NOT_A_NUMBER;
    const double df = finite_numerator_df(df1);
    return noncentral_ratio_probability(q, beta_shape_of(df), df, df2, ncp, lower_tail, log_p);
}

// @operation qnf
// @provides qnf
// @depends NOT_A_NUMBER beta_shape_of finite_numerator_df is_probability noncentral_ratio_quantile
// @depends target_of

FUNCTION double qnf(double p, double df1, double df2, double ncp, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_noncentral_f(df1, df2, ncp))
        return NOT_A_NUMBER;
    const double df = finite_numerator_df(df1);
    return noncentral_ratio_quantile(target_of(p, lower_tail, log_p), beta_shape_of(df), df, df2, ncp);
}

// @provides is_noncentral_beta noncentral_beta_mixture
// @depends ENDLESS beta_law beta_point_at extended_of is_finite_size mixture

FUNCTION bool is_noncentral_beta(double shape1, double shape2, double ncp) {
    return shape1 > 0 && shape1 < ENDLESS && shape2 > 0 && shape2 < ENDLESS && is_finite_size(ncp);
}

FUNCTION mixture noncentral_beta_mixture(double x, double shape1, double shape2, double ncp) {
    const beta_law shapes = {shape1, shape2, 0, 0, 0, false};
    return mixture_of(shape1, shape2, extended_of(ncp / 2), beta_point_at(&shapes, x, 1 - x),
                      extended_product(x, shape2));
}

// @operation dnbeta
// @provides dnbeta
// @depends ENDLESS MIXTURE_SLOPE extended_of is_noncentral_beta mixture mixture_sum no_density scaled_exp
// @depends scaled_exp_times scaled_exp_value

FUNCTION double dnbeta(double x, double shape1, double shape2, double ncp, bool give_log) {
    if (isnan(x) || !is_noncentral_beta(shape1, shape2, ncp))
        return NOT_A_NUMBER;
    if (x > 0 && x < 1) {
        const mixture mix = noncentral_beta_mixture(x, shape1, shape2, ncp);
        return scaled_exp_value(
            scaled_exp_times(mixture_sum(&mix, false, MIXTURE_SLOPE).slope, 1, x * (1 - x)), give_log);
    }
    const double shape = x == 0 ? shape1 : shape2;
    if (x < 0 || x > 1 || shape > 1)
        return no_density(give_log);
    const scaled_exp at_end =
        scaled_exp_of(extended_of(x == 0 ? -ncp / 2 : 0), x == 0 ? shape2 : shape1 + ncp / 2);
    return shape < 1 ? ENDLESS : scaled_exp_value(at_end, give_log);
}

// @operation pnbeta
// @provides pnbeta
// @depends NOT_A_NUMBER is_noncentral_beta mixture mixture_tail noncentral_tail noncentral_tail_as
// @depends tail_beyond

FUNCTION double pnbeta(double q, double shape1, double shape2, double ncp, bool lower_tail, bool log_p) {
    if (isnan(q) || !is_noncentral_beta(shape1, shape2, ncp))
        return NOT_A_NUMBER;
    if (q <= 0 || q >= 1)
        return tail_beyond(q <= 0, lower_tail, log_p);
    const mixture mix = noncentral_beta_mixture(q, shape1, shape2, ncp);
    const noncentral_tail tail = mixture_tail(&mix, false);
    return noncentral_tail_as(&tail, lower_tail, log_p);
}

// @operation qnbeta
// @provides qnbeta
// @depends ENDLESS is_noncentral_beta is_probability mixture mixture_guess mixture_tail noncentral_search
// @depends noncentral_tail tail_target

FUNCTION double qnbeta(double p, double shape1, double shape2, double ncp, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_noncentral_beta(shape1, shape2, ncp))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : 1;
    const double guess = (1 - EPSILON) / (1 + shape2 / mixture_guess(target, shape1, shape2, ncp / 2));
    noncentral_search search = noncentral_search_of(target, guess, 1);
    noncentral_tail tail;
    do {
        const mixture mix = noncentral_beta_mixture(search.root.x, shape1, shape2, ncp);
        tail = mixture_tail(&mix, false);
    } while (noncentral_search_goes_on(&search, &tail, true));
    return search.root.low == 1 - EPSILON / 2 ? 1 : search.root.x;
}
