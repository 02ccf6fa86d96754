// The distance of a point from the origin.
// @kernel hypot launch_binary floating
// @provides hypot
// @depends binary distance_to

FUNCTION number binary(number x1, number x2) {
    return distance_to(x1, x2);
}
