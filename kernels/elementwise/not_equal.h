// x1 != x2.
// @kernel not_equal launch_binary bool numeric
// @as_unsigned signed
// @provides not_equal
// @depends binary_test

FUNCTION bool binary_test(number x1, number x2) {
#if IS_COMPLEX
    return x1.re != x2.re || x1.im != x2.im;
#else
    return x1 != x2;
#endif
}
