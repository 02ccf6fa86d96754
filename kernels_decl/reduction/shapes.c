// Shape rules of the reductions.
#include "ops_rules.h"

opreg_status opreg_rule_reduce_nonempty(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                        bool keepdims, opreg_tensor *out) {
    for (int64_t i = 0; i < axis.count; i++)
        if (x->shape[axis.items[i]] == 0)
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "axis %" PRId64 " of x is empty, and this reduction has no identity",
                              axis.items[i]);
    opreg_shape_reduce(x, opreg_axes_mask(axis), keepdims, out);
    return OPREG_OK;
}

opreg_status opreg_rule_pick(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                             opreg_tensor *out) {
    return opreg_rule_reduce_nonempty(ctx, x, (opreg_int64_list){(int64_t[]){axis}, x->rank > 0}, keepdims,
                                      out);
}
