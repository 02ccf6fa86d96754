// Rounds to the nearest whole number, with ties to even.
// @kernel round launch_unary floating complex
// @provides round
// @depends unary complex_of

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_of(rint(x.re), rint(x.im));
#else
    return rint(x);
#endif
}
