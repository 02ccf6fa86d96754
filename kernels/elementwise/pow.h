// x1 to the power x2, of real numbers.
// @kernel pow launch_binary integer floating
// @provides pow
// @depends binary whole_power is_below_zero

FUNCTION number binary(number x1, number x2) {
#if IS_INTEGER
    // Only 1 and -1 have negative powers that are not rounded to 0, and those depend on the last bit.
    if (is_below_zero(x2))
        return x1 == 1 || x1 == (number)-1 ? (x2 & 1 ? x1 : 1) : 0;
    return x2 == 0 ? 1 : whole_power(x1, (uint64_t)x2);
#else
    return x2 == 0 || x1 == 1 ? 1 : pow(x1, x2); // libm gives NaN there for a signalling one.
#endif
}
