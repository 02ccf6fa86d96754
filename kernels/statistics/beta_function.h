// The beta function and binomial coefficients.
// @provides extended_lbeta
// @depends LOG_ROOT_2_PI ROUTINE extended extended_add extended_log extended_multiply extended_ratio
// @depends lgamma1p_near stirling_error_from_one

/// For positive finite arguments. Its error is about 1e-15, plus 2^-63 of itself. Stirling's formula stands
/// for each gamma function whose argument is at least 1, and the terms that would cancel are left out.
ROUTINE extended extended_lbeta(double a, double b) {
    const double small = a < b ? a : b, large = a < b ? b : a, sum = a + b;
    if (small == 1 || large == 1)
        return extended_negate(extended_log(extended_of(a * b)));
    const extended share = extended_ratio(small, large), log_small = extended_log(extended_of(small));
    const extended growth = extended_log(extended_plus(share, 1));
    if (large < 1)
        return extended_plus(extended_subtract(growth, log_small),
                             lgamma1p_near(a) + lgamma1p_near(b) - lgamma1p_near(sum));
    const extended log_sum = extended_add(extended_log(extended_of(large)), growth);
    const extended of_large = extended_plus(extended_multiply(growth, extended_sum(0.5, -large)),
                                            stirling_error_from_one(large) - stirling_error_from_one(sum));
    const extended of_small =
        small < 1 ? extended_plus(extended_add(log_small, extended_times(log_sum, small)),
                                  -small - lgamma1p_near(small))
                  : extended_plus(extended_add(extended_times(log_small, 0.5),
                                               extended_times(extended_subtract(log_sum, log_small), small)),
                                  -LOG_ROOT_2_PI - stirling_error_from_one(small));
    return extended_subtract(of_large, of_small);
}

// @provides plain_lbeta
// @depends ENDLESS LOG_ROOT_2_PI lgammafn own_log stirling_error_from_one

/// The same in plain doubles, with an error of a few roundings of the result or of 1, and the limits.
ROUTINE double plain_lbeta(double a, double b) {
    const double small = a < b ? a : b, large = a < b ? b : a, sum = a + b;
    if (!(a >= 0 && b >= 0))
        return NOT_A_NUMBER;
    if (small == 0 || large == ENDLESS)
        return small == 0 ? ENDLESS : -ENDLESS;
    if (large < 1)
        return lgammafn(a) + lgammafn(b) - lgammafn(sum);
    const double growth = own_log1p(small / large);
    const double of_large = stirling_error_from_one(large) - stirling_error_from_one(sum) - large * growth;
    if (small < 1)
        return lgammafn(small) + 0.5 * growth - small * (own_log(sum) - 1) + of_large;
    return LOG_ROOT_2_PI + stirling_error_from_one(small) + of_large -
           (small - 0.5) * own_log(1 + large / small) - 0.5 * own_log(large);
}

// @operation lbeta
// @provides lbeta
// @depends ROUTINE extended_lbeta plain_lbeta

ROUTINE double lbeta(double a, double b) {
    const double plain = plain_lbeta(a, b);
    return fabs(plain) < 0.5 ? extended_lbeta(a, b).high + 0.0 : plain;
}

// @operation beta beta_function
// @provides beta_function
// @depends extended_exp extended_lbeta extended_of plain_lbeta

FUNCTION double beta_function(double a, double b) {
    const double plain = plain_lbeta(a, b);
    return extended_exp(fabs(plain) > 48 && fabs(plain) < 800 ? extended_lbeta(a, b) : extended_of(plain));
}

// @provides binomial_coefficient binomial_coefficient_of
// @depends ENDLESS PI extended extended_add extended_divide extended_lbeta extended_log extended_multiply
// @depends factorials own_sinpi

/// factor exp(exponent). The exponent is 0 where the factor is the whole.
typedef struct binomial_coefficient {
    extended factor, exponent;
} binomial_coefficient;

/// From factorials, a product of few terms or the beta function. A whole number up to 2^53 is exact.
ROUTINE binomial_coefficient binomial_coefficient_of(double n, double given_k) {
    const double most_terms = 30, whole_k = rint(given_k);
    const bool is_count = n >= 0 && n == floor(n);
    const double k = is_count && n - whole_k < whole_k ? n - whole_k : whole_k;
    const double parity = k == 2 * floor(k / 2) ? 1 : -1;
    const bool is_tabled = is_count && n <= 170 && k > 1;
    const double tabled =
        is_tabled ? factorials[(int)n] / (factorials[(int)k] * factorials[(int)(n - k)]) : 0;
    binomial_coefficient result = {{1, 0}, {0, 0}};
    if (isnan(n) || isnan(k) || k == ENDLESS) {
        result.factor.high = n > 0 && n < k ? 0 : NOT_A_NUMBER;
    } else if (k <= 1) {
        result.factor.high = k < 0 ? 0 : k == 0 ? 1 : n;
    } else if (is_tabled && (tabled < 0x1p49 || tabled > 0x1p54)) {
        result.factor.high = rint(tabled);
    } else if (isinf(n)) {
        result.factor.high = n > 0 ? n : parity * ENDLESS;
    } else if (k < most_terms && fabs(n) < 1e10) {
        extended above = extended_of(n), below = extended_of(1);
        for (int j = 1; j < k; j++) {
            above = extended_multiply(above, extended_sum(n, -j));
            below = extended_times(below, j + 1);
        }
        result.factor = extended_divide(above, below);
    } else if (n < 0 || n - k > -1) {
        const extended log_beta = extended_lbeta(n < 0 ? -n : n - k + 1, k);
        result.exponent = extended_negate(extended_add(log_beta, extended_log(extended_of(k))));
        result.factor.high = n < 0 ? parity : 1;
    } else {
        // By reflection (DLMF 5.5.3).
        result.exponent = extended_lbeta(n + 1, k - n);
        result.factor.high = -parity * own_sinpi(n) / PI;
    }
    return result;
}

// @operation choose
// @provides choose
// @depends binomial_coefficient extended_exp

FUNCTION double choose(double n, double k) {
    const binomial_coefficient parts = binomial_coefficient_of(n, k);
    return parts.exponent.high == 0 ? parts.factor.high : parts.factor.high * extended_exp(parts.exponent);
}

// @operation lchoose
// @provides lchoose
// @depends binomial_coefficient log_plus

FUNCTION double lchoose(double n, double k) {
    const binomial_coefficient parts = binomial_coefficient_of(n, k);
    const double size = fabs(parts.factor.high);
    return log_plus(size, parts.factor.low / parts.factor.high) + parts.exponent.high;
}
