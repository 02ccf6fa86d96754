// Applies the function that suits the dtype to each element.
#include "function.h"
#include "view.h"

#include <complex.h>
#include <math.h>

reference_complex reference_complex_of(long double real, long double imag) {
    union {
        long double parts[2];
        reference_complex whole;
    } number = {{isnan(real) ? NAN : real, isnan(imag) ? NAN : imag}};
    return number.whole;
}

static reference_complex widened(opreg_scalar x) {
    return reference_complex_of(x.real, x.imag);
}

static opreg_scalar narrowed(opreg_dtype dtype, reference_complex z) {
    return reference_narrow(dtype, (reference_wide){creall(z), cimagl(z)});
}

static opreg_scalar of_one(const reference_unary *function, opreg_scalar x) {
    if (function->on_real && opreg_dtype_in(x.dtype, OPREG_DTYPES_FLOATING))
        return narrowed(x.dtype, function->on_real(x.real));
    if (function->on_complex && opreg_dtype_in(x.dtype, OPREG_DTYPES_COMPLEX))
        return narrowed(x.dtype, function->on_complex(widened(x)));
    return function->on_any(x);
}

static opreg_scalar of_two(const reference_binary *function, opreg_scalar a, opreg_scalar b) {
    if (function->on_real && opreg_dtype_in(a.dtype, OPREG_DTYPES_FLOATING))
        return narrowed(a.dtype, function->on_real(a.real, b.real));
    if (function->on_complex && opreg_dtype_in(a.dtype, OPREG_DTYPES_COMPLEX))
        return narrowed(a.dtype, function->on_complex(widened(a), widened(b)));
    return function->on_any(a, b);
}

opreg_status reference_apply(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out,
                             const reference_unary *function) {
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, i, of_one(function, opreg_tensor_get(x, i)));
    }
    return OPREG_OK;
}

opreg_status reference_unary_kernel(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return reference_apply(ctx, x, out, opreg_user_data(ctx));
}

opreg_status reference_binary_kernel(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                     opreg_tensor *out) {
    const reference_binary *function = opreg_user_data(ctx);
    opreg_tensor left = reference_broadcast(x1, out), right = reference_broadcast(x2, out);
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, i, of_two(function, opreg_tensor_get(&left, i), opreg_tensor_get(&right, i)));
    }
    return OPREG_OK;
}
