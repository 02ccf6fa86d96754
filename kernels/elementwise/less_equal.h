// x1 <= x2, or x2 <= x1.
// @kernel less_equal launch_binary bool integer floating
// @kernel greater_equal launch_swapped bool integer floating
// @provides less_equal
// @depends binary_test

FUNCTION bool binary_test(number x1, number x2) {
    return x1 <= x2;
}
