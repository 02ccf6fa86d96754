// Checks that the shape rules of several families make, with messages that name the argument and its shape.
#ifndef KERNELS_DECL_REQUIREMENTS_H
#define KERNELS_DECL_REQUIREMENTS_H

#include "ops_rules.h"

/// `x` has from `least` to `most` axes. `form` says what they are, as in "[out, in]".
static inline opreg_status require_rank(opreg_context *ctx, const char *name, const opreg_tensor *x,
                                        int32_t least, int32_t most, const char *form) {
    if (x->rank >= least && x->rank <= most)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has shape %s, and must be %s", name,
                      opreg_shape_text(x).text, form);
}

/// `x` has just these sizes, or was left out. `why` ends the message.
static inline opreg_status require_shape(opreg_context *ctx, const char *name, const opreg_tensor *x,
                                         int32_t rank, const int64_t *shape, const char *why) {
    if (!x || (x->rank == rank && memcmp(x->shape, shape, (size_t)rank * sizeof *shape) == 0))
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has shape %s, and must have %s: %s", name,
                      opreg_shape_text(x).text, opreg_sizes_text(rank, shape).text, why);
}

/// No index is in range of an axis of size 0, which a kernel would not say where its output is empty.
static inline opreg_status require_choice(opreg_context *ctx, const char *name, const opreg_tensor *indices,
                                          int64_t size, const char *what) {
    if (size > 0 || opreg_tensor_count(indices) == 0)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has shape %s, and no index is in range, since %s is 0",
                      name, opreg_shape_text(indices).text, what);
}

/// Adds `count` sizes to the end of the shape of `out`.
static inline opreg_status append_sizes(opreg_context *ctx, int32_t count, const int64_t *sizes,
                                        opreg_tensor *out) {
    if (out->rank + count > OPREG_MAX_RANK)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the result would have more than %d axes",
                          OPREG_MAX_RANK);
    for (int32_t i = 0; i < count; i++)
        out->shape[out->rank++] = sizes[i];
    return OPREG_OK;
}

#endif
