// Student's t distribution. With a = df / 2 and x = df / (df + t^2), its two tails together are I_x(a, 1 /
// 2).
// @provides student_peak_of student_peak
// @depends LOG_ROOT_2_PI beta_shape_of own_log1p stirling_error

typedef struct student_peak {
    double df, log_height;
} student_peak;

/// By Stirling's formula.
FUNCTION student_peak student_peak_of(double df) {
    const double a = beta_shape_of(df), rise = a > 1e16 ? 0.5 : a > 1e-20 ? a * own_log1p(0.5 / a) : 0;
    const student_peak peak = {df,
                               (rise - 0.5) + (stirling_error(a + 0.5) - stirling_error(a)) - LOG_ROOT_2_PI};
    return peak;
}

// @operation dt
// @hoists dt student_density student_peak_of
// @provides dt
// @depends ENDLESS dnorm4 extended extended_exp extended_log extended_log1p extended_multiply extended_plus
// @depends extended_ratio own_log1p student_peak

/// -(df + 1) / 2 log(1 + x^2 / df)
ROUTINE extended student_exponent(double x, double df) {
    const extended share = extended_ratio(x, df), odds = extended_times(share, x);
    if (odds.high < 0x1p-70)
        return extended_multiply(extended_times(share, -0.5 * x), extended_sum(df, 1));
    const extended logarithm = odds.high < 0x1p1000 && share.high < ENDLESS && x > 0x1p-900
                                   ? extended_plus(extended_log1p(odds.high), odds.low / (1 + odds.high))
                                   : extended_subtract(extended_times(extended_log(extended_of(x)), 2),
                                                       extended_log(extended_of(df)));
    return extended_multiply(logarithm, extended_sum(-0.5 * df, -0.5));
}

FUNCTION double student_density(const student_peak *peak, double x, bool give_log) {
    const double df = peak->df;
    if (isnan(x) || !(df > 0))
        return NOT_A_NUMBER;
    if (isinf(df) || isinf(x))
        return dnorm4(x, 0, 1, give_log);
    const double plain = -0.5 * (df + 1) * own_log1p(x / df * x);
    const extended exponent =
        extended_plus(plain > -48 ? extended_of(plain) : student_exponent(fabs(x), df), peak->log_height);
    return give_log ? exponent.high : extended_exp(exponent);
}

FUNCTION double dt(double x, double df, bool give_log) {
    const student_peak peak = student_peak_of(df);
    return student_density(&peak, x, give_log);
}

// One formula with no branch serves all ordinary arguments. Eight steps of DLMF 8.17.20 raise a, and then,
// with w = -log(x) and T = a + 8 - 1 / 4, what is left is in proportion to the integral from w on of
// exp(-T v) / sqrt(2 sinh(v / 2)). That is expanded in incomplete gamma functions, as in section 9 of
// DiDonato and Morris, "Significant digit computation of the incomplete beta function ratios", 1992. Where w
// is too large for the expansion, it is negligible beside the eight steps.
// @provides student_law student_law_of student_both_tails
// @depends ONE_OVER_ROOT_2_PI PI mills_ratio student_terms

typedef struct student_law {
    double df, decay, inverse; ///< The last two are T and 1 / T.
    double weight;             ///< 1 / (T B(a + 8, 1 / 2))
    double steps[8];           ///< 1 / ((a + j) B(a + j, 1 / 2))
    double sums[10];           ///< The expansion from each term on, integrated by parts.
} student_law;

FUNCTION student_law student_law_of(double df) {
    student_law law;
    const double a = df / 2;
    law.df = df;
    law.decay = a + 7.75;
    law.inverse = 1 / law.decay;
    double sum = student_terms[10];
    for (int n = 9; n >= 0; n--) {
        law.sums[n] = sum;
        sum = student_terms[n] + (2 * n + 0.5) * (2 * n + 1.5) * (law.inverse * law.inverse) * sum;
    }
    // At w = 0 the tails make 1.
    law.weight = sqrt(law.inverse * (1 / PI)) / sum;
    double growth = law.decay / (a + 8);
    for (int j = 7; j >= 0; j--) {
        growth *= (a + (j + 1)) / (a + (j + 0.5));
        law.steps[j] = law.weight * growth;
    }
    return law;
}

/// I_x(a, 1 / 2) / x^a, where t^2 / df is `odds` and w is log(1 + odds).
FUNCTION double student_both_tails(const student_law *law, double odds, double w) {
    const double x = 1 / (1 + odds), x2 = x * x, x4 = x2 * x2, w2 = w * w;
    double near = 0, far = 0;
    for (int j = 6; j >= 0; j -= 2)
        near = near * x2 + (law->steps[j] + x * law->steps[j + 1]);
    for (int n = 9; n >= 0; n--)
        far = far * w2 + law->sums[n] * (w + (2 * n + 1.5) * law->inverse);
    const double rest =
        2 * ONE_OVER_ROOT_2_PI * mills_ratio(sqrt(2 * w * law->decay)) + law->weight * sqrt(w) * far;
    return sqrt(odds * x) * near + x4 * x4 * sqrt(sqrt(1 + odds)) * rest;
}

// @operation pt
// @hoists pt student_distribution student_law_of
// @provides pt
// @depends LOG_2 NOT_A_NUMBER beta_law beta_point beta_point_of_odds beta_shape_of beta_tail beta_tail_at
// @depends own_exp own_log1p pnorm5 student_both_tails tail_from

/// For any t but 0 and infinity.
ROUTINE double unusual_student_tail(double t, double df, bool lower_tail, bool log_p) {
    const beta_law law = beta_law_of(0.5, beta_shape_of(df));
    const beta_point point = beta_point_of_odds(&law, fabs(t), fabs(t), df);
    const beta_tail tail = beta_tail_at(&law, &point);
    if (log_p && (t < 0) == lower_tail)
        return beta_tail_as(&tail, false, true) - LOG_2;
    return tail_from(beta_tail_as(&tail, false, false) / 2, t < 0, lower_tail, log_p);
}

FUNCTION double student_distribution(const student_law *law, double q, bool lower_tail, bool log_p) {
    const double df = law->df, odds = q * q / df, w = own_log1p(odds), power = df / 2 * w;
    if (power < 48 && w < 48 && power > 1e-26 && df > 1e-100 && df < 1e100)
        return tail_from(own_exp(-power) * student_both_tails(law, odds, w) / 2, q < 0, lower_tail, log_p);
    if (isnan(q) || !(df > 0))
        return NOT_A_NUMBER;
    if (isinf(df) || isinf(q) || q == 0)
        return pnorm5(q, 0, 1, lower_tail, log_p);
    return unusual_student_tail(q, df, lower_tail, log_p);
}

FUNCTION double pt(double q, double df, bool lower_tail, bool log_p) {
    const student_law law = student_law_of(df);
    return student_distribution(&law, q, lower_tail, log_p);
}

// @operation qt
// @hoists qt student_quantile student_law_of
// @provides qt
// @depends ENDLESS LOG_2 beta_guess beta_law beta_root beta_shape_of is_probability own_exp own_expm1
// @depends own_log qnorm5 standard_normal_quantile student_both_tails tail_target

/// w = log(1 + t^2 / df) where the upper tail is near p. It inverts the normalising series of Hill,
/// "Algorithm 395: Student's t-distribution", 1970, as a fraction. Far out, the leading power is better.
FUNCTION double student_guess(const student_law *law, double p) {
    const double z = standard_normal_quantile(p, true, false), z2 = z * z, reduced = law->df - 0.5;
    const double below = (48 * reduced * reduced + 20.7 + z2 * (5.1 + 0.4 * z2)) * (z2 + 3) + 32.4;
    const double shrink = 1 - (z2 + 3) * (z2 + 3) / below, w = z2 / reduced * (shrink * shrink);
    if (w < 2.5)
        return w;
    const double leading = own_log(law->steps[0] / (2 * p)) * 2 / law->df;
    return leading + own_exp(-leading) / (law->df + 2);
}

/// The positive t whose upper tail is p, for ordinary arguments, or NaN if a few steps do not find it. Each
/// is the Taylor series of the quantile function to the fifth power, and one is usually enough.
FUNCTION double usual_student_quantile(const student_law *law, double p) {
    const double df = law->df;
    double w = student_guess(law, p), odds = own_expm1(w);
    for (int turn = 0; turn < 3 && w > 0 && w < 48; turn++) {
        const double x = 1 / (1 + odds), y = odds * x, wanted = 2 * p * own_exp(df / 2 * w);
        // Newton's step, as a share of t. k0 to k3 are derivatives of -log(density), times powers of t.
        const double per_tail = 1 / (df * law->steps[0] * sqrt(y));
        const double k0 = (df + 1) * y, k1 = k0 * (x - y), k2 = 2 * k0 * y * (y - 3 * x),
                     k3 = -6 * k0 * y * (1 - 8 * x * y), square = k0 * k0;
        const double third = (2 * square + k1) * (1.0 / 6),
                     fourth = (k0 * (6 * square + 7 * k1) + k2) * (1.0 / 24),
                     fifth =
                         (square * (24 * square + 46 * k1) + 7 * k1 * k1 + 11 * k0 * k2 + k3) * (1.0 / 120);
        const double e = (student_both_tails(law, odds, w) - wanted) * per_tail, e2 = e * e;
        const double growth = 1 + (e + e2 * ((k0 / 2 + e * third) + e2 * (fourth + e * fifth)));
        if (fabs(e) * (1 + k0) < 0.004)
            return sqrt(df * odds) * growth;
        odds *= growth * growth;
        w = own_log1p(odds);
    }
    return NOT_A_NUMBER;
}

/// The size of any quantile but the median and the ends.
ROUTINE double unusual_student_quantile(double p, double df, tail_target one_tail, bool log_p) {
    // The probability of both tails, or next to the median that of the rest, loses no digit.
    const bool is_central = log_p && one_tail.p > 0.25;
    const double both = is_central ? fabs(own_expm1((p + LOG_2_HIGH) + LOG_2_LOW))
                        : log_p    ? one_tail.log_p + LOG_2
                                   : 2 * one_tail.p;
    const bool is_log = log_p && !is_central;
    const tail_target target = target_of(both, is_central, is_log);
    const beta_law law = beta_law_of(0.5, beta_shape_of(df));
    return beta_root(&law, 0, df, own_exp(beta_guess(&law, target) / 2), target, both, is_central, is_log);
}

FUNCTION double student_quantile(const student_law *law, double p, bool lower_tail, bool log_p) {
    const double df = law->df;
    if (!is_probability(p, log_p) || !(df > 0))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (isinf(df) || target.log_p == -ENDLESS || p == (log_p ? -LOG_2 : 0.5))
        return qnorm5(p, 0, 1, lower_tail, log_p);
    const bool is_usual = df >= 1 && df < 1e100 && target.p > 1e-20 && target.p < 0.495;
    double size = is_usual ? usual_student_quantile(law, target.p) : NOT_A_NUMBER;
    if (isnan(size))
        size = unusual_student_quantile(p, df, target, log_p);
    return target.is_lower ? -size : size;
}

FUNCTION double qt(double p, double df, bool lower_tail, bool log_p) {
    const student_law law = student_law_of(df);
    return student_quantile(&law, p, lower_tail, log_p);
}

// @operation rt
// @provides rt
// @depends LOG_2 NOT_A_NUMBER draws exp_rand norm_rand own_exp own_log rgamma

FUNCTION double rt(draws *stream, double df) {
    if (!(df > 0))
        return NOT_A_NUMBER;
    const double z = norm_rand(stream);
    if (isinf(df))
        return z;
    // The chi-squared variate of a small df may underflow, so Stuart's theorem gives it as two factors.
    const double a = df / 2, size = z / sqrt(rgamma(stream, a < 1 ? a + 1 : a, 1));
    return size * (a < 1 ? own_exp(exp_rand(stream) / df + (own_log(df) - LOG_2) / 2) : sqrt(a));
}
