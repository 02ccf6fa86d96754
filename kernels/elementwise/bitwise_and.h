// The bits that both numbers have.
// @kernel bitwise_and launch_binary bool integer
// @kernel logical_and launch_binary bool
// @as_unsigned signed
// @provides bitwise_and
// @depends binary

FUNCTION number binary(number x1, number x2) {
    return (number)(x1 & x2);
}
