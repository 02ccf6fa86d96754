// x1 < x2, or x2 < x1.
// @kernel less launch_binary bool integer floating
// @kernel greater launch_swapped bool integer floating
// @provides less
// @depends binary_test

FUNCTION bool binary_test(number x1, number x2) {
    return x1 < x2;
}
