// Division of floating-point and complex numbers.
// @provides quotient
// @depends complex_of

#if IS_COMPLEX
/// The exponent of the larger part; 0 where that is not finite.
FUNCTION int exponent_of(number x) {
    const real size = fmax(fabs(x.re), fabs(x.im));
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
#else
FUNCTION number quotient(number a, number b) {
    return a / b;
}
#endif
