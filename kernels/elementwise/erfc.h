// 1 - erf(x).
// @kernel erfc launch_unary floating
// @provides erfc
// @depends unary

FUNCTION number unary(number x) {
    return erfc(x);
}
