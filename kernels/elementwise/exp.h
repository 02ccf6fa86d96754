// e to the power x.
// @kernel exp launch_unary floating complex
// @provides exp
// @depends unary exponential

FUNCTION number unary(number x) {
    return exponential(x);
}
