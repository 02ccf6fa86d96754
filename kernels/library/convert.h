// Conversions of the program's numbers that C's casts do not make.
// @provides to_integer to_odd_float
// @depends number float_bits

#if IS_INTEGER
/// The bits of `x` in an integer type. They wrap when they are stored.
FUNCTION uint64_t to_integer(number x, int width, bool is_signed) {
    (void)width, (void)is_signed;
    return (uint64_t)x;
}

/// Rounds to odd, so that a second rounding to a narrower type gives the nearest number there.
FUNCTION float to_odd_float(number x) {
    const bool is_negative = IS_SIGNED && (int64_t)x < 0;
    uint64_t size = is_negative ? 0 - (uint64_t)x : (uint64_t)x;
    float scale = is_negative ? -1.0f : 1.0f;
    for (; size >> 24; scale *= 256)
        size = size >> 8 | ((size & 0xff) != 0);
    return (float)size * scale;
}
#elif !IS_COMPLEX
/// Goes towards zero, and saturates. NaN gives 0.
FUNCTION uint64_t to_integer(number x, int width, bool is_signed) {
    const uint64_t top_bit = (uint64_t)1 << (width - 1 - is_signed), highest = top_bit - 1 + top_bit;
    const number limit = 2 * (number)top_bit;
    if (x > 0)
        return x < limit ? (uint64_t)x : highest;
    if (x < 0 && is_signed)
        return x > -limit ? (uint64_t)(int64_t)x : ~highest;
    return 0;
}

FUNCTION float to_odd_float(number x) {
    const float nearest = (float)x;
    if (!(nearest < x || nearest > x))
        return nearest;
    return float_of_bits((float_bits(nearest) - (fabs((number)nearest) > fabs(x))) | 1);
}
#endif
