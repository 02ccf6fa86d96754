// What floor_divide leaves.
// @kernel remainder launch_binary integer floating
// @provides remainder
// @depends binary floor_remainder

FUNCTION number binary(number x1, number x2) {
    return floor_remainder(x1, x2);
}
