// The logarithm to base 2.
// @kernel log2 launch_unary floating complex
// @provides log2
// @depends unary complex_log

FUNCTION number unary(number x) {
#if IS_COMPLEX
    const real log_of_e = REAL_LITERAL(1.44269504088896340736);
    const number natural = complex_log(x);
    return complex_of(natural.re * log_of_e, natural.im * log_of_e);
#else
    return log2(x);
#endif
}
