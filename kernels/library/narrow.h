// Floating-point types of 16 and 8 bits, by integer arithmetic, which every device does alike.
// @provides narrow_to_float narrow_from_float float_bits float_of_bits
// @depends dtypes

typedef union float_view {
    uint32_t bits;
    float value;
} float_view;

FUNCTION uint32_t float_bits(float value) {
    float_view view;
    view.value = value;
    return view.bits;
}

FUNCTION float float_of_bits(uint32_t bits) {
    float_view view = {bits};
    return view.value;
}

typedef struct narrow_format {
    uint32_t width, fraction, bias;
    uint32_t beyond; ///< The bits of infinity, or of NaN in the type that has no infinity.
} narrow_format;

FUNCTION narrow_format narrow_format_of(int dtype) {
    const narrow_format sixteen = {16, 10, 15, 0x7c00}, e4m3 = {8, 3, 7, 0x7f}, e5m2 = {8, 2, 15, 0x7c};
    return dtype == DTYPE_FLOAT16 ? sixteen : dtype == DTYPE_FLOAT8_E4M3FN ? e4m3 : e5m2;
}

FUNCTION float narrow_to_float(uint32_t bits, int dtype) {
    if (dtype == DTYPE_BFLOAT16)
        return float_of_bits(bits << 16);
    const narrow_format format = narrow_format_of(dtype);
    const uint32_t sign = bits >> (format.width - 1), size = bits ^ sign << (format.width - 1);
    uint32_t wide = size << (23 - format.fraction);
    if (size >= format.beyond)
        wide |= 0x7f800000;
    else if (size >> format.fraction)
        wide += (127 - format.bias) << 23;
    else
        wide = float_bits((float)size * float_of_bits((128 - format.bias - format.fraction) << 23));
    return float_of_bits(wide | sign << 31);
}

/// `bits` / 2^`shift`, to the nearest even.
FUNCTION uint32_t shift_rounding(uint32_t bits, uint32_t shift) {
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

FUNCTION uint32_t narrow_from_float(float value, int dtype) {
    const uint32_t bits = float_bits(value), size = bits & 0x7fffffff, exponent = size >> 23;
    const bool is_nan = size > 0x7f800000;
    if (dtype == DTYPE_BFLOAT16)
        return is_nan ? bits >> 16 | 0x40 : shift_rounding(bits, 16);
    const narrow_format format = narrow_format_of(dtype);
    const uint32_t sign = bits >> 31 << (format.width - 1), least_exponent = 128 - format.bias;
    uint32_t narrow = 0;
    if (is_nan)
        return sign | format.beyond | 1U << (format.fraction - 1);
    if (exponent >= least_exponent)
        narrow = shift_rounding(size - ((least_exponent - 1) << 23), 23 - format.fraction);
    else if (exponent + format.fraction + 2 > least_exponent)
        narrow =
            shift_rounding((size & 0x7fffff) | 0x800000, 23 - format.fraction + least_exponent - exponent);
    return sign | (narrow < format.beyond ? narrow : format.beyond);
}
