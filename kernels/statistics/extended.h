// Numbers of about 106 bits, as the sum of two doubles (Dekker, "A floating-point technique for extending the
// available precision", 1971). They are for exponents that would cancel. `low` means nothing once `high` is
// not finite.
// @provides extended extended_of extended_sum extended_product extended_negate extended_ordered_sum
// @provides extended_join
// @depends ENDLESS

typedef struct extended {
    double high, low;
} extended;

FUNCTION extended extended_of(double x) {
    const extended result = {x, 0};
    return result;
}

FUNCTION extended extended_negate(extended x) {
    const extended result = {-x.high, -x.low};
    return result;
}

/// Exact, where |large| is at least |small|.
FUNCTION extended extended_ordered_sum(double large, double small) {
    const double sum = large + small;
    const extended result = {sum, small - (sum - large)};
    return result;
}

/// Exact.
FUNCTION extended extended_sum(double a, double b) {
    const double sum = a + b, of_b = sum - a;
    const extended result = {sum, (a - (sum - of_b)) + (b - of_b)};
    return result;
}

/// Exact, unless the error underflows.
FUNCTION extended extended_product(double a, double b) {
    const double product = a * b;
    const extended result = {product, fma(a, b, -product)};
    return result;
}

/// An infinite `high` stays so, although its error is NaN.
FUNCTION extended extended_join(double high, double low) {
    return extended_ordered_sum(high, fabs(high) < ENDLESS ? low : 0);
}

// @provides extended_add extended_plus extended_subtract
// @depends extended

FUNCTION extended extended_plus(extended a, double b) {
    const extended sum = extended_sum(a.high, b);
    return extended_join(sum.high, sum.low + a.low);
}

/// Its error is about 2^-105 of the larger term.
FUNCTION extended extended_add(extended a, extended b) {
    const extended sum = extended_sum(a.high, b.high);
    return extended_join(sum.high, sum.low + (a.low + b.low));
}

FUNCTION extended extended_subtract(extended a, extended b) {
    return extended_add(a, extended_negate(b));
}

// @provides extended_times extended_multiply
// @depends extended

FUNCTION extended extended_times(extended a, double b) {
    const extended product = extended_product(a.high, b);
    return extended_join(product.high, product.low + a.low * b);
}

FUNCTION extended extended_multiply(extended a, extended b) {
    const extended product = extended_product(a.high, b.high);
    return extended_join(product.high, product.low + (a.low * b.high + a.high * b.low));
}

// @provides extended_ratio extended_divide
// @depends extended

FUNCTION extended extended_ratio(double a, double b) {
    const double quotient = a / b;
    return extended_join(quotient, fabs(quotient) > 0 ? fma(-quotient, b, a) / b : 0);
}

FUNCTION extended extended_divide(extended a, extended b) {
    const double quotient = a.high / b.high;
    const double rest = fma(-quotient, b.high, a.high) + (a.low - quotient * b.low);
    return extended_join(quotient, fabs(quotient) > 0 ? rest / b.high : 0);
}

// @provides extended_sqrt
// @depends extended

FUNCTION extended extended_sqrt(extended x) {
    const double root = sqrt(x.high);
    return extended_join(root, root > 0 ? (fma(-root, root, x.high) + x.low) / (2 * root) : 0);
}

// @provides extended_atanh_rest
// @depends TWO_THIRDS_LOW extended extended_multiply long_log_terms

/// 2 atanh(s) - 2 s, for |s| up to 0.1716, to about 2^-59 of itself.
FUNCTION extended extended_atanh_rest(extended s) {
    const extended square = extended_multiply(s, s);
    const double tail = TWO_THIRDS_LOW + square.high * long_log_terms(square.high);
    return extended_multiply(extended_multiply(s, square), extended_ordered_sum(2.0 / 3, tail));
}

// @provides extended_log
// @depends ENDLESS LOG_2_HIGH ROOT_2 extended extended_add extended_atanh_rest extended_divide split_double
// @depends times_two_to

/// To about 2^-65 of itself, near 1 too.
FUNCTION extended extended_log(extended x) {
    const split_double parts = split_from(x.high, ROOT_2 / 2);
    const double low = times_two_to(x.low, -parts.exponent);
    const extended s = extended_divide(extended_sum(parts.mantissa - 1, low),
                                       extended_plus(extended_sum(parts.mantissa, 1), low));
    const extended twice = {2 * s.high, 2 * s.low},
                   whole = {parts.exponent * LOG_2_HIGH, parts.exponent * LOG_2_LOW};
    const extended sum = extended_add(whole, extended_add(twice, extended_atanh_rest(s)));
    const bool is_usual = (x.high > 0) & (x.high <= LARGEST);
    const double unusual = x.high == 0 ? -ENDLESS : x.high > 0 ? ENDLESS : NOT_A_NUMBER;
    const extended result = {is_usual ? sum.high : unusual, is_usual ? sum.low : 0};
    return result;
}

// @provides full_log
// @depends ROUTINE extended extended_add extended_divide extended_multiply extended_sqrt

/// For a positive finite x, to about 2^-100 of itself unless x is tiny: the series of atanh (DLMF 4.6.4),
/// after square roots have brought x near 1.
ROUTINE extended full_log(extended x) {
    double times = 2;
    for (int turn = 0; turn < 16 && (x.high > 1.1 || x.high < 0.91); turn++) {
        x = extended_sqrt(x);
        times *= 2;
    }
    const extended s = extended_divide(extended_plus(x, -1), extended_plus(x, 1)),
                   square = extended_multiply(s, s);
    extended sum = extended_of(0);
    for (int k = 23; k > 0; k -= 2)
        sum = extended_add(extended_multiply(sum, square), extended_ratio(1, k));
    return extended_times(extended_multiply(sum, s), times);
}

// @provides extended_log1p
// @depends extended extended_log

FUNCTION extended extended_log1p(double x) {
    return fabs(x) < 0x1p-500 ? extended_of(x) : extended_log(extended_sum(1, x));
}

// @provides extended_exp
// @depends exp_of_sum extended

/// Rounded to a double.
FUNCTION double extended_exp(extended x) {
    return exp_of_sum(x.high, x.low);
}

// @provides own_pow
// @depends extended_exp extended_log extended_of extended_times

/// For x that is not negative. 0^0, 1^infinity and their like are NaN.
FUNCTION double own_pow(double x, double y) {
    return extended_exp(extended_times(extended_log(extended_of(x)), y));
}
