// Shifts left, by any count. As an unsigned integer, a negative count is too large.
// @kernel bitwise_left_shift launch_binary integer
// @as_unsigned signed
// @provides bitwise_left_shift
// @depends binary times

FUNCTION number binary(number x1, number x2) {
    return (number)(x2 < 8 * sizeof(number) ? (wrapping)x1 << x2 : 0);
}
