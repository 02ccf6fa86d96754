// Reductions over any set of axes. `keepdims` changes the shape of the output, and not the order of its
// elements.
#include "map.h"
#include "table.h"
#include "wide.h"

#include <math.h>

static opreg_scalar integer_sum_of(const reference_lines *lines, int64_t line) {
    uint64_t total = 0;
    for (int64_t i = 0; i < lines->length; i++)
        total += (uint64_t)reference_line_get(lines, line, i).integer;
    return opreg_scalar_int((int64_t)total);
}

static opreg_scalar floating_sum_of(const reference_lines *lines, int64_t line) {
    reference_sum total = {0};
    for (int64_t i = 0; i < lines->length; i++)
        reference_sum_add(&total, reference_widen(reference_line_get(lines, line, i)));
    return reference_narrow(lines->view.dtype, reference_sum_total(&total));
}

/// +0 exceeds -0, as in IEEE 754's maximum, so that the order of the elements does not matter.
static bool exceeds(opreg_scalar a, opreg_scalar b) {
    if (a.dtype == OPREG_UINT64)
        return (uint64_t)a.integer > (uint64_t)b.integer;
    if (opreg_scalar_is_integer(a))
        return a.integer > b.integer;
    return a.real == b.real ? signbit(b.real) && !signbit(a.real) : a.real > b.real;
}

static opreg_scalar largest_of(const reference_lines *lines, int64_t line) {
    opreg_scalar largest = reference_line_get(lines, line, 0);
    for (int64_t i = 1; i < lines->length && !isnan(largest.real); i++) {
        opreg_scalar next = reference_line_get(lines, line, i);
        if (isnan(next.real) || exceeds(next, largest))
            largest = next;
    }
    return largest;
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    bool is_integer = opreg_dtype_in(out->dtype, OPREG_DTYPES_INTEGER);
    return reference_map_lines(ctx, x, axis, out, is_integer ? integer_sum_of : floating_sum_of);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    return reference_map_lines(ctx, x, axis, out, largest_of);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(sum, sum),
    REFERENCE_KERNEL(max, max),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
