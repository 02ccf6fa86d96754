// Elementwise kernels that are made from what the operation does to one element.
#ifndef OPREG_REFERENCE_FUNCTION_H
#define OPREG_REFERENCE_FUNCTION_H

#include "table.h"
#include "wide.h"

typedef long double _Complex reference_complex;

/// Floating and complex dtypes take their own function where there is one, and its result is rounded once.
/// All else takes `on_any`.
typedef struct reference_unary {
    long double (*on_real)(long double x);
    reference_complex (*on_complex)(reference_complex z);
    opreg_scalar (*on_any)(opreg_scalar x);
} reference_unary;

typedef struct reference_binary {
    long double (*on_real)(long double x1, long double x2);
    reference_complex (*on_complex)(reference_complex z1, reference_complex z2);
    opreg_scalar (*on_any)(opreg_scalar x1, opreg_scalar x2);
} reference_binary;

/// REFERENCE_UNARY(op, the fields of a reference_unary...) is a row of a kernel table.
#define REFERENCE_UNARY(op, ...)                                                                             \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), reference_unary_kernel, .flags = OPREG_STRIDED,             \
                  .user = &(reference_unary){__VA_ARGS__})
#define REFERENCE_BINARY(op, ...)                                                                            \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), reference_binary_kernel, .flags = OPREG_STRIDED,            \
                  .user = &(reference_binary){__VA_ARGS__})

opreg_prototype_exp reference_unary_kernel;
opreg_prototype_add reference_binary_kernel;

opreg_status reference_apply(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out,
                             const reference_unary *function);

/// Unlike real + I * imag, it spreads no infinity or NaN between the parts. A NaN loses its sign, from which
/// libm would take signs that the standards leave open.
reference_complex reference_complex_of(long double real, long double imag);

/// An integer result, which wraps when it is stored.
static inline opreg_scalar reference_wrapped(uint64_t bits) {
    return opreg_scalar_int((int64_t)bits);
}

static inline bool reference_is_negative_integer(opreg_scalar x) {
    return x.dtype != OPREG_UINT64 && x.integer < 0;
}

#endif
