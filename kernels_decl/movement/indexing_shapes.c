// Shape rules of the operations that choose elements by their indices.
#include "requirements.h"

static opreg_status require_axis(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                 int32_t axis) {
    OPREG_TRY(require_rank(ctx, "x", x, 1, OPREG_MAX_RANK, "at least a vector"));
    return require_choice(ctx, "indices", indices, x->shape[axis], "the size of x along the axis");
}

static opreg_status require_rank_of_x(opreg_context *ctx, const char *name, const opreg_tensor *tensor,
                                      const opreg_tensor *x) {
    if (tensor->rank == x->rank)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has shape %s and x has %s; their ranks must be equal",
                      name, opreg_shape_text(tensor).text, opreg_shape_text(x).text);
}

opreg_status opreg_rule_take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                             int32_t axis, opreg_tensor *out) {
    OPREG_TRY(require_axis(ctx, x, indices, axis));
    OPREG_TRY(append_sizes(ctx, axis, x->shape, out));
    OPREG_TRY(append_sizes(ctx, indices->rank, indices->shape, out));
    return append_sizes(ctx, x->rank - axis - 1, x->shape + axis + 1, out);
}

opreg_status opreg_rule_take_along_axis(opreg_context *ctx, const opreg_tensor *x,
                                        const opreg_tensor *indices, int32_t axis, opreg_tensor *out) {
    OPREG_TRY(require_axis(ctx, x, indices, axis));
    OPREG_TRY(require_rank_of_x(ctx, "indices", indices, x));
    opreg_shape_like(indices, out);
    for (int32_t i = 0; i < x->rank; i++) {
        if (i == axis || x->shape[i] == 1)
            continue;
        if (indices->shape[i] != 1 && indices->shape[i] != x->shape[i])
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "indices has shape %s and x has %s, which do not broadcast along axis %d",
                              opreg_shape_text(indices).text, opreg_shape_text(x).text, i);
        out->shape[i] = x->shape[i];
    }
    return OPREG_OK;
}

opreg_status opreg_rule_scatter_add(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                    const opreg_tensor *updates, int32_t axis, opreg_tensor *out) {
    OPREG_TRY(require_axis(ctx, x, indices, axis));
    OPREG_TRY(require_rank_of_x(ctx, "indices", indices, x));
    OPREG_TRY(require_rank_of_x(ctx, "updates", updates, x));
    for (int32_t i = 0; i < x->rank; i++) {
        const opreg_tensor *bound = i != axis && x->shape[i] < updates->shape[i] ? x : updates;
        if (indices->shape[i] > bound->shape[i])
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "indices has shape %s, which along axis %d is larger than the %s of %s",
                              opreg_shape_text(indices).text, i, opreg_shape_text(bound).text,
                              bound == x ? "x" : "updates");
    }
    opreg_shape_like(x, out);
    return OPREG_OK;
}

opreg_status opreg_rule_matrices(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    opreg_shape_like(x, out);
    return require_rank(ctx, "x", x, 2, OPREG_MAX_RANK, "[..., rows, columns]");
}
