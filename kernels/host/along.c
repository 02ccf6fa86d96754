// Divides a tensor's axes into those that an operation works over, and the others.
#include "kernels/host/along.h"

opreg_status launch_reduce_axes(launch_job *job, const opreg_tensor *x, uint32_t axes, bool keepdims,
                                const opreg_tensor *out) {
    launch_axes kept = {0}, reduced = {0};
    for (int32_t back = 0, out_back = 0; back < x->rank; back++) {
        bool is_reduced = axes >> (x->rank - 1 - back) & 1;
        launch_add_axis(
            is_reduced ? &reduced : &kept,
            (launch_axis){x->shape[x->rank - 1 - back],
                          {is_reduced ? 0 : opreg_walk_step(out, out_back), opreg_walk_step(x, back)}});
        out_back += keepdims || !is_reduced;
    }
    launch_bind(job, 2, (const opreg_tensor *[]){out, x});
    return launch_reduce(job, &kept, &reduced);
}

void launch_along(launch_job *job, int32_t count, const opreg_tensor *const *tensors, int32_t axis) {
    const opreg_tensor *x = tensors[1];
    launch_axes lines = {0}, line = {1, {{1, {0}}}};
    for (int32_t back = 0; back < x->rank; back++) {
        launch_axis next = {x->shape[x->rank - 1 - back], {0}};
        for (int32_t operand = 0; operand < count; operand++)
            next.steps[operand] = opreg_walk_step(tensors[operand], back);
        if (x->rank - 1 - back == axis)
            line.items[0] = next;
        else
            launch_add_axis(&lines, next);
    }
    launch_sort_axes(&lines, 1, 1);
    launch_bind(job, count, tensors);
    launch_set_axes(job, &lines, &line);
}
