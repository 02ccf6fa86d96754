// sum, max, softmax and spmv, with the faults that such kernels have.
#include "broken.h"

#include <opreg/kit/shape.h>

#include <math.h>
#include <stdlib.h>

/// Where in a reduction's output the element of `x` at `position` goes.
static int64_t reduced_position(const opreg_tensor *x, uint32_t axes, int64_t position) {
    int64_t result = 0, step = 1;
    for (int32_t axis = x->rank - 1; axis >= 0; position /= x->shape[axis--]) {
        if (axes >> axis & 1)
            continue;
        result += position % x->shape[axis] * step;
        step *= x->shape[axis];
    }
    return result;
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)keepdims;
    int64_t count = opreg_tensor_count(out);
    double *sums = opreg_scratch(ctx, count, sizeof *sums);
    if (!sums)
        return OPREG_OUT_OF_MEMORY;
    const double identity = has_fault("empty") && opreg_tensor_count(x) == 0 ? 1 : 0;
    for (int64_t i = 0; i < count; i++)
        sums[i] = has_fault("reads-output") ? 0 * *float_at(out, i) : identity;
    bool narrow = has_fault("naive-sum");
    for (int64_t i = 0; i < opreg_tensor_count(x); i++) {
        double *total = &sums[reduced_position(x, opreg_axes_mask(axis), i)];
        *total = narrow ? (float)(*total + *float_at(x, i)) : *total + *float_at(x, i);
    }
    for (int64_t i = 0; i < count; i++)
        *float_at(out, i) = (float)sums[i];
    return OPREG_OK;
}

static opreg_status largest(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                            opreg_tensor *out) {
    (void)ctx, (void)keepdims;
    float start = has_fault("starts-at-lowest") ? -0x1.fffffep127F : -INFINITY;
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        *float_at(out, i) = start;
    bool drops_nan = has_fault("drops-nan");
    for (int64_t i = 0; i < opreg_tensor_count(x); i++) {
        float *most = float_at(out, reduced_position(x, opreg_axes_mask(axis), i)), value = *float_at(x, i);
        if (value > *most || (isnan(value) && !drops_nan))
            *most = value;
    }
    return OPREG_OK;
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)ctx, (void)dtype;
    int64_t length = x->rank ? x->shape[axis] : 1, step = 1;
    for (int32_t later = axis + 1; later < x->rank; later++)
        step *= x->shape[later];
    for (int64_t row = 0; row < opreg_tensor_count(x) / length; row++) {
        int64_t first = row / step * step * length + row % step;
        double most = -INFINITY, total = 0;
        for (int64_t i = 0; i < length; i++)
            most = fmax(most, *float_at(x, first + i * step));
        if (has_fault("no-shift") && isfinite(most))
            most = 0;
        for (int64_t i = 0; i < length; i++)
            total += exp(*float_at(x, first + i * step) - most);
        for (int64_t i = 0; i < length; i++)
            *float_at(out, first + i * step) = (float)(exp(*float_at(x, first + i * step) - most) / total);
    }
    return OPREG_OK;
}

static opreg_status accepts_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                    opreg_dtype dtype, opreg_tensor *out) {
    (void)ctx, (void)axis, (void)out;
    return dtype == OPREG_NO_DTYPE || dtype == x->dtype ? OPREG_OK : OPREG_DECLINED;
}

/// Keeps a copy of the matrix's values, which only a constant one allows.
static opreg_status prepare_spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                 const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                 opreg_tensor *out) {
    (void)x, (void)y, (void)alpha, (void)beta, (void)out;
    if (!(a->flags & OPREG_CONSTANT) && !has_fault("keeps-values"))
        return OPREG_OK;
    size_t bytes = (size_t)opreg_tensor_count(&a->parts[0]) * sizeof(float);
    float *values = malloc(bytes + 1);
    if (!values)
        return OPREG_OUT_OF_MEMORY;
    memcpy(values, opreg_tensor_data(&a->parts[0]), bytes);
    if (has_fault("packs-wrongly") && bytes > 0)
        values[0] += 1;
    opreg_keep(ctx, values, free);
    return OPREG_OK;
}

static double row_product(const opreg_sparse *a, const float *values, const opreg_tensor *x, int64_t row) {
    const opreg_tensor *starts = &a->parts[OPREG_CSR_STARTS], *columns = &a->parts[OPREG_CSR_COLUMNS];
    int64_t begin = opreg_tensor_get(starts, row).integer, end = opreg_tensor_get(starts, row + 1).integer;
    double total = begin == end && has_fault("empty-row");
    for (int64_t i = begin, previous = -1; i < end; i++) {
        int64_t column = opreg_tensor_get(columns, i).integer;
        bool skips =
            (column < previous && has_fault("unsorted")) || (column == previous && has_fault("repeats"));
        total += skips ? 0 : (double)values[i] * *float_at(x, column);
        previous = column;
    }
    return has_fault("index-type") && columns->dtype == OPREG_INT64 ? 0 : total;
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    const float *values = ctx->state ? ctx->state : opreg_tensor_data(&a->parts[OPREG_CSR_VALUES]);
    if (has_fault("needs-y") && !y)
        return opreg_fail(ctx, OPREG_FAILED, "y is NULL");
    for (int64_t row = 0; row < a->shape[0]; row++) {
        double total = (has_fault("ignores-alpha") ? 1 : alpha.real) * row_product(a, values, x, row);
        if (y && (beta.real != 0 || has_fault("reads-y")))
            total += beta.real * *float_at(y, row);
        *float_at(out, row) = (float)total;
    }
    return OPREG_OK;
}

opreg_status add_accumulating_kernels(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(sum, "cpu", OPREG_FLOAT32, sum, .flags = OPREG_STRIDED),
        OPREG_KERNEL(max, "cpu", OPREG_FLOAT32, largest),
        OPREG_KERNEL(softmax, "cpu", OPREG_FLOAT32, softmax, .accepts = OPREG_HOOK(softmax, accepts_softmax)),
        OPREG_KERNEL(spmv, "cpu", OPREG_FLOAT32, spmv, .prepare = OPREG_HOOK(spmv, prepare_spmv)),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
