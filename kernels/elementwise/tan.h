// The tangent.
// @kernel tan launch_unary floating complex
// @provides tan
// @depends unary complex_tanh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return over_i(complex_tanh(times_i(x)));
#else
    return tan(x);
#endif
}
