// A sparse matrix of any format, as the products read it.
#ifndef CPU_SPARSE_MATRIX_H
#define CPU_SPARSE_MATRIX_H

#include "bands.h"
#include "slices.h"

#include <opreg/kit/sparse.h>

/// The sum of `list`, `table` and `bands`, any of which may be absent.
typedef struct matrix {
    csr list;     ///< CSR, or COO with starts found for it. Where it is absent, it has only its shape.
    csr table;    ///< ELL.
    banded bands; ///< Present if its `bands` are.
    /// A prepared call may keep `list` in one of these layouts too.
    const banded *diagonals;
    const sliced *slices;
} matrix;

/// The ELL or COO `parts` of `a`, or those of CSR, without their starts.
static inline csr entries_of_parts(const opreg_sparse *a, const opreg_tensor *parts) {
    return (csr){a->shape[0],
                 a->shape[1],
                 opreg_tensor_data(&parts[0]),
                 opreg_tensor_data(&parts[1]),
                 NULL,
                 parts[1].dtype == OPREG_INT64,
                 parts[0].rank == 2 ? parts[0].shape[1] : 0};
}

/// Views `a`, with what cpu_matrix_prepare kept, or else with the help of scratch memory.
opreg_status CPU_NAME(cpu_matrix_view)(opreg_context *ctx, const opreg_sparse *a, matrix *view);

/// For a prepare hook: keeps what speeds up the products of `a`, if that is constant. Products with vectors
/// name the rows that they take at once in `block`, and others give 0. Without memory, it keeps less.
void CPU_NAME(cpu_matrix_prepare)(opreg_context *ctx, const opreg_sparse *a, int64_t block);

/// The work of the rows before `row` as they lie, in entries.
static inline int64_t cost_before(const matrix *a, int64_t row) {
    return (a->list.starts ? csr_start(&a->list, row) : 0) +
           (ROW_ENTRIES + a->table.slots + a->bands.count) * row;
}

/// Where share number `share` begins, if `count` units are cut into `shares` of equal cost.
static inline int64_t share_begin(const matrix *a, int64_t (*cost)(const matrix *, int64_t), int64_t count,
                                  int64_t shares, int64_t share) {
    if (share == 0 || share == shares)
        return share == 0 ? 0 : count;
    const int64_t wanted = cost(a, count) / shares * share;
    int64_t low = 0, high = count;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(cost(a, middle) < wanted ? &low : &high) = middle;
    }
    return wanted - cost(a, low) < cost(a, high) - wanted ? low : high;
}

#endif
