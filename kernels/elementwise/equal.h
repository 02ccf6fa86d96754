// x1 == x2.
// @kernel equal launch_binary bool numeric
// @as_unsigned signed
// @provides equal
// @depends binary_test

FUNCTION bool binary_test(number x1, number x2) {
#if IS_COMPLEX
    return x1.re == x2.re && x1.im == x2.im;
#else
    return x1 == x2;
#endif
}
