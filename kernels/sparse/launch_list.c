// Lists the entries of a matrix of any format.
#include "kernels/host/sparse.h"

#include <opreg/kit/shape.h>

static launch_entries entries_of_coo(const opreg_tensor *parts) {
    return (launch_entries){parts[OPREG_COO_VALUES], parts[OPREG_COO_COLUMNS], parts[OPREG_COO_ROWS]};
}

/// An entry's row is the number of rows that end at it or before.
static opreg_status list_csr(opreg_context *ctx, const opreg_sparse *a, launch_entries *entries) {
    const launch_order ends = {.major = launch_slice(a->parts[OPREG_CSR_STARTS], 1, a->shape[0])};
    *entries = (launch_entries){.values = a->parts[OPREG_CSR_VALUES], .columns = a->parts[OPREG_CSR_COLUMNS]};
    OPREG_TRY(launch_indices(ctx, a->shape[0], entries->values.shape[0], &entries->rows));
    return launch_rank(ctx, &ends, 1, &entries->rows);
}

/// Leaves room for `more` entries at the end of the list.
static opreg_status list_table(opreg_context *ctx, const opreg_sparse *a, int64_t layout, int64_t more,
                               launch_entries *entries) {
    const opreg_tensor *table = &a->parts[0];
    const opreg_tensor *buffers[LAUNCH_BUFFERS] = {[ENTRIES_FROM] = table, [ENTRIES_INDICES] = &a->parts[1]};
    const int64_t *shape = opreg_sparse_shape(a), slots = opreg_tensor_count(table);
    const int32_t rows = layout == LAYOUT_BANDED; // The axis that has them.
    launch_job job;
    OPREG_TRY(launch_begin_stage(ctx, "sparse_entries", table->dtype, ENTRIES_LIST, buffers, &job));
    job.values.numbers[ENTRIES_LAYOUT] = layout;
    job.values.numbers[ENTRIES_WIDTH] = table->shape[!rows];
    job.values.axes[ROW_AXIS] =
        (launch_axis){table->shape[rows], {[ENTRIES_FROM] = opreg_walk_step(table, !rows)}};
    job.values.axes[ENTRY_AXIS] = (launch_axis){shape[1], {[ENTRIES_FROM] = opreg_walk_step(table, rows)}};
    int64_t found;
    OPREG_TRY(launch_count(&job, ENTRIES_PLACES, slots, &found));
    OPREG_TRY(launch_vector(ctx, table->dtype, found + more, &entries->values));
    OPREG_TRY(launch_indices(ctx, shape[1], found + more, &entries->columns));
    OPREG_TRY(launch_indices(ctx, shape[0], found + more, &entries->rows));
    launch_bind_buffer(&job, ENTRIES_TO, &entries->values);
    launch_bind_buffer(&job, ENTRIES_COLUMNS, &entries->columns);
    launch_bind_buffer(&job, ENTRIES_ROWS, &entries->rows);
    return launch_chunks(&job, slots);
}

static opreg_status fill_end(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *list) {
    const opreg_tensor end = launch_slice(*list, list->shape[0] - from->shape[0], from->shape[0]);
    return launch_pick(ctx, from, NULL, NULL, &end);
}

static opreg_status list_hybrid(opreg_context *ctx, const opreg_sparse *a, launch_entries *entries) {
    const opreg_sparse ell = opreg_hybrid_half(a, OPREG_FORMAT_ELL);
    const launch_entries rest = entries_of_coo(&a->parts[OPREG_HYBRID_COO]);
    OPREG_TRY(list_table(ctx, &ell, LAYOUT_ELL, rest.values.shape[0], entries));
    OPREG_TRY(fill_end(ctx, &rest.values, &entries->values));
    OPREG_TRY(fill_end(ctx, &rest.columns, &entries->columns));
    return fill_end(ctx, &rest.rows, &entries->rows);
}

opreg_status launch_list(opreg_context *ctx, const opreg_sparse *a, launch_entries *entries) {
    switch (opreg_format_of(a)) {
    case OPREG_FORMAT_CSR:
        return list_csr(ctx, a, entries);
    case OPREG_FORMAT_COO:
        *entries = entries_of_coo(a->parts);
        return OPREG_OK;
    case OPREG_FORMAT_ELL:
        return list_table(ctx, a, LAYOUT_ELL, 0, entries);
    case OPREG_FORMAT_HYBRID:
        return list_hybrid(ctx, a, entries);
    case OPREG_FORMAT_BANDED:
        return list_table(ctx, a, LAYOUT_BANDED, 0, entries);
    case OPREG_FORMAT_ROWS:
        return list_table(ctx, a, LAYOUT_ROWS, 0, entries);
    default:
        return list_table(ctx, a, LAYOUT_DENSE, 0, entries);
    }
}
