// Shape rules of the operations on tables of rows.
#include "requirements.h"

opreg_status opreg_rule_embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                                  opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "table", table, 2, 2, "[height, width]"));
    OPREG_TRY(require_choice(ctx, "ids", ids, table->shape[0], "the table's height"));
    opreg_shape_like(ids, out);
    return append_sizes(ctx, 1, &table->shape[1], out);
}

opreg_status opreg_rule_embedding_grad(opreg_context *ctx, const opreg_tensor *ids, const opreg_tensor *grad,
                                       int64_t height, opreg_sparse *out) {
    if (grad->rank != ids->rank + 1 ||
        memcmp(grad->shape, ids->shape, (size_t)ids->rank * sizeof(int64_t)) != 0)
        return opreg_fail(
            ctx, OPREG_INVALID_ARGUMENT,
            "grad has shape %s, and must have that of ids, which is %s, and then the table's width",
            opreg_shape_text(grad).text, opreg_shape_text(ids).text);
    OPREG_TRY(require_choice(ctx, "ids", ids, height, "height"));
    out->shape[0] = height;
    out->shape[1] = grad->shape[ids->rank];
    return OPREG_OK;
}

opreg_status opreg_rule_sgd(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                            opreg_tensor *out) {
    const int32_t rank = opreg_sparse_rank(grad);
    const int64_t *shape = opreg_sparse_shape(grad);
    if (rank != param->rank || memcmp(shape, param->shape, (size_t)rank * sizeof *shape) != 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "grad has shape %s, and must have that of param, which is %s",
                          opreg_sizes_text(rank, shape).text, opreg_shape_text(param).text);
    opreg_shape_like(param, out);
    return OPREG_OK;
}
