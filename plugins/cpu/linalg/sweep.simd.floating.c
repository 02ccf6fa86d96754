// Products of a few rows with a matrix whose rows are adjacent, and which comes from memory.
//
// SWEEP_DEPTH rows of b are read side by side. Each load instruction moves along a row in long, even strides,
// which the hardware prefetches further ahead than a tile's.
#include "block.h"
#include "lanes.h"

enum { SWEEP_VECTORS = OPREG_VECTOR_REGISTERS < 32 ? 4 : 16 };

/// `depth`, `vectors` and `whole` are constants in each use. Unless `whole`, there are `count` columns.
OPREG_INLINE void sweep_columns(const block *work, const vec *scales, const element *b, number *c, int depth,
                                int vectors, bool whole, int64_t count) {
    vec sums[SWEEP_VECTORS];
    OPREG_UNROLL
    for (int l = 0; l < depth; l++) {
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[j] = vec_fma(scales[l], vec_read_either(whole, b + l * work->b.down + j * LANES, count),
                              l ? sums[j] : (vec){0});
    }
    OPREG_UNROLL
    for (int j = 0; j < vectors; j++) {
        const vec sum = work->add ? vec_load_either(whole, c + j * LANES, count) + sums[j] : sums[j];
        if (whole)
            vec_store(c + j * LANES, sum);
        else
            vec_store_part(c, count, sum);
    }
}

OPREG_INLINE void sweep_row(const block *work, const number *a, const element *b, number *c, int depth,
                            int vectors) {
    vec scales[SWEEP_DEPTH];
    OPREG_UNROLL
    for (int l = 0; l < depth; l++)
        scales[l] = vec_broadcast(a[l * work->a.across]);
    int64_t j = 0;
    for (; j + vectors * LANES <= work->n; j += vectors * LANES)
        sweep_columns(work, scales, b + j, c + j, depth, vectors, true, LANES);
    for (; vectors > 1 && j + LANES <= work->n; j += LANES)
        sweep_columns(work, scales, b + j, c + j, depth, 1, true, LANES);
    if (j < work->n)
        sweep_columns(work, scales, b + j, c + j, depth, 1, false, work->n - j);
}

block_kernel CPU_NAME(cpu_block_sweep);

void CPU_NAME(cpu_block_sweep)(const block *work) {
    for (int64_t i = 0; i < work->m; i++) {
        block own = *work; // Stores to c cannot change this one.
        const number *a = (const number *)own.a.data + i * own.a.down;
        const element *b = (const element *)own.b.data;
        number *c = (number *)own.c.data + i * own.c.down;
        if (own.k == SWEEP_DEPTH)
            sweep_row(&own, a, b, c, SWEEP_DEPTH, SWEEP_VECTORS);
        else
            for (int64_t l = 0; l < own.k; l++, own.add = true)
                sweep_row(&own, a + l * own.a.across, b + l * own.b.down, c, 1, 1);
    }
}

CPU_NO_KERNELS
