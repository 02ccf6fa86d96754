// Launches the conversions. A matrix's entries are listed, sorted, merged and then stored in the new format.
// Only the counts and widths that size a list or the output come back to the host.
#include "kernels/host/sparse.h"

/// Entries in order, and the ranks at which another row or column begins.
typedef struct sorted {
    opreg_tensor values;
    launch_order order;
    opreg_tensor firsts;
} sorted;

static opreg_status find_firsts(opreg_context *ctx, const launch_order *order, opreg_tensor *firsts) {
    return launch_select(ctx, order, 1, false, firsts);
}

static opreg_status sort_entries(opreg_context *ctx, const opreg_sparse *a, bool transposes, sorted *s) {
    launch_entries list;
    OPREG_TRY(launch_list(ctx, a, &list));
    s->values = list.values;
    OPREG_TRY(launch_sort_keys(ctx, transposes ? &list.columns : &list.rows,
                               transposes ? &list.rows : &list.columns, 0, &s->order));
    return find_firsts(ctx, &s->order, &s->firsts);
}

static opreg_status fill_blank(opreg_context *ctx, opreg_dtype dtype, int64_t count, opreg_tensor *vector) {
    return vector->dtype == OPREG_NO_DTYPE ? launch_vector(ctx, dtype, count, vector) : OPREG_OK;
}

/// Writes the canonical entries. Those vectors of `to` that are blank get scratch space.
static opreg_status merge(opreg_context *ctx, const sorted *s, launch_entries *to) {
    const launch_order *order = &s->order;
    const int64_t count = s->firsts.shape[0];
    OPREG_TRY(fill_blank(ctx, s->values.dtype, count, &to->values));
    OPREG_TRY(fill_blank(ctx, order->minor.dtype, count, &to->columns));
    OPREG_TRY(fill_blank(ctx, order->major.dtype, count, &to->rows));
    OPREG_TRY(launch_pick(ctx, &order->minor, &order->positions, &s->firsts, &to->columns));
    OPREG_TRY(launch_pick(ctx, &order->major, &order->positions, &s->firsts, &to->rows));
    return count == s->values.shape[0] ? launch_pick(ctx, &s->values, &order->positions, NULL, &to->values)
                                       : launch_add_segments(ctx, &s->values, order, &to->values);
}

static launch_order order_of_rows(const launch_entries *canonical) {
    return (launch_order){.major = canonical->rows, .minor = canonical->rows};
}

static opreg_status store_list(opreg_context *ctx, const sorted *s, opreg_sparse *out) {
    OPREG_TRY(opreg_sparse_allocate(ctx, 0, s->firsts.shape[0], out));
    const opreg_tensor *parts = out->parts;
    if (opreg_format_of(out) == OPREG_FORMAT_COO)
        return merge(
            ctx, s,
            &(launch_entries){parts[OPREG_COO_VALUES], parts[OPREG_COO_COLUMNS], parts[OPREG_COO_ROWS]});
    launch_entries canonical = {.values = parts[OPREG_CSR_VALUES], .columns = parts[OPREG_CSR_COLUMNS]};
    OPREG_TRY(merge(ctx, s, &canonical));
    const launch_order rows = order_of_rows(&canonical);
    return launch_rank(ctx, &rows, 0, &parts[OPREG_CSR_STARTS]);
}

/// The greatest width that `filling` rows fill. Empty rows take no work, since there may be any number.
static opreg_status find_width(opreg_context *ctx, const launch_order *rows, int64_t filling,
                               int64_t *width) {
    opreg_tensor starts, lengths, found;
    *width = 0;
    OPREG_TRY(find_firsts(ctx, rows, &starts));
    const int64_t count = starts.shape[0];
    if (count < filling)
        return OPREG_OK;
    const opreg_tensor ends = launch_slice(starts, 1, count);
    launch_order order;
    OPREG_TRY(launch_differences(ctx, &ends, &starts, rows->major.shape[0], &lengths));
    OPREG_TRY(launch_sort_keys(ctx, &lengths, NULL, 0, &order));
    const opreg_tensor position = launch_slice(order.positions, count - filling, 1);
    OPREG_TRY(launch_vector(ctx, OPREG_INT64, 1, &found));
    OPREG_TRY(launch_pick(ctx, &lengths, &position, NULL, &found));
    return launch_read(ctx, &found, width);
}

static opreg_status pad_rows(opreg_context *ctx, const launch_entries *canonical, const opreg_tensor *parts) {
    const opreg_tensor *table = &parts[OPREG_ELL_VALUES];
    if (opreg_tensor_count(table) == 0)
        return OPREG_OK;
    const launch_order rows = order_of_rows(canonical);
    opreg_tensor starts;
    OPREG_TRY(launch_indices(ctx, canonical->rows.shape[0], table->shape[0] + 1, &starts));
    OPREG_TRY(launch_rank(ctx, &rows, 0, &starts));
    const opreg_tensor *buffers[LAUNCH_BUFFERS] = {[ENTRIES_TO] = table,
                                                   [ENTRIES_FROM] = &canonical->values,
                                                   [ENTRIES_INDICES] = &parts[OPREG_ELL_COLUMNS],
                                                   [ENTRIES_PLACES] = &starts,
                                                   [ENTRIES_COLUMNS] = &canonical->columns};
    launch_job job;
    OPREG_TRY(launch_begin_stage(ctx, "sparse_entries", table->dtype, ENTRIES_PAD, buffers, &job));
    return launch_index(&job, table->shape[0], table->shape[1], opreg_tensor_count(table));
}

static opreg_status store_ell(opreg_context *ctx, const launch_entries *canonical, opreg_sparse *out) {
    const launch_order rows = order_of_rows(canonical);
    int64_t width;
    OPREG_TRY(find_width(ctx, &rows, 1, &width));
    OPREG_TRY(opreg_sparse_allocate(ctx, width, 0, out));
    return pad_rows(ctx, canonical, out->parts);
}

/// An entry is beyond the ell half if its row is that of the entry `width` before it.
static opreg_status store_hybrid(opreg_context *ctx, const launch_entries *canonical, opreg_sparse *out) {
    const launch_order rows = order_of_rows(canonical);
    const opreg_tensor *coo = &out->parts[OPREG_HYBRID_COO];
    int64_t width;
    opreg_tensor rest;
    OPREG_TRY(find_width(ctx, &rows, (out->shape[0] - 1) / OPREG_HYBRID_ROW_SHARE + 1, &width));
    OPREG_TRY(launch_select(ctx, &rows, width, true, &rest));
    OPREG_TRY(opreg_sparse_allocate(ctx, width, rest.shape[0], out));
    OPREG_TRY(launch_pick(ctx, &canonical->values, NULL, &rest, &coo[OPREG_COO_VALUES]));
    OPREG_TRY(launch_pick(ctx, &canonical->columns, NULL, &rest, &coo[OPREG_COO_COLUMNS]));
    OPREG_TRY(launch_pick(ctx, &canonical->rows, NULL, &rest, &coo[OPREG_COO_ROWS]));
    return pad_rows(ctx, canonical, &out->parts[OPREG_HYBRID_ELL]);
}

/// Clears a table and puts the entries in it. It is a dense matrix, or with `offsets` has their bands.
static opreg_status spread(opreg_context *ctx, const launch_entries *canonical, const opreg_tensor *table,
                           const opreg_tensor *offsets) {
    const opreg_tensor *buffers[LAUNCH_BUFFERS] = {[ENTRIES_TO] = table,
                                                   [ENTRIES_FROM] = &canonical->values,
                                                   [ENTRIES_INDICES] = offsets,
                                                   [ENTRIES_ROWS] = &canonical->rows,
                                                   [ENTRIES_COLUMNS] = &canonical->columns};
    launch_job job;
    OPREG_TRY(launch_begin_stage(ctx, "sparse_entries", table->dtype, ENTRIES_CLEAR, buffers, &job));
    job.values.axes[ROW_AXIS].steps[ENTRIES_TO] = opreg_walk_step(table, 1);
    job.values.axes[ENTRY_AXIS].steps[ENTRIES_TO] = opreg_walk_step(table, 0);
    OPREG_TRY(launch_index(&job, table->shape[0], table->shape[1], opreg_tensor_count(table)));

    OPREG_TRY(launch_begin_stage(ctx, "sparse_entries", table->dtype, ENTRIES_PLACE, buffers, &job));
    job.values.numbers[ENTRIES_LAYOUT] = offsets ? LAYOUT_BANDED : LAYOUT_DENSE;
    job.values.numbers[ENTRIES_WIDTH] = table->shape[0];
    job.values.axes[offsets ? ENTRY_AXIS : ROW_AXIS].steps[ENTRIES_TO] = opreg_walk_step(table, 1);
    job.values.axes[offsets ? ROW_AXIS : ENTRY_AXIS].steps[ENTRIES_TO] = opreg_walk_step(table, 0);
    return launch_index(&job, canonical->rows.shape[0], 1, canonical->rows.shape[0]);
}

/// Allocates banded or rows, with a line of the table for each distinct key, and writes those keys.
static opreg_status start_table(opreg_context *ctx, const opreg_tensor *keys, launch_order *order,
                                opreg_sparse *out) {
    opreg_tensor firsts;
    OPREG_TRY(launch_sort_keys(ctx, keys, NULL, 0, order));
    OPREG_TRY(find_firsts(ctx, order, &firsts));
    OPREG_TRY(opreg_sparse_allocate(ctx, firsts.shape[0], 0, out));
    return launch_pick(ctx, keys, &order->positions, &firsts, &out->parts[1]);
}

static opreg_status store_banded(opreg_context *ctx, const launch_entries *canonical, opreg_sparse *out) {
    opreg_tensor offsets;
    launch_order order;
    OPREG_TRY(launch_differences(ctx, &canonical->columns, &canonical->rows,
                                 launch_max(out->shape[0], out->shape[1]), &offsets));
    OPREG_TRY(start_table(ctx, &offsets, &order, out));
    return spread(ctx, canonical, &out->parts[OPREG_BANDED_VALUES], &out->parts[OPREG_BANDED_OFFSETS]);
}

static opreg_status convert(opreg_context *ctx, const opreg_sparse *a, bool transposes, opreg_sparse *out) {
    const opreg_format format = opreg_format_of(out);
    sorted s;
    OPREG_TRY(sort_entries(ctx, a, transposes, &s));
    if (format == OPREG_FORMAT_CSR || format == OPREG_FORMAT_COO)
        return store_list(ctx, &s, out);
    launch_entries canonical = {0};
    OPREG_TRY(merge(ctx, &s, &canonical));
    if (format == OPREG_FORMAT_BANDED)
        return store_banded(ctx, &canonical, out);
    return format == OPREG_FORMAT_ELL ? store_ell(ctx, &canonical, out) : store_hybrid(ctx, &canonical, out);
}

opreg_status launch_convert(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    return convert(ctx, a, false, out);
}

opreg_status launch_sparse_transpose(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    return convert(ctx, a, true, out);
}

opreg_status launch_merge_rows(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    launch_order order;
    OPREG_TRY(start_table(ctx, &a->parts[OPREG_ROWS_IDS], &order, out));
    return launch_add_segments(ctx, &a->parts[OPREG_ROWS_VALUES], &order, &out->parts[OPREG_ROWS_VALUES]);
}

static opreg_status rows_to_dense(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *out) {
    launch_order order;
    OPREG_TRY(launch_sort_keys(ctx, &a->parts[OPREG_ROWS_IDS], NULL, a->shape[0] + 1, &order));
    const opreg_tensor starts = launch_slice(order.spare, 0, a->shape[0] + 1);
    OPREG_TRY(launch_rank(ctx, &order, 0, &starts));
    return launch_add_segments(ctx, &a->parts[OPREG_ROWS_VALUES], &order, out);
}

opreg_status launch_to_dense(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    if (opreg_format_of(a) == OPREG_FORMAT_ROWS)
        return rows_to_dense(ctx, a, out);
    sorted s;
    launch_entries canonical = {0};
    OPREG_TRY(sort_entries(ctx, a, false, &s));
    OPREG_TRY(merge(ctx, &s, &canonical));
    return spread(ctx, &canonical, out, NULL);
}
