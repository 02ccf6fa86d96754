// The register micro-kernel of convolution: a tile of c is summed from terms that a table locates.
#include "convolution.h"
#include "linalg/prefetch.h"
#include "vec.h"

/// As in matmul, a tile's sums, one row of b and one element of a fill the registers.
enum {
    TILE_ROWS = OPREG_VECTOR_FUSED ? MOST_STRIP_ROWS : 4,
    TILE_VECTORS = OPREG_VECTOR_REGISTERS < 32 ? 2
                   : OPREG_VECTOR_BYTES > 16   ? 4
                                               : 3,
    PANEL_WIDTH = TILE_VECTORS * LANES,
};

typedef vec tile_sums[TILE_ROWS][TILE_VECTORS];

OPREG_INLINE void store_tile(const strip *work, int64_t column, tile_sums sums, int rows, int vectors) {
    const number *row_bias = work->row_bias, *addend = work->addend;
    const int64_t c_step = work->c_step, addend_step = work->addend_step;
    number *c = (number *)work->c + column;
    OPREG_UNROLL
    for (int i = 0; i < rows; i++, c += i < rows ? c_step : 0) {
        if (addend) {
            OPREG_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] += vec_load(addend + i * addend_step + column + j * LANES);
        } else if (row_bias) {
            OPREG_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] += row_bias[i];
        }
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            vec_store(c + j * LANES, sums[i][j]);
    }
}

/// `rows` and `vectors` are constants in each use, so that `sums` is registers.
OPREG_INLINE void multiply_tile(const strip *work, const number *b, int64_t column, int rows, int vectors) {
    tile_sums sums;
    const number *a[TILE_ROWS];
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        a[i] = work->a[i];
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++) {
            sums[i][j] = (vec){0};
            if (rows > 1 && j * OPREG_VECTOR_BYTES % CPU_CACHE_LINE == 0)
                prefetch((number *)work->c + i * work->c_step + column, j * OPREG_VECTOR_BYTES);
        }
    }
    const term_offsets *term = work->terms, *end = term + work->depth;
    do {
        vec row[TILE_VECTORS];
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            row[j] = vec_load(b + term->b + j * LANES);
        OPREG_UNROLL
        for (int i = 0; i < rows; i++) {
            const vec scale = vec_broadcast(a[i][term->a]);
            OPREG_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] = vec_fma(scale, row[j], sums[i][j]);
        }
    } while (++term < end);
    store_tile(work, column, sums, rows, vectors);
}

OPREG_INLINE void multiply_rows(const strip *work, int64_t width, int rows) {
    const number *b = work->b;
    int64_t column = 0;
    for (; column + PANEL_WIDTH <= width; column += PANEL_WIDTH, b += work->panel_step)
        multiply_tile(work, b, column, rows, TILE_VECTORS);
    OPREG_UNROLL
    for (int vectors = 1; vectors < TILE_VECTORS; vectors++)
        if (width - column == vectors * LANES)
            multiply_tile(work, b, column, rows, vectors);
}

/// `width` is a multiple of LANES.
static __attribute__((noinline)) void multiply_vectors(const strip *work, int64_t width) {
    if (work->rows == TILE_ROWS)
        multiply_rows(work, width, TILE_ROWS);
    else if (work->rows == 4)
        multiply_rows(work, width, 4);
    else if (work->rows == 2)
        multiply_rows(work, width, 2);
    else
        multiply_rows(work, width, 1);
}

/// The last tile, from `column` on, where that ends within a vector.
static void multiply_edge(const strip *work, int64_t column) {
    _Alignas(vec) number sums[TILE_ROWS][PANEL_WIDTH];
    strip edge = *work;
    edge.b = (const number *)work->b + column / PANEL_WIDTH * work->panel_step;
    edge.c = sums;
    edge.c_step = PANEL_WIDTH;
    edge.addend = NULL;
    const int64_t width = work->width - column;
    multiply_vectors(&edge, cpu_groups(width, LANES) * LANES);
    for (int64_t i = 0; i < work->rows; i++)
        for (int64_t j = 0; j < width; j += LANES) {
            const int64_t count = cpu_min(width - j, LANES);
            vec v = vec_load(&sums[i][j]);
            if (work->addend)
                v += vec_load_part((const number *)work->addend + i * work->addend_step + column + j, count,
                                   v);
            vec_store_part((number *)work->c + i * work->c_step + column + j, count, v);
        }
}

static void multiply(const strip *work) {
    const int64_t whole = work->width % LANES ? work->width / PANEL_WIDTH * PANEL_WIDTH : work->width;
    if (whole > 0)
        multiply_vectors(work, whole);
    if (whole < work->width)
        multiply_edge(work, whole);
}

gather_function CPU_NAME(cpu_gather_planes);
pack_function CPU_NAME(cpu_pack_filters);
depthwise_function CPU_NAME(cpu_depthwise);

const convolution_kernels CPU_NAME(cpu_convolution_kernels) = {sizeof(number),
                                                               LANES,
                                                               TILE_ROWS,
                                                               PANEL_WIDTH,
                                                               multiply,
                                                               CPU_NAME(cpu_gather_planes),
                                                               CPU_NAME(cpu_pack_filters),
                                                               CPU_NAME(cpu_depthwise)};

CPU_NO_KERNELS
