// A batch of matrix products, and the plan by which it is cut into blocks and shared among threads.
#ifndef CPU_LINALG_PRODUCT_H
#define CPU_LINALG_PRODUCT_H

#include "block.h"

/// c = a b.
typedef struct operands {
    matrix a, b, c;
} operands;

/// An axis of the batch, with the bytes between the matrices of each operand.
typedef struct batch_axis {
    int64_t size, a, b, c;
} batch_axis;

/// A complex product runs as a real one, in which b is read as it lies and a has two rows for each of its
/// own.
typedef enum complex_form {
    NOT_COMPLEX,
    PARTS_ACROSS, ///< b has twice the columns. a's rows are its real parts and its imaginary parts.
    PARTS_DOWN,   ///< b has twice the rows. a's rows are (re, -im, ...) and (im, re, ...).
} complex_form;

typedef struct product {
    const block_kernels *kernels;
    const block_copies *copies;
    int64_t size;    ///< Bytes in a tensor's element, or in one part of a complex one. Strides count these.
    int64_t m, n, k; ///< Of the real product.
    operands first;
    complex_form form;
    bool swapped;   ///< a is x2 and b is x1, and all three operands are transposed.
    bool scattered; ///< b is complex, and no strides describe it as a real matrix.
    bool prepacked; ///< b is in panels of k rows, in the accumulators' type.
    int32_t rank;
    int64_t count;
    batch_axis batch[OPREG_MAX_RANK]; ///< The fastest first.
} product;

/// Into how many parts the threads cut each dimension.
typedef struct grid {
    int64_t batch, rows, columns, depth;
} grid;

typedef struct plan {
    bool dots;           ///< Blocks go to the `dots` kernel rather than to `tiles`.
    bool pack_a, pack_b; ///< Each block of the operand is copied before use.
    bool staged;         ///< Results are summed in scratch space, and then stored.
    int64_t block_rows, block_columns, block_depth;
    int64_t stage_rows;
    bool by_panels, far_a; ///< As in a block.
    int64_t ahead;         ///< As in a block.
    int64_t span;          ///< The most of k that is summed block after block. Longer sums are pairwise.
    grid parts;
    /// The bytes of each thread's buffers. There are `stages` stages.
    int64_t a_bytes, b_bytes, stage_bytes, stages;
} plan;

/// Describes matmul's arguments in `work`, whose `kernels` and `copies` are set.
void cpu_product_describe(product *work, const opreg_tensor *x1, const opreg_tensor *x2,
                          const opreg_tensor *out);
/// The matrices that are `index`th in the batch.
operands cpu_product_item(const product *work, int64_t index);
bool cpu_product_gains_by_prepacking(const product *work);
plan cpu_product_plan(const opreg_context *ctx, const product *work);
opreg_status cpu_product_run(opreg_context *ctx, const product *work);

/// In a `prepare` hook: keeps x2 packed, where that saves work in each run.
void cpu_product_prepack(opreg_context *ctx, const product *work);
/// Makes `work` read b from what cpu_product_prepack kept.
void cpu_product_use_prepacked(product *work, void *panels);

/// A rectangle of a matrix of the real product.
typedef struct window {
    int64_t row, column, rows, columns;
} window;

/// Copies a window of b into panels that are `panel_step` elements apart.
void cpu_product_pack_panels(const product *work, matrix b, window part, char *to, int64_t panel_step);

/// These copy a window of a complex product's operand to or from a matrix whose rows are adjacent.
void cpu_complex_load_a(const product *work, matrix a, window part, matrix to);
void cpu_complex_load_b(const product *work, matrix b, window part, matrix to);
void cpu_complex_store_c(const product *work, matrix from, window part, matrix c);

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return cpu_groups(a, multiple) * multiple;
}

#endif
