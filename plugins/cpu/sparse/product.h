// Computes a matrix times a vector on threads, and hands it on in blocks while they are in the first cache.
#ifndef CPU_SPARSE_PRODUCT_H
#define CPU_SPARSE_PRODUCT_H

#include "matrix.h"

/// Some neighbouring elements of a x. The blocks of a share come in order, on one thread.
typedef struct block {
    int64_t share, first, count;
    number *sums; ///< They may be overwritten.
    bool is_last; ///< Of its share.
} block;

typedef struct product {
    matrix a;
    const number *x;
    int64_t block_rows; ///< From cpu_product_block.
    int64_t threads, shares;
    /// Each block goes to `take`, or where that is NULL, is summed straight into its place in `out`.
    void (*take)(const void *argument, const block *part);
    const void *argument;
    number *out;
} product;

/// The launch parameter "block": how many rows are summed at once.
int64_t CPU_NAME(cpu_product_block)(const opreg_context *ctx);

/// Sets `block_rows`, `threads` and `shares`, given `a`.
void CPU_NAME(cpu_product_plan)(const opreg_context *ctx, product *work);

opreg_status CPU_NAME(cpu_product_run)(const opreg_context *ctx, const product *work);

#endif
