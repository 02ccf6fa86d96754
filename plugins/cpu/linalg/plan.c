// Chooses a product's kernel, its block sizes, what to pack, and how threads share it.
#include "product.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /// The longest chain of additions in a register. Its rounding error is about 2 epsilons (RMS).
    BLOCK_DEPTH = 256,
    /// In pairs: the words of a block, whose rounding error is nothing beside a half type's, and a small
    /// stage.
    PAIRED_DEPTH = 512,
    PAIRED_STAGE_ROWS = 32,
    /// The bounds of a packed block of b.
    LEAST_B_BYTES = 256 * 1024,
    MOST_B_BYTES = 512 * 1024,
    PAIRED_B_BYTES = 1024 * 1024,
    /// Rows of a that are packed at once: a multiple of every tile's height.
    BLOCK_ROWS = 96,
    /// Rows of the result that are staged at once. b is packed again for each stage.
    STAGE_ROWS = 5 * BLOCK_ROWS,
    /// Blocks whose results are added one after another.
    SPAN_BLOCKS = 64,
    /// An operand no larger than this stays in cache however it is laid out.
    SMALL_BYTES = 32 * 1024,
    /// The widest block, along a row of b.
    ROW_BYTES = 16 * 1024,
    /// Up to this many rows of a, b is swept in SWEEP_DEPTH rows at once, which the hardware prefetches.
    SWEEP_ROWS = 2,
    /// Up to this many, a b of a half type is widened in registers, once for each row, rather than packed.
    HALF_ROWS = 4,
    /// Pairs need at least this many columns, and terms in each sum.
    PAIRED_SIZE = 16,
    /// Up to this many, b is still read where it lies, in panels of this depth.
    STREAM_ROWS = BLOCK_ROWS,
    STREAM_DEPTH = 128,
    /// Rows that are a multiple of this many bytes apart compete for few of a cache's sets.
    CROWDED_STRIDE = 8192,
    /// How far ahead b is prefetched: bytes where it is packed, and rows where it is one panel.
    PACKED_AHEAD = 512,
    NARROW_AHEAD_ROWS = 16,
    /// The dot kernel takes up to this many rows of a, and blocks of these many vectors and columns.
    DOT_ROWS = 24,
    DOT_VECTORS = 128,
    DOT_COLUMNS = 32,
    /// Moving a vector between memory and cache takes as long as this many multiplications.
    MOVE_COST = 6,
    /// The multiplications of vectors that repay waking a thread.
    THREAD_COST = 10000,
    /// With this many matrices for each thread, an uneven share wastes little.
    EVEN_BATCH = 8,
    /// Block sizes from the settings are kept below this.
    LARGEST_BLOCK = 1 << 14,
};

static bool is_small(const product *work, int64_t rows, int64_t columns) {
    return (double)rows * (double)columns * (double)work->size <= SMALL_BYTES;
}

static bool wants_dots(const product *work) {
    const matrix *b = &work->first.b;
    if (work->prepacked || work->pairs || work->form == PARTS_ACROSS)
        return false;
    // Each result costs a sum across a vector, which a short k repays only for few rows.
    return work->n == 1 ||
           (llabs(b->down) < llabs(b->across) && work->m <= DOT_ROWS && work->k >= 8 * (work->m - 1));
}

static int64_t setting(const opreg_context *ctx, const char *name, int64_t fallback, int64_t multiple) {
    int64_t value = opreg_parameter(ctx, name, fallback);
    return round_up(value < 1 ? fallback : cpu_min(value, LARGEST_BLOCK), multiple);
}

/// The size, at most `limit` and a multiple of `multiple`, that cuts `total` into the fewest and most even
/// parts.
static int64_t even_block(int64_t total, int64_t limit, int64_t multiple) {
    return total <= limit ? limit : round_up(cpu_groups(total, cpu_groups(total, limit)), multiple);
}

static void choose_dot_blocks(const product *work, plan *how) {
    how->dots = true;
    how->pack_a = how->pack_a || work->first.a.across != 1;
    how->pack_b = work->scattered || work->first.b.down != 1 || !work->copies->dots;
    how->kernel = how->pack_b ? work->kernels->dots : work->copies->dots;
    how->block_depth = DOT_VECTORS * work->kernels->lanes;
    if (how->pack_b)
        how->block_columns = DOT_COLUMNS;
}

static int64_t few_rows(const product *work) {
    return work->size == work->kernels->size ? 1 : HALF_ROWS;
}

static bool wants_sweep(const product *work) {
    return work->copies->sweep && !work->prepacked && !work->pairs && work->first.b.across == 1 &&
           work->m <= few_rows(work) && work->n > work->kernels->panel_width &&
           !is_small(work, work->k, work->n);
}

static void choose_sweep_blocks(const product *work, plan *how) {
    how->kernel = work->copies->sweep;
    how->pack_b = false;
    how->block_depth = SWEEP_DEPTH;
}

/// For a large b with adjacent rows, of which too little use is made to repay packing it.
static void choose_stream_blocks(const product *work, plan *how) {
    int64_t width = work->kernels->panel_width * work->kernels->size;
    if (work->n <= work->kernels->panel_width) {
        how->ahead = NARROW_AHEAD_ROWS * work->first.b.down * work->size;
    } else if (work->m <= SWEEP_ROWS) {
        how->block_depth = SWEEP_DEPTH;
    } else {
        how->by_panels = true;
        how->ahead = 2 * width;
        how->block_depth = work->first.b.down * work->size % CROWDED_STRIDE ? STREAM_DEPTH : STREAM_DEPTH / 2;
    }
}

typedef struct caches {
    int64_t first, second; ///< Bytes of data.
} caches;

/// Where the C library cannot tell, usual sizes.
static caches cache_sizes(void) {
    static _Atomic int64_t first, second;
    if (second == 0) {
        int64_t found[2] = {0, 0};
#ifdef _SC_LEVEL2_CACHE_SIZE
        found[0] = sysconf(_SC_LEVEL1_DCACHE_SIZE);
        found[1] = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
        first = found[0] > 0 ? found[0] : SMALL_BYTES;
        second = found[1] > 0 ? found[1] : 2 * MOST_B_BYTES;
    }
    return (caches){first, second};
}

/// A panel that overruns the first-level cache evicts the tile's rows of a and c. Where only one of half the
/// depth fits, that is 5% faster.
static int64_t packed_depth(const product *work, caches sizes) {
    const int64_t panel_bytes = BLOCK_DEPTH * work->kernels->panel_width * work->kernels->size;
    if (work->pairs)
        return PAIRED_DEPTH;
    return panel_bytes / 2 < sizes.first && sizes.first <= panel_bytes && panel_bytes > SMALL_BYTES
               ? BLOCK_DEPTH / 2
               : BLOCK_DEPTH;
}

static void choose_packed_blocks(const opreg_context *ctx, const product *work, plan *how) {
    const block_kernels *kernels = work->kernels;
    const caches sizes = cache_sizes();
    int64_t depth = setting(ctx, "block_depth", packed_depth(work, sizes), work->pairs ? kernels->lanes : 2);
    how->block_depth = even_block(work->k, depth, depth % kernels->lanes ? 2 : kernels->lanes);
    // A packed block of b stays in the second-level cache while all of a passes by, so it gets half of that.
    const int64_t bytes =
        cpu_min(cpu_max(sizes.second / 2, LEAST_B_BYTES), work->pairs ? PAIRED_B_BYTES : MOST_B_BYTES);
    int64_t column_bytes = cpu_min(how->block_depth, work->k) * kernels->size;
    int64_t columns = cpu_min(bytes / column_bytes, how->block_columns);
    how->block_columns = setting(ctx, "block_columns", columns, kernels->panel_width);
    how->pack_b = !work->prepacked;
    how->foresees = sizes.second >= 4 * bytes && !work->pairs && (how->pack_a || work->first.a.across == 1) &&
                    work->first.b.across == 1 && !work->scattered;
    how->far_a = !how->pack_a && !is_small(work, work->m, work->k);
    how->ahead = work->m > SWEEP_ROWS ? PACKED_AHEAD : 0;
}

static void choose_blocks(const opreg_context *ctx, const product *work, plan *how) {
    bool converts = work->size != work->kernels->size, b_adjacent = work->first.b.across == 1;
    how->pack_a = converts || work->form != NOT_COMPLEX || work->first.a.across == 0;
    how->pack_b = !work->prepacked && (converts || work->scattered);
    how->block_rows = BLOCK_ROWS;
    how->block_depth = BLOCK_DEPTH;
    how->block_columns = ROW_BYTES / work->kernels->size;
    if (wants_dots(work)) {
        choose_dot_blocks(work, how);
        return;
    }
    if (wants_sweep(work)) {
        choose_sweep_blocks(work, how);
        return;
    }
    how->kernel = work->kernels->tiles;
    how->pack_a = how->pack_a || (work->first.a.across != 1 && !is_small(work, work->m, work->k));
    how->pack_b = how->pack_b || !b_adjacent;
    if (is_small(work, work->k, work->n))
        return;
    if (!work->prepacked && !work->pairs && b_adjacent && work->m <= (how->pack_b ? SWEEP_ROWS : STREAM_ROWS))
        choose_stream_blocks(work, how);
    else
        choose_packed_blocks(ctx, work, how);
}

bool cpu_product_gains_by_prepacking(const product *work) {
    // A swapped x2 is the small operand, and a narrow one would be mostly padding.
    if (work->swapped || work->n < work->kernels->panel_width)
        return false;
    // A tile of one row waits for its own sums, and widened panels would be twice the bytes to read.
    if (work->m <= few_rows(work) && (wants_dots(work) || wants_sweep(work)))
        return false;
    return work->size != work->kernels->size || work->first.b.across != 1 ||
           !is_small(work, work->k, work->n);
}

bool cpu_product_gains_by_pairing(const product *work) {
    return work->m > HALF_ROWS && work->n >= PAIRED_SIZE && work->k >= PAIRED_SIZE;
}

static int64_t greatest_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/// The multiplications of vectors, or their like in time, that m x n results take for each step along k.
static double cost_of(const product *work, int64_t m, int64_t n) {
    return ((double)m * (double)n + MOVE_COST * (double)(m + n)) / (double)work->kernels->lanes;
}

/// Threads never wait for each other: each packs what it needs, so their shares should be near square.
static grid choose_grid(const product *work, const plan *how, int64_t threads) {
    grid best = {1, 1, 1, 1};
    double least = cost_of(work, work->m, work->n);
    double worth = least * (double)(work->k + MOVE_COST) * (double)work->count / THREAD_COST;
    threads = worth < (double)threads ? (int64_t)worth : threads;
    if (threads < 2)
        return best;
    best.batch = work->count >= EVEN_BATCH * threads ? threads : greatest_divisor(work->count, threads);
    threads /= best.batch;
    int64_t height = work->kernels->tile_rows, width = how->dots ? 1 : work->kernels->panel_width;
    int64_t strips = cpu_groups(work->m, height), panels = cpu_groups(work->n, width);
    double whole = least;
    for (int64_t rows = 1; rows <= cpu_min(threads, strips); rows++) {
        int64_t columns = cpu_min(threads / rows, panels);
        double cost = cost_of(work, cpu_min(cpu_groups(strips, rows) * height, work->m),
                              cpu_min(cpu_groups(panels, columns) * width, work->n));
        if (cost < least) {
            least = cost;
            best.rows = rows;
            best.columns = columns;
        }
    }
    // A small result with a long k is better cut along k, if it fits in one stage.
    int64_t depth =
        cpu_min(threads, work->k / (how->block_depth > BLOCK_DEPTH ? how->block_depth : BLOCK_DEPTH));
    if (work->count == 1 && work->m <= BLOCK_ROWS && work->n <= cpu_min(how->block_columns, work->k / 8) &&
        whole < least * (double)depth)
        return (grid){1, 1, 1, depth};
    // So is a sweep, whose threads then read whole rows.
    if (work->count == 1 && how->kernel == work->copies->sweep && work->n <= how->block_columns &&
        depth == threads)
        return (grid){1, 1, 1, depth};
    return best;
}

static int64_t buffer_bytes(const product *work, int64_t rows, int64_t columns) {
    return round_up(rows * columns * work->kernels->size, OPREG_ALIGNMENT);
}

plan cpu_product_plan(const opreg_context *ctx, const product *work) {
    plan how = {0};
    choose_blocks(ctx, work, &how);
    how.parts = choose_grid(work, &how, ctx->threads);
    how.span = SPAN_BLOCKS * how.block_depth;
    how.staged = work->size != work->kernels->size || work->form != NOT_COMPLEX ||
                 work->first.c.across != 1 || work->k > how.span || how.parts.depth > 1;
    how.fuses_bias = how.kernel == work->kernels->tiles && !how.staged && !work->swapped;
    // Where one block has all of k, b is packed only once, so a stage may be as small as a strip.
    const bool small_stage = work->pairs && work->k <= how.block_depth && how.parts.depth == 1;
    how.stage_rows = !how.staged   ? work->m
                     : small_stage ? round_up(PAIRED_STAGE_ROWS, work->kernels->tile_rows)
                                   : STAGE_ROWS;
    if (!how.pack_a && !how.pack_b && !how.staged)
        return how;
    int64_t depth = round_up(cpu_min(work->k, how.block_depth), work->kernels->lanes);
    int64_t columns =
        round_up(cpu_min(work->n, how.block_columns), how.dots ? 1 : work->kernels->panel_width);
    int64_t rows = round_up(work->m, work->kernels->tile_rows),
            a_copies = work->pairs ? work->pairs->a_copies : 1;
    how.a_bytes = how.pack_a ? buffer_bytes(work, cpu_min(rows, how.block_rows), a_copies * depth) : 0;
    how.b_bytes = how.pack_b ? buffer_bytes(work, depth, columns) : 0;
    how.stage_bytes = buffer_bytes(work, cpu_min(rows, how.stage_rows), columns);
    how.stages = how.staged;
    for (int64_t spans = cpu_groups(work->k, how.span); spans > 1; spans = cpu_groups(spans, 2))
        how.stages++;
    return how;
}

CPU_NO_KERNELS
