// The normal distribution. P and Q are the standard one's lower and upper tails.
//
// A function whose name begins with `usual` has no branch, so that the CPU runs it on whole vectors. It gives
// NaN for the elements that it leaves to the whole function.
// @provides scaled_normal_tail mills_ratio
// @depends ROOT_2_PI normal_tail_terms

/// Q(z) exp(z^2 / 2) for finite z from 0 up, in the variable of Shepherd and Laframboise, "Chebyshev
/// approximation of (1 + 2x) exp(x^2) erfc x in 0 <= x < infinity", 1981.
FUNCTION double scaled_normal_tail(double z) {
    const double inverse = 1 / (z + 4), s = z * inverse;
    return 2 * inverse * (1 + s * normal_tail_terms(s - 0.5));
}

/// Q(z) over the density, for z from 0 up.
FUNCTION double mills_ratio(double z) {
    return z > 1e9 ? 1 / z : ROOT_2_PI * scaled_normal_tail(z);
}

// @provides gaussian_times
// @depends bits_of exp_times

/// factor exp(-z^2 / 2). The square of z's leading half is exact.
FUNCTION double gaussian_times(double z, double factor) {
    const double leading = double_of(bits_of(z) >> 27 << 27);
    return exp_times(-0.5 * leading * leading, -0.5 * (z - leading) * (z + leading), factor);
}

// @provides standard_normal_tail
// @depends gaussian_times log_plus scaled_normal_tail

/// For a finite z.
FUNCTION double standard_normal_tail(double z, bool lower_tail, bool log_p) {
    const double outward = lower_tail ? -z : z, size = fabs(z), scaled = scaled_normal_tail(size);
    const double smaller = gaussian_times(size, scaled), larger = 1 - smaller;
    if (!log_p)
        return outward > 0 ? smaller : larger;
    const double lost = outward > 0 ? 0 : ((1 - larger) - smaller) / larger;
    return log_plus(outward > 0 ? scaled : larger, lost) - (outward > 0 ? 0.5 * size * size : 0);
}

// @operation dnorm dnorm4
// @provides dnorm4 dnorm usual_dnorm
// @depends ENDLESS LOG_ROOT_2_PI gaussian_times is_usual_scale no_density own_exp own_log scale_term

FUNCTION double usual_dnorm(double x, double mean, double sd, double term, bool give_log) {
    const double z = (x - mean) / sd;
    const double density =
        give_log ? -(0.5 * z * z + (LOG_ROOT_2_PI + term)) : gaussian_times(z, ONE_OVER_ROOT_2_PI * term);
    return is_usual_scale(sd) ? density : NOT_A_NUMBER;
}

ROUTINE double dnorm4(double x, double mean, double sd, bool give_log) {
    if (is_usual_scale(sd))
        return usual_dnorm(x, mean, sd, scale_term(sd, give_log), give_log);
    if (isnan(x) || isnan(mean) || !(sd >= 0))
        return NOT_A_NUMBER;
    if (sd == ENDLESS)
        return no_density(give_log);
    if (sd == 0)
        return isnan(x - mean) ? NOT_A_NUMBER : x == mean ? ENDLESS : no_density(give_log);
    const double z = (x - mean) / sd, logarithm = -(0.5 * z * z + (LOG_ROOT_2_PI + own_log(sd)));
    return give_log ? logarithm : own_exp(logarithm);
}

FUNCTION double dnorm(double x, double mean, double sd, bool give_log) {
    return dnorm4(x, mean, sd, give_log);
}

// @operation pnorm pnorm5
// @provides pnorm5 pnorm usual_pnorm
// @depends NOT_A_NUMBER standard_normal_tail tail_beyond

FUNCTION double usual_pnorm(double q, double mean, double sd, bool lower_tail, bool log_p) {
    const double z = (q - mean) / sd, tail = standard_normal_tail(z, lower_tail, log_p);
    return ((sd > 0) & (fabs(z) < 1e300)) ? tail : NOT_A_NUMBER;
}

ROUTINE double pnorm5(double q, double mean, double sd, bool lower_tail, bool log_p) {
    const double usual = usual_pnorm(q, mean, sd, lower_tail, log_p);
    if (!isnan(usual) || isnan(q - mean) || !(sd >= 0))
        return usual;
    return tail_beyond(q < mean, lower_tail, log_p);
}

FUNCTION double pnorm(double q, double mean, double sd, bool lower_tail, bool log_p) {
    return pnorm5(q, mean, sd, lower_tail, log_p);
}

// @provides middle_normal_quantile
// @depends NOT_A_NUMBER centred_tail normal_middle_terms own_log

/// For tails down to 0.0005, in the variable of Giles, "Approximating the erfinv function", 2011.
FUNCTION double middle_normal_quantile(centred_tail tail) {
    const double w = -own_log(4 * tail.smaller * (1 - tail.smaller));
    const double z = tail.difference * normal_middle_terms(w - 3.125);
    return w <= 6.25 ? z : NOT_A_NUMBER;
}

// @provides standard_normal_quantile
// @depends LOG_2 LOG_ROOT_2_PI ROUTINE centred_tail middle_normal_quantile normal_far_terms own_log
// @depends scaled_normal_tail

/// The z whose upper tail is exp(-depth), for a depth of 7 or more: a step of Halley's method on log Q, from
/// a polynomial or from DLMF 7.12.1.
ROUTINE double far_normal_quantile(double depth) {
    if (depth > 1e18)
        return ROOT_2 * sqrt(depth);
    const double log_depth = own_log(depth), rest = 2 * LOG_ROOT_2_PI + LOG_2 + log_depth;
    const double z = depth < 750 ? sqrt(depth) * normal_far_terms(log_depth - 4)
                                 : sqrt(2 * depth - rest + (rest - 2) / (2 * depth));
    const double scaled = scaled_normal_tail(z), ratio = ROOT_2_PI * scaled;
    const double excess = own_log(scaled) + (depth - 0.5 * z * z);
    return z + excess * ratio / (1 + 0.5 * excess * (1 - z * ratio));
}

/// For a valid probability.
ROUTINE double standard_normal_quantile(double p, bool lower_tail, bool log_p) {
    const centred_tail tail = centred_tail_of(p, lower_tail, log_p);
    if (tail.smaller > 0.0004) {
        const double z = middle_normal_quantile(tail);
        if (!isnan(z))
            return z;
    }
    return copysign(far_normal_quantile(log_p && p < -1 ? -p : -own_log(tail.smaller)), tail.difference);
}

// @operation qnorm qnorm5
// @provides qnorm5 qnorm usual_qnorm
// @depends NOT_A_NUMBER centred_tail_of is_probability middle_normal_quantile moved_quantile
// @depends standard_normal_quantile usual_moved

FUNCTION double usual_qnorm(double p, double mean, double sd, bool lower_tail, bool log_p) {
    return usual_moved(middle_normal_quantile(centred_tail_of(p, lower_tail, log_p)), mean, sd);
}

FUNCTION double qnorm5(double p, double mean, double sd, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p))
        return NOT_A_NUMBER;
    return moved_quantile(standard_normal_quantile(p, lower_tail, log_p), mean, sd);
}

FUNCTION double qnorm(double p, double mean, double sd, bool lower_tail, bool log_p) {
    return qnorm5(p, mean, sd, lower_tail, log_p);
}

// By inversion, so a draw takes one uniform number, and its size is at most 8.21.
// @operation norm_rand
// @provides norm_rand
// @depends draws standard_normal_quantile unif_rand

FUNCTION double norm_rand(draws *stream) {
    return standard_normal_quantile(unif_rand(stream), true, false);
}

// @operation rnorm
// @provides rnorm
// @depends draws moved_draw norm_rand

FUNCTION double rnorm(draws *stream, double mean, double sd) {
    return moved_draw(norm_rand(stream), mean, sd);
}
