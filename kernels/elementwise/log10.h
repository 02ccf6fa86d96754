// The logarithm to base 10.
// @kernel log10 launch_unary floating complex
// @provides log10
// @depends unary complex_log

FUNCTION number unary(number x) {
#if IS_COMPLEX
    const real log_of_e = REAL_LITERAL(0.43429448190325182765);
    const number natural = complex_log(x);
    return complex_of(natural.re * log_of_e, natural.im * log_of_e);
#else
    return log10(x);
#endif
}
