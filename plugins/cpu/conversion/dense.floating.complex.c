// The conversions whose results are whole rows: to_dense and merge_rows.
#include "list.h"
#include "parallel.h"

/// The bytes that are worth a thread, and the items of a row that are summed side by side.
enum { GRAIN = 1 << 17, BLOCK = 128 };

/// Selected rows, in the order of their ids.
typedef struct selection {
    opreg_entries lines; ///< An entry's row is an id, and its value says which line of `values` has it.
    const item *values;
    int64_t width;
    int64_t *starts, count; ///< Where each distinct id starts among the lines.
    item *out;
    bool is_placed; ///< Whether a sum goes to the row of its id, and not to the next.
} selection;

static opreg_status sort_selection(opreg_context *ctx, const opreg_sparse *a, selection *s) {
    const cpu_indices ids = cpu_indices_of(&a->parts[OPREG_ROWS_IDS]);
    const int64_t count = a->parts[OPREG_ROWS_IDS].shape[0];
    *s = (selection){.lines = opreg_entries_for(a->shape[0], 1, 1),
                     .values = opreg_tensor_data(&a->parts[OPREG_ROWS_VALUES]),
                     .width = a->shape[1],
                     .starts = opreg_scratch(ctx, count + 1, sizeof *s->starts)};
    if (!s->starts)
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(cpu_entries_allocate(ctx, count, &s->lines));
    for (int64_t line = 0; line < count; line++) {
        opreg_entries_place(&s->lines, line, cpu_index(ids, line), 0);
        *opreg_entries_value(&s->lines, line) = (uint64_t)line;
    }
    OPREG_TRY(cpu_entries_sort(ctx, &s->lines));
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || !opreg_entries_repeats(&s->lines, i))
            s->starts[s->count++] = i;
    s->starts[s->count] = count;
    return OPREG_OK;
}

static const item *line_of(const selection *s, int64_t index) {
    return s->values + (int64_t)*opreg_entries_value(&s->lines, index) * s->width;
}

static void add_lines(const selection *s, int64_t begin, int64_t end, item *out) {
    for (int64_t first = 0; first < s->width; first += BLOCK) {
        const int64_t count = cpu_min(BLOCK, s->width - first);
        item_total sums[BLOCK];
        memset(sums, 0, (size_t)count * sizeof *sums);
        for (int64_t index = begin; index < end; index++) {
            const item *terms = line_of(s, index) + first;
            for (int64_t i = 0; i < count; i++)
                item_add(&sums[i], terms[i]);
        }
        for (int64_t i = 0; i < count; i++)
            out[first + i] = item_of(sums[i]);
    }
}

static void merge_range(void *argument, int64_t begin, int64_t end) {
    const selection *s = argument;
    for (int64_t merged = begin; merged < end; merged++) {
        const int64_t start = s->starts[merged];
        item *out = s->out + (s->is_placed ? opreg_entries_row(&s->lines, start) : merged) * s->width;
        if (s->starts[merged + 1] == start + 1)
            memcpy(out, line_of(s, start), (size_t)s->width * sizeof *out);
        else
            add_lines(s, start, s->starts[merged + 1], out);
    }
}

static void merge_into(opreg_context *ctx, selection *s, const opreg_tensor *out, bool is_placed) {
    s->out = opreg_tensor_data(out);
    s->is_placed = is_placed;
    if (s->width > 0)
        cpu_parallel_range(ctx, cpu_parts(ctx, s->lines.count * s->width * ITEM_BYTES, GRAIN), s->count, 1,
                           merge_range, s);
}

static opreg_status merge_rows(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    selection s;
    OPREG_TRY(sort_selection(ctx, a, &s));
    OPREG_TRY(opreg_sparse_allocate(ctx, s.count, 0, out));
    for (int64_t merged = 0; merged < s.count; merged++)
        cpu_set_index(cpu_indices_of(&out->parts[OPREG_ROWS_IDS]), merged,
                      opreg_entries_row(&s.lines, s.starts[merged]));
    merge_into(ctx, &s, &out->parts[OPREG_ROWS_VALUES], false);
    return OPREG_OK;
}

static void clear_range(void *items, int64_t begin, int64_t end) {
    memset((item *)items + begin, 0, (size_t)(end - begin) * sizeof(item));
}

static opreg_status to_dense(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    item *dense = opreg_tensor_data(out);
    const int64_t count = opreg_tensor_count(out), width = a->shape[1];
    cpu_parallel_range(ctx, cpu_parts(ctx, count * ITEM_BYTES, GRAIN), count, CPU_CACHE_LINE, clear_range,
                       dense);
    if (opreg_format_of(a) == OPREG_FORMAT_ROWS) {
        selection s;
        OPREG_TRY(sort_selection(ctx, a, &s));
        merge_into(ctx, &s, out, true);
        return OPREG_OK;
    }
    entry_list canonical;
    OPREG_TRY(list_canonical(ctx, a, &canonical));
    const entry_list list = canonical;
    for (run r = FIRST_RUN; next_run(&list, &r);)
        for (int64_t i = r.begin; i < r.end; i++)
            dense[r.row * width + cpu_index(list.columns, i)] = list.values[i];
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(to_dense, CPU_DTYPES, to_dense, .format = OPREG_MATRIX_FORMATS " rows"),
            CPU_KERNEL(merge_rows, CPU_DTYPES, merge_rows, .format = "rows"))
