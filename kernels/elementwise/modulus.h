// |z|, of a complex number.
// @kernel abs launch_unary complex
// @provides modulus
// @depends unary_real distance_to

FUNCTION real unary_real(number z) {
    return distance_to(z.re, z.im);
}
