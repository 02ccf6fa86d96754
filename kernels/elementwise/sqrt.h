// The square root.
// @kernel sqrt launch_unary floating complex
// @provides sqrt
// @depends unary square_root

FUNCTION number unary(number x) {
    return square_root(x);
}
