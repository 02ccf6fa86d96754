// Shape rules of the sparse operations.
#include "requirements.h"

/// `x`, unless it was left out, has an element for each row of `a`.
static opreg_status require_column(opreg_context *ctx, const char *name, const opreg_tensor *x,
                                   const opreg_sparse *a) {
    return require_shape(ctx, name, x, 1, &a->shape[0], "an element for each row of a");
}

/// Of a partitioned matrix's columns a rank has only its share, which the kernel knows.
static opreg_status require_row(opreg_context *ctx, const opreg_tensor *x, const opreg_sparse *a) {
    if (strcmp(a->format, "partitioned") == 0)
        return require_rank(ctx, "x", x, 1, 1, "a vector");
    return require_shape(ctx, "x", x, 1, &a->shape[1], "an element for each column of a");
}

opreg_status opreg_rule_spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                             const opreg_tensor *y, opreg_tensor *out) {
    OPREG_TRY(require_row(ctx, x, a));
    OPREG_TRY(require_column(ctx, "y", y, a));
    return append_sizes(ctx, 1, a->shape, out);
}

opreg_status opreg_rule_spmm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                             opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "b", b, 2, 2, "a matrix; spmv takes a vector"));
    OPREG_TRY(require_shape(ctx, "b", b, 2, (const int64_t[]){a->shape[1], b->shape[1]},
                            "a row for each column of a"));
    return append_sizes(ctx, 2, (const int64_t[]){a->shape[0], b->shape[1]}, out);
}

opreg_status opreg_rule_scaled_product_sum_norm(opreg_context *ctx, const opreg_sparse *a,
                                                const opreg_tensor *x, const opreg_tensor *y,
                                                opreg_tensor *out) {
    out->rank = 0;
    OPREG_TRY(require_row(ctx, x, a));
    return require_column(ctx, "y", y, a);
}

opreg_status opreg_rule_cg(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                           const opreg_tensor *x0, opreg_tensor *x, opreg_tensor *iterations,
                           opreg_tensor *residual) {
    if (a->shape[0] != a->shape[1] && strcmp(a->format, "partitioned") != 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "a has shape %s, and must be square",
                          opreg_sizes_text(2, a->shape).text);
    OPREG_TRY(require_column(ctx, "b", b, a));
    OPREG_TRY(require_column(ctx, "x0", x0, a));
    opreg_shape_like(b, x);
    iterations->rank = residual->rank = 0;
    return OPREG_OK;
}

opreg_status opreg_rule_conversion(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    if (opreg_dense_of_sparse(a))
        OPREG_TRY(require_rank(ctx, "a", opreg_dense_of_sparse(a), 2, 2, "a matrix"));
    memcpy(out->shape, opreg_sparse_shape(a), sizeof out->shape);
    return OPREG_OK;
}
