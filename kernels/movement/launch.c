// Launches the copies and the conversions.
#include "kernels/host/indexed.h"

#include <opreg/kit/shape.h>

static opreg_status copy(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    if (from->memory == to->memory && from->offset == to->offset) // The call is in place.
        return OPREG_OK;
    if (opreg_tensor_is_contiguous(from) && opreg_tensor_is_contiguous(to))
        return opreg_copy(ctx, from, to);
    launch_job job;
    OPREG_TRY(launch_begin_bits(ctx, to->dtype, &job));
    job.unit = "copy";
    return launch_map(&job, 2, (const opreg_tensor *[]){to, from});
}

opreg_status launch_copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return copy(ctx, x, out);
}

opreg_status launch_astype(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    if (dtype == x->dtype)
        return copy(ctx, x, out);
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    if (opreg_dtype_in(x->dtype, OPREG_DTYPES_FLOATING) && opreg_dtype_in(dtype, OPREG_DTYPES_FLOATING))
        job.variant = dtype;
    job.values.numbers[0] = dtype;
    return launch_map(&job, 2, (const opreg_tensor *[]){out, x});
}

opreg_status launch_concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    return opreg_for_pieces(ctx, *out, xs, axis, true, copy);
}

opreg_status launch_split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes; // The pieces have them.
    return opreg_for_pieces(ctx, *x, *out, axis, false, copy);
}
