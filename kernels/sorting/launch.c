// Launches the operations that order elements. One program serves all dtypes of a size.
#include "kernels/host/along.h"
#include "kernels/sorting/stages.h"

#include <opreg/kit/order.h>

static opreg_status begin(opreg_context *ctx, opreg_dtype dtype, bool descending, launch_job *job) {
    static const opreg_dtype of_size[] = {
        [1] = OPREG_UINT8, [2] = OPREG_UINT16, [4] = OPREG_UINT32, [8] = OPREG_UINT64};
    const opreg_order order = opreg_order_of(dtype, descending);
    OPREG_TRY(launch_begin(ctx, of_size[opreg_dtype_size(dtype)], job));
    memcpy(&job->values.numbers[ORDER_SIGN], &order, sizeof order);
    return OPREG_OK;
}

static opreg_status search(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           bool largest, const opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(begin(ctx, x->dtype, largest, &job));
    job.values.numbers[ORDER_NAN] = 0; // It wins either search.
    return launch_reduce_axes(&job, x, 1U << axis, keepdims, out);
}

opreg_status launch_argmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return search(ctx, x, axis, keepdims, true, out);
}

opreg_status launch_argmin(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return search(ctx, x, axis, keepdims, false, out);
}

/// Runs a stage with `items` for each line. What it wrote is then what the next one reads.
static opreg_status run_stage(launch_job *job, int32_t stage, int64_t lines, int64_t items, int64_t work) {
    job->values.flags = stage;
    OPREG_TRY(launch_index(job, lines, items, lines * items * work));
    void *written = job->buffers[SORT_TO];
    job->buffers[SORT_TO] = job->buffers[SORT_FROM];
    job->buffers[SORT_FROM] = written;
    return OPREG_OK;
}

/// Each output, of which one may be NULL, gets as many of a line's first entries as it has room for.
static opreg_status arrange(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            const opreg_tensor *values, const opreg_tensor *indices) {
    const opreg_tensor *out = values ? values : indices;
    if (opreg_tensor_count(out) == 0)
        return OPREG_OK;
    launch_job job;
    OPREG_TRY(begin(ctx, x->dtype, descending, &job));
    launch_along(&job, 3, (const opreg_tensor *[]){out, x, indices ? indices : out}, axis);
    int64_t *numbers = job.values.numbers, bytes;
    const int64_t lines = job.values.count, length = numbers[SORT_LENGTH] = job.values.length;
    const int64_t wanted = numbers[SORT_WANTED] = opreg_tensor_count(out) / lines;
    if (__builtin_mul_overflow(lines * length, (int64_t)SORT_ENTRY_BYTES, &bytes))
        bytes = INT64_MAX;
    OPREG_TRY(launch_scratch(&job, bytes, &job.buffers[SORT_TO]));
    job.buffers[SORT_FROM] = job.buffers[SORT_TO];
    if (length > SORT_RUN)
        OPREG_TRY(launch_scratch(&job, bytes, &job.buffers[SORT_FROM]));
    OPREG_TRY(run_stage(&job, SORT_RUNS, lines, length, SORT_RUN));
    for (int64_t width = SORT_RUN; width < length; width *= 2) {
        numbers[SORT_WIDTH] = width;
        numbers[SORT_TEAM] = opreg_groups_for(launch_min(2 * width, wanted), SORT_RUN);
        OPREG_TRY(run_stage(&job, SORT_MERGE, lines, opreg_groups_for(length, 2 * width) * numbers[SORT_TEAM],
                            SORT_RUN));
    }
    return run_stage(&job, (values ? SORT_WRITES_VALUES : 0) | (indices ? SORT_WRITES_INDICES : 0), lines,
                     wanted, 1);
}

opreg_status launch_sort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                         opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, out, NULL);
}

opreg_status launch_argsort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, NULL, out);
}

opreg_status launch_top_k(opreg_context *ctx, const opreg_tensor *x, int64_t k, int32_t axis, bool largest,
                          opreg_tensor *values, opreg_tensor *indices) {
    (void)k; // It is the outputs' length.
    return arrange(ctx, x, axis, largest, values, indices);
}
