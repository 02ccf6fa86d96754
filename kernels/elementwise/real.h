// The real part of a complex number.
// @kernel real launch_unary complex
// @provides real_part
// @depends unary_real

FUNCTION real unary_real(number z) {
    return z.re;
}
