// C = A B with any strides, in tiles. A group of VARIANT by VARIANT work-items shares its tiles of A and B in
// local memory. A work-item that is alone, as on a CPU, packs a panel of B and keeps a strip of C in
// registers.
typedef struct matrix {
    long start, batch, row, column;
} matrix;

typedef struct values {
    long m, n, k, batches;
    matrix c, a, b;
} values;

#define START(pointer, layout, in_batch, first_row, first_column)                                            \
    ((pointer) + (layout).start + (in_batch) * (layout).batch + (first_row) * (layout).row +                 \
     (first_column) * (layout).column)

#define ENTRY                                                                                                \
    __kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void matmul(                                 \
        __global REAL *c, const __global REAL *a, const __global REAL *b, const values v)

#if BLOCK == 1
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
typedef JOIN(REAL, LANES) vector;
#define load_vector JOIN(vload, LANES)
#define store_vector JOIN(vstore, LANES)

/// A panel fills half of a first-level cache. A strip takes 12 of AVX2's 16 registers.
enum { PANEL_ROWS = 192, DEPTH = 256, STRIP_ROWS = 6 };

static inline vector gather(const __global REAL *from, long stride, long count) {
    if (stride == 1 && count == LANES)
        return load_vector(0, from);
    REAL lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane < count ? from[lane * stride] : 0;
    return load_vector(0, lanes);
}

static inline void scatter(vector value, __global REAL *to, long stride, long count) {
    if (stride == 1 && count == LANES) {
        store_vector(value, 0, to);
        return;
    }
    REAL lanes[LANES];
    store_vector(value, 0, lanes);
    for (int lane = 0; lane < count; lane++)
        to[lane * stride] = lanes[lane];
}

ENTRY {
    vector panel[DEPTH];
    const long across = (v.n + LANES - 1) / LANES, down = (v.m + PANEL_ROWS - 1) / PANEL_ROWS;
    const long tiles = v.batches * down * across, group = get_group_id(0), groups = get_num_groups(0);
    for (long tile = tiles * group / groups; tile < tiles * (group + 1) / groups; tile++) {
        const long batch = tile / across / down, top = tile / across % down * PANEL_ROWS,
                   left = tile % across * LANES;
        const long bottom = min(top + PANEL_ROWS, v.m), width = min(v.n - left, (long)LANES);
        for (long done = 0; done < v.k; done += DEPTH) {
            const int depth = min(v.k - done, (long)DEPTH);
            for (int i = 0; i < depth; i++)
                panel[i] = gather(START(b, v.b, batch, done + i, left), v.b.column, width);
            for (long row = top; row < bottom; row += STRIP_ROWS) {
                const __global REAL *rows[STRIP_ROWS];
                vector strip[STRIP_ROWS];
#pragma unroll
                for (int r = 0; r < STRIP_ROWS; r++) {
                    rows[r] = START(a, v.a, batch, min(row + r, bottom - 1), done);
                    strip[r] = 0;
                }
                for (long i = 0, at = 0; i < depth; i++, at += v.a.column)
#pragma unroll
                    for (int r = 0; r < STRIP_ROWS; r++)
                        strip[r] += rows[r][at] * panel[i];
#pragma unroll
                for (int r = 0; r < STRIP_ROWS; r++) {
                    __global REAL *to = START(c, v.c, batch, row + r, left);
                    if (row + r < bottom)
                        scatter(done ? gather(to, v.c.column, width) + strip[r] : strip[r], to, v.c.column,
                                width);
                }
            }
        }
    }
}
#else
/// A work-item has ITEM_SIDE by ITEM_SIDE elements of the tile, VARIANT apart.
enum { ITEM_SIDE = 4, SIDE = VARIANT * ITEM_SIDE, DEPTH = 8 };

/// Copies SIDE by DEPTH elements, with zeros beyond the matrix. Adjacent items read along the shorter stride.
static inline void fetch(__local REAL (*to)[SIDE + 1], const __global REAL *from, long outer, long inner,
                         long outer_left, long inner_left) {
    const bool inner_is_faster = abs(inner) < abs(outer);
    for (int next = get_local_id(0); next < SIDE * DEPTH; next += BLOCK) {
        const int i = inner_is_faster ? next / DEPTH : next % SIDE,
                  d = inner_is_faster ? next % DEPTH : next / SIDE;
        to[d][i] = i < outer_left && d < inner_left ? from[i * outer + d * inner] : 0;
    }
}

ENTRY {
    __local REAL of_a[DEPTH][SIDE + 1], of_b[DEPTH][SIDE + 1];
    const int y = get_local_id(0) / VARIANT, x = get_local_id(0) % VARIANT;
    const long across = (v.n + SIDE - 1) / SIDE, down = (v.m + SIDE - 1) / SIDE;
    for (long tile = get_group_id(0); tile < v.batches * down * across; tile += get_num_groups(0)) {
        const long batch = tile / across / down, top = tile / across % down * SIDE,
                   left = tile % across * SIDE;
        REAL sums[ITEM_SIDE][ITEM_SIDE] = {{0}};
        for (long done = 0; done < v.k; done += DEPTH) {
            fetch(of_a, START(a, v.a, batch, top, done), v.a.row, v.a.column, v.m - top, v.k - done);
            fetch(of_b, START(b, v.b, batch, done, left), v.b.column, v.b.row, v.n - left, v.k - done);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int d = 0; d < DEPTH; d++)
                for (int i = 0; i < ITEM_SIDE; i++)
                    for (int j = 0; j < ITEM_SIDE; j++)
                        sums[i][j] += of_a[d][y + i * VARIANT] * of_b[d][x + j * VARIANT];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int i = 0; i < ITEM_SIDE; i++)
            for (int j = 0; j < ITEM_SIDE; j++)
                if (top + y + i * VARIANT < v.m && left + x + j * VARIANT < v.n)
                    *START(c, v.c, batch, top + y + i * VARIANT, left + x + j * VARIANT) = sums[i][j];
    }
}
#endif
