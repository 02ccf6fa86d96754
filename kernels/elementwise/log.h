// The natural logarithm.
// @kernel log launch_unary floating complex
// @provides log
// @depends unary complex_log

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return complex_log(x);
#else
    return log(x);
#endif
}
