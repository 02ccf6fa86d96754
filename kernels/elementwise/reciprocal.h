// 1 / x.
// @kernel reciprocal launch_unary floating complex
// @provides reciprocal
// @depends unary reciprocal_of

FUNCTION number unary(number x) {
    return reciprocal_of(x);
}
