// The arguments of the tuned kernels, for both the host and the device.
#ifndef GPU_ARGUMENTS_H
#define GPU_ARGUMENTS_H

/// The most that a work-item reads or writes at once.
enum { PACK_BYTES = 16 };
/// A work-item has UNROLL loads in flight. No sum has more than CHAIN terms, and they are nested three deep.
enum { UNROLL = 4, CHAIN = 8 };

typedef struct map_arguments {
    void *out;
    const void *x, *y;
    long long count;
    double alpha;
} map_arguments;

/// A `team` of work-items, a warp or the whole group, takes one part of a row. With several parts, `out` gets
/// totals in the type that is computed in.
typedef struct rows_arguments {
    void *out;
    const void *x, *y;
    long long rows, length, parts;
    int team, reads_totals;
} rows_arguments;

/// layer_norm, or without `centres` rms_norm. `weight` and `bias` may be null. A `team` takes a row.
typedef struct norm_arguments {
    void *out;
    const void *x, *weight, *bias;
    long long rows, length;
    double root; ///< Of epsilon.
    int team, centres;
} norm_arguments;

/// A team of work-items takes a quad of queries, and a tile has a quad of keys or of columns for each member.
enum { QUAD = 4, ATTENTION_TEAM = 16, ATTENTION_TILE = QUAD * ATTENTION_TEAM };
/// The largest group, and the most tiles across a value.
enum { ATTENTION_BLOCK = 256, ATTENTION_PANELS = 2 };
enum { ATTENTION_OUT, ATTENTION_QUERY, ATTENTION_KEY, ATTENTION_VALUE, ATTENTION_MASK, ATTENTION_OPERANDS };
/// An added mask has the dtype of the others, and a wide one is float32 beside a half type.
enum { NO_MASK, BOOL_MASK, ADDED_MASK, WIDE_MASK };

typedef struct attention_operand {
    char *data;
    long long head, batch; ///< Steps, in bytes.
    int row, column;       ///< Strides.
} attention_operand;

typedef struct attention_arguments {
    attention_operand operands[ATTENTION_OPERANDS];
    int queries, keys, depth, width;
    int heads, matrices,
        strips; ///< `matrices` counts the heads of all batches. A group takes a strip of one.
    int mask_kind, causal;
    int has_quads; ///< Along the rows of query, key and value, quads of elements are adjacent and aligned.
    float scale;
} attention_arguments;

enum { MATMUL_BLOCK = 256, MATMUL_DEPTH = 8 };
/// By the bytes of an element: the side of a tile, and how many elements a work-item moves at once.
#define MATMUL_SIDE(bytes) ((bytes) == 8 ? 64 : 128)
#define MATMUL_PACK(bytes) (MATMUL_SIDE(bytes) * MATMUL_DEPTH / MATMUL_BLOCK)

typedef struct matmul_matrix {
    void *data;
    long long batch, outer, inner; ///< Strides. The inner one is along k, or for C along a row.
    int inner_is_faster;
    int has_packs; ///< Along the faster stride, packs of elements are adjacent and aligned.
} matmul_matrix;

typedef struct matmul_arguments {
    matmul_matrix a, b, c;
    int m, n, k;
    int down, across, tiles; ///< Tiles: in a column of C, in a row, and in the whole batch.
} matmul_arguments;

/// The largest group of spmv, whose arguments are those of kernels/sparse/merge_plan.h.
#define SPMV_BLOCK 512

#endif
