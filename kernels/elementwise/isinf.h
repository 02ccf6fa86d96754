// Whether x is infinite.
// @kernel isinf launch_unary bool numeric
// @as_unsigned bool signed
// @provides isinf
// @depends unary_test

FUNCTION bool unary_test(number x) {
#if IS_COMPLEX
    return isinf(x.re) || isinf(x.im);
#elif IS_INTEGER
    (void)x;
    return false;
#else
    return fabs(x) == INFINITY;
#endif
}
