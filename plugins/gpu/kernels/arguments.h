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

/// A `team` of work-items, a power of two up to a warp, takes a row. `y` may be null.
typedef struct spmv_arguments {
    void *out;
    const void *values, *columns, *starts, *x, *y;
    long long rows;
    double alpha, beta;
    int team;
} spmv_arguments;

#endif
