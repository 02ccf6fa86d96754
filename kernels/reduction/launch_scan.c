// Launches running sums: chunks are summed, those sums are scanned in the same way, and then each chunk is
// scanned from where the one before it ends. So one long line occupies the device, and the error grows
// like log n.
#include "kernels/host/along.h"
#include "kernels/reduction/numbers.h"

/// Gives the lines' sums a dense layout, in which adjacent work-items write adjacent totals.
static void lay_out_sums(launch_values *v, int64_t lines, int64_t chunks, int64_t bytes) {
    const bool by_rows = v->flags & BY_ROWS;
    int64_t step = by_rows ? chunks * bytes : bytes;
    for (int32_t axis = 0; axis < v->outer_axes; step *= v->axes[axis++].size)
        v->axes[axis].steps[SCAN_SUMS] = step;
    v->axes[v->outer_axes].steps[SCAN_SUMS] = by_rows ? bytes : lines * bytes;
}

static opreg_status run_stage(launch_job job, int32_t stage, int64_t lines, int64_t chunks) {
    const bool by_rows = job.values.flags & BY_ROWS;
    job.values.flags |= stage;
    return launch_index(&job, by_rows ? lines : chunks, by_rows ? chunks : lines, lines * job.values.parts);
}

static opreg_status scan(launch_job *job, int64_t lines) {
    launch_values *v = &job->values;
    const int64_t chunks = opreg_groups_for(v->parts, SCAN_CHUNK);
    if (chunks > 1) {
        OPREG_TRY(launch_scratch(job, lines * chunks * job->total_bytes, &job->buffers[SCAN_SUMS]));
        lay_out_sums(v, lines, chunks, job->total_bytes);
        OPREG_TRY(run_stage(*job, WRITES_TOTALS, lines, chunks));
        launch_job sums = *job;
        sums.buffers[SCAN_IN] = job->buffers[SCAN_SUMS];
        sums.values.offsets[SCAN_IN] = 0;
        sums.values.flags |= READS_TOTALS;
        sums.values.parts = chunks - 1; // No chunk follows the last.
        for (int32_t axis = 0; axis <= v->outer_axes; axis++)
            sums.values.axes[axis] =
                (launch_axis){v->axes[axis].size, {[SCAN_IN] = v->axes[axis].steps[SCAN_SUMS]}};
        OPREG_TRY(scan(&sums, lines));
    }
    return run_stage(*job, 0, lines, chunks);
}

opreg_status launch_cumulative_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    if (opreg_tensor_count(out) == 0)
        return OPREG_OK;
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_along(&job, 2, (const opreg_tensor *[]){out, x}, axis);
    launch_values *v = &job.values;
    if (v->count == 1 ||
        launch_pace(&v->axes[v->outer_axes], SCAN_IN, SCAN_IN) < launch_pace(v->axes, SCAN_IN, SCAN_IN))
        v->flags = BY_ROWS;
    v->parts = v->length;
    job.total_bytes = launch_max(opreg_dtype_size(out->dtype), sizeof(float));
    return scan(&job, v->count);
}
