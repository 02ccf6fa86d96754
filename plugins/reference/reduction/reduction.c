// Reductions over any set of axes. `keepdims` changes the shape of the output, and not the order of its
// elements.
#include "map.h"
#include "order.h"
#include "table.h"
#include "wide.h"

#include <limits.h>

static opreg_scalar integer_sum_of(const reference_lines *lines, int64_t line) {
    uint64_t total = 0;
    for (int64_t i = 0; i < lines->length; i++)
        total += (uint64_t)reference_line_get(lines, line, i).integer;
    return opreg_scalar_int((int64_t)total);
}

static reference_wide wide_sum_of(const reference_lines *lines, int64_t line) {
    reference_sum total = {0};
    for (int64_t i = 0; i < lines->length; i++)
        reference_sum_add(&total, reference_widen(reference_line_get(lines, line, i)));
    return reference_sum_total(&total);
}

static opreg_scalar floating_sum_of(const reference_lines *lines, int64_t line) {
    return reference_narrow(lines->view.dtype, wide_sum_of(lines, line));
}

static opreg_scalar mean_of(const reference_lines *lines, int64_t line) {
    reference_wide total = wide_sum_of(lines, line);
    return reference_narrow(lines->view.dtype,
                            (reference_wide){total.real / lines->length, total.imag / lines->length});
}

static opreg_scalar integer_product_of(const reference_lines *lines, int64_t line) {
    uint64_t total = 1;
    for (int64_t i = 0; i < lines->length; i++)
        total *= (uint64_t)reference_line_get(lines, line, i).integer;
    return opreg_scalar_int((int64_t)total);
}

/// The exponent is kept apart, so that only the result can overflow or underflow.
static opreg_scalar floating_product_of(const reference_lines *lines, int64_t line) {
    reference_wide total = {1, 0};
    int64_t exponent = 0;
    for (int64_t i = 0; i < lines->length; i++) {
        total =
            reference_product(lines->view.dtype, total, reference_widen(reference_line_get(lines, line, i)));
        long double size = fabsl(total.real) + fabsl(total.imag);
        if (isfinite(size) && size > 0 && (size > 0x1p100L || size < 0x1p-100L)) {
            int shift = ilogbl(size);
            total = (reference_wide){ldexpl(total.real, -shift), ldexpl(total.imag, -shift)};
            exponent += shift;
        }
    }
    int shift = (int)fmin(fmax((double)exponent, SHRT_MIN), SHRT_MAX);
    return reference_narrow(lines->view.dtype,
                            (reference_wide){ldexpl(total.real, shift), ldexpl(total.imag, shift)});
}

/// `sign` is 1 for the largest and -1 for the smallest. +0 exceeds -0, as in IEEE 754's maximum, so that the
/// order of the elements does not matter.
static opreg_scalar extreme_of(const reference_lines *lines, int64_t line, int sign) {
    opreg_scalar best = reference_line_get(lines, line, 0);
    for (int64_t i = 1; i < lines->length && !isnan(best.real); i++) {
        opreg_scalar next = reference_line_get(lines, line, i);
        int order = reference_compare(next, best);
        if (order == 0)
            order = !signbit(next.real) - !signbit(best.real);
        if (isnan(next.real) || order == sign)
            best = next;
    }
    return best;
}

static opreg_scalar largest_of(const reference_lines *lines, int64_t line) {
    return extreme_of(lines, line, 1);
}

static opreg_scalar smallest_of(const reference_lines *lines, int64_t line) {
    return extreme_of(lines, line, -1);
}

static int64_t count_zeros(const reference_lines *lines, int64_t line) {
    int64_t zeros = 0;
    for (int64_t i = 0; i < lines->length; i++) {
        opreg_scalar next = reference_line_get(lines, line, i);
        zeros += next.real == 0 && next.imag == 0;
    }
    return zeros;
}

static opreg_scalar all_of(const reference_lines *lines, int64_t line) {
    return opreg_scalar_int(count_zeros(lines, line) == 0);
}

static opreg_scalar any_of(const reference_lines *lines, int64_t line) {
    return opreg_scalar_int(count_zeros(lines, line) < lines->length);
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    bool is_integer = opreg_dtype_in(out->dtype, OPREG_DTYPES_INTEGER);
    return reference_map_lines(ctx, x, axis, out, is_integer ? integer_sum_of : floating_sum_of);
}

static opreg_status prod(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    (void)keepdims;
    bool is_integer = opreg_dtype_in(out->dtype, OPREG_DTYPES_INTEGER);
    return reference_map_lines(ctx, x, axis, out, is_integer ? integer_product_of : floating_product_of);
}

static opreg_status mean(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, mean_of);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, largest_of);
}

static opreg_status min(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, smallest_of);
}

static opreg_status all(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, all_of);
}

static opreg_status any(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, any_of);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(sum, sum), REFERENCE_KERNEL(prod, prod), REFERENCE_KERNEL(mean, mean),
    REFERENCE_KERNEL(max, max), REFERENCE_KERNEL(min, min),   REFERENCE_KERNEL(all, all),
    REFERENCE_KERNEL(any, any),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
