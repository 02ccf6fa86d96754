// The F distribution: df1 F / df2 is x / (1 - x) for a beta variate x. An infinite df leaves a gamma variate
// or its reciprocal.
// @provides fisher_law fisher_law_of
// @depends beta_law beta_shape_of

typedef struct fisher_law {
    double df1, df2;
    beta_law shapes;
} fisher_law;

FUNCTION fisher_law fisher_law_of(double df1, double df2) {
    const fisher_law law = {df1, df2, beta_law_of(beta_shape_of(df1), beta_shape_of(df2))};
    return law;
}

// @provides fisher_point
// @depends beta_point beta_point_of_odds extended_multiply extended_sum fisher_law

FUNCTION beta_point fisher_point(const fisher_law *law, double f) {
    beta_point point = beta_point_of_odds(&law->shapes, law->df1, f, law->df2);
    // For huge shapes, a y - b x cancels beyond even the digits that it has.
    if (law->shapes.m > 1e15 && f < 2)
        point.lambda = extended_multiply(extended_times(point.y, law->shapes.a), extended_sum(1, -f));
    return point;
}

// @provides fisher_limit_scale
// @depends ENDLESS

/// Of the gamma variate of mean 1.
FUNCTION double fisher_limit_scale(double shape) {
    return 1 / shape < ENDLESS ? 1 / shape : LARGEST;
}

// @operation df
// @hoists df fisher_density fisher_law_of
// @provides df
// @depends ENDLESS beta_kernel beta_point dgamma fisher_law fisher_limit_scale fisher_point no_density
// @depends own_exp own_log

FUNCTION double fisher_density(const fisher_law *law, double x, bool give_log) {
    const double df1 = law->df1, df2 = law->df2, a = law->shapes.a, b = law->shapes.b;
    if (isnan(x) || !(df1 > 0 && df2 > 0))
        return NOT_A_NUMBER;
    if (x < 0 || isinf(x) || (x == 0 && df1 > 2))
        return no_density(give_log);
    if (x == 0)
        return df1 < 2 ? ENDLESS : give_log ? 0 : 1;
    if (isinf(df1) && isinf(df2))
        return x == 1 ? ENDLESS : no_density(give_log);
    if (isinf(df2))
        return dgamma(x, a, fisher_limit_scale(a), give_log);
    if (isinf(df1)) {
        const double logarithm = dgamma(b, b, x, true) + (own_log(b) - own_log(x));
        return give_log ? logarithm : own_exp(logarithm);
    }
    // The density tends to 1 at 0, where its logarithm would cancel.
    if (df1 == 2 && x < 1 && x < b) {
        const double share = x / b,
                     logarithm = -(x + share) * (share > EPSILON ? own_log1p(share) / share : 1);
        return give_log ? logarithm : own_exp(logarithm);
    }
    const beta_point point = fisher_point(law, x);
    return beta_kernel(&law->shapes, &point, x, give_log);
}

FUNCTION double df(double x, double df1, double df2, bool give_log) {
    const fisher_law law = fisher_law_of(df1, df2);
    return fisher_density(&law, x, give_log);
}

// @operation pf
// @hoists pf fisher_distribution fisher_law_of
// @provides pf
// @depends LOG_2 NOT_A_NUMBER beta_point beta_probability fisher_law fisher_limit_scale fisher_point pgamma
// @depends tail_beyond

FUNCTION double fisher_distribution(const fisher_law *law, double q, bool lower_tail, bool log_p) {
    const double a = law->shapes.a, b = law->shapes.b;
    if (isnan(q) || !(a > 0 && b > 0))
        return NOT_A_NUMBER;
    if (q <= 0 || isinf(q))
        return tail_beyond(q <= 0, lower_tail, log_p);
    if (isinf(a) && isinf(b))
        return q == 1 ? (log_p ? -LOG_2 : 0.5) : tail_beyond(q < 1, lower_tail, log_p);
    if (isinf(b))
        return pgamma(q, a, fisher_limit_scale(a), lower_tail, log_p);
    if (isinf(a))
        return pgamma(b, b, q, !lower_tail, log_p);
    const beta_point point = fisher_point(law, q);
    return beta_probability(&law->shapes, &point, lower_tail, log_p);
}

FUNCTION double pf(double q, double df1, double df2, bool lower_tail, bool log_p) {
    const fisher_law law = fisher_law_of(df1, df2);
    return fisher_distribution(&law, q, lower_tail, log_p);
}

// @operation qf
// @hoists qf fisher_quantile fisher_law_of
// @provides qf
// @depends ENDLESS LOG_2 beta_guess beta_root fisher_law fisher_limit_scale is_probability own_exp qgamma
// @depends tail_target

FUNCTION double fisher_quantile(const fisher_law *law, double p, bool lower_tail, bool log_p) {
    const double a = law->shapes.a, b = law->shapes.b;
    if (!is_probability(p, log_p) || !(a > 0 && b > 0))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : ENDLESS;
    if (a == b && (isinf(a) || p == (log_p ? -LOG_2 : 0.5)))
        return 1;
    if (isinf(b))
        return qgamma(p, a, fisher_limit_scale(a), lower_tail, log_p);
    if (isinf(a))
        return 1 / qgamma(p, b, fisher_limit_scale(b), !lower_tail, log_p);
    return beta_root(&law->shapes, law->df1, law->df2, own_exp(beta_guess(&law->shapes, target)), target, p,
                     lower_tail, log_p);
}

FUNCTION double qf(double p, double df1, double df2, bool lower_tail, bool log_p) {
    const fisher_law law = fisher_law_of(df1, df2);
    return fisher_quantile(&law, p, lower_tail, log_p);
}

// @operation rf
// @provides rf
// @depends NOT_A_NUMBER beta_shape_of draws gamma_ratio_draw own_exp own_log scaled_exp

FUNCTION double rf(draws *stream, double df1, double df2) {
    if (!(df1 > 0 && df2 > 0))
        return NOT_A_NUMBER;
    // From this shape on, a variate is its mean to the last digit.
    const double most = 0x1p130, a = df1 < 2 * most ? beta_shape_of(df1) : most,
                 b = df2 < 2 * most ? beta_shape_of(df2) : most;
    const scaled_exp ratio = gamma_ratio_draw(stream, a, b);
    if (ratio.exponent.high == 0)
        return ratio.factor / (a / b);
    return own_exp(ratio.exponent.high + own_log(ratio.factor) + (own_log(b) - own_log(a)));
}
