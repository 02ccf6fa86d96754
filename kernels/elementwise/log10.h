// The logarithm to base 10.
// @kernel log10 launch_unary floating complex
// @provides log10
// @depends unary log_in_base

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return log_in_base(x, REAL_LITERAL(0.43429448190325182765));
#else
    return log10(x);
#endif
}
