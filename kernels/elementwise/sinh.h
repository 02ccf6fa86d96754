// The hyperbolic sine.
// @kernel sinh launch_unary floating complex
// @provides sinh
// @depends unary complex_sinh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_sinh(x);
#else
    return sinh(x);
#endif
}
