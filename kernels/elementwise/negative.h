// -x.
// @kernel negative launch_unary numeric
// @as_unsigned signed
// @provides negative
// @depends unary minus

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_of(-x.re, -x.im);
#elif IS_INTEGER
    return minus(0, x);
#else
    return -x;
#endif
}
