// What each instruction set supplies for matrix products: the work on one block.
#ifndef CPU_LINALG_BLOCK_H
#define CPU_LINALG_BLOCK_H

#include "cpu.h"

/// Rows of b that are copied across all panels at once, while the next as many are prefetched.
enum { PACK_ROWS = 8 };

/// Rows of b that are read side by side when a has a row or two.
enum { SWEEP_DEPTH = 8 };

/// Element (i, j) lies `i * down + j * across` elements after `data`.
typedef struct matrix {
    char *data;
    int64_t down, across;
} matrix;

/// The next block of b, as `panels` runs of memory: its rows, or the panels that were packed beforehand.
/// Tiles prefetch it at an even pace as they work, since a burst would stall them.
typedef struct forecast {
    const char *panel;
    int64_t panels, panel_bytes, pitch;
    int64_t pace; ///< Bytes for each step along k.
    int64_t done; ///< Bytes of this panel.
} forecast;

/// c = a b, or with `add` c += a b, where a is m x k and b is k x n. The elements of c's rows are adjacent.
typedef struct block {
    int64_t m, n, k;
    matrix a, b, c;
    int64_t panel_step; ///< Elements from the start of one panel of b's columns to that of the next.
    bool add;
    bool by_panels;   ///< All of a meets each panel in turn: for a few rows, and a b that comes from memory.
    bool far_a;       ///< a comes from memory, and its rows are adjacent, so they are worth prefetching.
    int64_t ahead;    ///< Bytes from the part of b that is being read to that which is worth prefetching.
    const char *bias; ///< For `tiles` without `add`: NULL, or n adjacent numbers that each row of c gets too.
    forecast *later;  ///< NULL, or for an a whose rows are adjacent.
} block;

typedef void block_kernel(const block *work);
typedef void block_adder(const matrix *from, int64_t rows, int64_t columns, const matrix *to);

typedef struct block_kernels {
    int64_t size; ///< Bytes in an accumulator, and in each element of a block.
    int64_t lanes;
    int64_t tile_rows, panel_width;
    /// For an a whose `across` is not 0, and a b whose rows are adjacent within each panel.
    block_kernel *tiles;
    /// For an a whose rows, and a b whose columns, are adjacent.
    block_kernel *dots;
    /// to += from. The rows of `to` are adjacent, and those of `from` too unless its `across` is 0.
    block_adder *add;
} block_kernels;

/// Copies between a tensor's elements and the accumulators' type, whose side always has adjacent rows.
/// `load` may write on to the end of the last vector of each row.
typedef struct block_copies {
    void (*load)(const matrix *from, int64_t rows, int64_t columns, const matrix *to);
    void (*store)(const matrix *from, int64_t rows, int64_t columns, const matrix *to);
    /// Optional kernels for a few rows of a. They read b where it lies, in the tensor's own elements. Its
    /// columns are adjacent for `dots`, and its rows for `sweep`, which takes a k of at most SWEEP_DEPTH.
    block_kernel *dots, *sweep;
} block_copies;

static inline matrix matrix_at(matrix whole, int64_t row, int64_t column, int64_t size) {
    return (matrix){whole.data + (row * whole.down + column * whole.across) * size, whole.down, whole.across};
}

static inline matrix matrix_transposed(matrix whole) {
    return (matrix){whole.data, whole.across, whole.down};
}

#endif
