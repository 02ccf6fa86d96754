// x1 * x2.
// @kernel multiply launch_binary numeric
// @provides multiply
// @depends binary times

FUNCTION number binary(number x1, number x2) {
    return times(x1, x2);
}
