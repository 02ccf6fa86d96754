// The bits that just one number has.
// @kernel bitwise_xor launch_binary bool integer
// @kernel logical_xor launch_binary bool
// @as_unsigned signed
// @provides bitwise_xor
// @depends binary

FUNCTION number binary(number x1, number x2) {
    return (number)(x1 ^ x2);
}
