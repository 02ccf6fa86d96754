// Rounds down.
// @kernel floor launch_unary floating
// @provides floor
// @depends unary

FUNCTION number unary(number x) {
    return floor(x);
}
