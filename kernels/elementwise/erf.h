// The error function.
// @kernel erf launch_unary floating
// @provides erf
// @depends unary

FUNCTION number unary(number x) {
    return erf(x);
}
