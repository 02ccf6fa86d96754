// 1 / sqrt(x).
// @kernel rsqrt launch_unary floating complex
// @provides rsqrt
// @depends unary square_root reciprocal_of

FUNCTION number unary(number x) {
    return reciprocal_of(square_root(x));
}
