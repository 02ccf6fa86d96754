// Launches the fused kernels of scaled_product_sum_norm.
#include "kernels/host/launch.h"
#include "kernels/host/merge.h"

#include "kernels/sparse/fused_values.h"

static opreg_status begin(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                          const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                          const opreg_tensor *out, launch_job *job) {
    OPREG_TRY(launch_begin(ctx, x->dtype, job));
    launch_bind(job, LAUNCH_BUFFERS,
                (const opreg_tensor *[]){out, &a->parts[0], &a->parts[1], &a->parts[2], x, y});
    launch_set_scalar(job, FUSED_ALPHA, alpha);
    launch_set_scalar(job, FUSED_BETA, beta);
    launch_values *v = &job->values;
    v->numbers[FUSED_X_STEP] = opreg_walk_step(x, 0);
    v->numbers[FUSED_Y_STEP] = opreg_walk_step(y, 0);
    v->count = a->shape[0];
    v->length = a->shape[1];
    v->flags = root ? FUSED_ROOT : 0;
    return OPREG_OK;
}

/// Where there are several groups, each leaves `bytes` for a second launch, in which one group joins them.
static opreg_status run(launch_job *job, int64_t groups, int64_t bytes) {
    job->values.parts = groups;
    if (groups > 1) {
        launch_job first = *job;
        OPREG_TRY(launch_scratch(job, groups * bytes, &first.buffers[FUSED_OUT]));
        first.values.offsets[FUSED_OUT] = 0;
        first.values.flags |= FUSED_WRITES_TOTALS;
        OPREG_TRY(launch_run(&first, groups, INT64_MAX));
        job->buffers[FUSED_VALUES] = first.buffers[FUSED_OUT];
        job->values.offsets[FUSED_VALUES] = 0;
        job->values.flags |= FUSED_READS_TOTALS;
    }
    return launch_run(job, 1, INT64_MAX);
}

opreg_status launch_fused_banded(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                 const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                                 opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(begin(ctx, a, x, y, alpha, beta, root, out, &job));
    const int64_t bands = opreg_tensor_count(&a->parts[OPREG_BANDED_OFFSETS]), rows = a->shape[0];
    job.values.numbers[FUSED_SIZE] = bands;
    job.values.flags |= a->parts[OPREG_BANDED_OFFSETS].dtype == OPREG_INT32 ? FUSED_INT32 : 0;
    int64_t groups = launch_min(opreg_groups_for(rows, FUSED_STRIP(job.block) * job.block), job.grid);
    if (job.block == 1)
        groups = launch_min(groups, rows * (bands + 1) / MERGE_RANGE_GRAIN);
    return run(&job, launch_max(groups, 1), FUSED_TOTAL_BYTES);
}

opreg_status launch_fused_csr(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                              const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                              opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(begin(ctx, a, x, y, alpha, beta, root, out, &job));
    job.variant = (int32_t)opreg_dtype_size(a->parts[OPREG_CSR_COLUMNS].dtype);
    const merge_plan plan = merge_plan_for(a, job.block, job.grid);
    job.values.numbers[FUSED_SIZE] = plan.steps;
    job.values.numbers[FUSED_SHARE] = plan.share;
    return run(&job, plan.groups, FUSED_TOTAL_BYTES + MERGE_PIECE_BYTES);
}
