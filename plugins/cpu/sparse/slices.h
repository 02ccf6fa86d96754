// A copy of a constant CSR matrix in slices of rows, laid out so that each lane of a vector sums one row.
//
// A slice is a series of steps, each a vector of values, with zeros where a row has no entry. The slices of a
// window cover its rows, in any order. Sorting rows by length within a window is SELL-C-sigma (Kreutzer and
// others, "A unified sparse matrix data format for efficient general sparse matrix-vector multiplication",
// 2014).
#ifndef CPU_SPARSE_SLICES_H
#define CPU_SPARSE_SLICES_H

#include "items.h"

enum { SLICE_ROWS = VECTOR_ITEMS, TALL_VECTORS = 4, TALL_ROWS = TALL_VECTORS * SLICE_ROWS };

/// x is prefetched for the column this far ahead, so a copy has room for as many more.
enum { AHEAD_COLUMNS = 64 };

typedef enum slice_kind {
    SLICE_SORTED,   ///< Any rows of like length. Each step has a column for each row.
    SLICE_GATHERED, ///< The same, for neighbouring rows.
    SLICE_DIAGONAL, ///< Each step has one column, for the first row; each other row has the next.
    SLICE_TALL,     ///< The same, with TALL_VECTORS vectors in each step.
    SLICE_ACROSS,   ///< One long row, spread over all lanes.
    SLICE_PLAIN,    ///< One row that is longer still. It has no steps, and is read from the CSR matrix.
} slice_kind;

typedef struct slice {
    uint8_t kind, steps;
    /// Within the window. Only a sorted slice has more than one, and its unused lanes repeat the first.
    uint16_t rows[SLICE_ROWS];
} slice;

/// Each field but the last two counts what the windows before have.
typedef struct window {
    int64_t rows, slices, vectors, column_bytes;
    int64_t cost; ///< Of multiplying, in entries of the plain kernel.
    int32_t base; ///< Its columns count from this one.
    bool narrow;  ///< They are uint16, not int32.
} window;

typedef struct sliced {
    int64_t count;
    window *windows; ///< One more than `count`, whose last has the totals.
    slice *slices;
    number *values;
    char *columns;
} sliced;

/// A copy in one allocation, released with free. NULL where it would not be faster, or memory ran out. A
/// window has at most `block` rows, or else TALL_ROWS.
sliced *CPU_NAME(cpu_slices_create)(const opreg_context *ctx, const csr *a, int64_t block);

/// Sets `sums` to the elements of a x in the rows of one window.
void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, const window *part,
                               number *sums);

#endif
