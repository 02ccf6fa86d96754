// A copy of a constant CSR matrix in slices of rows, laid out so that each lane of a vector sums one row.
//
// A slice is a series of steps, each a vector of values, with zeros where a row has no entry.
#ifndef CPU_SPARSE_SLICES_H
#define CPU_SPARSE_SLICES_H

#include "rows.h"
#include "vec.h"

enum { SLICE_ROWS = LANES / PARTS };

typedef enum slice_kind {
    SLICE_PLAIN,    ///< No steps: the rows are read from the CSR matrix.
    SLICE_DIAGONAL, ///< Each step has one column, for the first row; each other row has the next.
    SLICE_GATHERED, ///< Each step has a column for each row.
} slice_kind;

typedef struct slice {
    int64_t first_step, first_column; ///< Places in `values` and `columns`.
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

/// As cpu_csr_rows, where `first` is a multiple of SLICE_ROWS.
void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, int64_t first,
                               int64_t count, number *sums);

#endif
