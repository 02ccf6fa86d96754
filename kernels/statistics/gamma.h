// The gamma distribution with mean shape * scale, and the chi-squared one.
// @provides gamma_density usual_gamma_density
// @depends ENDLESS extended extended_add extended_exp extended_lgamma extended_multiply gamma_exponent
// @depends gamma_law gamma_log_point gamma_point no_density own_exp own_log plain_poisson_exponent
// @depends scaled_exp_log scaled_exp_of scaled_exp_value

/// The logarithm of the density in two doubles, where all arguments and x / scale are finite.
ROUTINE extended gamma_log_density(const gamma_law *law, double x) {
    const double a = law->shape.count;
    if (a > 100) {
        const extended of_term = scaled_exp_log(scaled_exp_of(gamma_exponent(law, x), a * law->shape.factor));
        return extended_subtract(of_term, gamma_log_point(x, 1));
    }
    const extended power = extended_multiply(extended_sum(a, -1), gamma_log_point(x, law->scale));
    const extended divisor = extended_add(extended_lgamma(a), gamma_log_point(law->scale, 1));
    return extended_subtract(extended_subtract(power, divisor), gamma_point(x, law->scale));
}

/// What plain doubles leave: limits, large exponents, and logarithms near 0.
ROUTINE double unusual_gamma_density(const gamma_law *law, double x, bool give_log) {
    const double a = law->shape.count, scale = law->scale;
    if (isnan(x) || !(a >= 0 && scale > 0))
        return NOT_A_NUMBER;
    if (x == 0 && a <= 1)
        return a < 1 ? ENDLESS : give_log ? -own_log(scale) : 1 / scale;
    if (!(x > 0 && x / scale < ENDLESS && scale < ENDLESS && a > 0 && a < ENDLESS))
        return no_density(give_log);
    const double factor = a * law->shape.factor / x;
    if (factor > 0x1p-1000 && factor < ENDLESS) {
        const double value = scaled_exp_value(scaled_exp_of(gamma_exponent(law, x), factor), give_log);
        if (!give_log || fabs(value) > 8)
            return value;
    }
    const extended logarithm = gamma_log_density(law, x);
    return give_log ? logarithm.high : extended_exp(logarithm);
}

/// It has no branch, and gives NaN for the elements that it leaves to the whole function.
FUNCTION double usual_gamma_density(const gamma_law *law, double x, bool give_log) {
    const double exponent = plain_poisson_exponent(&law->shape, x / law->scale);
    const double factor = law->shape.count * law->shape.factor / x;
    const double value = give_log ? exponent + own_log(factor) : factor * own_exp(exponent);
    const bool is_usual =
        (x > 0) & (factor > 0x1p-500) & (factor < 0x1p500) & (!give_log | (fabs(value) > 0.125));
    return is_usual ? value : NOT_A_NUMBER;
}

FUNCTION double gamma_density(const gamma_law *law, double x, bool give_log) {
    const double usual = usual_gamma_density(law, x, give_log);
    return isnan(usual) ? unusual_gamma_density(law, x, give_log) : usual;
}

// @operation dgamma
// @hoists dgamma gamma_density gamma_law_of
// @provides dgamma
// @depends ROUTINE gamma_density gamma_law

ROUTINE double dgamma(double x, double shape, double scale, bool give_log) {
    const gamma_law law = gamma_law_of(shape, scale);
    return gamma_density(&law, x, give_log);
}

// @operation pgamma
// @hoists pgamma gamma_probability gamma_law_of
// @provides pgamma
// @depends ROUTINE gamma_law gamma_probability

ROUTINE double pgamma(double q, double shape, double scale, bool lower_tail, bool log_p) {
    const gamma_law law = gamma_law_of(shape, scale);
    return gamma_probability(&law, q, lower_tail, log_p);
}

// @operation qgamma
// @provides qgamma
// @depends ENDLESS extended extended_add extended_divide extended_exp extended_lgamma extended_log
// @depends extended_log1p gamma_law gamma_tail is_probability lgamma1p_near lgammafn own_exp own_expm1
// @depends own_log root_search scaled_exp_log scaled_exp_of scaled_exp_value standard_normal_quantile
// @depends tail_target

/// From Cornish and Fisher's expansion about the normal quantile z, or far above the mean from an inverse of
/// the deviance.
FUNCTION double central_gamma_guess(double a, double z) {
    const double root = sqrt(a), t = 1 / root, z2 = z * z, eta = z * t;
    if (eta > 2.5)
        return a * (1 + 0.5 * eta * eta + own_log(1 + eta + 0.5 * eta * eta)) - 0.5;
    const double w = eta * eta, u = t * t;
    const double first = eta * (1.0 / 36) - w * (1.0 / 270) + eta * w * (1.0 / 4320) + w * w * (1.0 / 17010);
    const double second =
        -1.0 / 3 - eta * (7.0 / 36) - w * (7.0 / 810) + eta * w * (8.0 / 1215) - w * w * (1.0 / 840);
    const double third = 8.0 / 405 - eta * (433.0 / 38880) - w * (923.0 / 204120) + u * (184.0 / 25515);
    return a + (z * root + z2 * (1.0 / 3 + first) + (second + u * third));
}

/// `power` solves x^a / gamma(a + 1) = P, which holds near 0. Further out Q is about x^(a - 1) exp(-x) /
/// gamma(a).
FUNCTION double outer_gamma_guess(double a, double power, tail_target target) {
    const double r = power / (a + 1);
    if (r < 0.3 || target.is_lower)
        return power * (1 + r * (1 + r * ((1.5 * a + 2.5) / (a + 2) + 3 * r)));
    const double depth = -target.log_p - lgammafn(a);
    return depth + (a - 1) * own_log(0.65 + 0.75 * depth);
}

/// The quantile's Taylor series about x, where Newton's step on the tail is d x. It is NaN where six terms
/// are too few. The derivatives follow from that of the density's logarithm, (a - 1) / x - 1.
FUNCTION double gamma_root_near(double a, double x, double d) {
    const double m = (x - (a - 1)) * d, b = (a - 1) * d * d, m2 = m * m;
    const double fifth = m2 * (24 * m2 + 46 * b) + b * (7 * b + d * (6 * d - 22 * m));
    const double sixth =
        m * (m2 * (120 * m2 + 326 * b) + 127 * b * b) + b * d * (d * (96 * m - 24 * d) - 202 * m2 - 50 * b);
    const double rest = (m * (6 * m2 + 7 * b) - 2 * b * d) * (1.0 / 24) + (6 * fifth + sixth) * (1.0 / 720);
    const double root = x + x * d * (1 + (0.5 * m + ((2 * m2 + b) * (1.0 / 6) + rest)));
    return m2 + fabs(b) + d * d < 6e-5 ? root : NOT_A_NUMBER;
}

/// Halley's method on the logarithm of a tail, which is nearly linear in log(x) below the mean and in x
/// above, until the Taylor series reaches the root. For most guesses it does at once.
FUNCTION double gamma_root(double a, double guess, tail_target target) {
    const gamma_law law = gamma_law_of(a, 1);
    root_search search = root_search_of(guess, 0, ENDLESS, 2 * EPSILON);
    double error, proposal;
    do {
        const double x = search.x;
        const gamma_tail tail = gamma_tail_at(&law, x);
        const double wanted = tail.is_lower == target.is_lower ? target.p : 1 - target.p;
        const double side = tail.is_lower ? 1 : -1, slope = tail.pace / tail.size.factor;
        const bool is_held = wanted > 0x1p-1000;
        const double deep = is_held ? 0 : extended_plus(scaled_exp_log(tail.size), -target.log_p).high;
        const double ratio =
            is_held ? wanted / tail.size.factor * extended_exp(extended_negate(tail.size.exponent))
                    : own_exp(-deep);
        const double root = gamma_root_near(a, x, side * (ratio - 1) / slope);
        if (!isnan(root))
            return root;
        // Where the slope is steep, the curvature is lost to rounding, and Newton's steps must serve.
        const double bend = slope < 1e8 ? a - x - side * slope - (tail.is_lower ? 0 : 1) : 0;
        error = side * (is_held ? tail.size.exponent.high + own_log(tail.size.factor / wanted) : deep);
        const double newton = -error / slope, damping = 1 + 0.5 * newton * bend;
        const double move = damping > 0.25 && damping < 4 ? newton / damping : newton;
        proposal = x + x * (tail.is_lower ? own_expm1(move) : move);
    } while (root_search_goes_on(&search, error, proposal));
    return search.x;
}

ROUTINE double qgamma(double p, double shape, double scale, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || isnan(shape) || isnan(scale))
        return NOT_A_NUMBER;
    if (p == (log_p ? -ENDLESS : 0) || p == (log_p ? 0 : 1))
        return (p == (log_p ? 0 : 1)) == lower_tail ? ENDLESS : 0;
    if (shape < 0 || scale <= 0)
        return NOT_A_NUMBER;
    if (shape == 0 || shape == ENDLESS || scale == ENDLESS)
        return shape == 0 ? 0 : shape * scale;
    const tail_target target = target_of(p, lower_tail, log_p);
    const double z = standard_normal_quantile(p, lower_tail, log_p);
    double guess = central_gamma_guess(shape, z);
    if (shape < 1.5 || z < -1.3 * sqrt(shape)) {
        const extended log_lower = log_p && lower_tail ? extended_of(p)
                                   : target.is_lower   ? extended_log(extended_of(target.p))
                                                       : extended_log1p(-target.p);
        const extended log_gamma = shape < 3 ? extended_of(lgamma1p_near(shape)) : extended_lgamma(1 + shape);
        const extended log_power = extended_divide(extended_add(log_lower, log_gamma), extended_of(shape));
        const double power = extended_exp(log_power);
        if (power < 0x1p-28 && (target.is_lower || target.p >= LEAST_NORMAL))
            return scaled_exp_value(scaled_exp_of(log_power, scale), false) * (1 + power / (shape + 1));
        guess = outer_gamma_guess(shape, power, target);
    }
    return gamma_root(shape, guess, target) * scale;
}

// Marsaglia and Tsang, "A simple method for generating gamma variables", 2000.
// @provides gamma_sampler gamma_sampler_of
// @depends same_bits

typedef struct gamma_sampler {
    double shape, scale;
    double mode, spread; ///< A proposal is mode (1 + spread z)^3. A shape below 1 is raised by 1 for them.
} gamma_sampler;

FUNCTION gamma_sampler gamma_sampler_of(double shape, double scale) {
    const double mode = shape + (shape < 1 ? 2.0 / 3 : -1.0 / 3);
    const gamma_sampler sampler = {shape, scale, mode, (1.0 / 3) / sqrt(mode)};
    return sampler;
}

// @provides gamma_proposal gamma_squeeze
// @depends same_bits

/// mode (1 + w)^3, in which 1 + w is not rounded where w is small.
FUNCTION double gamma_proposal(double mode, double w) {
    const double sum = 1 + w;
    return w > -0.25 ? mode + mode * (w * (3 + w * (3 + w))) : mode * (sum * sum * sum);
}

/// A proposal is kept if log(u) < 3 mode (log(1 + w) - w + w^2 / 2 - w^3 / 3). Taylor's remainder bounds that
/// by -3 mode w^4 / (4 min(1, 1 + w)), which settles all but about 1 / (36 mode) of them with no logarithm.
/// This is u over that bound on the chance. Where it is below 1, it is uniform again, whatever w is.
FUNCTION double gamma_squeeze(double mode, double w, double u) {
    const double base = w < 0 ? 1 + w : 1, room = base - 0.75 * (mode * (w * w)) * (w * w);
    return fabs(u * base) / (0.5 * (room + fabs(room)));
}

// @provides gamma_draw
// @depends ENDLESS draws extended_of gamma_proposal gamma_sampler norm_rand own_log scaled_exp_of
// @depends scaled_exp_value unif_rand

FUNCTION double gamma_draw(const gamma_sampler *law, draws *stream) {
    if (!(law->shape > 0 && law->scale > 0))
        return (law->shape == 0 || law->scale == 0) && !isnan(law->shape + law->scale) ? 0 : NOT_A_NUMBER;
    if (law->shape == ENDLESS || law->scale == ENDLESS)
        return ENDLESS;
    double w = 0, spare = 1;
    for (int trial = 0; trial < 64; trial++) {
        const double tried = law->spread * norm_rand(stream), u = unif_rand(stream);
        spare = gamma_squeeze(law->mode, tried, u);
        if (spare < 1 ||
            own_log(u) < 3 * law->mode * (own_log1p(tried) - tried * (1 - tried * (0.5 - tried / 3)))) {
            w = tried;
            break;
        }
    }
    const double x = gamma_proposal(law->mode, w);
    if (law->shape >= 1)
        return x * law->scale;
    const double exponent = own_log(spare < 1 ? spare : unif_rand(stream)) / law->shape;
    return x * scaled_exp_value(scaled_exp_of(extended_of(exponent), law->scale), false);
}

// @provides usual_rgamma
// @depends NOT_A_NUMBER centred_tail_of gamma_proposal gamma_sampler is_usual_scale middle_normal_quantile
// @depends own_exp own_log

/// The first trial with no branch, from the stream's first two uniform numbers. It is NaN where that does not
/// settle the draw. Without `may_be_small`, which costs a logarithm and an exponential, so are shapes
/// below 1.
FUNCTION double usual_rgamma(const gamma_sampler *law, double first, double second, bool may_be_small) {
    const double shape = law->shape, scale = law->scale;
    const double w = law->spread * middle_normal_quantile(centred_tail_of(first, true, false));
    const double spare = gamma_squeeze(law->mode, w, second), x = gamma_proposal(law->mode, w);
    const double exponent = own_log(spare) / shape;
    const bool is_covered = (shape >= 1) | (may_be_small & (shape > 0) & (exponent > -700));
    const double drawn = x * (scale * ((may_be_small & (shape < 1)) ? own_exp(exponent) : 1));
    return (is_covered & (spare < 1) & is_usual_scale(scale)) ? drawn : NOT_A_NUMBER;
}

// @operation rgamma
// @hoists rgamma gamma_draw gamma_sampler_of
// @provides rgamma
// @depends ROUTINE draws gamma_draw gamma_sampler

ROUTINE double rgamma(draws *stream, double shape, double scale) {
    const gamma_sampler law = gamma_sampler_of(shape, scale);
    return gamma_draw(&law, stream);
}

// @operation dchisq
// @hoists dchisq gamma_density chisq_law_of
// @provides dchisq
// @depends gamma_density gamma_law

FUNCTION gamma_law chisq_law_of(double df) {
    return gamma_law_of(df / 2, 2);
}

FUNCTION double dchisq(double x, double df, bool give_log) {
    const gamma_law law = chisq_law_of(df);
    return gamma_density(&law, x, give_log);
}

// @operation pchisq
// @hoists pchisq gamma_probability chisq_law_of
// @provides pchisq
// @depends pgamma

FUNCTION double pchisq(double q, double df, bool lower_tail, bool log_p) {
    return pgamma(q, df / 2, 2, lower_tail, log_p);
}

// @operation qchisq
// @provides qchisq
// @depends qgamma

FUNCTION double qchisq(double p, double df, bool lower_tail, bool log_p) {
    return qgamma(p, df / 2, 2, lower_tail, log_p);
}

// @operation rchisq
// @provides rchisq
// @depends ENDLESS draws rgamma

FUNCTION double rchisq(draws *stream, double df) {
    return df < ENDLESS ? rgamma(stream, df / 2, 2) : NOT_A_NUMBER;
}
