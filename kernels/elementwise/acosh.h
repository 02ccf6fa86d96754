// The inverse of cosh.
// @kernel acosh launch_unary floating complex
// @provides acosh
// @depends unary complex_acos

FUNCTION number unary(number x) {
#if IS_COMPLEX
    const number angle = complex_acos(x);
    return complex_of(fabs(angle.im), mirrored(angle.re, x.im));
#else
    return acosh(x);
#endif
}
