// Shape rules of dense linear algebra.
#include "requirements.h"

static const char *const names[] = {"x1", "x2"};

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
    OPREG_TRY(opreg_shape_broadcast(ctx, 2, names, (const opreg_tensor *[]){x1, x2}, 2, out));
    if (x1->rank > 1)
        out->shape[out->rank++] = x1->shape[x1->rank - 2];
    if (x2->rank > 1)
        out->shape[out->rank++] = x2->shape[x2->rank - 1];
    return OPREG_OK;
}

opreg_status opreg_rule_vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               int32_t axis, opreg_tensor *out) {
    const opreg_tensor *inputs[] = {x1, x2};
    opreg_tensor moved[2];
    for (int i = 0; i < 2; i++) {
        if (axis < -inputs[i]->rank || axis >= inputs[i]->rank)
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s has rank %d, and so no axis %d", names[i],
                              inputs[i]->rank, axis);
        moved[i] = opreg_axis_last(inputs[i], axis);
    }
    // The usual message would show the shapes with the axis moved.
    if (opreg_shape_broadcast(ctx, 2, names, (const opreg_tensor *[]){&moved[0], &moved[1]}, 1, out) !=
        OPREG_OK)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "x1 has shape %s and x2 has %s, which do not broadcast once axis %d is taken out",
                          opreg_shape_text(x1).text, opreg_shape_text(x2).text, axis);
    const int64_t first = opreg_size_from_end(&moved[0], 1), second = opreg_size_from_end(&moved[1], 1);
    if (first != second)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "along the axis, x1 has %" PRId64 " elements and x2 has %" PRId64, first, second);
    return OPREG_OK;
}
