// Hyperbolic functions of complex numbers, with the array API's special values.
// @provides complex_sinh complex_cosh complex_tanh
// @depends scaled_exponential mirrored

#if IS_COMPLEX
/// Above this, exp(-x) is less than a rounding error of exp(x).
enum { ONE_SIDED = 20 };

/// sinh(z) or cosh(z), for z in the first quadrant.
FUNCTION number hyperbolic(number z, bool is_sinh) {
    if (z.re > ONE_SIDED)
        return scaled_exponential(z, 0.5f);
    const real odd = sinh(z.re), even = cosh(z.re), sine = sin(z.im), cosine = cos(z.im);
    const bool keeps_zero = z.re == 0 && !isfinite(z.im); // A zero factor wins over NaN.
    if (is_sinh)
        return complex_of(keeps_zero ? 0 : odd * cosine, z.im == 0 ? 0 : even * sine);
    return complex_of(even * cosine, keeps_zero || z.im == 0 ? 0 : odd * sine);
}

FUNCTION number complex_sinh(number z) {
    return mirrored_parts(hyperbolic(first_quadrant(z), true), z);
}

FUNCTION number complex_cosh(number z) {
    const number w = hyperbolic(first_quadrant(z), false);
    return complex_of(w.re, mirrored(mirrored(w.im, z.re), z.im));
}

/// (sinh x cosh x + i sin y cos y) / (sinh(x)^2 + cos(y)^2), in which nothing cancels, even at the poles.
FUNCTION number first_quadrant_tanh(real x, real y) {
    if (isinf(x))
        return complex_of(1, 0);
    if (!isfinite(y))
        return complex_of(x == 0 ? 0 : NAN, NAN);
    const real sine = sin(y), cosine = cos(y);
    if (x > ONE_SIDED) {
        const real small = exp(-x);
        return complex_of(1, 4 * sine * cosine * small * small);
    }
    const real odd = sinh(x), below = fma(odd, odd, cosine * cosine);
    return complex_of(odd * cosh(x) / below, y == 0 ? 0 : sine * cosine / below);
}

FUNCTION number complex_tanh(number z) {
    return mirrored_parts(first_quadrant_tanh(fabs(z.re), fabs(z.im)), z);
}
#endif
