// From one sparse format to another, by way of a sorted list of entries.
#include "entries.h"

#include <stdlib.h>

static void set_index(const opreg_tensor *part, int64_t position, int64_t index) {
    opreg_tensor_set(part, position, opreg_scalar_int(index));
}

static void set_value(const opreg_tensor *part, int64_t position, reference_wide value) {
    opreg_tensor_set(part, position, reference_narrow(part->dtype, value));
}

static void fill(const opreg_tensor *part, int64_t value) {
    for (int64_t i = 0, count = opreg_tensor_count(part); i < count; i++)
        set_index(part, i, value);
}

static int compare_integers(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/// Sorts the numbers and leaves each once. Returns how many are left.
static int64_t make_distinct(int64_t *numbers, int64_t count) {
    qsort(numbers, (size_t)count, sizeof *numbers, compare_integers);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (kept == 0 || numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}

static int64_t find(const int64_t *numbers, int64_t count, int64_t number) {
    return (const int64_t *)bsearch(&number, numbers, (size_t)count, sizeof number, compare_integers) -
           numbers;
}

static opreg_status store_csr(opreg_context *ctx, reference_entries entries, opreg_sparse *out) {
    OPREG_TRY(opreg_sparse_allocate(ctx, 0, entries.count, out));
    for (int64_t row = 0, i = 0; row <= out->shape[0]; row++) {
        set_index(&out->parts[OPREG_CSR_STARTS], row, i);
        for (; i < entries.count && entries.items[i].row == row; i++) {
            set_value(&out->parts[OPREG_CSR_VALUES], i, entries.items[i].value);
            set_index(&out->parts[OPREG_CSR_COLUMNS], i, entries.items[i].column);
        }
    }
    return OPREG_OK;
}

/// The greatest width that at least `rows` rows fill, where `slots` has each entry's place in its row.
static opreg_status widest_filled(opreg_context *ctx, const int64_t *slots, int64_t count, int64_t rows,
                                  int64_t *width) {
    int64_t *filling = opreg_scratch(ctx, count + 1, sizeof *filling);
    if (!filling)
        return OPREG_OUT_OF_MEMORY;
    memset(filling, 0, (size_t)(count + 1) * sizeof *filling);
    for (int64_t i = 0; i < count; i++)
        filling[slots[i]]++;
    for (*width = 0; filling[*width] > 0 && filling[*width] >= rows;)
        ++*width;
    return OPREG_OK;
}

/// ell is a hybrid that is wide enough for every row, and coo one of no width.
static opreg_status store_hybrid(opreg_context *ctx, reference_entries entries, opreg_sparse *out) {
    const opreg_format format = opreg_format_of(out);
    int64_t *slots = opreg_scratch(ctx, entries.count, sizeof *slots), width = 0, listed = 0;
    if (!slots)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < entries.count; i++)
        slots[i] = i > 0 && entries.items[i].row == entries.items[i - 1].row ? slots[i - 1] + 1 : 0;
    if (format != OPREG_FORMAT_COO) {
        const int64_t share = (out->shape[0] - 1) / OPREG_HYBRID_ROW_SHARE + 1;
        OPREG_TRY(widest_filled(ctx, slots, entries.count, format == OPREG_FORMAT_ELL ? 1 : share, &width));
    }
    for (int64_t i = 0; i < entries.count; i++)
        listed += slots[i] >= width;
    OPREG_TRY(opreg_sparse_allocate(ctx, width, listed, out));
    const opreg_tensor *ell = out->parts,
                       *coo = out->parts + (format == OPREG_FORMAT_COO ? 0 : OPREG_HYBRID_COO);
    if (width > 0) {
        fill(&ell[OPREG_ELL_VALUES], 0);
        fill(&ell[OPREG_ELL_COLUMNS], -1);
    }
    for (int64_t i = 0, next = 0; i < entries.count; i++) {
        const reference_entry entry = entries.items[i];
        if (slots[i] < width) {
            set_value(&ell[OPREG_ELL_VALUES], entry.row * width + slots[i], entry.value);
            set_index(&ell[OPREG_ELL_COLUMNS], entry.row * width + slots[i], entry.column);
        } else {
            set_value(&coo[OPREG_COO_VALUES], next, entry.value);
            set_index(&coo[OPREG_COO_COLUMNS], next, entry.column);
            set_index(&coo[OPREG_COO_ROWS], next++, entry.row);
        }
    }
    return OPREG_OK;
}

/// Allocates bands or selected rows of zeros, one for each of the distinct `keys`.
static opreg_status start_table(opreg_context *ctx, const int64_t *keys, int64_t count, opreg_sparse *out) {
    OPREG_TRY(opreg_sparse_allocate(ctx, count, 0, out));
    fill(&out->parts[0], 0);
    for (int64_t i = 0; i < count; i++)
        set_index(&out->parts[1], i, keys[i]);
    return OPREG_OK;
}

static opreg_status store_banded(opreg_context *ctx, reference_entries entries, opreg_sparse *out) {
    int64_t *offsets = opreg_scratch(ctx, entries.count, sizeof *offsets);
    if (!offsets)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < entries.count; i++)
        offsets[i] = entries.items[i].column - entries.items[i].row;
    const int64_t bands = make_distinct(offsets, entries.count);
    OPREG_TRY(start_table(ctx, offsets, bands, out));
    for (const reference_entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        set_value(&out->parts[OPREG_BANDED_VALUES],
                  find(offsets, bands, entry->column - entry->row) * out->shape[0] + entry->row,
                  entry->value);
    return OPREG_OK;
}

static opreg_status store(opreg_context *ctx, const opreg_sparse *a, bool transposed, opreg_sparse *out) {
    reference_entries entries;
    OPREG_TRY(reference_list_canonical(ctx, a, transposed, &entries));
    if (opreg_format_of(out) == OPREG_FORMAT_CSR)
        return store_csr(ctx, entries, out);
    return (opreg_format_of(out) == OPREG_FORMAT_BANDED ? store_banded : store_hybrid)(ctx, entries, out);
}

static opreg_status convert(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    return store(ctx, a, false, out);
}

static opreg_status sparse_transpose(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    return store(ctx, a, true, out);
}

static opreg_status to_dense(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    reference_entries entries;
    OPREG_TRY(reference_list_canonical(ctx, a, false, &entries));
    fill(out, 0);
    for (const reference_entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        set_value(out, entry->row * a->shape[1] + entry->column, entry->value);
    return OPREG_OK;
}

static opreg_status merge_rows(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    const opreg_tensor *given = &a->parts[OPREG_ROWS_IDS];
    int64_t *ids = opreg_scratch(ctx, given->shape[0], sizeof *ids);
    if (!ids)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < given->shape[0]; i++)
        ids[i] = opreg_tensor_get(given, i).integer;
    const int64_t count = make_distinct(ids, given->shape[0]);
    reference_entries entries;
    OPREG_TRY(reference_list_canonical(ctx, a, false, &entries));
    OPREG_TRY(start_table(ctx, ids, count, out));
    for (const reference_entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        set_value(&out->parts[OPREG_ROWS_VALUES], find(ids, count, entry->row) * a->shape[1] + entry->column,
                  entry->value);
    return OPREG_OK;
}

#define EVERY_FORMAT OPREG_MATRIX_FORMATS " rows dense"

static const opreg_kernel kernels[] = {
    REFERENCE_SPARSE(to_dense, to_dense, OPREG_MATRIX_FORMATS " rows"),
    REFERENCE_SPARSE(to_csr, convert, EVERY_FORMAT),
    REFERENCE_SPARSE(to_coo, convert, EVERY_FORMAT),
    REFERENCE_SPARSE(to_ell, convert, EVERY_FORMAT),
    REFERENCE_SPARSE(to_hybrid, convert, EVERY_FORMAT),
    REFERENCE_SPARSE(to_banded, convert, EVERY_FORMAT),
    REFERENCE_SPARSE(sparse_transpose, sparse_transpose, OPREG_MATRIX_FORMATS),
    REFERENCE_SPARSE(merge_rows, merge_rows, "rows"),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
