// Unsigned keys that are in the order of real elements of any dtype, so that one sorter serves them all.
#ifndef OPREG_KIT_ORDER_H
#define OPREG_KIT_ORDER_H

#include <opreg/dtype.h>

/// How an element's bits become a key of the same width.
typedef struct opreg_order {
    uint64_t sign;     ///< The sign's bit; 0 for unsigned integers.
    uint64_t infinity; ///< Its bits; 0 for integers.
    uint64_t flip;     ///< All of an element's bits where the order is descending, and otherwise 0.
    uint64_t nan;      ///< The key of every NaN.
} opreg_order;

/// That of `sort`, for bool, an integer or a floating dtype: -0 equals +0, and NaN is the largest.
static inline opreg_order opreg_order_of(opreg_dtype dtype, bool descending) {
    static const uint64_t infinities[] = {0x7c00, 0x7f80, 0x7f800000, 0x7ff0000000000000};
    const uint64_t bits = UINT64_MAX >> ((64 - 8 * opreg_dtype_size(dtype)) & 63);
    const bool floating = opreg_dtype_in(dtype, OPREG_DTYPES_FLOATING);
    const opreg_order order = {floating || opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED) ? bits / 2 + 1 : 0,
                               floating ? infinities[dtype - OPREG_FLOAT16] : 0, descending ? bits : 0,
                               descending ? 0 : bits};
    return order;
}

static inline uint64_t opreg_order_key(opreg_order order, uint64_t bits) {
    if (!order.infinity)
        return bits ^ order.sign ^ order.flip;
    // Signed, because vectors compare those more cheaply.
    const int64_t size = (int64_t)(bits & (order.sign - 1));
    const uint64_t key = order.sign + (uint64_t)((uint64_t)size == bits ? size : -size);
    return size > (int64_t)order.infinity ? order.nan : key ^ order.flip;
}

#endif
