// The cosine.
// @kernel cos launch_unary floating complex
// @provides cos
// @depends unary complex_cosh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_cosh(times_i(x));
#else
    return cos(x);
#endif
}
