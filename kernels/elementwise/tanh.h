// The hyperbolic tangent.
// @kernel tanh launch_unary floating complex
// @provides tanh
// @depends unary complex_tanh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_tanh(x);
#else
    return tanh(x);
#endif
}
