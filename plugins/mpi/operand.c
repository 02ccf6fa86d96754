// Turns elements into the operands of MPI's reductions, and back.
#include "operand.h"

#include <opreg/kit/half.h>

static bool orders(transport_fold fold) {
    return fold == FOLD_MAX || fold == FOLD_MIN;
}

opreg_dtype operand_dtype(opreg_dtype dtype, transport_fold fold) {
    const bool is_long = opreg_dtype_size(dtype) == 8;
    if (orders(fold))
        return is_long ? OPREG_INT64 : OPREG_INT32;
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        return is_long ? OPREG_UINT64 : OPREG_UINT32;
    return opreg_dtype_size(dtype) == 2 ? OPREG_FLOAT32 : dtype;
}

bool operand_is_recoded(opreg_dtype dtype, transport_fold fold) {
    return opreg_dtype_size(dtype) < 4 || (orders(fold) && !opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED));
}

/// An element's bits, at the top of a word. There every width has the same sign bit.
static inline uint64_t load(const void *data, int64_t size, int64_t i) {
    // clang-format off
    switch (size) {
    case 1:  return (uint64_t)((const uint8_t *)data)[i] << 56;
    case 2:  return (uint64_t)((const uint16_t *)data)[i] << 48;
    case 4:  return (uint64_t)((const uint32_t *)data)[i] << 32;
    default: return ((const uint64_t *)data)[i];
    }
    // clang-format on
}

static inline void store(void *data, int64_t size, int64_t i, uint64_t word) {
    // clang-format off
    switch (size) {
    case 1:  ((uint8_t *)data)[i] = (uint8_t)(word >> 56); break;
    case 2:  ((uint16_t *)data)[i] = (uint16_t)(word >> 48); break;
    case 4:  ((uint32_t *)data)[i] = (uint32_t)(word >> 32); break;
    default: ((uint64_t *)data)[i] = word;
    }
    // clang-format on
}

static const uint64_t sign = UINT64_C(1) << 63;

/// Maps an element to a signed word of the same order, in which -0 is below +0. It is its own inverse.
static inline uint64_t reorder(opreg_dtype dtype, uint64_t word) {
    if (opreg_dtype_in(dtype, OPREG_DTYPES_FLOATING))
        return word & sign ? word ^ (sign - 1) : word;
    return opreg_dtype_in(dtype, OPREG_DTYPES_UNSIGNED) ? word ^ sign : word;
}

/// What the magnitude of a NaN exceeds.
static uint64_t infinity_of(opreg_dtype dtype) {
    if (!opreg_dtype_in(dtype, OPREG_DTYPES_FLOATING))
        return UINT64_MAX;
    return (dtype == OPREG_FLOAT16 ? UINT64_C(0x7c00) : dtype == OPREG_FLOAT64 ? 0x7ff0 : 0x7f80) << 48;
}

void operand_encode(opreg_dtype dtype, transport_fold fold, const void *elements, int64_t count,
                    void *operands) {
    const int64_t size = opreg_dtype_size(dtype), wide = opreg_dtype_size(operand_dtype(dtype, fold));
    const uint16_t *halves = elements;
    if (orders(fold)) {
        // A NaN beats everything, and each of these words is a NaN again when it is decoded.
        const uint64_t infinity = infinity_of(dtype), winner = fold == FOLD_MAX ? sign - 1 : sign;
        for (int64_t i = 0; i < count; i++) {
            const uint64_t word = load(elements, size, i);
            store(operands, wide, i, (word & ~sign) > infinity ? winner : reorder(dtype, word));
        }
    } else if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)) {
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)operands)[i] = (uint32_t)(load(elements, size, i) >> (64 - 8 * size));
    } else {
        for (int64_t i = 0; i < count; i++)
            ((float *)operands)[i] = dtype == OPREG_FLOAT16 ? opreg_float16_to_float(halves[i])
                                                            : opreg_bfloat16_to_float(halves[i]);
    }
}

void operand_decode(opreg_dtype dtype, transport_fold fold, const void *operands, int64_t count,
                    void *elements) {
    const int64_t size = opreg_dtype_size(dtype), wide = opreg_dtype_size(operand_dtype(dtype, fold));
    const float *floats = operands;
    if (orders(fold)) {
        for (int64_t i = 0; i < count; i++)
            store(elements, size, i, reorder(dtype, load(operands, wide, i)));
    } else if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)) {
        for (int64_t i = 0; i < count; i++)
            store(elements, size, i, (uint64_t)((const uint32_t *)operands)[i] << (64 - 8 * size));
    } else {
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)elements)[i] = dtype == OPREG_FLOAT16 ? opreg_float16_from_float(floats[i])
                                                               : opreg_bfloat16_from_float(floats[i]);
    }
}
