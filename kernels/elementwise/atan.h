// The inverse of tan.
// @kernel atan launch_unary floating complex
// @provides atan
// @depends unary complex_atanh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return over_i(complex_atanh(times_i(x)));
#else
    return atan(x);
#endif
}
