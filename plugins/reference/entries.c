// Lists the entries of sparse tensors, and multiplies such lists by vectors.
#include "entries.h"

#include <stdlib.h>

static int64_t index_at(const opreg_tensor *part, int64_t position) {
    return opreg_tensor_get(part, position).integer;
}

/// Where the element at `position` among the values belongs. Its column is -1 for padding. `before` is the
/// row of the element before it.
static reference_entry locate(const opreg_sparse *a, opreg_format format, int64_t position, int64_t before) {
    const opreg_tensor *parts = a->parts;
    const int64_t width = parts[0].rank == 2 ? parts[0].shape[1] : 1, line = position / width,
                  place = position % width;
    switch (format) {
    case OPREG_FORMAT_CSR:
        while (index_at(&parts[OPREG_CSR_STARTS], before + 1) <= position)
            before++;
        return (reference_entry){.row = before, .column = index_at(&parts[OPREG_CSR_COLUMNS], position)};
    case OPREG_FORMAT_COO:
        return (reference_entry){.row = index_at(&parts[OPREG_COO_ROWS], position),
                                 .column = index_at(&parts[OPREG_COO_COLUMNS], position)};
    case OPREG_FORMAT_ELL:
        return (reference_entry){.row = line, .column = index_at(&parts[OPREG_ELL_COLUMNS], position)};
    case OPREG_FORMAT_BANDED: {
        const int64_t offset = index_at(&parts[OPREG_BANDED_OFFSETS], line);
        const bool inside = offset >= -place && offset < a->shape[1] - place;
        return (reference_entry){.row = place, .column = inside ? place + offset : -1};
    }
    case OPREG_FORMAT_ROWS:
        return (reference_entry){.row = index_at(&parts[OPREG_ROWS_IDS], line), .column = place};
    default:
        return (reference_entry){.row = line, .column = place};
    }
}

static void append(const opreg_sparse *a, reference_entries *list) {
    const opreg_format format = opreg_format_of(a);
    reference_entry entry = {0};
    for (int64_t i = 0, count = opreg_tensor_count(&a->parts[0]); i < count; i++) {
        entry = locate(a, format, i, entry.row);
        entry.value = reference_wide_at(&a->parts[0], i);
        if (entry.column >= 0)
            list->items[list->count++] = entry;
    }
}

opreg_status reference_list_stored(opreg_context *ctx, const opreg_sparse *a, reference_entries *stored) {
    const bool is_hybrid = opreg_format_of(a) == OPREG_FORMAT_HYBRID;
    const int64_t most =
        opreg_tensor_count(&a->parts[0]) + (is_hybrid ? opreg_tensor_count(&a->parts[OPREG_HYBRID_COO]) : 0);
    *stored = (reference_entries){opreg_scratch(ctx, most, sizeof *stored->items), 0};
    if (!stored->items)
        return OPREG_OUT_OF_MEMORY;
    if (is_hybrid) {
        const opreg_sparse ell = opreg_hybrid_half(a, OPREG_FORMAT_ELL),
                           coo = opreg_hybrid_half(a, OPREG_FORMAT_COO);
        append(&ell, stored);
        append(&coo, stored);
    } else {
        append(a, stored);
    }
    return opreg_cancelled(ctx) ? OPREG_CANCELLED : OPREG_OK;
}

static int compare_places(const void *first, const void *second) {
    const reference_entry *a = first, *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static void add_repeats(reference_entries *entries) {
    int64_t kept = 0;
    for (int64_t first = 0, end; first < entries->count; first = end) {
        reference_entry merged = entries->items[first];
        reference_sum sum = {0};
        for (end = first; end < entries->count && compare_places(&merged, &entries->items[end]) == 0; end++)
            reference_sum_add(&sum, entries->items[end].value);
        if (end - first > 1)
            merged.value = reference_sum_total(&sum);
        entries->items[kept++] = merged;
    }
    entries->count = kept;
}

opreg_status reference_list_canonical(opreg_context *ctx, const opreg_sparse *a, bool transposed,
                                      reference_entries *entries) {
    OPREG_TRY(reference_list_stored(ctx, a, entries));
    const opreg_format format = opreg_format_of(a);
    const bool zeros_are_gaps =
        format == OPREG_FORMAT_BANDED || format == OPREG_FORMAT_ROWS || format == OPREG_FORMAT_DENSE;
    int64_t kept = 0;
    for (int64_t i = 0; i < entries->count; i++) {
        const reference_entry entry = entries->items[i];
        if (!zeros_are_gaps || entry.value.real != 0 || entry.value.imag != 0)
            entries->items[kept++] =
                transposed ? (reference_entry){entry.column, entry.row, entry.value} : entry;
    }
    entries->count = kept;
    qsort(entries->items, (size_t)kept, sizeof *entries->items, compare_places);
    add_repeats(entries);
    return OPREG_OK;
}

void reference_multiply(opreg_dtype dtype, reference_entries a, const reference_wide *x, int64_t rows,
                        reference_sum *sums, reference_wide *product) {
    memset(sums, 0, (size_t)rows * sizeof *sums);
    for (const reference_entry *entry = a.items; entry < a.items + a.count; entry++)
        reference_sum_add(&sums[entry->row], reference_product(dtype, entry->value, x[entry->column]));
    for (int64_t row = 0; row < rows; row++)
        product[row] = reference_sum_total(&sums[row]);
}
