// A batch of matrix products, and the plan by which it is cut into blocks and shared among threads.
#ifndef CPU_LINALG_PRODUCT_H
#define CPU_LINALG_PRODUCT_H

#include "pairs.h"

/// c = a b.
typedef struct matrix_trio {
    matrix a, b, c;
} matrix_trio;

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
    matrix_trio first;
    complex_form form;
    bool swapped;         ///< a is x2 and b is x1, and all three operands are transposed.
    bool scattered;       ///< b is complex, and no strides describe it as a real matrix.
    bool prepacked;       ///< b is in panels of k rows, in the accumulators' type.
    matrix bias;          ///< Added to each c, unless its `data` is NULL. One stride is 0, and the other 1.
    const pairing *pairs; ///< Where it is not NULL, `kernels` are its own and k counts words.
    int64_t halves;       ///< With `pairs`: the elements along k.
    int32_t rank;
    int64_t count;
    batch_axis batch[OPREG_MAX_RANK]; ///< The fastest first.
} product;

/// Into how many parts the threads cut each dimension.
typedef struct grid {
    int64_t batch, rows, columns, depth;
} grid;

typedef struct plan {
    block_kernel *kernel;
    bool dots;           ///< The kernel's vectors run along k.
    bool fuses_bias;     ///< The kernel adds it.
    bool pack_a, pack_b; ///< Each block of the operand is copied before use.
    bool staged;         ///< Results are summed in scratch space, and then stored.
    int64_t block_rows, block_columns, block_depth;
    int64_t stage_rows;
    bool by_panels, far_a; ///< As in a block.
    int64_t ahead;         ///< As in a block.
    bool foresees;         ///< Blocks get a forecast.
    int64_t span;          ///< The most of k that is summed block after block. Longer sums are pairwise.
    grid parts;
    /// The bytes of each thread's buffers. There are `stages` stages.
    int64_t a_bytes, b_bytes, stage_bytes, stages;
} plan;

/// Describes matmul's arguments in `work`, whose `kernels` and `copies` are set.
void cpu_product_describe(product *work, const opreg_tensor *x1, const opreg_tensor *x2,
                          const opreg_tensor *out);
/// Adds a real vector to each row of the described `out`.
opreg_status cpu_product_describe_bias(opreg_context *ctx, product *work, const opreg_tensor *bias);
/// The matrices that are `index`th in the batch.
matrix_trio cpu_product_item(const product *work, int64_t index);
bool cpu_product_gains_by_prepacking(const product *work);
bool cpu_product_gains_by_pairing(const product *work);
plan cpu_product_plan(const opreg_context *ctx, const product *work);
/// With `pairs`, gives OPREG_DECLINED if it meets an element that they cannot take.
opreg_status cpu_product_run(opreg_context *ctx, const product *work);

/// Runs the product, with the x2 that a prepared call has kept, and in pairs where the elements allow.
/// `find` is NULL but for the half types.
opreg_status cpu_product_multiply(opreg_context *ctx, product *work, pairing_finder *find);
/// The `prepare` hook that goes with it, for a constant x2.
void cpu_product_prepare(opreg_context *ctx, const product *work, const opreg_tensor *x2,
                         pairing_finder *find);

/// In a `prepare` hook: keeps x2 packed, where that saves work in each run. Says whether it did.
bool cpu_product_prepack(opreg_context *ctx, const product *work, const opreg_tensor *x2);
/// The `pairs` of the product for which cpu_product_prepack kept `state`.
const pairing *cpu_product_prepacked_pairs(const void *state);
/// Makes `work` read b from what cpu_product_prepack kept.
void cpu_product_use_prepacked(product *work, void *state);

/// A rectangle of a matrix of the real product.
typedef struct window {
    int64_t row, column, rows, columns;
} window;

/// Copies a window of b into panels that are `panel_step` elements apart. False if the product's `pairs`
/// cannot take an element.
bool cpu_product_pack_panels(const product *work, matrix b, window part, char *to, int64_t panel_step);

/// These copy a window of a or b, whose k counts words, into pairs. They fail as cpu_product_pack_panels
/// does.
bool cpu_pairs_load_a(const product *work, matrix a, window part, matrix to);
bool cpu_pairs_load_b(const product *work, matrix b, window part, char *to, int64_t panel_step);

/// These copy a window of a complex product's operand to or from a matrix whose rows are adjacent.
void cpu_complex_load_a(const product *work, matrix a, window part, matrix to);
void cpu_complex_load_b(const product *work, matrix b, window part, matrix to);
void cpu_complex_store_c(const product *work, matrix from, window part, matrix c);

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return cpu_groups(a, multiple) * multiple;
}

#endif
