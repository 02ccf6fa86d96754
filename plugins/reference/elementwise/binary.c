// Elementwise operations of two tensors.
//
// One real + - * or / is done in double, not long double. For float64 that is the correctly rounded result.
// For the narrower types a second rounding is harmless, since a double has over twice their digits and 2 more
// (Figueroa, "When is double rounding innocuous?", 1995); x86's long double does not have that for float64.
#include "map.h"
#include "table.h"
#include "wide.h"

#include <math.h>

/// An integer result, which wraps when it is stored.
static opreg_scalar wrapped(uint64_t bits) {
    return opreg_scalar_int((int64_t)bits);
}

static opreg_scalar sum_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return wrapped((uint64_t)a.integer + (uint64_t)b.integer);
    return opreg_scalar_complex(a.real + b.real, a.imag + b.imag);
}

static opreg_scalar difference_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return wrapped((uint64_t)a.integer - (uint64_t)b.integer);
    return opreg_scalar_complex(a.real - b.real, a.imag - b.imag);
}

static opreg_scalar product_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return wrapped((uint64_t)a.integer * (uint64_t)b.integer);
    if (opreg_dtype_in(a.dtype, OPREG_DTYPES_FLOATING))
        return opreg_scalar_real(a.real * b.real);
    return reference_narrow(a.dtype, reference_product(a.dtype, reference_widen(a), reference_widen(b)));
}

/// The squares of a complex divisor's parts neither overflow nor vanish in long double. A divisor that is 0
/// or infinite gives what NumPy does.
static opreg_scalar quotient_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_dtype_in(a.dtype, OPREG_DTYPES_FLOATING))
        return opreg_scalar_real(a.real / b.real);
    if (b.real == 0 && b.imag == 0)
        return opreg_scalar_complex(a.real / fabs(b.real), a.imag / fabs(b.real));
    if (!isinf(b.real) != !isinf(b.imag) && !isnan(b.real + b.imag))
        return isinf(b.real) ? opreg_scalar_complex(a.real / b.real, a.imag / b.real)
                             : opreg_scalar_complex(a.imag / b.imag, -a.real / b.imag);
    reference_wide divisor = reference_widen(b), conjugate = {divisor.real, -divisor.imag};
    reference_wide top = reference_product(a.dtype, reference_widen(a), conjugate);
    long double bottom = reference_product(a.dtype, divisor, conjugate).real;
    return reference_narrow(a.dtype, (reference_wide){top.real / bottom, top.imag / bottom});
}

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    return reference_map_binary(ctx, x1, x2, out, sum_of);
}

static opreg_status subtract(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                             opreg_tensor *out) {
    return reference_map_binary(ctx, x1, x2, out, difference_of);
}

static opreg_status multiply(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                             opreg_tensor *out) {
    return reference_map_binary(ctx, x1, x2, out, product_of);
}

static opreg_status divide(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return reference_map_binary(ctx, x1, x2, out, quotient_of);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(add, add),
    REFERENCE_KERNEL(subtract, subtract),
    REFERENCE_KERNEL(multiply, multiply),
    REFERENCE_KERNEL(divide, divide),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
