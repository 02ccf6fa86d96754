// tril and triu from where.
#include "rows.h"

/// The condition has one element for each diagonal, which its strides repeat along it.
static opreg_status keep_diagonals(opreg_context *ctx, const opreg_tensor *x, int64_t lowest, int64_t highest,
                                   opreg_tensor *out) {
    const int64_t *shape = &x->shape[x->rank - 2], below = shape[0] - 1;
    opreg_tensor kept;
    OPREG_TRY(composite_host_vector(ctx, OPREG_BOOL, below + shape[1], &kept));
    for (int64_t diagonal = -below; diagonal < shape[1]; diagonal++)
        ((bool *)kept.memory)[below + diagonal] = diagonal >= lowest && diagonal <= highest;
    kept = opreg_tensor_wrap(kept.memory, OPREG_BOOL, 2, shape);
    kept.offset = below;
    kept.strides[0] = -1;
    return opreg_ops_where(ctx, &kept, x, COMPOSITE_CONSTANT(x->dtype, 0), out);
}

static opreg_status tril(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, INT64_MIN, k, out);
}

static opreg_status triu(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, k, INT64_MAX, out);
}

COMPOSITE_KERNELS(COMPOSITE(tril, OPREG_DECLARED(tril), tril, "where"),
                  COMPOSITE(triu, OPREG_DECLARED(triu), triu, "where"))
