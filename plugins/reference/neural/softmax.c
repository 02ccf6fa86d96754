// softmax and its logarithm.
#include "table.h"
#include "view.h"
#include "wide.h"

#include <math.h>

/// The value that `x` has after `astype` to the floating `dtype`.
static double converted(opreg_scalar x, opreg_dtype dtype) {
    union {
        uint16_t half;
        float single;
        double parts[2]; // Room for any dtype.
    } element;
    opreg_element_set(dtype, &element, 0, x);
    return opreg_element_get(dtype, &element, 0).real;
}

/// `terms` has room for a line. NaN, +inf or a line of -inf makes some x - largest NaN, and so the line.
static void softmax_line(const reference_lines *x, const reference_lines *out, int64_t line, bool logarithm,
                         long double *terms) {
    opreg_dtype dtype = out->view.dtype;
    int64_t top = 0;
    for (int64_t i = 0; i < x->length; i++) {
        terms[i] = converted(reference_line_get(x, line, i), dtype);
        top = terms[i] > terms[top] ? i : top;
    }
    const long double largest = terms[top];
    reference_sum sum = {0}; // Less the 1 of the largest, which would swallow the digits of the logarithm.
    for (int64_t i = 0; i < x->length; i++) {
        const long double shifted = terms[i] - largest, power = expl(shifted);
        reference_sum_add(&sum, (reference_wide){i == top ? power - 1 : power, 0});
        terms[i] = logarithm ? shifted : power;
    }
    const long double rest = reference_sum_total(&sum).real, log_total = log1pl(rest);
    for (int64_t i = 0; i < x->length; i++) {
        const long double result = logarithm ? terms[i] - log_total : terms[i] / (1 + rest);
        reference_line_set(out, line, i, reference_narrow(dtype, (reference_wide){result, 0}));
    }
}

static opreg_status softmax_lines(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool logarithm,
                                  opreg_tensor *out) {
    reference_lines from = reference_lines_over(x, 1U << axis), to = reference_lines_over(out, 1U << axis);
    long double *terms = opreg_scratch(ctx, from.length, sizeof *terms);
    if (!terms)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t line = 0; line < from.count; line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        softmax_line(&from, &to, line, logarithm, terms);
    }
    return OPREG_OK;
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // Given or not, it is the output's.
    return softmax_lines(ctx, x, axis, false, out);
}

static opreg_status log_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                opreg_tensor *out) {
    (void)dtype;
    return softmax_lines(ctx, x, axis, true, out);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(softmax, softmax),
    REFERENCE_KERNEL(log_softmax, log_softmax),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
