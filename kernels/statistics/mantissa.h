// Readies a mantissa and its exponent for float32.
// @provides carry_for_float32
// @depends same_bits

/// A mantissa that would round to 1 becomes 1 / 2, as frexp's does.
FUNCTION void carry_for_float32(double *mantissa, double *exponent) {
    if (fabs(*mantissa) >= 1 - 0x1p-25 && fabs(*mantissa) < 1) {
        *mantissa = copysign(0.5, *mantissa);
        *exponent += 1;
    }
}
