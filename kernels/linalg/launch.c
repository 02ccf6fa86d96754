// Launches scaled_sum, and the products, which are reductions of two tensors.
#include "kernels/host/launch.h"

#include <opreg/kit/product.h>
#include <opreg/kit/shape.h>

opreg_status launch_scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_set_scalar(&job, 0, alpha);
    return launch_map(&job, 3, (const opreg_tensor *[]){out, x, y});
}

opreg_status launch_vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x1->dtype, &job));
    opreg_tensor first = opreg_axis_last(x1, axis), second = opreg_axis_last(x2, axis);
    launch_axes kept = {0}, reduced = {0};
    launch_add_axis(&reduced, (launch_axis){first.shape[first.rank - 1],
                                            {0, opreg_walk_step(&first, 0), opreg_walk_step(&second, 0)}});
    first.rank--;
    second.rank--;
    launch_add_axes(&kept, 3, (const opreg_tensor *[]){out, &first, &second});
    launch_bind(&job, 3, (const opreg_tensor *[]){out, x1, x2});
    job.values.numbers[0] = true;
    return launch_reduce(&job, &kept, &reduced);
}

opreg_status launch_matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x1->dtype, &job));
    const opreg_product p = opreg_product_of(x1, x2, out);
    const int64_t size = opreg_dtype_size(out->dtype);
    launch_axes kept = {0}, reduced = {0};
    launch_add_axis(&reduced, (launch_axis){p.k, {0, p.a.column * size, p.b.row * size}});
    launch_add_axis(&kept, (launch_axis){p.n, {p.c.column * size, 0, p.b.column * size}});
    launch_add_axis(&kept, (launch_axis){p.m, {p.c.row * size, p.a.row * size, 0}});
    for (const opreg_product_batch *each = p.batches; each < p.batches + p.batch_axes; each++)
        launch_add_axis(&kept, (launch_axis){each->size, {each->c * size, each->a * size, each->b * size}});
    launch_bind(&job, 3, (const opreg_tensor *[]){out, x1, x2});
    return launch_reduce(&job, &kept, &reduced);
}
