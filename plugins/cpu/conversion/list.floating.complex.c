// Lists the entries of each format, and puts them in order.
#include "list.h"

#include <opreg/kit/shape.h>

/// A transpose is made by counting the entries of each column, where there are at most this many columns for
/// each entry. It is quicker than sorting while the rows of the result that are being filled stay in the
/// cache.
enum { COLUMNS_PER_ENTRY = 4 };

/// Gives scratch memory for `room` entries to a list that has its shape and kind.
static opreg_status allocate(opreg_context *ctx, int64_t room, entry_list *list) {
    const int64_t index_bytes = cpu_index_bytes(list->columns);
    list->values = opreg_scratch(ctx, room, sizeof(item));
    list->columns.data = opreg_scratch(ctx, room, index_bytes);
    list->rows.data = opreg_scratch(ctx, list->is_compressed ? list->shape[0] + 1 : room, index_bytes);
    return list->values && list->columns.data && list->rows.data ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

// Listing ---------------------------------------------------------------------------------------------------

static inline bool is_zero(item value) {
    return (to_number(value.parts[0]) == 0) && (to_number(value.parts[ITEM_PARTS - 1]) == 0);
}

static inline void append(entry_list *list, int64_t row, int64_t column, item value) {
    list->values[list->count] = value;
    cpu_set_index(list->columns, list->count, column);
    cpu_set_index(list->rows, list->count++, row);
}

/// The entries of `rest`, which may have none, come after those of their row, so a canonical hybrid matrix
/// gives a canonical list.
static entry_list list_ell(const opreg_tensor *ell, entry_list rest, entry_list list) {
    const item *values = opreg_tensor_data(&ell[OPREG_ELL_VALUES]);
    const cpu_indices columns = cpu_indices_of(&ell[OPREG_ELL_COLUMNS]);
    const int64_t width = ell->shape[1], height = width > 0 ? ell->shape[0] : 0;
    int64_t next = 0;
    for (int64_t row = 0; row < height; row++) {
        for (int64_t at = row * width; at < (row + 1) * width; at++)
            if (cpu_index(columns, at) >= 0)
                append(&list, row, cpu_index(columns, at), values[at]);
        for (; next < rest.count && cpu_index(rest.rows, next) == row; next++)
            append(&list, row, cpu_index(rest.columns, next), rest.values[next]);
    }
    for (; next < rest.count; next++)
        append(&list, cpu_index(rest.rows, next), cpu_index(rest.columns, next), rest.values[next]);
    return list;
}

static entry_list list_banded(const opreg_tensor *parts, entry_list list) {
    const item *values = opreg_tensor_data(&parts[OPREG_BANDED_VALUES]);
    const cpu_indices offsets = cpu_indices_of(&parts[OPREG_BANDED_OFFSETS]);
    const int64_t bands = parts->shape[0], height = bands > 0 ? list.shape[0] : 0;
    for (int64_t row = 0; row < height; row++)
        for (int64_t band = 0; band < bands; band++) {
            const uint64_t column = (uint64_t)row + (uint64_t)cpu_index(offsets, band);
            if (column < (uint64_t)list.shape[1] && !is_zero(values[band * height + row]))
                append(&list, row, (int64_t)column, values[band * height + row]);
        }
    return list;
}

/// Of selected rows, or with no `ids`, of a dense matrix.
static entry_list list_table(const opreg_tensor *table, const opreg_tensor *ids, entry_list list) {
    const item *values = opreg_tensor_data(table);
    const int64_t width = table->shape[1], height = width > 0 ? table->shape[0] : 0;
    for (int64_t line = 0; line < height; line++) {
        const int64_t row = ids ? cpu_index(cpu_indices_of(ids), line) : line;
        for (int64_t column = 0; column < width; column++)
            if (!is_zero(values[line * width + column]))
                append(&list, row, column, values[line * width + column]);
    }
    return list;
}

static int64_t count_nonzero(const opreg_tensor *table) {
    const item *values = opreg_tensor_data(table);
    int64_t found = 0;
    for (int64_t at = 0, count = opreg_tensor_count(table); at < count; at++)
        found += !is_zero(values[at]);
    return found;
}

/// In the order that `a` has them.
static opreg_status list_entries(opreg_context *ctx, const opreg_sparse *a, entry_list *list) {
    const opreg_format format = opreg_format_of(a);
    if (format == OPREG_FORMAT_CSR || format == OPREG_FORMAT_COO) {
        *list = list_in(a);
        return OPREG_OK;
    }
    const bool is_table = format == OPREG_FORMAT_ROWS || format == OPREG_FORMAT_DENSE;
    const cpu_indices indices = {.is_wide = a->parts[1].dtype != OPREG_INT32};
    const entry_list rest = format == OPREG_FORMAT_HYBRID ? list_in(a) : (entry_list){0};
    const int64_t *shape = opreg_sparse_shape(a);
    *list = (entry_list){.shape = {shape[0], shape[1]}, .columns = indices, .rows = indices};
    if (!indices.is_wide && cpu_max(shape[0], shape[1]) > INT32_MAX) // Positions in a table may need more.
        list->columns.is_wide = list->rows.is_wide = true;
    OPREG_TRY(
        allocate(ctx, is_table ? count_nonzero(a->parts) : opreg_tensor_count(a->parts) + rest.count, list));
    if (is_table)
        *list = list_table(a->parts, format == OPREG_FORMAT_ROWS ? &a->parts[OPREG_ROWS_IDS] : NULL, *list);
    else
        *list =
            format == OPREG_FORMAT_BANDED ? list_banded(a->parts, *list) : list_ell(a->parts, rest, *list);
    return OPREG_OK;
}

// Ordering --------------------------------------------------------------------------------------------------

/// No branch depends on the length of a row: the columns may fall only where a row starts, so both kinds of
/// fall are counted.
static bool is_canonical(entry_list list) {
    enum { BLOCK = 4096 };
    if (list.is_compressed) {
        int64_t falls = cpu_count_falls(list.columns, 0, list.count);
        for (int64_t row = 1; row < list.shape[0]; row++) {
            const int64_t start = cpu_index(list.rows, row);
            if (start == 0 || start == list.count)
                continue;
            const bool has_moved = start > cpu_index(list.rows, row - 1);
            const bool falls_here = cpu_index(list.columns, start) <= cpu_index(list.columns, start - 1);
            falls -= has_moved & falls_here;
        }
        return falls == 0;
    }
    int64_t signs = 0;
    for (int64_t block = 1; block < list.count && signs >= 0; block += BLOCK)
        for (int64_t i = block; i < cpu_min(block + BLOCK, list.count); i++) {
            const int64_t down = cpu_index(list.rows, i) - cpu_index(list.rows, i - 1);
            const int64_t across = cpu_index(list.columns, i) - cpu_index(list.columns, i - 1);
            signs |= down | ((down - 1) & (across - 1));
        }
    return signs >= 0;
}

static void pack(entry_list list, bool transposes, opreg_entries entries) {
    for (run r = FIRST_RUN; r.end < list.count;) {
        if (list.is_compressed)
            next_run(&list, &r);
        else
            r = (run){cpu_index(list.rows, r.end), r.end, r.end + 1};
        for (int64_t i = r.begin; i < r.end; i++) {
            const int64_t column = cpu_index(list.columns, i);
            opreg_entries_place(&entries, i, transposes ? column : r.row, transposes ? r.row : column);
            memcpy(opreg_entries_value(&entries, i), &list.values[i], sizeof(item));
        }
    }
}

static inline item item_at(const opreg_entries *entries, int64_t index) {
    item value;
    memcpy(&value, opreg_entries_value(entries, index), sizeof value);
    return value;
}

static entry_list unpack(opreg_entries entries, entry_list list) {
    for (int64_t i = 0, end = 1; i < entries.count; i = end++) {
        item value = item_at(&entries, i);
        if (end < entries.count && opreg_entries_repeats(&entries, end)) {
            item_total sum = {0};
            item_add(&sum, value);
            while (end < entries.count && opreg_entries_repeats(&entries, end))
                item_add(&sum, item_at(&entries, end++));
            value = item_of(sum);
        }
        append(&list, opreg_entries_row(&entries, i), opreg_entries_column(&entries, i), value);
    }
    return list;
}

/// Replaces the list by a canonical one, of the matrix or of its transpose.
static opreg_status sort(opreg_context *ctx, bool transposes, entry_list *list) {
    entry_list sorted = {.shape = {list->shape[transposes], list->shape[!transposes]}};
    sorted.columns.is_wide = sorted.rows.is_wide =
        list->columns.is_wide || cpu_max(sorted.shape[0], sorted.shape[1]) > INT32_MAX;
    opreg_entries entries = opreg_entries_for(sorted.shape[0], sorted.shape[1],
                                              (int32_t)cpu_groups(sizeof(item), sizeof(uint64_t)));
    OPREG_TRY(cpu_entries_allocate(ctx, list->count, &entries));
    pack(*list, transposes, entries);
    OPREG_TRY(cpu_entries_sort(ctx, &entries));
    OPREG_TRY(allocate(ctx, list->count, &sorted));
    *list = unpack(entries, sorted);
    return OPREG_OK;
}

opreg_status list_canonical(opreg_context *ctx, const opreg_sparse *a, entry_list *list) {
    OPREG_TRY(list_entries(ctx, a, list));
    return is_canonical(*list) ? OPREG_OK : sort(ctx, false, list);
}

/// Fills a compressed list. While it does, the end of each row is where its next entry goes.
static void deal_by_columns(entry_list from, entry_list to) {
    const int64_t height = to.shape[0];
    cpu_indices_fill(to.rows, 0, height + 1, 0);
    for (int64_t i = 0; i < from.count; i++)
        cpu_set_index(to.rows, cpu_index(from.columns, i) + 1,
                      cpu_index(to.rows, cpu_index(from.columns, i) + 1) + 1);
    for (int64_t row = 1, start = 0; row <= height; row++) {
        const int64_t length = cpu_index(to.rows, row);
        cpu_set_index(to.rows, row, start);
        start += length;
    }
    for (run r = FIRST_RUN; next_run(&from, &r);)
        for (int64_t i = r.begin; i < r.end; i++) {
            const int64_t end = cpu_index(from.columns, i) + 1, at = cpu_index(to.rows, end);
            cpu_set_index(to.rows, end, at + 1);
            cpu_set_index(to.columns, at, r.row);
            to.values[at] = from.values[i];
        }
}

opreg_status list_transposed(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *csr, entry_list *list) {
    OPREG_TRY(list_entries(ctx, a, list));
    const entry_list from = *list;
    const bool fits = from.columns.is_wide || cpu_max(from.count, from.shape[0]) <= INT32_MAX;
    if (!fits || from.shape[1] / COLUMNS_PER_ENTRY > from.count || !is_canonical(from))
        return sort(ctx, true, list);
    list->shape[0] = from.shape[1];
    list->shape[1] = from.shape[0];
    list->is_compressed = true;
    OPREG_TRY(csr ? opreg_sparse_allocate(ctx, 0, from.count, csr) : allocate(ctx, from.count, list));
    if (csr)
        *list = list_in(csr);
    deal_by_columns(from, *list);
    return OPREG_OK;
}

CPU_NO_KERNELS
