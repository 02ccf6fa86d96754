// The larger of two numbers.
// @kernel maximum launch_binary bool integer floating
// @provides maximum
// @depends binary larger_of

FUNCTION number binary(number x1, number x2) {
    return larger_of(x1, x2);
}
