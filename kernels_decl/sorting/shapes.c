// The shape rule of top_k.
#include "ops_rules.h"

opreg_status opreg_rule_top_k(opreg_context *ctx, const opreg_tensor *x, int64_t k, int32_t axis,
                              opreg_tensor *values, opreg_tensor *indices) {
    if (x->rank == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "x has no axis to choose along; reshape it to [1]");
    if (k > x->shape[axis])
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "k is %" PRId64 ", but axis %d of x has size %" PRId64,
                          k, axis, x->shape[axis]);
    opreg_shape_like(x, values);
    values->shape[axis] = k;
    opreg_shape_like(values, indices);
    return OPREG_OK;
}
