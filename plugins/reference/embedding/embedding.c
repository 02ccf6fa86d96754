// Tables of rows: looking them up, and training them.
#include "indices.h"
#include "table.h"
#include "wide.h"

static opreg_status embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                              opreg_tensor *out) {
    const int64_t width = table->shape[1];
    OPREG_TRY(reference_check_indices(ctx, "ids", ids, 0, table->shape[0] - 1));
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++)
        reference_move(table, opreg_tensor_get(ids, i / width).integer * width + i % width, out, i);
    return OPREG_OK;
}

static opreg_status embedding_grad(opreg_context *ctx, const opreg_tensor *ids, const opreg_tensor *grad,
                                   int64_t height, opreg_sparse *out) {
    const int64_t shape[] = {opreg_tensor_count(ids), out->shape[1]};
    opreg_tensor *values = &out->parts[OPREG_ROWS_VALUES], *rows = &out->parts[OPREG_ROWS_IDS];
    OPREG_TRY(reference_check_indices(ctx, "ids", ids, 0, height - 1));
    OPREG_TRY(opreg_allocate_output(ctx, grad->dtype, 2, shape, values));
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 1, shape, rows));
    for (int64_t i = 0; i < shape[0]; i++)
        opreg_tensor_set(rows, i, opreg_tensor_get(ids, i));
    for (int64_t i = 0; i < shape[0] * shape[1]; i++)
        reference_move(grad, i, values, i);
    return OPREG_OK;
}

static void descend(const opreg_tensor *param, int64_t position, long double slope, opreg_scalar rate,
                    const opreg_tensor *out) {
    const long double stepped = opreg_tensor_get(param, position).real - rate.real * slope;
    opreg_tensor_set(out, position, reference_narrow(out->dtype, (reference_wide){stepped, 0}));
}

static opreg_status sgd_dense(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                              opreg_scalar rate, opreg_tensor *out) {
    (void)ctx;
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++)
        descend(param, i, opreg_tensor_get(&grad->parts[0], i).real, rate, out);
    return OPREG_OK;
}

static opreg_status sgd_rows(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                             opreg_scalar rate, opreg_tensor *out) {
    const opreg_tensor *values = &grad->parts[OPREG_ROWS_VALUES], *ids = &grad->parts[OPREG_ROWS_IDS];
    const int64_t height = param->shape[0], width = param->shape[1], count = ids->shape[0];
    // For each row of the table, a list of the gradient's rows that have its id, which -1 ends.
    int64_t *first = opreg_scratch(ctx, height + count, sizeof *first);
    if (!first)
        return OPREG_OUT_OF_MEMORY;
    int64_t *next = first + height;
    for (int64_t row = 0; row < height; row++)
        first[row] = -1;
    for (int64_t i = count - 1; i >= 0; i--) {
        next[i] = first[opreg_tensor_get(ids, i).integer];
        first[opreg_tensor_get(ids, i).integer] = i;
    }
    const bool in_place = opreg_tensor_data(param) == opreg_tensor_data(out);
    for (int64_t position = 0; position < height * width; position++) {
        reference_sum slope = {0};
        for (int64_t i = first[position / width]; i >= 0; i = next[i])
            reference_sum_add(&slope,
                              reference_widen(opreg_tensor_get(values, i * width + position % width)));
        if (first[position / width] >= 0)
            descend(param, position, reference_sum_total(&slope).real, rate, out);
        else if (!in_place)
            reference_move(param, position, out, position);
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(embedding, embedding),
    REFERENCE_KERNEL(embedding_grad, embedding_grad),
    REFERENCE_KERNEL(sgd, sgd_dense),
    OPREG_KERNELS(sgd, "cpu", OPREG_DECLARED(sgd), sgd_rows, .flags = OPREG_STRIDED, .format = "rows"),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
