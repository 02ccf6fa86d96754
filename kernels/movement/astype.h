// Converts to the dtype VARIANT or, where that is 0, to numbers[0], so that rare pairs share a program.
// @kernel astype launch_astype all
// @variants many
// @programs all: 0
// @programs floating: 10 11 12 13
// @provides astype
// @depends map is_nonzero to_integer to_odd_float narrow_from_float

FUNCTION int64_t operand_bytes(int operand) {
    if (operand == 0) // No step matches that of a dtype which is not known here.
        return VARIANT == DTYPE_FLOAT64 ? 8 : VARIANT == DTYPE_FLOAT32 ? 4 : VARIANT ? 2 : -1;
    return operand == 1 ? (int64_t)sizeof(element) : 0;
}

#if IS_COMPLEX
#define REAL_PART(x) ((x).re)
#define IMAGINARY_PART(x) ((x).im)
#else
#define REAL_PART(x) (x)
#define IMAGINARY_PART(x) 0

FUNCTION void store_bits(place at, int width, uint64_t bits) {
    if (width == 8)
        AT(uint8_t, at, 0) = (uint8_t)bits;
    else if (width == 16)
        AT(uint16_t, at, 0) = (uint16_t)bits;
    else if (width == 32)
        AT(uint32_t, at, 0) = (uint32_t)bits;
    else
        AT(uint64_t, at, 0) = bits;
}
#endif

FUNCTION void map_item(place at, const launch_values *v) {
    const int target = VARIANT ? VARIANT : (int)v->numbers[0];
    const number x = to_number(AT(element, at, 1));
    if (target == DTYPE_BOOL) {
        AT(uint8_t, at, 0) = is_nonzero(x);
    } else if (target == DTYPE_FLOAT32 || target == DTYPE_COMPLEX64) {
        AT(float, at, 0) = (float)REAL_PART(x);
        if (target == DTYPE_COMPLEX64)
            (&AT(float, at, 0))[1] = (float)IMAGINARY_PART(x);
#if HAS_FLOAT64
    } else if (target == DTYPE_FLOAT64 || target == DTYPE_COMPLEX128) {
        AT(double, at, 0) = (double)REAL_PART(x);
        if (target == DTYPE_COMPLEX128)
            (&AT(double, at, 0))[1] = (double)IMAGINARY_PART(x);
#endif
#if !IS_COMPLEX
    } else if (target <= DTYPE_UINT64) {
        const int width = 8 << (target - DTYPE_INT8) % 4;
        store_bits(at, width, to_integer(x, width, target <= DTYPE_INT64));
    } else {
        store_bits(at, target <= DTYPE_BFLOAT16 ? 16 : 8, narrow_from_float(to_odd_float(x), target));
#endif
    }
}
