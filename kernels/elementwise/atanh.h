// The inverse of tanh.
// @kernel atanh launch_unary floating complex
// @provides atanh
// @depends unary complex_atanh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_atanh(x);
#else
    return atanh(x);
#endif
}
