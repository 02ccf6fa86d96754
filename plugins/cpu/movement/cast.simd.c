// The conversions between integers, and those of the floating types that are narrower than float32.
#include "movement/convert.h"

#include <opreg/kit/vector.h>

/// For the dtypes that are narrower.
void CPU_TIERED(cpu_integer_to_int64)(void *restrict to, const void *restrict from, int64_t count,
                                      opreg_dtype dtype) {
    int64_t *out = to;
    switch (dtype) {
    case OPREG_INT8:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const int8_t *)from)[i];
        break;
    case OPREG_INT16:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const int16_t *)from)[i];
        break;
    case OPREG_INT32:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const int32_t *)from)[i];
        break;
    case OPREG_BOOL:
    case OPREG_UINT8:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const uint8_t *)from)[i];
        break;
    case OPREG_UINT16:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const uint16_t *)from)[i];
        break;
    default:
        for (int64_t i = 0; i < count; i++)
            out[i] = (int64_t)((const uint32_t *)from)[i];
    }
}

void CPU_TIERED(cpu_integer_from_int64)(void *restrict to, const void *restrict from, int64_t count,
                                        opreg_dtype dtype) {
    const uint64_t *x = from;
    switch (dtype) {
    case OPREG_INT8:
    case OPREG_UINT8:
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = (uint8_t)x[i];
        break;
    case OPREG_INT16:
    case OPREG_UINT16:
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)to)[i] = (uint16_t)x[i];
        break;
    default:
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] = (uint32_t)x[i];
    }
}

void CPU_TIERED(cpu_integer_to_bool)(void *restrict to, const void *restrict from, int64_t count,
                                     opreg_dtype dtype) {
    uint8_t *out = to;
    switch (dtype) {
    case OPREG_BOOL:
    case OPREG_INT8:
    case OPREG_UINT8:
        for (int64_t i = 0; i < count; i++)
            out[i] = ((const uint8_t *)from)[i] != 0;
        break;
    case OPREG_INT16:
    case OPREG_UINT16:
        for (int64_t i = 0; i < count; i++)
            out[i] = ((const uint16_t *)from)[i] != 0;
        break;
    case OPREG_INT32:
    case OPREG_UINT32:
        for (int64_t i = 0; i < count; i++)
            out[i] = ((const uint32_t *)from)[i] != 0;
        break;
    default:
        for (int64_t i = 0; i < count; i++)
            out[i] = ((const uint64_t *)from)[i] != 0;
    }
}

OPREG_INLINE opreg_vf32 widened(opreg_vu16 bits, bool is_brain) {
    return is_brain ? opreg_vf32_from_bfloat16(bits) : opreg_vf32_from_float16(bits);
}

OPREG_INLINE void widen_halves(float *to, const uint16_t *from, int64_t count, bool is_brain) {
#pragma GCC unroll 4
    for (; count >= OPREG_VF32_LANES;
         count -= OPREG_VF32_LANES, to += OPREG_VF32_LANES, from += OPREG_VF32_LANES)
        opreg_vf32_store(to, widened(opreg_vu16_load(from), is_brain));
    if (count > 0)
        opreg_vf32_store_part(to, count,
                              widened(opreg_vu16_load_part(from, count, (opreg_vu16){0}), is_brain));
}

void CPU_TIERED(cpu_narrow_to_float32)(void *restrict to, const void *restrict from, int64_t count,
                                       opreg_dtype dtype) {
    if (dtype == OPREG_FLOAT16)
        widen_halves(to, from, count, false);
    else if (dtype == OPREG_BFLOAT16)
        widen_halves(to, from, count, true);
    else if (dtype == OPREG_FLOAT8_E5M2)
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = opreg_float8_e5m2_to_float(((const uint8_t *)from)[i]);
    else
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = opreg_float8_e4m3fn_to_float(((const uint8_t *)from)[i]);
}

OPREG_INLINE opreg_vu16 narrowed(opreg_vf32 v, bool is_brain) {
    return is_brain ? opreg_vf32_to_bfloat16(v) : opreg_vf32_to_float16(v);
}

OPREG_INLINE void narrow_halves(uint16_t *to, const float *from, int64_t count, bool is_brain) {
    const int64_t group = 4 * OPREG_VF32_LANES;
    for (; is_brain && count >= group; count -= group, to += group, from += group) {
        opreg_vf32 four[4];
        OPREG_UNROLL
        for (int i = 0; i < 4; i++)
            four[i] = opreg_vf32_load(from + i * OPREG_VF32_LANES);
        opreg_vf32_store_bfloat16(to, four);
    }
    for (; count >= OPREG_VF32_LANES;
         count -= OPREG_VF32_LANES, to += OPREG_VF32_LANES, from += OPREG_VF32_LANES)
        opreg_vu16_store(to, narrowed(opreg_vf32_load(from), is_brain));
    if (count > 0)
        opreg_vu16_store_part(to, count,
                              narrowed(opreg_vf32_load_part(from, count, (opreg_vf32){0}), is_brain));
}

void CPU_TIERED(cpu_narrow_from_float32)(void *restrict to, const void *restrict from, int64_t count,
                                         opreg_dtype dtype) {
    if (dtype == OPREG_FLOAT16)
        narrow_halves(to, from, count, false);
    else if (dtype == OPREG_BFLOAT16)
        narrow_halves(to, from, count, true);
    else if (dtype == OPREG_FLOAT8_E5M2)
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = opreg_float8_e5m2_from_float(((const float *)from)[i]);
    else
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = opreg_float8_e4m3fn_from_float(((const float *)from)[i]);
}

// A number that was rounded to odd can be rounded again with the result of rounding it once: see kit/half.h.

/// For int64 and uint64.
void CPU_TIERED(cpu_integer_to_odd_float64)(void *restrict to, const void *restrict from, int64_t count,
                                            opreg_dtype dtype) {
    const uint64_t lost = 0x7ff; // The bits that a double may have no room for.
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = ((const uint64_t *)from)[i];
        bool negative = dtype == OPREG_INT64 && bits >> 63;
        uint64_t magnitude = negative ? 0 - bits : bits;
        magnitude = magnitude >> 53 ? (magnitude | ((magnitude & lost) + lost)) & ~lost : magnitude;
        ((double *)to)[i] = negative ? -(double)magnitude : (double)magnitude;
    }
}

/// opreg_round_to_odd without branches. NaN compares as false, and so is left alone.
void CPU_TIERED(cpu_float64_to_odd_float32)(void *restrict to, const void *restrict from, int64_t count,
                                            opreg_dtype dtype) {
    (void)dtype;
    for (int64_t i = 0; i < count; i++) {
        double x = ((const double *)from)[i];
        float nearest = (float)x;
        double exact = __builtin_fabs(x), rounded = __builtin_fabs((double)nearest);
        uint32_t above = rounded > exact, below = rounded < exact;
        ((float *)to)[i] = opreg_float_from_bits((opreg_float_bits(nearest) - above) | above | below);
    }
}

CPU_NO_KERNELS
