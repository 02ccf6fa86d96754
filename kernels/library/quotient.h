// Division of floating-point and complex numbers.
// @provides quotient reciprocal_of exponent_of scaled_by_power
// @depends complex_of larger_part

#if IS_COMPLEX
/// The exponent of the larger part; 0 where that is not finite.
FUNCTION int exponent_of(number x) {
    const real size = larger_part(x);
    int exponent = 0;
    if (isfinite(size))
        (void)frexp(size, &exponent);
    return exponent;
}

FUNCTION number scaled_by_power(number x, int exponent) {
    return complex_of(ldexp(x.re, exponent), ldexp(x.im, exponent));
}

/// Both sides are scaled to about 1, so that nothing overflows or vanishes on the way. A divisor that is 0 or
/// infinite gives what NumPy does.
FUNCTION number quotient(number a, number b) {
    if (!is_nonzero(b))
        return complex_of(a.re / fabs(b.re), a.im / fabs(b.re));
    if (isinf(b.re) && isfinite(b.im))
        return complex_of(a.re / b.re, a.im / b.re);
    if (isinf(b.im) && isfinite(b.re))
        return complex_of(a.im / b.im, -a.re / b.im);
    const int above = exponent_of(a), below = exponent_of(b);
    a = scaled_by_power(a, -above);
    b = scaled_by_power(b, -below);
    const real size = fma(b.re, b.re, b.im * b.im);
    return scaled_by_power(
        complex_of(fma(a.re, b.re, a.im * b.im) / size, fma(a.im, b.re, -a.re * b.im) / size), above - below);
}

/// Unlike quotient, it keeps the signs of the conjugate even where a part is or becomes 0.
FUNCTION number reciprocal_of(number z) {
    if (!is_nonzero(z))
        return complex_of(INFINITY, NAN);
    if ((isinf(z.re) || isinf(z.im)) && !isnan(z.re) && !isnan(z.im))
        return complex_of(copysign((real)0, z.re), copysign((real)0, -z.im));
    const int twos = exponent_of(z);
    z = scaled_by_power(z, -twos);
    const real size = fma(z.re, z.re, z.im * z.im);
    return scaled_by_power(complex_of(z.re / size, -z.im / size), -twos);
}
#else
FUNCTION number quotient(number a, number b) {
    return a / b;
}

FUNCTION number reciprocal_of(number x) {
    return 1 / x;
}
#endif
