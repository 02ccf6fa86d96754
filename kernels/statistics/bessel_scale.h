// Magnitudes and phases of Bessel functions, which outgrow a double's range and precision.
// Here the mantissa of a split_double is any number of moderate size.
// @provides bessel_split
// @depends split_double

FUNCTION split_double bessel_split(double mantissa, double exponent) {
    const split_double parts = {mantissa, exponent};
    return parts;
}

// @provides bessel_exponential
// @depends BESSEL_LOG_2_LOW LOG_2 bessel_split exponential_parts extended extended_exp extended_subtract
// @depends extended_times split_double

/// factor exp(power). Where its exponent would pass 2^53, that is given as +-2^60.
FUNCTION split_double bessel_exponential(double factor, extended power) {
    if (fabs(power.high) < 4000) {
        const exponential_parts parts = split_exponential(power.high, power.low);
        return bessel_split(factor + factor * parts.rest, parts.k);
    }
    const double k = rint(power.high * ONE_OVER_LOG_2);
    if (fabs(k) > 0x1p53)
        return bessel_split(factor, copysign(0x1p60, k));
    const extended log_2 = {LOG_2, BESSEL_LOG_2_LOW};
    return bessel_split(factor * extended_exp(extended_subtract(power, extended_times(log_2, k))), k);
}

// @provides bessel_normalised
// @depends ENDLESS bessel_split split_double

/// As frexp's. An exponent that a double cannot count overflows or underflows.
ROUTINE split_double bessel_normalised(split_double x) {
    if (x.mantissa == 0 || !isfinite(x.mantissa))
        return bessel_split(x.mantissa, 0);
    const split_double parts = split_from(fabs(x.mantissa), 0.5);
    const double exponent = x.exponent + parts.exponent;
    if (fabs(exponent) >= 0x1p53)
        return bessel_split(x.mantissa * (exponent > 0 ? ENDLESS : 0), 0);
    return bessel_split(copysign(parts.mantissa, x.mantissa), exponent);
}

// @provides bessel_value
// @depends own_ldexp split_double two_to

FUNCTION double bessel_value(split_double x) {
    return fabs(x.exponent) <= 1022 ? x.mantissa * two_to(x.exponent) : own_ldexp(x.mantissa, x.exponent);
}

// @provides bessel_mantissa
// @depends bessel_normalised split_double

FUNCTION double bessel_mantissa(split_double x, double *exponent) {
    const split_double parts = bessel_normalised(x);
    *exponent = parts.exponent;
    return parts.mantissa;
}

// @provides bessel_weighted
// @depends bessel_split split_double

/// A weight may be subnormal.
FUNCTION split_double bessel_weighted(double weight, split_double x) {
    const split_double parts = split_from(fabs(weight), 0.5);
    return bessel_split(copysign(parts.mantissa, weight) * x.mantissa, x.exponent + parts.exponent);
}

// @provides bessel_sum
// @depends ROUTINE bessel_split own_ldexp split_double

ROUTINE split_double bessel_sum(split_double a, split_double b) {
    const double exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
    return bessel_split(own_ldexp(a.mantissa, a.exponent - exponent) +
                            own_ldexp(b.mantissa, b.exponent - exponent),
                        exponent);
}

// @provides bessel_arc
// @depends ROUTINE extended extended_add extended_multiply extended_ratio

/// 2 atanh(t) for a `square_sign` of 1, and 2 atan(t) for -1, where |t| is at most sqrt(2) - 1. The series
/// (DLMF 4.24.3) is summed until `order` times it is right to 2^-56, or to the 106 bits that there are.
ROUTINE extended bessel_arc(extended t, double square_sign, double order) {
    const extended unsigned_square = extended_multiply(t, t),
                   square = {square_sign * unsigned_square.high, square_sign * unsigned_square.low};
    const double coarse = 0x1p-4 / order + 0x1p-54 * fabs(t.high);
    extended power = extended_multiply(t, square), sum = t;
    int k = 3;
    for (; k < 50 && fabs(power.high) > coarse; k += 2) {
        sum = extended_add(sum, extended_multiply(power, extended_ratio(1, k)));
        power = extended_multiply(power, square);
    }
    double tail = 0, small = power.high;
    for (; k < 100 && fabs(small) > 0x1p-53 * coarse; k += 2) {
        tail += small / k;
        small *= square.high;
    }
    sum = extended_plus(sum, tail);
    const extended twice = {2 * sum.high, 2 * sum.low};
    return twice;
}

// Angles are held in half turns, of which any even number can be dropped exactly.
// @provides bessel_half_turns bessel_add_turns
// @depends BESSEL_OVER_PI ROUTINE bessel_digits_over_pi extended extended_add extended_times split_from
// @depends times_two_to

FUNCTION extended bessel_add_turns(extended angle, extended more) {
    return extended_add(angle,
                        extended_sum(more.high - 2 * rint(more.high / 2), more.low - 2 * rint(more.low / 2)));
}

/// x / pi less an even number, for any x that is not negative. It skips the digits of 1 / pi that give an
/// even number (Payne and Hanek, "Radian reduction for trigonometric functions", 1983).
ROUTINE extended bessel_half_turns(double x) {
    const extended inverse = {BESSEL_OVER_PI, BESSEL_OVER_PI_LOW};
    extended angle = extended_of(0);
    if (x < 0x1p40)
        return bessel_add_turns(angle, extended_times(inverse, x));
    const int last_bit = (int)split_from(x, 1).exponent - 52, first = last_bit > 0 ? (last_bit - 1) / 48 : 0;
    for (int i = first; i < first + 4; i++)
        angle = bessel_add_turns(angle,
                                 extended_product(times_two_to(x, -48 * (i + 1)), bessel_digits_over_pi[i]));
    return angle;
}

// @provides bessel_complex bessel_complex_product
// @depends same_bits

typedef struct bessel_complex {
    double re, im;
} bessel_complex;

FUNCTION bessel_complex bessel_complex_product(bessel_complex a, bessel_complex b) {
    const bessel_complex product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
}

// @provides bessel_rotation
// @depends PI ROUTINE bessel_add_turns bessel_complex extended own_cospi

/// exp(i pi (angle - order / 2 - 1 / 4)), each part to its own last digits.
ROUTINE bessel_complex bessel_rotation(extended angle, double order) {
    const extended phase = bessel_add_turns(angle, extended_sum(-order / 2, -0.25));
    const double cosine = own_cospi(phase.high), sine = own_sinpi(phase.high), rest = PI * phase.low;
    const bessel_complex rotation = {cosine - rest * sine, sine + rest * cosine};
    return rotation;
}
