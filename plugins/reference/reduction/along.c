// Searches and running sums along one axis.
#include "map.h"
#include "order.h"
#include "table.h"
#include "wide.h"

/// `sign` is 1 for the largest and -1 for the smallest.
static opreg_scalar place_of_extreme(const reference_lines *lines, int64_t line, int sign) {
    opreg_scalar best = reference_line_get(lines, line, 0);
    int64_t place = 0;
    for (int64_t i = 1; i < lines->length && !isnan(best.real); i++) {
        opreg_scalar next = reference_line_get(lines, line, i);
        if (isnan(next.real) || reference_compare(next, best) == sign) {
            best = next;
            place = i;
        }
    }
    return opreg_scalar_int(place);
}

static opreg_scalar place_of_largest(const reference_lines *lines, int64_t line) {
    return place_of_extreme(lines, line, 1);
}

static opreg_scalar place_of_smallest(const reference_lines *lines, int64_t line) {
    return place_of_extreme(lines, line, -1);
}

static opreg_status argmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, (opreg_int64_list){(int64_t[]){axis}, 1}, out, place_of_largest);
}

static opreg_status argmin(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, (opreg_int64_list){(int64_t[]){axis}, 1}, out, place_of_smallest);
}

static void accumulate(const reference_lines *x, const reference_lines *out, int64_t line) {
    const opreg_dtype dtype = out->view.dtype;
    reference_sum sum = {0};
    uint64_t whole = 0;
    for (int64_t i = 0; i < x->length; i++) {
        opreg_scalar next = reference_line_get(x, line, i);
        if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)) {
            whole += (uint64_t)next.integer;
            reference_line_set(out, line, i, opreg_scalar_int((int64_t)whole));
        } else {
            reference_sum_add(&sum, reference_widen(next));
            reference_line_set(out, line, i, reference_narrow(dtype, reference_sum_total(&sum)));
        }
    }
}

static opreg_status cumulative_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    reference_lines terms = reference_lines_over(x, 1U << axis), sums = reference_lines_over(out, 1U << axis);
    for (int64_t line = 0; line < terms.count && terms.length > 0; line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        accumulate(&terms, &sums, line);
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(argmax, argmax),
    REFERENCE_KERNEL(argmin, argmin),
    REFERENCE_KERNEL(cumulative_sum, cumulative_sum),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
