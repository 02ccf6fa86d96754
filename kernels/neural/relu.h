// x where it is positive or NaN, and 0 elsewhere.
// @kernel relu launch_unary signed floating
// @provides relu
// @depends unary

FUNCTION number unary(number x) {
    return x <= 0 ? 0 : x;
}
