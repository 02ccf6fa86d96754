// Whether x is neither infinite nor NaN.
// @kernel isfinite launch_unary bool numeric
// @as_unsigned bool signed
// @provides isfinite
// @depends unary_test

FUNCTION bool unary_test(number x) {
#if IS_COMPLEX
    return isfinite(x.re) && isfinite(x.im);
#elif IS_INTEGER
    (void)x;
    return true;
#else
    return fabs(x) < INFINITY;
#endif
}
