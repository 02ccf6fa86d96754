// Puts the entries of COO and ELL matrices into compressed rows, whatever their dtype.
#include "compress.h"
#include "parallel.h"

#include <opreg/kit/vector/types.h>

#include <stdatomic.h>

/// The indices that repay waking a thread.
enum { THREAD_INDICES = 1 << 14 };

static inline void set_index(void *indices, bool wide, int64_t place, int64_t value) {
    if (wide)
        ((int64_t *)indices)[place] = value;
    else
        ((int32_t *)indices)[place] = (int32_t)value;
}

/// The row of each entry of a COO matrix.
typedef struct row_list {
    const void *rows;
    int64_t count;
    bool wide;
    atomic_bool falls;
    void *starts;
} row_list;

static row_list row_list_of(const opreg_tensor *rows) {
    return (row_list){opreg_tensor_data(rows), rows->shape[0], rows->dtype == OPREG_INT64, false, NULL};
}

/// Runs `task` on the places of all entries but the last.
static void share_neighbours(const opreg_context *ctx, cpu_range_task *task, row_list *list) {
    cpu_parallel_range(ctx, cpu_parts(ctx, list->count, THREAD_INDICES), list->count - 1, 1, task, list);
}

static void find_fall(void *argument, int64_t begin, int64_t end) {
    row_list *list = argument;
    const int64_t *wide = list->rows;
    const int32_t *narrow = list->rows;
    int64_t differences = 0; // No index is negative, so none overflows.
    if (list->wide)
        for (int64_t i = begin; i < end; i++)
            differences |= wide[i + 1] - wide[i];
    else
        for (int64_t i = begin; i < end; i++)
            differences |= narrow[i + 1] - narrow[i];
    if (differences < 0)
        atomic_store(&list->falls, true);
}

bool cpu_indices_never_fall(const opreg_context *ctx, const opreg_tensor *indices) {
    row_list list = row_list_of(indices);
    share_neighbours(ctx, find_fall, &list);
    return !atomic_load(&list.falls);
}

int64_t cpu_find_runs(const opreg_tensor *indices, void *starts) {
    const row_list list = row_list_of(indices);
    int64_t runs = 0, previous = -1;
    for (int64_t i = 0; i < list.count; i++) {
        const int64_t row = index_at(list.rows, list.wide, i);
        set_index(starts, list.wide, runs, i);
        runs += row != previous;
        previous = row;
    }
    set_index(starts, list.wide, runs, list.count);
    return runs;
}

/// The rows after `low`, up to `high`, start at `entry`.
static inline void start_rows(void *starts, bool wide, int64_t low, int64_t high, int64_t entry) {
#pragma GCC unroll 1
    while (low < high)
        set_index(starts, wide, ++low, entry);
}

static void mark_starts(void *argument, int64_t begin, int64_t end) {
    const row_list *list = argument;
    const void *rows = list->rows;
    void *starts = list->starts;
    const bool wide = list->wide;
    for (int64_t i = begin, row = index_at(rows, wide, i); i < end; i++) {
        const int64_t next = index_at(rows, wide, i + 1);
        if (next != row)
            start_rows(starts, wide, row, next, i + 1);
        row = next;
    }
}

static void find_starts(const opreg_context *ctx, const opreg_tensor *rows, const compression *plan) {
    row_list list = row_list_of(rows);
    list.starts = plan->starts;
    const int64_t first = list.count > 0 ? index_at(list.rows, list.wide, 0) : -1;
    const int64_t last = list.count > 0 ? index_at(list.rows, list.wide, list.count - 1) : -1;
    start_rows(list.starts, list.wide, -1, first, 0);
    share_neighbours(ctx, mark_starts, &list);
    start_rows(list.starts, list.wide, last, plan->rows, list.count);
}

/// The entries of one half. Those of ELL have no `rows`, and `slots` of them make a row.
typedef struct half {
    const char *values;
    const void *columns, *rows;
    int64_t count, slots;
    bool wide;
} half;

static half half_of(const opreg_tensor *parts, bool is_ell) {
    if (parts == NULL)
        return (half){0};
    return (half){opreg_tensor_data(&parts[0]),
                  opreg_tensor_data(&parts[1]),
                  is_ell ? NULL : opreg_tensor_data(&parts[OPREG_COO_ROWS]),
                  opreg_tensor_count(&parts[0]),
                  is_ell ? parts[0].shape[1] : 0,
                  parts[1].dtype == OPREG_INT64};
}

/// Counts an entry of `row` in the next row's start. With an `item` size, it first copies the entry to there.
OPREG_INLINE void place_entry(const half *from, int64_t entry, int64_t row, int64_t item,
                              const compression *to) {
    const int64_t place = index_at(to->starts, to->wide, row + 1);
    set_index(to->starts, to->wide, row + 1, place + 1);
    if (item == 0)
        return;
    set_index(to->columns, to->wide, place, index_at(from->columns, from->wide, entry));
    memcpy((char *)to->values + place * item, from->values + entry * item, (size_t)item);
}

/// `item` is a constant in each use.
OPREG_INLINE void place_entries(half ell, half coo, int64_t item, compression to) {
    for (int64_t row = 0, entry = 0; entry < ell.count; row++)
        for (const int64_t end = entry + ell.slots; entry < end; entry++)
            if (index_at(ell.columns, ell.wide, entry) >= 0)
                place_entry(&ell, entry, row, item, &to);
    for (int64_t entry = 0; entry < coo.count; entry++)
        place_entry(&coo, entry, index_at(coo.rows, coo.wide, entry), item, &to);
}

/// A counting sort, which is stable.
static void sort_entries(half ell, half coo, int64_t item, const compression *to) {
    memset(to->starts, 0, (size_t)(to->rows + 1) * (to->wide ? 8 : 4));
    place_entries(ell, coo, 0, *to);
    for (int64_t row = 1, before = 0; row <= to->rows; row++) {
        const int64_t length = index_at(to->starts, to->wide, row);
        set_index(to->starts, to->wide, row, before);
        before += length;
    }
    if (item == 4)
        place_entries(ell, coo, 4, *to);
    else if (item == 8)
        place_entries(ell, coo, 8, *to);
    else
        place_entries(ell, coo, 16, *to);
}

compression cpu_compression_plan(const opreg_context *ctx, int64_t rows, const opreg_tensor *ell,
                                 const opreg_tensor *coo) {
    const half table = half_of(ell, true), list = half_of(coo, false);
    compression plan = {.rows = rows, .entries = list.count};
    for (int64_t slot = 0; slot < table.count; slot++)
        plan.entries += index_at(table.columns, table.wide, slot) >= 0;
    const bool was_wide = table.wide || list.wide;
    plan.wide = was_wide || plan.entries > INT32_MAX;
    plan.copies = ell != NULL || plan.wide != was_wide || !cpu_indices_never_fall(ctx, &coo[OPREG_COO_ROWS]);
    const int64_t index = plan.wide ? 8 : 4;
    plan.bytes =
        (rows + 1) * index + (plan.copies ? plan.entries * (cpu_item_size(ell ? ell : coo) + index) : 0);
    return plan;
}

void cpu_compress(const opreg_context *ctx, const opreg_tensor *ell, const opreg_tensor *coo, void *memory,
                  compression *plan) {
    if (!plan->copies) {
        plan->starts = memory;
        find_starts(ctx, &coo[OPREG_COO_ROWS], plan);
        return;
    }
    // The wider items come first, so that all are aligned.
    const int64_t item = cpu_item_size(ell ? ell : coo), index = plan->wide ? 8 : 4;
    const int64_t index_bytes = (plan->entries + plan->rows + 1) * index;
    plan->values = (char *)memory + (item < index ? index_bytes : 0);
    plan->columns = (char *)memory + (item < index ? 0 : plan->entries * item);
    plan->starts = (char *)plan->columns + plan->entries * index;
    sort_entries(half_of(ell, true), half_of(coo, false), item, plan);
}

CPU_NO_KERNELS
