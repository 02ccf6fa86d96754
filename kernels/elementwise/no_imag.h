// The imaginary part of a real number.
// @kernel imag launch_unary integer floating
// @as_unsigned all
// @provides no_imag
// @depends unary

FUNCTION number unary(number x) {
    (void)x;
    return 0;
}
