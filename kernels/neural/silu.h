// x * sigmoid(x).
// @kernel silu launch_unary floating
// @provides silu
// @depends unary times_logistic

FUNCTION number unary(number x) {
    return times_logistic(x, x);
}
