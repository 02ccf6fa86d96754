// The larger of two numbers.
// @kernel maximum launch_binary bool integer floating
// @kernel imax2 launch_binary int32 int64
// @provides maximum
// @depends binary larger_of

FUNCTION number binary(number x1, number x2) {
    return larger_of(x1, x2);
}
