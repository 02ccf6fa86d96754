// The conversions that have float32 or float64 on one side, as loops that the compiler vectorises.
#include "movement/convert.h"
#include "vec.h"

#ifdef CPU_FOR_DOUBLE
typedef float other_real;
#else
typedef double other_real;
#endif

void CPU_NAME(cpu_integer_to)(void *restrict to, const void *restrict from, int64_t count,
                              opreg_dtype dtype) {
    number *out = to;
    switch (dtype) {
    case OPREG_INT8:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const int8_t *)from)[i];
        break;
    case OPREG_INT16:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const int16_t *)from)[i];
        break;
    case OPREG_INT32:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const int32_t *)from)[i];
        break;
    case OPREG_INT64:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const int64_t *)from)[i];
        break;
    case OPREG_BOOL:
    case OPREG_UINT8:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const uint8_t *)from)[i];
        break;
    case OPREG_UINT16:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const uint16_t *)from)[i];
        break;
    case OPREG_UINT32:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const uint32_t *)from)[i];
        break;
    default:
        for (int64_t i = 0; i < count; i++)
            out[i] = (number)((const uint64_t *)from)[i];
    }
}

/// For integers whose limits a float holds exactly.
static inline int32_t clamped(number x, number lowest, number highest) {
    x = x == x ? x : 0;
    x = x > lowest ? x : lowest;
    return (int32_t)(x < highest ? x : highest);
}

static inline int32_t to_int32(number x) {
    const number limit = 0x1p31F;
    x = x == x ? x : 0;
    x = x > -limit ? x : -limit;
    return x < limit ? (int32_t)x : INT32_MAX;
}

static void convert_to_int32(int32_t *restrict to, const number *restrict x, int64_t count) {
#ifndef CPU_FOR_DOUBLE
    for (; count >= LANES; count -= LANES, to += LANES, x += LANES) {
        opreg_vi32 whole = opreg_vf32_to_int32(vec_load(x));
        memcpy(to, &whole, sizeof whole);
    }
#endif
    for (int64_t i = 0; i < count; i++)
        to[i] = to_int32(x[i]);
}

static inline int64_t to_int64(number x) {
    const number limit = 0x1p63F;
    x = x == x ? x : 0;
    x = x > -limit ? x : -limit;
    return x < limit ? (int64_t)x : INT64_MAX;
}

static inline uint32_t to_uint32(number x) {
    x = x > 0 ? x : 0;
    return x < 0x1p32F ? (uint32_t)x : UINT32_MAX;
}

static inline uint64_t to_uint64(number x) {
    x = x > 0 ? x : 0;
    return x < 0x1p64F ? (uint64_t)x : UINT64_MAX;
}

void CPU_NAME(cpu_integer_from)(void *restrict to, const void *restrict from, int64_t count,
                                opreg_dtype dtype) {
    const number *x = from;
    switch (dtype) {
    case OPREG_BOOL:
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = x[i] != 0;
        break;
    case OPREG_INT8:
        for (int64_t i = 0; i < count; i++)
            ((int8_t *)to)[i] = (int8_t)clamped(x[i], INT8_MIN, INT8_MAX);
        break;
    case OPREG_INT16:
        for (int64_t i = 0; i < count; i++)
            ((int16_t *)to)[i] = (int16_t)clamped(x[i], INT16_MIN, INT16_MAX);
        break;
    case OPREG_INT32:
        convert_to_int32(to, x, count);
        break;
    case OPREG_INT64:
        for (int64_t i = 0; i < count; i++)
            ((int64_t *)to)[i] = to_int64(x[i]);
        break;
    case OPREG_UINT8:
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = (uint8_t)clamped(x[i], 0, UINT8_MAX);
        break;
    case OPREG_UINT16:
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)to)[i] = (uint16_t)clamped(x[i], 0, UINT16_MAX);
        break;
    case OPREG_UINT32:
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] = to_uint32(x[i]);
        break;
    default:
        for (int64_t i = 0; i < count; i++)
            ((uint64_t *)to)[i] = to_uint64(x[i]);
    }
}

void CPU_NAME(cpu_complex_from)(void *restrict to, const void *restrict from, int64_t count,
                                opreg_dtype dtype) {
    (void)dtype;
    for (int64_t i = 0; i < count; i++) {
        ((number *)to)[2 * i] = ((const number *)from)[i];
        ((number *)to)[2 * i + 1] = 0;
    }
}

void CPU_NAME(cpu_bool_from_pairs)(void *restrict to, const void *restrict from, int64_t count,
                                   opreg_dtype dtype) {
    const number *parts = from;
    (void)dtype;
    for (int64_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = (parts[2 * i] != 0) | (parts[2 * i + 1] != 0);
}

/// Converts both parts where `dtype` is complex.
void CPU_NAME(cpu_other_real_to)(void *restrict to, const void *restrict from, int64_t count,
                                 opreg_dtype dtype) {
    int64_t parts = opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX) ? 2 * count : count;
    for (int64_t i = 0; i < parts; i++)
        ((number *)to)[i] = (number)((const other_real *)from)[i];
}

CPU_NO_KERNELS
