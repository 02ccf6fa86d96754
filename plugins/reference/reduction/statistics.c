// Variances, norms and logsumexp: reductions that read a line twice, and give a real number.
#include "table.h"
#include "view.h"
#include "wide.h"

#include <opreg/kit/shape.h>

typedef long double statistic(const reference_lines *lines, int64_t line, double parameter);

static opreg_status measure(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axes,
                            statistic *function, double parameter, opreg_tensor *out) {
    reference_lines lines = reference_lines_over(x, opreg_axes_mask(axes));
    for (int64_t line = 0; line < lines.count && !opreg_cancelled(ctx); line++) {
        reference_wide result = {function(&lines, line, parameter), 0};
        opreg_tensor_set(out, line, reference_narrow(out->dtype, result));
    }
    return opreg_cancelled(ctx) ? OPREG_CANCELLED : OPREG_OK;
}

/// The distance from the line's first element, which is exact where the mean dwarfs the spread.
static reference_wide distance_of(const reference_lines *lines, int64_t line, int64_t place,
                                  opreg_scalar first) {
    reference_wide x = reference_widen(reference_line_get(lines, line, place));
    return (reference_wide){x.real - first.real, x.imag - first.imag};
}

static long double variance_of(const reference_lines *lines, int64_t line, double correction) {
    const long double divisor = (long double)lines->length - correction;
    if (lines->length == 0 || !(divisor > 0))
        return NAN;
    const opreg_scalar first = reference_line_get(lines, line, 0);
    reference_sum sum = {0}, squares = {0};
    for (int64_t i = 0; i < lines->length; i++)
        reference_sum_add(&sum, distance_of(lines, line, i, first));
    const reference_wide total = reference_sum_total(&sum);
    for (int64_t i = 0; i < lines->length; i++) {
        reference_wide x = distance_of(lines, line, i, first);
        long double real = x.real - total.real / lines->length, imag = x.imag - total.imag / lines->length;
        reference_sum_add(&squares, (reference_wide){real * real + imag * imag, 0});
    }
    return reference_sum_total(&squares).real / divisor;
}

static long double deviation_of(const reference_lines *lines, int64_t line, double correction) {
    return sqrtl(variance_of(lines, line, correction));
}

static long double size_of(const reference_lines *lines, int64_t line, int64_t place) {
    opreg_scalar x = reference_line_get(lines, line, place);
    return x.imag == 0 ? fabsl(x.real) : hypotl(x.real, x.imag);
}

static long double power_of(long double base, double exponent) {
    return exponent == 1 ? base : exponent == 2 ? base * base : powl(base, exponent);
}

static long double norm_of(const reference_lines *lines, int64_t line, double ord) {
    long double lead = ord < 0 ? INFINITY : 0; // The size whose power is the largest.
    int64_t nonzero = 0;
    for (int64_t i = 0; i < lines->length; i++) {
        long double size = size_of(lines, line, i);
        nonzero += size != 0;
        if (isnan(size) || (ord < 0 ? size < lead : size > lead))
            lead = size;
    }
    if (ord == 0)
        return nonzero;
    if (isinf(ord) || lead == 0 || !isfinite(lead))
        return lead;
    reference_sum sum = {0};
    for (int64_t i = 0; i < lines->length; i++)
        reference_sum_add(&sum, (reference_wide){power_of(size_of(lines, line, i) / lead, ord), 0});
    return lead * powl(reference_sum_total(&sum).real, 1.0L / ord);
}

static long double log_sum_of(const reference_lines *lines, int64_t line, double unused) {
    (void)unused;
    long double largest = -INFINITY;
    for (int64_t i = 0; i < lines->length; i++) {
        double x = reference_line_get(lines, line, i).real;
        largest = isnan(x) || x > largest ? x : largest;
    }
    if (!isfinite(largest))
        return largest;
    reference_sum sum = {0};
    for (int64_t i = 0; i < lines->length; i++)
        reference_sum_add(&sum, (reference_wide){expl(reference_line_get(lines, line, i).real - largest), 0});
    return largest + logl(reference_sum_total(&sum).real);
}

static opreg_status var(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    (void)keepdims;
    return measure(ctx, x, axis, variance_of, correction, out);
}

static opreg_status std(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    (void)keepdims;
    return measure(ctx, x, axis, deviation_of, correction, out);
}

static opreg_status vector_norm(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                bool keepdims, double ord, opreg_tensor *out) {
    (void)keepdims;
    return measure(ctx, x, axis, norm_of, ord, out);
}

static opreg_status logsumexp(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                              opreg_tensor *out) {
    (void)keepdims;
    return measure(ctx, x, axis, log_sum_of, 0, out);
}

static opreg_status logspace_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_tensor *out) {
    return logsumexp(ctx, x, (opreg_int64_list){(const int64_t[]){axis}, 1}, false, out);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(var, var),
    REFERENCE_KERNEL(std, std),
    REFERENCE_KERNEL(vector_norm, vector_norm),
    REFERENCE_KERNEL(logsumexp, logsumexp),
    REFERENCE_KERNEL(logspace_sum, logspace_sum),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
