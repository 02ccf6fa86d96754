// The square root of a floating-point or complex number, with the special values of C's Annex G.
// @provides square_root
// @depends distance_to mirrored exponent_of

#if IS_COMPLEX
FUNCTION number square_root(number z) {
    if (isinf(z.im) || !is_nonzero(z))
        return complex_of(fabs(z.im), z.im);
    // The larger part of the root, from z over an even power of 2, so that the modulus is of a normal size.
    const int twos = exponent_of(z) / 2;
    const number scaled = scaled_by_power(z, -2 * twos);
    const real larger = ldexp(sqrt((fabs(scaled.re) + distance_to(scaled.re, scaled.im)) / 2), twos);
    const real smaller = fabs(z.im) / (2 * larger);
    return z.re < 0 ? complex_of(smaller, mirrored(larger, z.im))
                    : complex_of(larger, mirrored(smaller, z.im));
}
#else
FUNCTION number square_root(number x) {
    return sqrt(x);
}
#endif
