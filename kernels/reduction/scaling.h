// Powers of two that bring a floating-point or complex number to where its square is safe.
// @provides scaling
// @depends complex_of

#if !IS_INTEGER
#if IS_COMPLEX
FUNCTION real larger_part(number x) {
    return fabs(x.re) > fabs(x.im) ? fabs(x.re) : fabs(x.im);
}

FUNCTION real squared_size(number x) {
    return x.re * x.re + x.im * x.im;
}

FUNCTION number shifted(number x, int exponent) {
    return complex_of(ldexp(x.re, exponent), ldexp(x.im, exponent));
}
#else
FUNCTION real larger_part(number x) {
    return fabs(x);
}

FUNCTION real squared_size(number x) {
    return x * x;
}

FUNCTION number shifted(number x, int exponent) {
    return ldexp(x, exponent);
}
#endif

/// The exponent to take out of a size. It is 0 between 2^-20 and 2^20, for 0, and for what is not finite.
FUNCTION int excess_of_size(real size) {
    int exponent = 0;
    if ((size > 1048576.0f && size < INFINITY) || (size * 1048576.0f < 1 && size > 0))
        (void)frexp(size, &exponent);
    return exponent;
}

FUNCTION int excess_of(number x) {
    return excess_of_size(larger_part(x));
}
#endif
