// The divisors of cg's preconditioners: diagonal and row_wise_absolute_sum.
// @replaces diagonal row_wise_absolute_sum: all
#include "entries.h"
#include "parallel.h"
#include "total.h"

enum {
    /// The entries that repay waking a thread.
    THREAD_ENTRIES = 4000,
    /// Stands for the absolute sum of a row whose columns do not rise, and so may repeat.
    UNSORTED = -1,
};

typedef struct job {
    matrix a;
    int64_t rows, shares;
    void (*run_rows)(const matrix *a, int64_t first, int64_t end, number *out);
    number *out;
} job;

static void run_share(void *argument, int64_t share) {
    const job *work = argument;
    work->run_rows(&work->a, share_begin(&work->a, cost_before, work->rows, work->shares, share),
                   share_begin(&work->a, cost_before, work->rows, work->shares, share + 1), work->out);
}

static opreg_status run(opreg_context *ctx, const opreg_sparse *a, job *work) {
    OPREG_TRY(CPU_NAME(cpu_matrix_view)(ctx, a, &work->a));
    work->shares = cpu_parts(ctx, cost_before(&work->a, work->rows), THREAD_ENTRIES);
    cpu_parallel(ctx, work->shares, run_share, work);
    return OPREG_OK;
}

/// The sum of the entries at one place.
typedef struct repeats {
    total parts[PARTS];
} repeats;

OPREG_INLINE void add_value(repeats *to, const number *value) {
    for (int part = 0; part < PARTS; part++)
        add(&to->parts[part], value[part]);
}

OPREG_INLINE void store_sum(repeats sum, number *to) {
    for (int part = 0; part < PARTS; part++)
        to[part] = (number)value_of(sum.parts[part]);
}

/// Compares a vector of int32 columns at a time. It stops before a row where that would read past the last
/// entry, and returns that row.
static int64_t diagonal_of_list(const csr *a, int64_t first, int64_t end, number *out) {
    enum { COLUMNS = sizeof(opreg_vi32) / sizeof(int32_t) };
    const int32_t *starts = a->starts, *columns = a->columns;
    const int64_t limit = starts[a->rows] - COLUMNS;
    int64_t row = first;
    for (; row < cpu_min(end, INT32_MAX) && starts[row + 1] <= limit; row++) {
        repeats sum = {0};
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry += COLUMNS) {
            opreg_vi32 some;
            memcpy(&some, columns + entry, sizeof some);
            const uint32_t own = (1U << cpu_min(COLUMNS, starts[row + 1] - entry)) - 1;
            for (uint32_t hits = opreg_vi32_bits(some == (int32_t)row) & own; hits != 0; hits &= hits - 1)
                add_value(&sum, a->values + (entry + __builtin_ctz(hits)) * PARTS);
        }
        store_sum(sum, out + row * PARTS);
    }
    return row;
}

static void diagonal_rows(const matrix *a, int64_t first, int64_t end, number *out) {
    const matrix own = *a;
    if (own.list.starts != NULL && !own.list.wide && own.table.slots == 0)
        first = diagonal_of_list(&a->list, first, end, out);
    for (int64_t row = first; row < end; row++) {
        entries stretches[MOST_STRETCHES];
        repeats sum = {0};
        for (int k = 0, count = row_stretches(&own, row, stretches); k < count; k++)
            for (int64_t i = stretches[k].begin; i < stretches[k].end; i++)
                if (entry_column(&own, stretches[k], i) == row)
                    add_value(&sum, entry_value(&own, stretches[k], i));
        store_sum(sum, out + row * PARTS);
    }
}

static opreg_status diagonal(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    return run(ctx, a,
               &(job){.rows = out->shape[0], .run_rows = diagonal_rows, .out = opreg_tensor_data(out)});
}

/// The starts of a tall COO matrix's rows could take far more memory than it and its diagonal do.
static opreg_status has_few_empty_rows(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    (void)ctx;
    const bool is_tall = a->shape[0] / 4 > out->shape[0] + opreg_tensor_count(&a->parts[0]);
    return is_tall && opreg_format_of(a) != OPREG_FORMAT_CSR ? OPREG_DECLINED : OPREG_OK;
}

OPREG_INLINE double absolute(double real, double imaginary) {
    return PARTS == 1 ? fabs(real) : hypot(real, imaginary);
}

OPREG_INLINE number sum_sorted_row(const matrix *a, int64_t row) {
    entries stretches[MOST_STRETCHES];
    total sum = {0};
    int64_t last = -1;
    for (int k = 0, count = row_stretches(a, row, stretches); k < count; k++)
        for (int64_t i = stretches[k].begin; i < stretches[k].end; i++) {
            const int64_t column = entry_column(a, stretches[k], i);
            if (!is_inside(a, column))
                continue;
            if (column <= last)
                return UNSORTED;
            last = column;
            const number *value = entry_value(a, stretches[k], i);
            add(&sum, absolute(value[0], value[PARTS - 1]));
        }
    return (number)value_of(sum);
}

static void sum_sorted_rows(const matrix *a, int64_t first, int64_t end, number *out) {
    const matrix own = *a;
    for (int64_t row = first; row < end; row++)
        out[row] = sum_sorted_row(&own, row);
}

/// A place in a hash table of a row's columns.
typedef struct slot {
    int64_t key; ///< The column plus 1, or 0 where the slot is free.
    repeats sum;
} slot;

/// A row's table has 2^bits slots, of which at least half stay free.
static int table_bits(const matrix *a, int64_t row) {
    const int64_t most = cpu_min(cost_before(a, row + 1) - cost_before(a, row), a->list.width);
    int bits = 1;
    while (INT64_C(1) << (bits - 1) < most)
        bits++;
    return bits;
}

static number sum_unsorted_row(const matrix *a, int64_t row, slot *table) {
    const uint64_t golden = 0x9e3779b97f4a7c15U; // 2^64 over the golden ratio.
    const int bits = table_bits(a, row);
    const size_t slots = (size_t)1 << bits;
    memset(table, 0, slots * sizeof *table);
    entries stretches[MOST_STRETCHES];
    for (int k = 0, count = row_stretches(a, row, stretches); k < count; k++)
        for (int64_t i = stretches[k].begin; i < stretches[k].end; i++) {
            const int64_t column = entry_column(a, stretches[k], i);
            if (!is_inside(a, column))
                continue;
            size_t place = (uint64_t)column * golden >> (64 - bits);
            while (table[place].key != 0 && table[place].key != column + 1)
                place = (place + 1) & (slots - 1);
            table[place].key = column + 1;
            add_value(&table[place].sum, entry_value(a, stretches[k], i));
        }
    total sum = {0};
    for (const slot *one = table; one < table + slots; one++)
        if (one->key != 0)
            add(&sum, absolute(value_of(one->sum.parts[0]), value_of(one->sum.parts[PARTS - 1])));
    return (number)value_of(sum);
}

/// Unsorted rows are left to one thread, so that one table serves.
static opreg_status absolute_sums(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    job work = {.rows = a->shape[0], .run_rows = sum_sorted_rows, .out = opreg_tensor_data(out)};
    OPREG_TRY(run(ctx, a, &work));
    int bits = 0;
    for (int64_t row = 0; row < work.rows; row++)
        if (work.out[row] == UNSORTED)
            bits = (int)cpu_max(bits, table_bits(&work.a, row));
    if (bits == 0)
        return OPREG_OK;
    slot *table = opreg_scratch(ctx, INT64_C(1) << bits, sizeof *table);
    if (table == NULL)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t row = 0; row < work.rows; row++)
        if (work.out[row] == UNSORTED)
            work.out[row] = sum_unsorted_row(&work.a, row, table);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(diagonal, CPU_DTYPES, diagonal, .format = OPREG_MATRIX_FORMATS,
                       .accepts = OPREG_HOOK(diagonal, has_few_empty_rows)),
            CPU_KERNEL(row_wise_absolute_sum, CPU_DTYPES, absolute_sums, .format = OPREG_MATRIX_FORMATS))
