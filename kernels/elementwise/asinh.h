// The inverse of sinh.
// @kernel asinh launch_unary floating complex
// @provides asinh
// @depends unary complex_asinh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_asinh(x);
#else
    return asinh(x);
#endif
}
