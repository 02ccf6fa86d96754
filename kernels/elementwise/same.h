// The operations that leave some dtypes as they are.
// @kernel abs launch_unary unsigned
// @kernel floor launch_unary integer
// @kernel ceil launch_unary integer
// @kernel round launch_unary integer
// @kernel trunc launch_unary integer
// @kernel real launch_unary integer floating
// @kernel conj launch_unary integer floating
// @as_unsigned all
// @provides same_number
// @depends unary

FUNCTION number unary(number x) {
    return x;
}
