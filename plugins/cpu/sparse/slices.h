// A copy of a constant CSR matrix in slices of rows, laid out so that each lane of a vector sums one row.
//
// A slice is a series of steps, each a vector of values, with zeros where a row has no entry.
#ifndef CPU_SPARSE_SLICES_H
#define CPU_SPARSE_SLICES_H

#include "rows.h"
#include "vec.h"

/// A band is some slices that are summed side by side. It starts at a multiple of its height, and its
/// first slice describes it.
enum { SLICE_ROWS = LANES / PARTS, BAND_SLICES = 4, BAND_ROWS = BAND_SLICES * SLICE_ROWS };

typedef enum slice_kind {
    SLICE_PLAIN,    ///< No steps: the rows are read from the CSR matrix.
    SLICE_DIAGONAL, ///< Each step has one column, for the first row; each other row has the next.
    SLICE_GATHERED, ///< Each step has a column for each row.
    SLICE_BAND,     ///< Diagonal, for the rows of a band: each step has a vector for each of its slices.
} slice_kind;

typedef struct slice {
    int64_t first_vector, first_column; ///< Places in `values` and `columns`.
    int32_t steps;
    slice_kind kind;
} slice;

/// One allocation, released with free.
typedef struct sliced {
    int64_t cost;  ///< Of multiplying, in entries of the plain kernel.
    slice *slices; ///< Rows after the last whole slice are plain.
    number *values;
    int32_t *columns;
} sliced;

/// NULL where the copy would not be faster, or memory ran out.
sliced *CPU_NAME(cpu_slices_create)(const csr *a);

/// As cpu_csr_rows, where `first` is a multiple of BAND_ROWS, and `count` ends a band or the matrix.
void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, int64_t first,
                               int64_t count, number *sums);

#endif
