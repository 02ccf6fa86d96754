// The logarithm to base 2.
// @kernel log2 launch_unary floating complex
// @provides log2
// @depends unary log_in_base

FUNCTION number unary(number x) {
#if IS_COMPLEX
    return log_in_base(x, REAL_LITERAL(1.44269504088896340736));
#else
    return log2(x);
#endif
}
