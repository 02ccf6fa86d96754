// The smaller of two numbers.
// @kernel minimum launch_binary bool integer floating
// @kernel imin2 launch_binary int32 int64
// @provides minimum
// @depends binary smaller_of

FUNCTION number binary(number x1, number x2) {
    return smaller_of(x1, x2);
}
