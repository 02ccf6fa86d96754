// Hands the arguments of a call to the kernel in portable.h.
#include "NEW_NAME_portable.h"

opreg_status NEW_NAME_launch(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha,
                             opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_set_scalar(&job, 0, alpha);
    return launch_map(&job, 2, (const opreg_tensor *[]){out, x});
}
