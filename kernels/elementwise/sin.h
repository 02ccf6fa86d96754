// The sine.
// @kernel sin launch_unary floating complex
// @provides sin
// @depends unary complex_sinh

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return over_i(complex_sinh(times_i(x)));
#else
    return sin(x);
#endif
}
