// embedding_grad from copies, and sgd from scaled_sum, with sum for the rows that have one id.
#include "rows.h"

#include <opreg/kit/selected.h>

static opreg_status embedding_grad(opreg_context *ctx, const opreg_tensor *ids, const opreg_tensor *grad,
                                   int64_t height, opreg_sparse *out) {
    opreg_tensor fetched, parts[2];
    OPREG_TRY(composite_fetch_indices(ctx, "ids", ids, 0, height - 1, &fetched));
    OPREG_TRY(opreg_selected_allocate(ctx, ids, grad, out, parts));
    OPREG_TRY(opreg_copy(ctx, &fetched, &out->parts[OPREG_ROWS_IDS]));
    return opreg_copy(ctx, grad, &parts[OPREG_ROWS_VALUES]);
}

static opreg_status sgd(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                        opreg_scalar rate, opreg_tensor *out) {
    return opreg_ops_scaled_sum(ctx, param, &grad->parts[0], opreg_scalar_real(-rate.real), out);
}

/// A gradient's rows in groups that have one id. The groups of one row come first, so that they need no call.
typedef struct groups {
    int64_t count, singles;
    int64_t *ids, *sizes; ///< Of each group.
    int64_t *positions;   ///< Of each row, group by group.
} groups;

static opreg_status find_groups(opreg_context *ctx, const opreg_sparse *grad, groups *found) {
    opreg_tensor ids;
    OPREG_TRY(
        composite_fetch_indices(ctx, "grad", &grad->parts[OPREG_ROWS_IDS], 0, grad->shape[0] - 1, &ids));
    const int64_t count = ids.shape[0];
    const opreg_selected_row *rows = opreg_selected_sort(ctx, OPREG_INT64, ids.memory, count, grad->shape[0]);
    int64_t *lists = opreg_scratch(ctx, count, 3 * sizeof *lists), placed = 0;
    if (!rows || !lists)
        return OPREG_OUT_OF_MEMORY;
    *found = (groups){0, 0, lists, lists + count, lists + 2 * count};
    for (int repeated = 0; repeated < 2; repeated++) {
        found->singles = found->count;
        for (int64_t first = 0, end; first < count; first = end) {
            end = opreg_selected_end(rows, count, first);
            if ((end - first > 1) != repeated)
                continue;
            found->ids[found->count] = rows[first].id;
            found->sizes[found->count++] = end - first;
            for (int64_t i = first; i < end; i++)
                found->positions[placed++] = rows[i].position;
        }
    }
    return OPREG_OK;
}

/// Gives `count` rows of a matrix in scratch space, in the dtype that arithmetic is done in.
static opreg_status gather(opreg_context *ctx, const opreg_tensor *matrix, const int64_t *chosen,
                           int64_t count, opreg_tensor *as_stored, opreg_tensor *wide) {
    const int64_t shape[] = {count, matrix->shape[1]};
    OPREG_TRY(composite_scratch(ctx, matrix->dtype, 2, shape, as_stored));
    OPREG_TRY(composite_copy_rows(ctx, (composite_rows_of){matrix, matrix->shape[0], chosen},
                                  (composite_rows_of){as_stored, count, NULL}, count, shape[1]));
    *wide = *as_stored;
    if (!opreg_dtype_in(matrix->dtype, HALF_DTYPES))
        return OPREG_OK;
    OPREG_TRY(composite_scratch(ctx, OPREG_FLOAT32, 2, shape, wide));
    return opreg_ops_astype(ctx, as_stored, OPREG_FLOAT32, wide);
}

/// Gives a row for each group.
static opreg_status merge(opreg_context *ctx, const opreg_tensor *values, const groups *g,
                          opreg_tensor *sums) {
    opreg_tensor stored, terms;
    OPREG_TRY(gather(ctx, values, g->positions, values->shape[0], &stored, &terms));
    OPREG_TRY(composite_scratch(ctx, terms.dtype, 2, (int64_t[]){g->count, terms.shape[1]}, sums));
    opreg_tensor some = composite_slice(terms, 0, 0, g->singles, 1),
                 sum = composite_slice(*sums, 0, 0, g->singles, 1);
    OPREG_TRY(opreg_copy(ctx, &some, &sum));
    for (int64_t group = g->singles, first = g->singles; group < g->count; first += g->sizes[group++]) {
        some = composite_slice(terms, 0, first, g->sizes[group], 1);
        sum = composite_slice(*sums, 0, group, 1, 1);
        OPREG_TRY(opreg_ops_sum(ctx, &some, &(opreg_int64_list){(int64_t[]){0}, 1}, true, &sum));
    }
    return OPREG_OK;
}

static opreg_status sgd_rows(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                             opreg_scalar rate, opreg_tensor *out) {
    if (param->memory != out->memory || param->offset != out->offset)
        OPREG_TRY(opreg_copy(ctx, param, out));
    if (grad->parts[OPREG_ROWS_IDS].shape[0] == 0)
        return OPREG_OK;
    groups g;
    opreg_tensor slopes, stored, wide;
    OPREG_TRY(find_groups(ctx, grad, &g));
    OPREG_TRY(merge(ctx, &grad->parts[OPREG_ROWS_VALUES], &g, &slopes));
    OPREG_TRY(gather(ctx, out, g.ids, g.count, &stored, &wide));
    OPREG_TRY(opreg_ops_scaled_sum(ctx, &wide, &slopes, opreg_scalar_real(-rate.real), &wide));
    if (wide.dtype != stored.dtype)
        OPREG_TRY(opreg_ops_astype(ctx, &wide, stored.dtype, &stored));
    return composite_copy_rows(ctx, (composite_rows_of){&stored, g.count, NULL},
                               (composite_rows_of){out, out->shape[0], g.ids}, g.count, out->shape[1]);
}

COMPOSITE_KERNELS(COMPOSITE_OF_COPIES(embedding_grad, embedding_grad),
                  COMPOSITE(sgd, OPREG_DECLARED(sgd), sgd, "scaled_sum"),
                  OPREG_KERNELS(sgd, OPREG_EVERY_DEVICE, OPREG_DECLARED(sgd) & ~HALF_DTYPES, sgd_rows,
                                .format = "rows", .needs = "sum scaled_sum"),
                  OPREG_KERNELS(sgd, OPREG_EVERY_DEVICE, HALF_DTYPES, sgd_rows, .format = "rows",
                                .needs = "astype astype:float32 sum:float32 scaled_sum:float32"))
