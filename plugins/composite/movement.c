// copy, concat and split, from the copies of byte ranges that every device has.
#include "composite.h"

#include <opreg/kit/shape.h>

static opreg_status copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return x->memory == out->memory && x->offset == out->offset ? OPREG_OK : opreg_copy(ctx, x, out);
}

static opreg_status concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    return opreg_for_pieces(ctx, *out, xs, axis, true, opreg_copy);
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes; // The pieces have them.
    return opreg_for_pieces(ctx, *x, *out, axis, false, opreg_copy);
}

COMPOSITE_KERNELS(COMPOSITE(copy, OPREG_DECLARED(copy), copy, NULL),
                  COMPOSITE(concat, OPREG_DECLARED(concat), concat, NULL),
                  COMPOSITE(split, OPREG_DECLARED(split), split, NULL))
