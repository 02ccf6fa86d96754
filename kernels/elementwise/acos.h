// The inverse of cos.
// @kernel acos launch_unary floating complex
// @provides acos
// @depends unary complex_acos

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_acos(x);
#else
    return acos(x);
#endif
}
