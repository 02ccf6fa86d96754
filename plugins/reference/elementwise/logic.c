// Elementwise operations on truth values and on bits.
#include "function.h"

static opreg_scalar inverted(opreg_scalar x) {
    return opreg_scalar_int(x.dtype == OPREG_BOOL ? !x.integer : ~x.integer);
}

static opreg_scalar both(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(a.integer & b.integer);
}

static opreg_scalar either(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(a.integer | b.integer);
}

static opreg_scalar just_one(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(a.integer ^ b.integer);
}

/// Elements come extended to 64 bits, so a count from the dtype's width up to that needs no care.
static bool shifts_all_out(opreg_scalar count) {
    return (uint64_t)count.integer >= 64;
}

static opreg_scalar shifted_left(opreg_scalar x, opreg_scalar count) {
    return reference_wrapped(shifts_all_out(count) ? 0 : (uint64_t)x.integer << count.integer);
}

static opreg_scalar shifted_right(opreg_scalar x, opreg_scalar count) {
    const uint64_t fill = reference_is_negative_integer(x) ? UINT64_MAX : 0;
    return reference_wrapped(fill ^
                             (shifts_all_out(count) ? 0 : ((uint64_t)x.integer ^ fill) >> count.integer));
}

static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(logical_not, .on_any = inverted),
    REFERENCE_BINARY(logical_and, .on_any = both),
    REFERENCE_BINARY(logical_or, .on_any = either),
    REFERENCE_BINARY(logical_xor, .on_any = just_one),
    REFERENCE_UNARY(bitwise_invert, .on_any = inverted),
    REFERENCE_BINARY(bitwise_and, .on_any = both),
    REFERENCE_BINARY(bitwise_or, .on_any = either),
    REFERENCE_BINARY(bitwise_xor, .on_any = just_one),
    REFERENCE_BINARY(bitwise_left_shift, .on_any = shifted_left),
    REFERENCE_BINARY(bitwise_right_shift, .on_any = shifted_right),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
