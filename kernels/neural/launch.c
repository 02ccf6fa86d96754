// Launches softmax.
#include "kernels/host/launch.h"

#include <opreg/kit/shape.h>

opreg_status launch_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // It is the output's.
    if (x->dtype != out->dtype) {
        OPREG_TRY(opreg_ops_astype(ctx, x, out->dtype, out));
        x = out;
    }
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    opreg_tensor from = opreg_axis_last(x, axis), to = opreg_axis_last(out, axis);
    launch_axes lines = {0}, line = {0};
    if (x->rank > 0) {
        launch_add_axis(&line,
                        (launch_axis){x->shape[axis], {opreg_walk_step(&to, 0), opreg_walk_step(&from, 0)}});
        from.rank--;
        to.rank--;
    }
    launch_add_axes(&lines, 2, (const opreg_tensor *[]){&to, &from});
    launch_bind(&job, 2, (const opreg_tensor *[]){out, x});
    launch_set_axes(&job, &lines, &line);
    return launch_run(&job, job.values.count, opreg_tensor_count(x));
}
