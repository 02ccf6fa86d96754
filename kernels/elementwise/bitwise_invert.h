// Flips every bit, or a truth value.
// @kernel bitwise_invert launch_unary bool integer
// @kernel logical_not launch_unary bool
// @as_unsigned signed
// @provides bitwise_invert
// @depends unary

FUNCTION number unary(number x) {
    return (number)(DTYPE == DTYPE_BOOL ? x ^ 1 : ~x);
}
