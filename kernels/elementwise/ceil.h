// Rounds up.
// @kernel ceil launch_unary floating
// @provides ceil
// @depends unary

FUNCTION number unary(number x) {
    return ceil(x);
}
