// log(1 + exp(x)), or x itself above 20.
// @kernel softplus launch_unary floating
// @provides softplus
// @depends unary

FUNCTION number unary(number x) {
    return x > 20 ? x : log1p(exp(x));
}
