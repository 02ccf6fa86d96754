// Shifts right, by any count.
// @kernel bitwise_right_shift launch_binary integer
// @provides bitwise_right_shift
// @depends binary times is_below_zero

FUNCTION number binary(number x1, number x2) {
    // C leaves open what a shift does to a negative number, so its complement is shifted.
    const wrapping fill = is_below_zero(x1) ? ~(wrapping)0 : 0, count = (wrapping)x2;
    return (number)(fill ^ (count < 8 * sizeof(number) ? ((wrapping)x1 ^ fill) >> count : 0));
}
