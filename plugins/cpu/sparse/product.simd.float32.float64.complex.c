// Cuts a matrix times a vector into shares of equal work, and those into blocks.
#include "product.h"
#include "parallel.h"

#include <stdatomic.h>

enum {
    DEFAULT_BLOCK = 1024,
    /// The entries that repay waking a thread.
    THREAD_ENTRIES = 2000,
    /// Beyond the caches, each thread has this many shares, and one that ends early takes another's.
    THREAD_SHARES = 8,
    /// An entry of a band takes this fraction of a plain one's time.
    BAND_SPEED = 3,
    /// Shares of rows begin at multiples of this many, so that they write whole cache lines.
    UNIT_ROWS = CPU_CACHE_LINE / ITEM_BYTES,
};

typedef struct job {
    const opreg_context *ctx;
    const product *work;
    atomic_int_fast64_t next_share;
    atomic_bool cancelled;
} job;

int64_t CPU_NAME(cpu_product_block)(const opreg_context *ctx) {
    const int64_t rows = opreg_parameter(ctx, "block", DEFAULT_BLOCK);
    return cpu_min(cpu_max(rows, UNIT_ROWS), MOST_BLOCK) / UNIT_ROWS * UNIT_ROWS;
}

static int64_t cost_before_unit(const matrix *a, int64_t unit) {
    return cost_before(a, cpu_min(unit * UNIT_ROWS, a->list.rows));
}

static int64_t cost_before_window(const matrix *a, int64_t index) {
    return a->slices->windows[index].cost;
}

void CPU_NAME(cpu_product_plan)(const opreg_context *ctx, product *work) {
    const matrix *a = &work->a;
    const int64_t entries = cost_before(a, a->list.rows);
    const int64_t cost = a->slices                        ? cost_before_window(a, a->slices->count)
                         : a->diagonals || a->bands.bands ? entries / BAND_SPEED
                                                          : entries;
    work->block_rows = a->slices || a->list.rows <= UNIT_ROWS ? UNIT_ROWS : CPU_NAME(cpu_product_block)(ctx);
    work->threads = cpu_parts(ctx, cost * PARTS, THREAD_ENTRIES);
    const bool is_far = work->threads > 1 && entries > work->threads * CACHED_ENTRIES;
    work->shares = is_far ? work->threads * THREAD_SHARES : work->threads;
}

/// It may say so of infinities too, and of numbers whose sum overflows.
static bool has_nan(const number *sums, int64_t count) {
    const int64_t rest = count * PARTS % LANES, whole = count * PARTS - rest;
    vec_mask any = vec_is_nan(vec_load_part(sums + whole, rest, (vec){0}));
    int64_t i = 0;
    for (; i + 4 * LANES <= whole; i += 4 * LANES)
        any |= vec_is_nan((vec_load(sums + i) + vec_load(sums + i + LANES)) +
                          (vec_load(sums + i + 2 * LANES) + vec_load(sums + i + 3 * LANES)));
    for (; i < whole; i += LANES)
        any |= vec_is_nan(vec_load(sums + i));
    return vec_bits(any) != 0;
}

/// `slices` is the block's window, if the matrix has such.
static void sum_block(const matrix *a, const number *x, const window *slices, const block *part) {
    if (a->bands.bands != NULL) {
        CPU_NAME(cpu_bands_rows)(&a->bands, x, part->first, part->count, part->sums);
        return;
    }
    if (slices != NULL)
        CPU_NAME(cpu_slices_rows)(a->slices, &a->list, x, slices, part->sums);
    else if (a->diagonals != NULL)
        CPU_NAME(cpu_bands_rows)(a->diagonals, x, part->first, part->count, part->sums);
    // A NaN may come of a copy's padding that met an infinity or NaN in x. The matrix itself has no padding.
    if ((slices != NULL || a->diagonals != NULL) && !has_nan(part->sums, part->count))
        return;
    if (a->list.starts != NULL)
        CPU_NAME(cpu_csr_rows)(&a->list, x, part->first, part->count, part->sums);
    else
        memset(part->sums, 0, (size_t)(part->count * ITEM_BYTES));
    if (a->table.slots > 0)
        CPU_NAME(cpu_ell_add_rows)(&a->table, x, part->first, part->count, part->sums);
}

/// The first row of a share. With slices, `first` gets its first window.
static int64_t first_row(const product *work, int64_t share, const window **first) {
    const matrix *a = &work->a;
    if (a->slices != NULL) {
        *first =
            a->slices->windows + share_begin(a, cost_before_window, a->slices->count, work->shares, share);
        return (*first)->rows;
    }
    const int64_t units = cpu_groups(a->list.rows, UNIT_ROWS);
    return cpu_min(a->list.rows, UNIT_ROWS * share_begin(a, cost_before_unit, units, work->shares, share));
}

/// False if the call is cancelled.
static bool run_share(const opreg_context *ctx, const product *work, int64_t share) {
    _Alignas(OPREG_ALIGNMENT) number sums[MOST_BLOCK * PARTS];
    const window *slices = NULL;
    const int64_t end = first_row(work, share + 1, &slices);
    for (block part = {share, first_row(work, share, &slices), 0, NULL, false}; part.first < end;
         part.first += part.count) {
        if (opreg_cancelled(ctx))
            return false;
        part.count = slices ? slices[1].rows - part.first : cpu_min(work->block_rows, end - part.first);
        part.sums = work->take ? sums : work->out + part.first * PARTS;
        part.is_last = part.first + part.count == end;
        sum_block(&work->a, work->x, slices, &part);
        if (work->take != NULL)
            work->take(work->argument, &part);
        if (slices != NULL)
            slices++;
    }
    return true;
}

/// No result depends on which thread takes a share.
static void run_thread(void *argument, int64_t thread) {
    job *all = argument;
    const product *work = all->work;
    for (int64_t share = thread; share < work->shares;) {
        if (!run_share(all->ctx, work, share)) {
            atomic_store(&all->cancelled, true);
            return;
        }
        share = work->shares > work->threads ? atomic_fetch_add(&all->next_share, 1) : work->shares;
    }
}

opreg_status CPU_NAME(cpu_product_run)(const opreg_context *ctx, const product *work) {
    if (work->threads == 1)
        return run_share(ctx, work, 0) ? OPREG_OK : OPREG_CANCELLED;
    job all = {ctx, work, work->threads, false};
    cpu_parallel(ctx, work->threads, run_thread, &all);
    return atomic_load(&all.cancelled) ? OPREG_CANCELLED : OPREG_OK;
}

CPU_NO_KERNELS
