// Launches the functions of one and of two numbers.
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
