// layer_norm, rms_norm and batch_norm. A long double holds the square of any double, so nothing is scaled.
#include "table.h"
#include "view.h"
#include "wide.h"

#include <math.h>

/// Stores `normal` * weight + bias. Either may be NULL, and `place` is the position in both.
static void set_affine(const opreg_tensor *out, int64_t position, long double normal,
                       const opreg_tensor *weight, const opreg_tensor *bias, int64_t place) {
    if (weight)
        normal *= opreg_tensor_get(weight, place).real;
    if (bias)
        normal += opreg_tensor_get(bias, place).real;
    opreg_tensor_set(out, position, reference_narrow(out->dtype, (reference_wide){normal, 0}));
}

static long double mean_of(const long double *terms, int64_t length, bool squared) {
    reference_sum sum = {0};
    for (int64_t i = 0; i < length; i++)
        reference_sum_add(&sum, (reference_wide){squared ? terms[i] * terms[i] : terms[i], 0});
    return reference_sum_total(&sum).real / (long double)length;
}

static void centre(long double *terms, int64_t length) {
    const long double mean = mean_of(terms, length, false);
    for (int64_t i = 0; i < length; i++)
        terms[i] -= mean;
}

static opreg_status normalise(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                              const opreg_tensor *bias, int32_t axis, double epsilon, bool centres,
                              opreg_tensor *out) {
    const reference_lines lines = reference_lines_over(x, ~0U << axis);
    long double *terms = opreg_scratch(ctx, lines.length, sizeof *terms);
    if (!terms)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t line = 0; line < lines.count; line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        for (int64_t i = 0; i < lines.length; i++)
            terms[i] = reference_line_get(&lines, line, i).real;
        if (centres) {
            centre(terms, lines.length);
            centre(terms, lines.length); // This takes out the rounding of the first mean.
        }
        const long double deviation = sqrtl(mean_of(terms, lines.length, true) + epsilon);
        for (int64_t i = 0; i < lines.length; i++)
            set_affine(out, line * lines.length + i, terms[i] / deviation, weight, bias, i);
    }
    return OPREG_OK;
}

static opreg_status layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, bias, axis, epsilon, true, out);
}

static opreg_status rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, NULL, axis, epsilon, false, out);
}

static opreg_status batch_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                               const opreg_tensor *variance, const opreg_tensor *weight,
                               const opreg_tensor *bias, double epsilon, opreg_layout layout,
                               opreg_tensor *out) {
    const int64_t count = opreg_tensor_count(x), channels = mean->shape[0];
    const int64_t run = layout == OPREG_NHWC ? 1 : count / x->shape[0] / channels;
    for (int64_t start = 0; start < count; start += run) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        const int64_t channel = start / run % channels;
        const long double middle = opreg_tensor_get(mean, channel).real,
                          deviation = sqrtl((long double)opreg_tensor_get(variance, channel).real + epsilon);
        for (int64_t i = start; i < start + run; i++)
            set_affine(out, i, (opreg_tensor_get(x, i).real - middle) / deviation, weight, bias, channel);
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(layer_norm, layer_norm),
    REFERENCE_KERNEL(rms_norm, rms_norm),
    REFERENCE_KERNEL(batch_norm, batch_norm),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
