// Launches the operations that choose elements by their indices.
#include "kernels/host/indexed.h"

opreg_status launch_take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices, int32_t axis,
                         opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_take(x, indices, axis);
    return launch_gather(ctx, &gather, out);
}

opreg_status launch_take_along_axis(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                    int32_t axis, opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_take_along_axis(x, indices, axis);
    return launch_gather(ctx, &gather, out);
}

opreg_status launch_scatter_add(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                const opreg_tensor *updates, int32_t axis, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_copy(ctx, x, out));
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    return launch_scatter(&job, "indices", indices, updates, axis, out);
}

static opreg_status keep_diagonals(opreg_context *ctx, const opreg_tensor *x, int64_t lowest, int64_t highest,
                                   const opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin_bits(ctx, x->dtype, &job));
    launch_axes rows = {0}, columns = {0};
    for (int32_t back = 0; back < x->rank; back++)
        launch_add_axis(back == 0 ? &columns : &rows,
                        (launch_axis){x->shape[x->rank - 1 - back],
                                      {opreg_walk_step(out, back), opreg_walk_step(x, back)}});
    launch_set_axes(&job, &rows, &columns);
    launch_bind(&job, 2, (const opreg_tensor *[]){out, x});
    job.values.numbers[0] = lowest;
    job.values.numbers[1] = highest;
    job.values.numbers[2] = x->shape[x->rank - 2];
    return launch_index(&job, job.values.count, job.values.length, opreg_tensor_count(x));
}

opreg_status launch_tril(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, INT64_MIN, k, out);
}

opreg_status launch_triu(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, k, INT64_MAX, out);
}
