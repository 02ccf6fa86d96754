// |z|, of a complex number.
// @kernel abs launch_unary complex
// @provides modulus
// @depends unary_real

FUNCTION real unary_real(number z) {
    return hypot(z.re, z.im);
}
