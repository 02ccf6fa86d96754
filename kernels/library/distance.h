// The distance of a point from the origin.
// @provides distance_to
// @depends real

/// An infinity wins over any NaN. In libm's hypot it loses to a signalling one.
FUNCTION real distance_to(real x, real y) {
    return isinf(x) || isinf(y) ? INFINITY : hypot(x, y);
}
