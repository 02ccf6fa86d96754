// The register micro-kernel: a tile of c is summed from rows of b, each scaled by one element of a.
//
// The including file gets the block kernel `tiles`, and defines `tile_step`.
#ifndef CPU_LINALG_TILE_H
#define CPU_LINALG_TILE_H

#include "block.h"
#include "lanes.h"

/// `sums` plus the product of `*a` and each lane of `b`.
OPREG_INLINE vec tile_step(const number *a, vec b, vec sums);

/// A tile's sums, one row of b and one element of a fill the registers. Without FMA a product needs one too;
/// on NEON, compilers keep all of a column of a in registers.
enum {
#ifdef CPU_FOR_INTEGER
    TILE_ROWS = 2,
    TILE_VECTORS = 2,
#else
    TILE_ROWS = OPREG_VECTOR_FUSED ? 6 : 4,
    TILE_VECTORS = OPREG_VECTOR_REGISTERS < 32 ? 2
                   : OPREG_VECTOR_BYTES > 16   ? 4
                                               : 3,
#endif
    PANEL_WIDTH = TILE_VECTORS * LANES,
};

/// Where a tile's operands lie. Its last vector has `last` lanes.
typedef struct tile {
    const number *a, *b;
    number *c;
    int64_t last, column;
} tile;

typedef vec tile_sums[TILE_ROWS][TILE_VECTORS];

/// Once for each cache line. A tile of one row is bound by loads, which prefetches would delay.
OPREG_INLINE bool is_prefetched(int rows, int vector, bool whole) {
    return whole && rows > 1 && vector * OPREG_VECTOR_BYTES % CPU_CACHE_LINE == 0;
}

/// Steps from row to row: given each vector's address, compilers work them all out early, and spill them.
OPREG_INLINE void store_tile(const block *work, tile at, tile_sums sums, int rows, int vectors, bool whole) {
    const int64_t down = work->c.down;
    if (work->add || work->bias) {
        const number *c = work->add ? at.c : (const number *)work->bias + at.column;
        const int64_t step = work->add ? down : 0;
        OPREG_UNROLL
        for (int i = 0; i < rows; i++, c += i < rows ? step : 0) {
            OPREG_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] += vec_load_either(whole || j < vectors - 1, c + j * LANES, at.last);
        }
    }
    OPREG_UNROLL
    for (int i = 0; i < rows; i++, at.c += i < rows ? down : 0) {
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            if (whole || j < vectors - 1)
                vec_store(at.c + j * LANES, sums[i][j]);
            else
                vec_store_part(at.c + j * LANES, at.last, sums[i][j]);
    }
}

/// Adds the product of a column of a, which is `index` past each of `a_rows`, and a row of b.
OPREG_INLINE void add_step(const block *work, tile at, const number *const *a_rows, int64_t index,
                           tile_sums sums, int rows, int vectors, bool whole) {
    vec row[TILE_VECTORS];
    OPREG_UNROLL
    for (int j = 0; j < vectors; j++) {
        if (is_prefetched(rows, j, whole))
            prefetch(at.b + j * LANES, work->ahead);
        row[j] = vec_load_either(whole || j < vectors - 1, at.b + j * LANES, at.last);
    }
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[i][j] = tile_step(&a_rows[i][index], row[j], sums[i][j]);
    }
}

/// `rows`, `vectors` and `whole` are constants in each use, so that `sums` is registers. So is `fetches`,
/// with which it prefetches from `wanted` on.
OPREG_INLINE void multiply_tile(const block *work, tile at, int rows, int vectors, bool whole, bool fetches,
                                const char *wanted) {
    tile_sums sums;
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++) {
            sums[i][j] = (vec){0};
            if (is_prefetched(rows, j, whole))
                prefetch(at.c + i * work->c.down, j * OPREG_VECTOR_BYTES);
        }
    }
    // One index counts the steps and moves along every row of a. Where another thread shares the core, each
    // instruction of this loop counts.
    const int64_t across = fetches ? 1 : work->a.across, length = work->k * across;
    const number *ends[TILE_ROWS];
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        ends[i] = at.a + i * work->a.down + length;
        __asm__("" : "+r"(ends[i])); // Or compilers derive it from the first row's again in every step.
    }
    const int64_t pace = fetches ? work->later->pace : 0;
    for (int64_t index = -length, away = 0; index != 0; index += across, at.b += work->b.down, away += pace) {
        if (fetches)
            prefetch_far(wanted, away);
        add_step(work, at, ends, index, sums, rows, vectors, whole);
    }
    store_tile(work, at, sums, rows, vectors, whole);
}

/// A whole tile that takes its share of the forecast. Out of line, it has registers enough for that.
static __attribute__((noinline)) void multiply_and_fetch(const block *work, tile at) {
    forecast *later = work->later;
    const char *wanted = later->panel + later->done;
    later->done += work->k * later->pace;
    if (later->done >= later->panel_bytes && --later->panels > 0) {
        later->done = 0;
        later->panel += later->pitch;
    }
    multiply_tile(work, at, TILE_ROWS, TILE_VECTORS, true, true, wanted);
}

OPREG_INLINE void prefetch_row_of_a(const block *work, int64_t row) {
    for (int64_t l = 0; l < work->k; l += CPU_CACHE_LINE / sizeof(number))
        prefetch(work->a.data, (row * work->a.down + l) * (int64_t)sizeof(number));
}

/// `rows` rows of c from `first` on. Those rows of a stay in the first-level cache while b streams past.
OPREG_INLINE void multiply_strip(const block *work, int64_t first, int rows) {
    tile at = {(const number *)work->a.data + first * work->a.down, (const number *)work->b.data,
               (number *)work->c.data + first * work->c.down, LANES, 0};
    int64_t left = work->n, next = first + rows;
    for (; left >= PANEL_WIDTH; left -= PANEL_WIDTH, at.column += PANEL_WIDTH) {
        if (work->far_a && next < first + rows + TILE_ROWS) // The next strip arrives a row for each tile.
            prefetch_row_of_a(work, next++);
        if (rows == TILE_ROWS && work->later && work->later->panels > 0)
            multiply_and_fetch(work, at);
        else
            multiply_tile(work, at, rows, TILE_VECTORS, true, false, NULL);
        at.b += work->panel_step;
        at.c += PANEL_WIDTH;
    }
    if (left == 0)
        return;
    at.last = ((left - 1) & (LANES - 1)) + 1;
    OPREG_UNROLL
    for (int vectors = 1; vectors <= TILE_VECTORS; vectors++)
        if (left - at.last == (vectors - 1) * LANES)
            multiply_tile(work, at, rows, vectors, false, false, NULL);
}

static void multiply_strips(const block *work) {
    for (int64_t first = 0, height; first < work->m; first += height) {
        // Two strips of middling height hide latency better than a full one and a thin one.
        int64_t left = work->m - first;
        height = left >= 2 * TILE_ROWS ? TILE_ROWS : left > TILE_ROWS ? (left + 1) / 2 : left;
        OPREG_UNROLL
        for (int rows = 1; rows <= TILE_ROWS; rows++)
            if (height == rows)
                multiply_strip(work, first, rows);
    }
}

static void tiles(const block *work) {
    if (!work->by_panels) {
        multiply_strips(work);
        return;
    }
    block panel = *work;
    for (int64_t j = 0; j < work->n; j += PANEL_WIDTH) {
        panel.n = cpu_min(work->n - j, PANEL_WIDTH);
        panel.b.data = work->b.data + j * (int64_t)sizeof(number);
        panel.c.data = work->c.data + j * (int64_t)sizeof(number);
        panel.bias = work->bias ? work->bias + j * (int64_t)sizeof(number) : NULL;
        multiply_strips(&panel);
    }
}

#endif
