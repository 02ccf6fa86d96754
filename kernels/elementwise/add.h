// x1 + x2.
// @kernel add launch_binary numeric
// @provides add
// @depends binary plus

FUNCTION number binary(number x1, number x2) {
    return plus(x1, x2);
}
