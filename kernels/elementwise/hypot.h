// The distance of a point from the origin.
// @kernel hypot launch_binary floating
// @provides hypot
// @depends binary

FUNCTION number binary(number x1, number x2) {
    return hypot(x1, x2);
}
