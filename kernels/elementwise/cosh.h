// The hyperbolic cosine.
// @kernel cosh launch_unary floating complex
// @provides cosh
// @depends unary complex_cosh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_cosh(x);
#else
    return cosh(x);
#endif
}
