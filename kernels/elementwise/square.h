// x * x.
// @kernel square launch_unary numeric
// @as_unsigned signed
// @provides square
// @depends unary times

FUNCTION number unary(number x) {
#if IS_COMPLEX
    // The factors of a difference of squares do not cancel, and seldom overflow before their product does.
    const real apart = fabs(x.re) - fabs(x.im);
    return complex_of(apart == 0 ? 0 : apart * (fabs(x.re) + fabs(x.im)), x.re * x.im * 2);
#else
    return times(x, x);
#endif
}
