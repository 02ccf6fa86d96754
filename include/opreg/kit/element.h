// Reads and writes one element of any dtype, converting as `astype` does. For code where speed is no concern.
#ifndef OPREG_KIT_ELEMENT_H
#define OPREG_KIT_ELEMENT_H

#include <opreg/kit/half.h>
#include <opreg/value.h>

/// Whether the scalar's value is in `integer`.
static inline bool opreg_scalar_is_integer(opreg_scalar scalar) {
    return opreg_dtype_in(scalar.dtype, OPREG_DTYPES_INTEGER | OPREG_DTYPE_BIT(OPREG_BOOL));
}

/// The element `index` places after `data`, exactly. `real` is set for integers too.
static inline opreg_scalar opreg_element_get(opreg_dtype dtype, const void *data, int64_t index) {
    opreg_scalar value = {dtype, 0, 0, 0};
    // clang-format off
    switch (dtype) {
    case OPREG_BOOL:     value.integer = ((const uint8_t *)data)[index] != 0; break;
    case OPREG_INT8:     value.integer = (int64_t)((const int8_t *)data)[index]; break;
    case OPREG_INT16:    value.integer = ((const int16_t *)data)[index]; break;
    case OPREG_INT32:    value.integer = ((const int32_t *)data)[index]; break;
    case OPREG_UINT8:    value.integer = ((const uint8_t *)data)[index]; break;
    case OPREG_UINT16:   value.integer = ((const uint16_t *)data)[index]; break;
    case OPREG_UINT32:   value.integer = ((const uint32_t *)data)[index]; break;
    case OPREG_INT64:
    case OPREG_UINT64:   value.integer = ((const int64_t *)data)[index]; break;
    case OPREG_FLOAT16:  value.real = opreg_float16_to_float(((const uint16_t *)data)[index]); break;
    case OPREG_BFLOAT16: value.real = opreg_bfloat16_to_float(((const uint16_t *)data)[index]); break;
    case OPREG_FLOAT32:  value.real = ((const float *)data)[index]; break;
    case OPREG_FLOAT64:  value.real = ((const double *)data)[index]; break;
    case OPREG_COMPLEX64:
        value.real = ((const float *)data)[2 * index];
        value.imag = ((const float *)data)[2 * index + 1];
        break;
    case OPREG_COMPLEX128:
        value.real = ((const double *)data)[2 * index];
        value.imag = ((const double *)data)[2 * index + 1];
        break;
    case OPREG_FLOAT8_E4M3FN: value.real = opreg_float8_e4m3fn_to_float(((const uint8_t *)data)[index]); break;
    case OPREG_FLOAT8_E5M2:   value.real = opreg_float8_e5m2_to_float(((const uint8_t *)data)[index]); break;
    default: break;
    }
    // clang-format on
    if (opreg_scalar_is_integer(value))
        value.real = dtype == OPREG_UINT64 ? (double)(uint64_t)value.integer : (double)value.integer;
    return value;
}

/// The bits that `value` has in the integer `dtype`: integers wrap; other numbers go towards zero and
/// saturate, and NaN gives 0.
static inline uint64_t opreg_scalar_to_integer(opreg_scalar value, opreg_dtype dtype) {
    if (opreg_scalar_is_integer(value))
        return (uint64_t)value.integer;
    bool is_signed = opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED);
    uint64_t half = (uint64_t)1 << ((8 * opreg_dtype_size(dtype) - 1 - is_signed) & 63);
    uint64_t highest = half - 1 + half;
    double limit = 2 * (double)half;
    if (value.real >= limit)
        return highest;
    if (value.real > 0)
        return (uint64_t)value.real;
    if (!is_signed || value.real != value.real)
        return 0;
    return value.real <= -limit ? ~highest : (uint64_t)(int64_t)value.real;
}

/// The real part as a double which, rounded once more to a narrower type, gives the nearest number there.
static inline double opreg_scalar_for_narrowing(opreg_scalar value) {
    if (!opreg_scalar_is_integer(value))
        return value.real;
    bool negative = value.dtype != OPREG_UINT64 && value.integer < 0;
    uint64_t magnitude = negative ? 0 - (uint64_t)value.integer : (uint64_t)value.integer;
    if (magnitude >> 53) // Round to odd: the 11 bits that a double may lose leave a mark in the twelfth.
        magnitude = (magnitude & ~(uint64_t)0x7ff) | ((magnitude & 0x7ff) ? 0x800 : 0);
    return negative ? -(double)magnitude : (double)magnitude;
}

/// Stores `value` as the element `index` places after `data`. A real dtype drops the imaginary part.
static inline void opreg_element_set(opreg_dtype dtype, void *data, int64_t index, opreg_scalar value) {
    double narrow = opreg_scalar_for_narrowing(value);
    if (opreg_scalar_is_integer(value)) {
        value.real = value.dtype == OPREG_UINT64 ? (double)(uint64_t)value.integer : (double)value.integer;
        value.imag = 0;
    }
    uint64_t bits = opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER) ? opreg_scalar_to_integer(value, dtype) : 0;
    float odd = opreg_round_to_odd(narrow);
    // clang-format off
    switch (dtype) {
    case OPREG_BOOL:     ((uint8_t *)data)[index] = value.real != 0 || value.imag != 0; break;
    case OPREG_INT8:
    case OPREG_UINT8:    ((uint8_t *)data)[index] = (uint8_t)bits; break;
    case OPREG_INT16:
    case OPREG_UINT16:   ((uint16_t *)data)[index] = (uint16_t)bits; break;
    case OPREG_INT32:
    case OPREG_UINT32:   ((uint32_t *)data)[index] = (uint32_t)bits; break;
    case OPREG_INT64:
    case OPREG_UINT64:   ((uint64_t *)data)[index] = bits; break;
    case OPREG_FLOAT16:  ((uint16_t *)data)[index] = opreg_float16_from_float(odd); break;
    case OPREG_BFLOAT16: ((uint16_t *)data)[index] = opreg_bfloat16_from_float(odd); break;
    case OPREG_FLOAT32:  ((float *)data)[index] = (float)narrow; break;
    case OPREG_FLOAT64:  ((double *)data)[index] = value.real; break;
    case OPREG_COMPLEX64:
        ((float *)data)[2 * index] = (float)narrow;
        ((float *)data)[2 * index + 1] = (float)value.imag;
        break;
    case OPREG_COMPLEX128:
        ((double *)data)[2 * index] = value.real;
        ((double *)data)[2 * index + 1] = value.imag;
        break;
    case OPREG_FLOAT8_E4M3FN: ((uint8_t *)data)[index] = opreg_float8_e4m3fn_from_float(odd); break;
    case OPREG_FLOAT8_E5M2:   ((uint8_t *)data)[index] = opreg_float8_e5m2_from_float(odd); break;
    default: break;
    }
    // clang-format on
}

/// How many places after the first element lies the one that is `position`th in row-major order.
static inline int64_t opreg_element_index(const opreg_tensor *tensor, int64_t position) {
    int64_t index = 0;
    for (int32_t axis = tensor->rank - 1; axis >= 0; axis--) {
        index += position % tensor->shape[axis] * tensor->strides[axis];
        position /= tensor->shape[axis];
    }
    return index;
}

/// The element of a host tensor that is `position`th in row-major order.
static inline opreg_scalar opreg_tensor_get(const opreg_tensor *tensor, int64_t position) {
    return opreg_element_get(tensor->dtype, opreg_tensor_data(tensor), opreg_element_index(tensor, position));
}

static inline void opreg_tensor_set(const opreg_tensor *tensor, int64_t position, opreg_scalar value) {
    opreg_element_set(tensor->dtype, opreg_tensor_data(tensor), opreg_element_index(tensor, position), value);
}

#endif
