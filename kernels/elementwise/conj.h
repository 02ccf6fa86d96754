// The complex conjugate.
// @kernel conj launch_unary complex
// @provides conj
// @depends unary complex_of

FUNCTION number unary(number x) {
    return complex_of(x.re, -x.im);
}
