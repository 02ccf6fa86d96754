// Launches the elementwise operations.
#include "kernels/host/launch.h"

opreg_status launch_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    return launch_map(&job, 2, (const opreg_tensor *[]){out, x});
}

opreg_status launch_binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x1->dtype, &job));
    return launch_map(&job, 3, (const opreg_tensor *[]){out, x1, x2});
}

opreg_status launch_swapped(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return launch_binary(ctx, x2, x1, out);
}

opreg_status launch_where(opreg_context *ctx, const opreg_tensor *condition, const opreg_tensor *x1,
                          const opreg_tensor *x2, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x1->dtype, &job));
    return launch_map(&job, 4, (const opreg_tensor *[]){out, x1, x2, condition});
}

opreg_status launch_clip(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *min,
                         const opreg_tensor *max, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    job.values.numbers[0] = max != NULL;
    return launch_map(&job, 4, (const opreg_tensor *[]){out, x, min ? min : x, max ? max : x});
}

opreg_status launch_scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_set_scalar(&job, 0, alpha);
    return launch_map(&job, 2, (const opreg_tensor *[]){out, x});
}

opreg_status launch_gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    job.variant = strcmp(approximate, "tanh") == 0;
    return launch_map(&job, 2, (const opreg_tensor *[]){out, x});
}
