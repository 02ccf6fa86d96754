// Products of a few rows with a matrix whose columns are adjacent: vectors run along k.
#include "block.h"
#include "lanes.h"

enum {
#ifdef CPU_FOR_INTEGER
    DOT_ROWS = 1,
#else
    DOT_ROWS = OPREG_VECTOR_REGISTERS >= 32 ? 4 : 2,
#endif
    DOT_COLUMNS = 4,
    /// A lone dot product has this many sums, to hide the latency of each addition.
    LONE_SUMS = 4,
};

typedef vec dot_sums[DOT_ROWS][DOT_COLUMNS];

OPREG_INLINE void add_products(const block *work, const number *a, const element *b, dot_sums sums, int rows,
                               int columns, bool whole, int64_t count) {
    vec left[DOT_ROWS];
    OPREG_UNROLL
    for (int i = 0; i < rows; i++)
        left[i] = vec_load_either(whole, a + i * work->a.down, count);
    OPREG_UNROLL
    for (int j = 0; j < columns; j++) {
        if (rows > 1 && columns > 1) // One row is bound by loads, which prefetches would delay.
            prefetch(b + j * work->b.across, columns * work->b.across * (int64_t)sizeof *b);
        vec right = vec_read_either(whole, b + j * work->b.across, count);
        OPREG_UNROLL
        for (int i = 0; i < rows; i++)
            sums[i][j] = vec_fma(left[i], right, sums[i][j]);
    }
}

/// The sum of products over as many whole groups of LONE_SUMS vectors as `count` holds.
OPREG_INLINE vec lone_dot(const number *a, const element *b, int64_t count) {
    vec sums[LONE_SUMS] = {{0}};
    for (int64_t l = 0; l + LONE_SUMS * LANES <= count; l += LONE_SUMS * LANES) {
        OPREG_UNROLL
        for (int i = 0; i < LONE_SUMS; i++)
            sums[i] = vec_fma(vec_load(a + l + i * LANES), vec_read(b + l + i * LANES), sums[i]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// `rows` and `columns` are constants in each use, so that `sums` is registers.
OPREG_INLINE void multiply_group(const block *work, int64_t row, int64_t column, int rows, int columns) {
    const number *a = (const number *)work->a.data + row * work->a.down;
    const element *b = (const element *)work->b.data + column * work->b.across;
    dot_sums sums;
    OPREG_UNROLL
    for (int i = 0; i < rows * columns; i++)
        sums[i / columns][i % columns] = (vec){0};
    int64_t l = 0, k = work->k;
    if (rows * columns == 1) {
        sums[0][0] = lone_dot(a, b, k);
        l = k - k % (LONE_SUMS * LANES);
    }
    for (; l + LANES <= k; l += LANES)
        add_products(work, a + l, b + l, sums, rows, columns, true, LANES);
    if (l < k)
        add_products(work, a + l, b + l, sums, rows, columns, false, k - l);
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        number *c = (number *)work->c.data + (row + i) * work->c.down + column;
        OPREG_UNROLL
        for (int j = 0; j < columns; j++)
            c[j] = (work->add ? c[j] : 0) + vec_sum(sums[i][j]);
    }
}

/// Some columns of b stay in the first-level cache while the rows of a pass by.
OPREG_INLINE void multiply_columns(const block *work, int64_t column, int columns) {
    for (int64_t row = 0; row < work->m; row += DOT_ROWS) {
        OPREG_UNROLL
        for (int rows = 1; rows <= DOT_ROWS; rows++)
            if (cpu_min(work->m - row, DOT_ROWS) == rows)
                multiply_group(work, row, column, rows, columns);
    }
}

block_kernel CPU_NAME(cpu_block_dots);

void CPU_NAME(cpu_block_dots)(const block *work) {
    const block own = *work; // Stores to c cannot change this one.
    int64_t column = 0;
    for (; column + DOT_COLUMNS <= own.n; column += DOT_COLUMNS)
        multiply_columns(&own, column, DOT_COLUMNS);
    for (; column < own.n; column++)
        multiply_columns(&own, column, 1);
}

CPU_NO_KERNELS
