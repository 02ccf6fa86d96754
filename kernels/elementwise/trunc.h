// Rounds towards zero.
// @kernel trunc launch_unary floating
// @provides trunc
// @depends unary

FUNCTION number unary(number x) {
    return trunc(x);
}
