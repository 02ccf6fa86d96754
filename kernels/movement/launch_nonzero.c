// Launches the stages of nonzero. Only the number of elements that it finds comes back to the host.
#include "kernels/host/launch.h"
#include "kernels/movement/nonzero_stages.h"

enum { LEAST_CHUNK = 32, MOST_CHUNKS = NONZERO_BLOCK * NONZERO_BLOCK };

static opreg_status run_stage(launch_job *job, int32_t stage, int64_t items, int64_t reads) {
    job->values.flags = stage;
    job->values.numbers[0] = reads;
    return launch_index(job, items, 1, reads);
}

/// Makes the scratch hold the counts of the chunks, then those of the blocks, and then the number found.
static opreg_status count(launch_job *job, int64_t elements, int64_t chunks, int64_t *found) {
    const int64_t blocks = opreg_groups_for(chunks, NONZERO_BLOCK), size = sizeof(int64_t);
    opreg_tensor total = opreg_tensor_wrap(NULL, OPREG_INT64, 0, NULL), copy = total;
    OPREG_TRY(launch_scratch(job, (chunks + blocks + 1) * size, &total.memory));
    job->buffers[NONZERO_COUNTS] = job->buffers[NONZERO_SUMS] = total.memory;
    job->values.offsets[NONZERO_SUMS] = chunks * size;
    OPREG_TRY(run_stage(job, NONZERO_COUNT, chunks, elements));
    OPREG_TRY(run_stage(job, NONZERO_SCAN, blocks, chunks));
    launch_job last = *job;
    last.values.offsets[NONZERO_COUNTS] = chunks * size;
    last.values.offsets[NONZERO_SUMS] = total.offset = (chunks + blocks) * size;
    OPREG_TRY(run_stage(&last, NONZERO_SCAN, 1, blocks));
    total.device = job->ctx->device;
    copy.memory = found;
    return opreg_copy(job->ctx, &total, &copy);
}

static opreg_status unravel(launch_job *job, const opreg_tensor *x, const opreg_tensor *out) {
    job->buffers[NONZERO_COUNTS] = job->buffers[NONZERO_OUT];
    launch_bind(job, 1, &out);
    int64_t later = 1;
    for (int32_t axis = x->rank - 1; axis >= 0; later *= x->shape[axis--])
        job->values.axes[axis] = (launch_axis){x->shape[axis], {later}};
    job->values.flags = NONZERO_UNRAVEL;
    job->values.numbers[1] = opreg_walk_step(out, 1);
    job->values.numbers[2] = opreg_walk_step(out, 0);
    return launch_index(job, out->shape[0], x->rank, opreg_tensor_count(out));
}

opreg_status launch_nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_axes axes = {0};
    for (int32_t back = 0; back < x->rank; back++)
        launch_add_axis(&axes, (launch_axis){x->shape[x->rank - 1 - back], {0, opreg_walk_step(x, back)}});
    launch_set_axes(&job, &axes, NULL);
    job.buffers[NONZERO_IN] = x->memory;
    job.values.offsets[NONZERO_IN] = x->offset;
    const int64_t elements = opreg_tensor_count(x);
    const int64_t chunks = launch_min(opreg_groups_for(elements, LEAST_CHUNK), MOST_CHUNKS);
    int64_t found = 0;
    if (elements > 0)
        OPREG_TRY(count(&job, elements, chunks, &found));
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, (int64_t[]){found, x->rank}, out));
    if (found == 0)
        return OPREG_OK;
    OPREG_TRY(launch_scratch(&job, found * (int64_t)sizeof(int64_t), &job.buffers[NONZERO_OUT]));
    OPREG_TRY(run_stage(&job, NONZERO_LIST, chunks, elements));
    return unravel(&job, x, out);
}
