// x1 - x2.
// @kernel subtract launch_binary numeric
// @provides subtract
// @depends binary minus

FUNCTION number binary(number x1, number x2) {
    return minus(x1, x2);
}
