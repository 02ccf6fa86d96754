// 1 / (1 + exp(-x)).
// @kernel sigmoid launch_unary floating
// @provides sigmoid
// @depends unary times_logistic

FUNCTION number unary(number x) {
    return times_logistic(1, x);
}
