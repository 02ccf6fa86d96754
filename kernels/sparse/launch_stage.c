// Runs one stage of a sparse program, and gives it scratch space.
#include "kernels/host/sparse.h"

opreg_status launch_begin_stage(opreg_context *ctx, const char *unit, opreg_dtype dtype, int32_t stage,
                                const opreg_tensor *const buffers[LAUNCH_BUFFERS], launch_job *job) {
    OPREG_TRY(launch_begin(ctx, dtype, job));
    job->unit = unit;
    job->values.flags = stage;
    for (int32_t buffer = 0; buffer < LAUNCH_BUFFERS; buffer++)
        if (buffers[buffer] && buffers[buffer]->dtype != OPREG_NO_DTYPE)
            launch_bind_buffer(job, buffer, buffers[buffer]);
    return OPREG_OK;
}

void launch_bind_buffer(launch_job *job, int32_t buffer, const opreg_tensor *tensor) {
    job->buffers[buffer] = tensor->memory;
    job->values.offsets[buffer] = tensor->offset;
    job->values.flags |= (SPARSE_BOUND | (tensor->dtype == OPREG_INT32 ? SPARSE_NARROW : 0)) << buffer;
}

opreg_status launch_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count, opreg_tensor *vector) {
    int64_t bytes;
    if (__builtin_mul_overflow(launch_max(count, 1), opreg_dtype_size(dtype), &bytes))
        bytes = INT64_MAX;
    *vector = opreg_tensor_wrap(NULL, dtype, 1, &count);
    vector->device = ctx->device;
    return opreg_device_scratch(ctx, bytes, &vector->memory);
}

opreg_status launch_indices(opreg_context *ctx, int64_t largest, int64_t count, opreg_tensor *indices) {
    return launch_vector(ctx, largest <= INT32_MAX ? OPREG_INT32 : OPREG_INT64, count, indices);
}

opreg_status launch_read(opreg_context *ctx, const opreg_tensor *numbers, int64_t *first) {
    const opreg_tensor from = launch_slice(*numbers, 0, 1),
                       to = opreg_tensor_wrap(first, OPREG_INT64, 1, from.shape);
    return opreg_copy(ctx, &from, &to);
}

opreg_status launch_chunks(launch_job *job, int64_t count) {
    return launch_index(job, opreg_groups_for(count, SPARSE_CHUNK), 1, count);
}

opreg_status launch_count(launch_job *job, int32_t buffer, int64_t count, int64_t *found) {
    const int64_t chunks = opreg_groups_for(count, SPARSE_CHUNK);
    *found = 0;
    if (chunks == 0)
        return OPREG_OK;
    opreg_tensor counts, sums;
    OPREG_TRY(launch_vector(job->ctx, OPREG_INT64, chunks, &counts));
    launch_bind_buffer(job, buffer, &counts);
    OPREG_TRY(launch_chunks(job, count));
    OPREG_TRY(launch_vector(job->ctx, OPREG_INT64, chunks, &sums));
    OPREG_TRY(opreg_ops_cumulative_sum(job->ctx, &counts, 0, &sums));
    launch_bind_buffer(job, buffer, &sums);
    sums = launch_slice(sums, chunks - 1, 1);
    return launch_read(job->ctx, &sums, found);
}
