// The imaginary part of a complex number.
// @kernel imag launch_unary complex
// @provides imag
// @depends unary_real

FUNCTION real unary_real(number z) {
    return z.im;
}
