// Launches the reductions of one tensor over a set of axes.
#include "kernels/host/launch.h"

#include <opreg/kit/shape.h>

opreg_status launch_reduction(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                              opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_axes kept = {0}, reduced = {0};
    uint32_t mask = opreg_axes_mask(axis);
    for (int32_t back = 0, out_back = 0; back < x->rank; back++) {
        bool is_reduced = mask >> (x->rank - 1 - back) & 1;
        launch_add_axis(
            is_reduced ? &reduced : &kept,
            (launch_axis){x->shape[x->rank - 1 - back],
                          {is_reduced ? 0 : opreg_walk_step(out, out_back), opreg_walk_step(x, back)}});
        out_back += keepdims || !is_reduced;
    }
    launch_bind(&job, 2, (const opreg_tensor *[]){out, x});
    return launch_reduce(&job, &kept, &reduced);
}
