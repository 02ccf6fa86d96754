// x1 / x2, rounded down.
// @kernel floor_divide launch_binary integer floating
// @provides floor_divide
// @depends binary floor_quotient

FUNCTION number binary(number x1, number x2) {
    return floor_quotient(x1, x2);
}
