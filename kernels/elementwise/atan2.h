// The angle of a point.
// @kernel atan2 launch_binary floating
// @provides atan2
// @depends binary

FUNCTION number binary(number x1, number x2) {
    return atan2(x1, x2);
}
