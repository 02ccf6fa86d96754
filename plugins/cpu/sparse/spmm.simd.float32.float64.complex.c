// The spmm kernel: each row of the result is a sum of rows of b, taken a few vectors of columns at a time.
// @replaces spmm: all
#include "entries.h"
#include "parallel.h"
#include "product.h"

#include <stdatomic.h>

enum {
    TILE_VECTORS = 4,
    TILE_NUMBERS = TILE_VECTORS * LANES,
    /// The products of an entry and a vector that repay waking a thread.
    THREAD_PRODUCTS = 4000,
    /// Rows between looks at whether the call is cancelled.
    WATCH_ROWS = 64,
};

typedef struct job {
    const opreg_context *ctx;
    matrix a;
    const number *b;
    number *out;
    int64_t length; ///< Of a row of b, in numbers.
    int64_t shares;
    atomic_bool cancelled;
} job;

/// The item at `value`, in every place of a vector.
OPREG_INLINE vec repeated(const number *value) {
    return PARTS == 1 ? vec_broadcast(value[0])
                      : by_part(vec_broadcast(value[0]), vec_broadcast(value[PARTS - 1]));
}

/// Adds the entries times the first columns of `b` to `sums`. `vectors` is a constant; the last has `lanes`.
OPREG_INLINE void add_entries(const job *work, entries of, const number *b, int vectors, int64_t lanes,
                              vec *sums) {
    partial each[TILE_VECTORS] = {{{0}, {0}}};
    for (int64_t i = of.begin; i < of.end; i++) {
        const int64_t column = entry_column(&work->a, of, i);
        if (!is_inside(&work->a, column))
            continue;
        const vec value = repeated(entry_value(&work->a, of, i));
        const number *row = b + column * work->length;
        OPREG_UNROLL
        for (int k = 0; k < vectors; k++)
            add_product(&each[k],
                        k + 1 < vectors || lanes == LANES ? vec_load(row + k * LANES)
                                                          : vec_load_part(row + k * LANES, lanes, (vec){0}),
                        value);
    }
    OPREG_UNROLL
    for (int k = 0; k < vectors; k++)
        sums[k] += total_of(each[k]);
}

/// As add_entries, for `count` numbers. A long row is summed pairwise.
static void add_long_row(const job *work, entries of, const number *b, int64_t count, vec *sums) {
    if (of.end - of.begin <= MOST_STEPS) {
        for (int64_t k = 0; k * LANES < count; k++)
            add_entries(work, of, b + k * LANES, 1, cpu_min(LANES, count - k * LANES), sums + k);
        return;
    }
    const int64_t middle = of.begin + (of.end - of.begin) / 2;
    vec both[TILE_VECTORS] = {{0}};
    add_long_row(work, (entries){of.list, of.row, of.begin, middle}, b, count, both);
    add_long_row(work, (entries){of.list, of.row, middle, of.end}, b, count, both);
    for (int k = 0; k < TILE_VECTORS; k++)
        sums[k] += both[k];
}

/// Sets `vectors` vectors of one row of the result from `column` on.
OPREG_INLINE void multiply_tile(const job *work, const entries *parts, int count, int64_t column, int vectors,
                                int64_t lanes, number *out) {
    vec sums[TILE_VECTORS] = {{0}};
    for (int i = 0; i < count; i++) {
        if (parts[i].end - parts[i].begin <= MOST_STEPS) {
            add_entries(work, parts[i], work->b + column, vectors, lanes, sums);
            continue;
        }
        vec more[TILE_VECTORS] = {{0}}; // Its address is taken, which would keep `sums` out of registers.
        add_long_row(work, parts[i], work->b + column, (vectors - 1) * LANES + lanes, more);
        OPREG_UNROLL
        for (int k = 0; k < vectors; k++)
            sums[k] += more[k];
    }
    OPREG_UNROLL
    for (int k = 0; k < vectors; k++)
        vec_store_part(out + column + k * LANES, k + 1 < vectors ? LANES : lanes, sums[k]);
}

static void multiply_row(const job *work, int64_t row) {
    entries parts[MOST_STRETCHES];
    const int count = row_stretches(&work->a, row, parts);
    number *out = work->out + row * work->length;
    int64_t column = 0;
    for (; column + TILE_NUMBERS <= work->length; column += TILE_NUMBERS)
        multiply_tile(work, parts, count, column, TILE_VECTORS, LANES, out);
    for (; column + LANES < work->length; column += 2 * LANES)
        multiply_tile(work, parts, count, column, 2, cpu_min(LANES, work->length - column - LANES), out);
    if (column < work->length)
        multiply_tile(work, parts, count, column, 1, work->length - column, out);
}

static void run_share(void *argument, int64_t share) {
    job *work = argument;
    const int64_t rows = work->a.list.rows,
                  end = share_begin(&work->a, cost_before, rows, work->shares, share + 1);
    for (int64_t row = share_begin(&work->a, cost_before, rows, work->shares, share); row < end; row++) {
        if (row % WATCH_ROWS == 0 && opreg_cancelled(work->ctx)) {
            atomic_store(&work->cancelled, true);
            return;
        }
        multiply_row(work, row);
    }
}

static opreg_status spmm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                         opreg_tensor *out) {
    job work = {
        .ctx = ctx, .b = opreg_tensor_data(b), .out = opreg_tensor_data(out), .length = b->shape[1] * PARTS};
    OPREG_TRY(CPU_NAME(cpu_matrix_view)(ctx, a, &work.a));
    if (b->shape[1] == 1) {
        product column = {.a = work.a, .x = work.b, .out = work.out};
        CPU_NAME(cpu_product_plan)(ctx, &column);
        return CPU_NAME(cpu_product_run)(ctx, &column);
    }
    const int64_t vectors = cpu_min(cpu_groups(work.length, LANES), THREAD_PRODUCTS);
    work.shares = cpu_parts(ctx, cost_before(&work.a, a->shape[0]) * vectors, THREAD_PRODUCTS);
    cpu_parallel(ctx, work.shares, run_share, &work);
    return atomic_load(&work.cancelled) ? OPREG_CANCELLED : OPREG_OK;
}

static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                            opreg_tensor *out) {
    (void)out;
    CPU_NAME(cpu_matrix_prepare)(ctx, a, b->shape[1] == 1 ? CPU_NAME(cpu_product_block)(ctx) : 0);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(spmm, CPU_DTYPES, spmm, .format = OPREG_MATRIX_FORMATS,
                       .prepare = OPREG_HOOK(spmm, prepare)))
