// Inverse circular and hyperbolic functions of complex numbers, with the special values of C's Annex G. The
// formulas are from Kahan, "Branch cuts for complex elementary functions", 1987.
// @provides complex_asinh complex_acos complex_atanh
// @depends square_root log_modulus reciprocal_of

#if IS_COMPLEX
/// Whether 1 is less than a rounding error of z.
FUNCTION bool dwarfs_one(number z) {
    return larger_part(z) > 4 / REAL_EPSILON;
}

/// The real part of asin(z) or acos(z), and the size of the imaginary part, where that of z is not negative.
FUNCTION number arc(number z, bool is_sine) {
    if (dwarfs_one(z))
        return complex_of(is_sine ? atan2(z.re, z.im) : atan2(z.im, z.re), log_modulus(z) + REAL_LN2);
    if (z.re == 0 && isnan(z.im))
        return complex_of(is_sine ? 0 : REAL_HALF_PI, NAN);
    const number a = square_root(complex_of(1 - z.re, z.im)), b = square_root(complex_of(1 + z.re, z.im));
    return complex_of(is_sine ? atan2(z.re, a.re * b.re + a.im * b.im) : 2 * atan2(a.re, b.re),
                      asinh(a.re * b.im + a.im * b.re));
}

FUNCTION number complex_asinh(number z) {
    const number w = arc(complex_of(fabs(z.im), fabs(z.re)), true);
    return mirrored_parts(complex_of(w.im, w.re), z);
}

FUNCTION number complex_acos(number z) {
    const number w = arc(complex_of(z.re, fabs(z.im)), false);
    return complex_of(w.re, mirrored(-w.im, z.im));
}

FUNCTION number first_quadrant_atanh(number z) {
    const real x = z.re, y = z.im;
    if (isinf(x) || isinf(y) || (x == 0 && isnan(y)))
        return complex_of(0, isnan(y) ? NAN : REAL_HALF_PI);
    if (isnan(x) || isnan(y))
        return complex_of(NAN, NAN);
    if (dwarfs_one(z))
        return complex_of(reciprocal_of(z).re, REAL_HALF_PI);
    const real angle = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    if (x == 1 && y < REAL_EPSILON) // The square of y may vanish.
        return complex_of((REAL_LN2 - log(y)) / 2, angle);
    return complex_of(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, angle);
}

FUNCTION number complex_atanh(number z) {
    return mirrored_parts(first_quadrant_atanh(first_quadrant(z)), z);
}
#endif
