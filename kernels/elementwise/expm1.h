// exp(x) - 1.
// @kernel expm1 launch_unary floating complex
// @provides expm1
// @depends unary exponential

FUNCTION number unary(number x) {
#if IS_COMPLEX
    const number power = exponential(x);
    if (!(fabs(x.re) < 1) || !is_nonzero(x))
        return complex_of(power.re - 1, power.im);
    // cos(y) - 1 = -2 sin(y / 2)^2. In this order, a result that vanishes is still negative.
    const real sine = sin(x.im / 2);
    return complex_of(-(2 * sine * sine - expm1(x.re) * cos(x.im)), power.im);
#else
    return expm1(x);
#endif
}
