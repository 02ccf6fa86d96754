// The inputs of opreg-bench-gpu. They are managed, and their values are from 0.5 to 1.5, so that nothing
// cancels and an error can be measured against the result.
#ifndef BENCH_GPU_INPUTS_H
#define BENCH_GPU_INPUTS_H

#include <opreg/opreg.h>

typedef enum matrix_kind {
    NO_MATRIX,
    CSR_STENCIL,    ///< Nine points.
    BANDED_STENCIL, ///< The same bands.
    CSR_POWER_LAW,  ///< Scattered rows, of which the kth longest has a quarter of the columns over k, or 1.
} matrix_kind;

opreg_status draw_tensor(opreg_dtype dtype, int32_t rank, const int64_t *shape, opreg_tensor *tensor);

/// It has a row and a column for each point of a grid, whose sides are powers of two. Indices are int32.
opreg_status draw_matrix(matrix_kind kind, opreg_dtype dtype, int64_t height, int64_t width, opreg_sparse *a);

#endif
