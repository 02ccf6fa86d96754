// The derivatives of lgamma. That of order n + 1 is (-1)^(n + 1) n! zeta(n + 1, x), with Hurwitz's zeta
// function (DLMF 25.11.12).
// @provides digamma_gap
// @depends digamma_terms

/// log(x) - digamma(x) for x from 4 on (DLMF 5.11.2), from 1 / x.
FUNCTION double digamma_gap(double inverse) {
    const double bounded = inverse > 0x1p-60 ? inverse : 0;
    return inverse * (0.5 + bounded * digamma_terms(bounded * bounded));
}

// @provides positive_digamma
// @depends DIGAMMA_ZERO digamma_above digamma_below digamma_gap own_log

/// For a positive finite x, with no branch. Below 4 the zero and the pole are factors.
FUNCTION double positive_digamma(double x) {
    const bool is_large = x >= 4;
    const double above = ((x - DIGAMMA_ZERO) - DIGAMMA_ZERO_LOW) * digamma_above(x), below = digamma_below(x);
    const double quotient = (is_large ? 1 : above) / (x * (is_large ? 1 : below));
    const double far = own_log(x) - digamma_gap(quotient);
    return is_large ? far : quotient;
}

// In two doubles, for the zeros at negative arguments.
// @provides cancelled_zeta
// @depends ROUTINE bernoulli_terms extended extended_add extended_divide extended_multiply full_log

ROUTINE extended extended_inverse_power(extended x, int n) {
    extended power = extended_of(1), base = extended_divide(power, x);
    for (; n > 0; n /= 2) {
        power = n % 2 ? extended_multiply(power, base) : power;
        base = extended_multiply(base, base);
    }
    return power;
}

/// zeta(n + 1, x), or -digamma(x) where n is 0, by Euler and Maclaurin's formula (DLMF 25.11.43).
ROUTINE extended extended_zeta(int n, extended x) {
    extended sum = extended_of(0);
    for (int k = 0; k < 32 && x.high < 32; k++) {
        sum = extended_add(sum, extended_inverse_power(x, n + 1));
        x = extended_plus(x, 1);
    }
    const extended square = extended_inverse_power(x, 2), last = extended_inverse_power(x, n + 1);
    extended series = extended_of(0);
    for (int k = 22; k >= 0; k -= 2) {
        const extended term = {bernoulli_terms[k], bernoulli_terms[k + 1]};
        series =
            extended_add(term, extended_times(extended_multiply(series, square), (n + k + 2) * (n + k + 3)));
    }
    series = extended_plus(extended_divide(extended_times(series, n + 1), x), 0.5);
    const extended integral =
        n ? extended_divide(extended_multiply(last, x), extended_of(n)) : extended_negate(full_log(x));
    return extended_add(extended_add(sum, extended_multiply(series, last)), integral);
}

/// For an even n and a negative x: the terms on either side of the pole, less those beyond x.
ROUTINE double cancelled_zeta(int n, double x) {
    const extended both = extended_subtract(extended_zeta(n, extended_sum(x, -floor(x))),
                                            extended_zeta(n, extended_sum(ceil(x), -x)));
    return extended_add(both, extended_zeta(n, extended_sum(1, -x))).high;
}

// @operation digamma
// @provides digamma
// @depends ENDLESS PI cancelled_zeta own_cospi positive_digamma

/// For x that is not positive and finite (DLMF 5.5.4).
ROUTINE double reflected_digamma(double x) {
    if (x == floor(x) || isnan(x))
        return x > 0 ? x : NOT_A_NUMBER;
    const double mirrored = positive_digamma(1 - x), value = mirrored - PI * own_cospi(x) / own_sinpi(x);
    return fabs(value) > 0x1p-8 * (1 + mirrored) ? value : -cancelled_zeta(0, x);
}

FUNCTION double digamma(double x) {
    return x > 0 && x < ENDLESS ? positive_digamma(x) : reflected_digamma(x);
}

// @provides weighted_zeta
// @depends ENDLESS cancelled_zeta stirling_series

FUNCTION double power_by_squares(double x, int n) {
    double power = 1;
    for (; n > 0; n /= 2) {
        power *= n % 2 ? x : 1;
        x *= x;
    }
    return power;
}

/// weight zeta(n + 1, x) for a positive finite x, by Euler and Maclaurin's formula (DLMF 25.11.43). The sum
/// is taken times x^n, so that only a result out of range overflows or underflows.
ROUTINE double positive_zeta(int n, double x, double weight) {
    const double far = 9 + 1.4 * n, inverse = 1 / x;
    double sum = 0, u = inverse, power = 1;
    for (int k = 1; k < 160 && u * far > 1 && power > EPSILON / 64; k++) {
        sum += power * u;
        u = 1 / (x + k);
        power = power_by_squares(x * u, n);
    }
    if (power > EPSILON / 64) {
        double series = 0;
        for (int k = 8; k > 0; k--)
            series = stirling_series[k - 1] +
                     series * (u * u * ((n + 2.0 * k) * (n + 2 * k + 1) / (2 * k * (2 * k - 1))));
        sum += power * (1.0 / n + u * (0.5 + u * (n + 1) * series));
    }
    const double root = power_by_squares(inverse, n / 2);
    return weight * sum * root * (n % 2 ? root * inverse : root);
}

/// For n from 1 to 100, and any x.
ROUTINE double weighted_zeta(int n, double x, double weight) {
    if (x > 0)
        return x == ENDLESS ? 0 : positive_zeta(n, x, weight);
    if (x == floor(x) || isnan(x))
        return n % 2 && !isnan(x) ? ENDLESS : NOT_A_NUMBER;
    const double after = positive_zeta(n, x - floor(x), weight),
                 before = positive_zeta(n, ceil(x) - x, weight);
    const double beyond = positive_zeta(n, 1 - x, weight), value = (after - before) + beyond;
    if (n % 2)
        return after + (before - beyond);
    return fabs(value) >= 0x1p-9 * n * after || x + 0.5 == ceil(x) ? value : weight * cancelled_zeta(n, x);
}

// @operation trigamma
// @provides trigamma
// @depends weighted_zeta

FUNCTION double trigamma(double x) {
    return weighted_zeta(1, x, 1);
}

// @operation tetragamma
// @provides tetragamma
// @depends weighted_zeta

FUNCTION double tetragamma(double x) {
    return -weighted_zeta(2, x, 2);
}

// @operation pentagamma
// @provides pentagamma
// @depends weighted_zeta

FUNCTION double pentagamma(double x) {
    return weighted_zeta(3, x, 6);
}

// @operation psigamma
// @provides psigamma
// @depends NOT_A_NUMBER digamma factorials weighted_zeta

/// As in R, the order is at most 100.
FUNCTION double psigamma(double x, double deriv) {
    if (!(rint(deriv) >= 0 && rint(deriv) <= 100))
        return NOT_A_NUMBER;
    const int n = (int)rint(deriv);
    return n == 0 ? digamma(x) : (n % 2 ? 1 : -1) * weighted_zeta(n, x, factorials[n]);
}

// @operation dpsifn
// @provides dpsifn
// @depends NOT_A_NUMBER digamma digamma_gap own_log weighted_zeta

FUNCTION double dpsifn(double x, double n, int32_t kode) {
    if (!(rint(n) >= 0 && rint(n) <= 100))
        return NOT_A_NUMBER;
    if (rint(n) > 0)
        return weighted_zeta((int)rint(n), x, 1);
    if (kode == 2 && x >= 4)
        return digamma_gap(1 / x);
    return (kode == 2 ? own_log(x) : 0) - digamma(x);
}
