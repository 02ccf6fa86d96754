// Launches the programs that gather and scatter.
#include "kernels/host/indexed.h"

opreg_status launch_begin_bits(opreg_context *ctx, opreg_dtype dtype, launch_job *job) {
    OPREG_TRY(launch_begin(ctx, launch_unsigned_dtype(dtype), job));
    job->variant = opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX) ? 2 : 1;
    return OPREG_OK;
}

opreg_status launch_watch(launch_job *job, const char *argument, const opreg_tensor *indices, int64_t least,
                          int64_t most) {
    opreg_address stray = {0};
    OPREG_TRY(opreg_watch_indices(job->ctx, argument, least, most, &stray));
    job->buffers[INDEXED_STRAY] = stray.memory;
    job->values.offsets[INDEXED_STRAY] = stray.offset;
    job->values.numbers[INDEXED_LEAST] = least;
    job->values.numbers[INDEXED_MOST] = most;
    job->values.numbers[INDEXED_BYTES] = opreg_dtype_size(indices->dtype);
    return OPREG_OK;
}

opreg_status launch_gather(opreg_context *ctx, const opreg_gather *gather, const opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin_bits(ctx, out->dtype, &job));
    OPREG_TRY(launch_watch(&job, gather->argument, &gather->indices, gather->least, gather->most));
    job.values.numbers[INDEXED_STEP] = gather->step;
    return launch_map(&job, 3, (const opreg_tensor *[]){out, &gather->first, &gather->indices});
}

/// Lines that share their indices share their order too.
static opreg_status put_in_order(const launch_job *job, opreg_tensor indices, int32_t axis,
                                 opreg_tensor *order) {
    for (int32_t each = 0; each < indices.rank; each++)
        if (each != axis && indices.strides[each] == 0)
            indices.shape[each] = 1;
    *order = opreg_tensor_wrap(NULL, OPREG_INT64, indices.rank, indices.shape);
    order->device = job->ctx->device;
    OPREG_TRY(launch_scratch(job, opreg_tensor_count(order) * (int64_t)sizeof(int64_t), &order->memory));
    return opreg_ops_argsort(job->ctx, &indices, axis, false, order);
}

opreg_status launch_scatter(launch_job *job, const char *argument, const opreg_tensor *indices,
                            const opreg_tensor *updates, int32_t axis, const opreg_tensor *out) {
    if (opreg_tensor_count(indices) == 0)
        return OPREG_OK;
    opreg_tensor order, reached = *out;
    OPREG_TRY(put_in_order(job, *indices, axis, &order));
    OPREG_TRY(launch_watch(job, argument, indices, 0, out->shape[axis] - 1));
    memcpy(reached.shape, indices->shape, sizeof reached.shape);
    reached.shape[axis] = 1;
    const opreg_tensor *tensors[] = {&reached, updates, indices, &order};
    const int32_t back = out->rank - 1 - axis;
    launch_axes lines = {0}, line = {1, {{indices->shape[axis], {0}}}};
    launch_add_axes(&lines, OPREG_COUNT(tensors), tensors);
    launch_sort_axes(&lines, INDEXED_IN, INDEXED_IN);
    for (int32_t operand = INDEXED_IN; operand <= INDEXED_ORDER; operand++)
        line.items[0].steps[operand] = opreg_walk_step(tensors[operand], back);
    launch_set_axes(job, &lines, &line);
    launch_bind(job, OPREG_COUNT(tensors), tensors);
    job->values.numbers[INDEXED_STEP] = opreg_walk_step(out, back);
    return launch_index(job, indices->shape[axis], job->values.count, opreg_tensor_count(indices));
}
