// e to the power of a floating-point or complex number, with the special values of C's Annex G.
// @provides exponential scaled_exponential
// @depends mirrored

#if IS_COMPLEX
// Beyond NEAR_OVERFLOW, exp(x) alone may overflow although its product with a sine does not. Beyond
// ALL_OVERFLOW every such product does. LIFT makes a subnormal sine normal.
#if HAS_FLOAT64
typedef double precise;
enum { NEAR_OVERFLOW = 700, ALL_OVERFLOW = 1500, LIFT = 200 };
#define LN2_LOW -2.1219444005469058277e-4
#else
typedef float precise;
enum { NEAR_OVERFLOW = 80, ALL_OVERFLOW = 200, LIFT = 50 };
#define LN2_LOW -2.1219444e-4f
#endif
/// ln 2 is this, which has nine bits, plus LN2_LOW.
#define LN2_HIGH 0.693359375f

/// factor * exp(z), for a factor near 1. It overflows only where that product does.
FUNCTION number scaled_exponential(number z, real factor) {
    if (z.im != 0 && !isfinite(z.im))
        return z.re == -INFINITY ? complex_of(0, mirrored(0, z.im))
                                 : complex_of(z.re == INFINITY ? z.re : NAN, NAN);
    precise x = z.re, cosine = cos((precise)z.im), sine = sin((precise)z.im);
    if (!(x > NEAR_OVERFLOW)) {
        const precise size = factor * exp(x);
        return complex_of((real)(size * cosine), z.im == 0 ? z.im : (real)(size * sine));
    }
    x = fmin(x, (precise)ALL_OVERFLOW);
    const precise twos = rint(x / LN2_HIGH),
                  size = factor * exp(fma(-twos, (precise)LN2_LOW, x - twos * LN2_HIGH));
    return complex_of((real)ldexp(size * ldexp(cosine, (int)LIFT), (int)twos - LIFT),
                      (real)ldexp(size * ldexp(sine, (int)LIFT), (int)twos - LIFT));
}

FUNCTION number exponential(number z) {
    return scaled_exponential(z, 1);
}
#else
FUNCTION number exponential(number x) {
    return exp(x);
}
#endif
