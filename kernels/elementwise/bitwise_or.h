// The bits that either number has.
// @kernel bitwise_or launch_binary bool integer
// @kernel logical_or launch_binary bool
// @as_unsigned signed
// @provides bitwise_or
// @depends binary

FUNCTION number binary(number x1, number x2) {
    return (number)(x1 | x2);
}
