// Launches the reductions of one tensor over a set of axes.
#include "kernels/host/along.h"
#include "kernels/reduction/numbers.h"

#include <opreg/kit/reduction.h>

/// See numbers.h.
typedef struct reduction {
    bool flag;
    double parameter;
    int64_t total_bytes;
} reduction;

static opreg_status run(opreg_context *ctx, reduction kind, const opreg_tensor *x, opreg_int64_list axis,
                        bool keepdims, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_set_scalar(&job, REDUCTION_PARAMETER, opreg_scalar_real(kind.parameter));
    job.values.numbers[REDUCTION_FLAG] = kind.flag;
    job.total_bytes = launch_max(job.total_bytes, kind.total_bytes);
    return launch_reduce_axes(&job, x, opreg_axes_mask(axis), keepdims, out);
}

opreg_status launch_sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return run(ctx, (reduction){0}, x, axis, keepdims, out);
}

opreg_status launch_mean(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    return run(ctx, (reduction){.flag = true, .parameter = (double)opreg_reduced_count(x, axis)}, x, axis,
               keepdims, out);
}

opreg_status launch_prod(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    return run(ctx, (reduction){.total_bytes = PRODUCT_BYTES}, x, axis, keepdims, out);
}

opreg_status launch_largest(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                            opreg_tensor *out) {
    return run(ctx, (reduction){0}, x, axis, keepdims, out);
}

opreg_status launch_smallest(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                             opreg_tensor *out) {
    return run(ctx, (reduction){.flag = true}, x, axis, keepdims, out);
}

opreg_status launch_any(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return run(ctx, (reduction){0}, x, axis, keepdims, out);
}

opreg_status launch_all(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return run(ctx, (reduction){.flag = true}, x, axis, keepdims, out);
}

opreg_status launch_logsumexp(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                              opreg_tensor *out) {
    return run(ctx, (reduction){0}, x, axis, keepdims, out);
}

opreg_status launch_var(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    return run(ctx, (reduction){false, opreg_variance_divisor(x, axis, correction), MOMENTS_BYTES}, x, axis,
               keepdims, out);
}

opreg_status launch_std(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    return run(ctx, (reduction){true, opreg_variance_divisor(x, axis, correction), MOMENTS_BYTES}, x, axis,
               keepdims, out);
}

opreg_status launch_vector_norm(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                bool keepdims, double ord, opreg_tensor *out) {
    return run(ctx, (reduction){ord == 0, ord == 0 ? 1 : ord, NORM_BYTES}, x, axis, keepdims, out);
}
