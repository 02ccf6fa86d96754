// Whether x is NaN.
// @kernel isnan launch_unary bool numeric
// @as_unsigned bool signed
// @provides isnan
// @depends unary_test

FUNCTION bool unary_test(number x) {
#if IS_COMPLEX
    return isnan(x.re) || isnan(x.im);
#elif IS_INTEGER
    (void)x;
    return false;
#else
    return x != x;
#endif
}
