// The small functions of R's maths library: extremes, signs, powers and decimal rounding.
// @operation fmax2
// @provides fmax2
// @depends same_bits

FUNCTION double fmax2(double x, double y) {
    return isnan(y) || x < y ? y : x;
}

// @operation fmin2
// @provides fmin2
// @depends same_bits

FUNCTION double fmin2(double x, double y) {
    return isnan(x) || x < y ? x : y;
}

// @provides imax2
// @depends same_bits

FUNCTION int imax2(int x, int y) {
    return x < y ? y : x;
}

// @provides imin2
// @depends same_bits

FUNCTION int imin2(int x, int y) {
    return x < y ? x : y;
}

// @operation fsign
// @provides fsign
// @depends same_bits

FUNCTION double fsign(double x, double y) {
    return isnan(y) ? y : y >= 0 ? fabs(x) : -fabs(x);
}

// @operation ftrunc
// @provides ftrunc
// @depends same_bits

FUNCTION double ftrunc(double x) {
    return trunc(x);
}

// @provides power_by_squaring
// @depends extended extended_multiply

/// x^n for n from 0 on. It has twice a double's digits, so powers that a double can hold come out exact.
FUNCTION extended power_by_squaring(double x, int n) {
    extended power = extended_of(n & 1 ? x : 1), square = extended_of(x);
    for (n >>= 1; n > 0; n >>= 1) {
        square = extended_multiply(square, square);
        if (n & 1)
            power = extended_multiply(power, square);
    }
    return power;
}

// @provides extended_whole_power
// @depends ROOT_2 ROUTINE extended extended_divide own_ldexp own_pow power_by_squaring split_double

/// For a finite x other than 0.
ROUTINE double extended_whole_power(double x, double n) {
    const double signum = x < 0 && n != 2 * rint(n / 2) ? -1 : 1;
    if (fabs(n) > 1100)
        return signum * own_pow(fabs(x), n);
    const split_double parts = split_from(fabs(x), ROOT_2 / 2);
    const extended power = power_by_squaring(parts.mantissa, (int)fabs(n));
    const double mantissa = n < 0 ? extended_divide(extended_of(1), power).high : power.high;
    return signum * own_ldexp(mantissa, n * parts.exponent);
}

// @operation r_pow R_pow
// @provides R_pow
// @depends ENDLESS extended_whole_power own_pow

/// Unlike in C, -0 counts as 0, and a negative x has no power that is infinite or not whole.
ROUTINE double R_pow(double x, double y) {
    if (x == 1 || y == 0)
        return 1;
    const bool is_whole = isfinite(y) && y == rint(y);
    if (isnan(x) || isnan(y) || (x < 0 && !is_whole))
        return NOT_A_NUMBER;
    if (x == 0 || isinf(x))
        return (x == 0) == (y > 0) ? 0 : x < 0 && y != 2 * rint(y / 2) ? -ENDLESS : ENDLESS;
    return is_whole ? extended_whole_power(x, y) : y == 0.5 ? sqrt(x) : own_pow(x, y);
}

// @operation r_pow_di R_pow_di
// @provides R_pow_di
// @depends NOT_A_NUMBER R_pow

FUNCTION double R_pow_di(double x, double n) {
    if (isnan(x) || !isfinite(n) || n != rint(n))
        return NOT_A_NUMBER;
    const double power = R_pow(x, n);
    return x == 0 && n != 2 * rint(n / 2) ? copysign(power, x) : power;
}

// @operation pow1p
// @provides pow1p
// @depends R_pow extended extended_exp extended_log1p extended_times

FUNCTION double pow1p(double x, double y) {
    const extended base = extended_sum(1, x);
    if (base.low == 0 || !isfinite(x) || (x < -1 && y != rint(y)))
        return R_pow(base.high, y);
    // Below -1, the sum is inexact only beyond -2^53, where the lost 1 no longer shows.
    return x < -1 ? R_pow(x, y) : extended_exp(extended_times(extended_log1p(x), y));
}

// @provides times_ten_to
// @depends ROUTINE extended extended_divide extended_times own_ldexp power_by_squaring split_double

/// x 10^n rounded once, for a whole n up to 400 in size.
ROUTINE double times_ten_to(double x, double n) {
    if (x == 0)
        return x;
    const extended fives = power_by_squaring(5, (int)fabs(n));
    const split_double parts = split_from(fabs(x), 1);
    const extended product =
        n < 0 ? extended_divide(extended_of(parts.mantissa), fives) : extended_times(fives, parts.mantissa);
    return copysign(own_ldexp(product.high, parts.exponent + n), x);
}

// @provides decimal_exponent
// @depends LOG_10_OF_2 split_from times_ten_to

/// floor(log10(x)), for a positive finite x.
FUNCTION double decimal_exponent(double x) {
    const double least = floor(split_from(x, 1).exponent * LOG_10_OF_2);
    return x < times_ten_to(1, least + 1) ? least : least + 1;
}

// @operation fround
// @provides fround
// @depends LOG_10_OF_2 split_from times_ten_to

/// Of the two decimals around x, as doubles, the nearer, or the even one where they are equally near. Digits
/// beyond the 15th significant one leave x as it is.
FUNCTION double fround(double x, double digits) {
    if (isnan(digits) || !isfinite(x) || x == 0)
        return isnan(digits) ? digits : x;
    const double places = floor(digits + 0.5), size = fabs(x);
    if (places == 0)
        return rint(x);
    if (places < -308)
        return 0;
    if (places + (split_from(size, 1).exponent + 0.5) * LOG_10_OF_2 > 15)
        return x;
    const double shifted = times_ten_to(size, places), below = floor(shifted);
    const double lower = times_ten_to(below, -places), upper = times_ten_to(ceil(shifted), -places);
    const bool is_odd = below != 2 * rint(below / 2);
    return copysign(upper - size < size - lower || (upper - size == size - lower && is_odd) ? upper : lower,
                    x);
}

// @operation fprec
// @provides fprec
// @depends decimal_exponent times_ten_to

/// It keeps one digit at least, and rounds towards 0 where the nearer decimal would overflow.
FUNCTION double fprec(double x, double digits) {
    if (isnan(digits) || !isfinite(x) || x == 0 || digits >= 17.5)
        return isnan(digits) ? digits : x;
    const double places = (digits < 1 ? 1 : floor(digits + 0.5)) - 1 - decimal_exponent(fabs(x));
    const double shifted = times_ten_to(x, places);
    if (fabs(shifted) >= 0x1p53)
        return x;
    const double rounded = times_ten_to(rint(shifted), -places);
    return isinf(rounded) ? times_ten_to(rint(shifted) - copysign(1.0, x), -places) : rounded;
}
