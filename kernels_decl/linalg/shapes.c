// Shape rules of dense linear algebra.
#include "requirements.h"

opreg_status opreg_rule_matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               opreg_tensor *out) {
    if (x1->rank == 0 || x2->rank == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has no axes; to scale by a number, use multiply",
                          x1->rank == 0 ? "x1" : "x2");
    int64_t columns = x1->shape[x1->rank - 1], rows = x2->shape[x2->rank > 1 ? x2->rank - 2 : 0];
    if (columns != rows)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the inner sizes differ: x1 has %" PRId64 " columns and x2 has %" PRId64 " rows",
                          columns, rows);
    if (x1->rank > 2 || x2->rank > 2) {
        opreg_tensor batch1 = batch_of(x1), batch2 = batch_of(x2);
        OPREG_TRY(opreg_shape_broadcast(ctx, &batch1, out));
        OPREG_TRY(opreg_shape_broadcast(ctx, &batch2, out));
    }
    if (x1->rank > 1)
        out->shape[out->rank++] = x1->shape[x1->rank - 2];
    if (x2->rank > 1)
        out->shape[out->rank++] = x2->shape[x2->rank - 1];
    return OPREG_OK;
}

opreg_status opreg_rule_vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               int32_t axis, opreg_tensor *out) {
    const opreg_tensor *inputs[] = {x1, x2};
    int64_t lengths[2];
    for (int i = 0; i < 2; i++) {
        if (axis < -inputs[i]->rank || axis >= inputs[i]->rank)
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "x%d has rank %d, and so no axis %d", i + 1,
                              inputs[i]->rank, axis);
        opreg_tensor batch = opreg_axis_last(inputs[i], axis);
        lengths[i] = batch.shape[--batch.rank];
        OPREG_TRY(opreg_shape_broadcast(ctx, &batch, out));
    }
    if (lengths[0] != lengths[1])
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "along the axis, x1 has %" PRId64 " elements and x2 has %" PRId64, lengths[0],
                          lengths[1]);
    return OPREG_OK;
}
