// The inverse of sin.
// @kernel asin launch_unary floating complex
// @provides asin
// @depends unary complex_asinh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return over_i(complex_asinh(times_i(x)));
#else
    return asin(x);
#endif
}
