// The register micro-kernel of convolution: a tile of c is summed from terms that a table locates.
#include "convolution.h"
#include "prefetch.h"
#include "vec.h"

/// As in matmul, a tile's sums, one row of b and one element of a fill the registers.
enum {
    TILE_ROWS = OPREG_VECTOR_FUSED ? 6 : 4,
    TILE_VECTORS = OPREG_VECTOR_REGISTERS < 32 ? 2
                   : OPREG_VECTOR_BYTES > 16   ? 4
                                               : 3,
    PANEL_WIDTH = TILE_VECTORS * LANES,
    /// A single row takes this many panels side by side, to hide latency.
    ROW_PANELS = 4,
};

typedef vec tile_sums[TILE_ROWS][TILE_VECTORS];

/// Tiles of one shape, one below another: the rows from `begin` to `end`, at one panel. The rest is as in a
/// strip.
typedef struct stack {
    int64_t begin, end;
    const number *b, *addend;
    number *c;
    int64_t c_step;
    int64_t fetched; ///< The terms of the next panel that are asked for with each row.
} stack;

OPREG_INLINE void store_tile(const strip *work, const stack *s, int64_t first, tile_sums sums, int rows,
                             int vectors) {
    const number *row_bias = work->row_bias, *addend = s->addend;
    const int64_t c_step = s->c_step, addend_step = work->addend_step;
    number *c = s->c + first * c_step;
    if (addend) {
        OPREG_UNROLL
        for (int i = 0; i < rows * vectors; i++)
            sums[i / vectors][i % vectors] +=
                vec_load(addend + (first + i / vectors) * addend_step + i % vectors * LANES);
    } else if (row_bias) {
        OPREG_UNROLL
        for (int i = 0; i < rows * vectors; i++)
            sums[i / vectors][i % vectors] += row_bias[first + i / vectors];
    }
    OPREG_UNROLL
    for (int i = 0; i < rows * vectors; i++)
        vec_store(c + i / vectors * c_step + i % vectors * LANES, sums[i / vectors][i % vectors]);
}

OPREG_INLINE void add_term(tile_sums sums, const number *const *a, const number *b, term_offsets term,
                           int rows, int vectors) {
    vec row[TILE_VECTORS];
    OPREG_UNROLL
    for (int j = 0; j < vectors; j++)
        row[j] = vec_load(b + term.b + j * LANES);
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        const vec scale = vec_broadcast(a[i][term.a]);
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[i][j] = vec_fma(scale, row[j], sums[i][j]);
    }
}

/// `rows` and `vectors` are constants in each use, so that `sums` is registers.
OPREG_INLINE void multiply_tile(const strip *work, const stack *s, int64_t first, int rows, int vectors) {
    tile_sums sums;
    const number *a[TILE_ROWS], *b = s->b;
    OPREG_UNROLL
    for (int i = 0; i < rows; i++) {
        a[i] = work->a[first + i];
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++) {
            sums[i][j] = (vec){0};
            if (rows > 1 && j * OPREG_VECTOR_BYTES % CPU_CACHE_LINE == 0)
                prefetch(s->c + (first + i) * s->c_step, j * OPREG_VECTOR_BYTES);
        }
    }
    const term_offsets *term = work->terms, *end = term + work->depth;
    do
        add_term(sums, a, b, *term, rows, vectors);
    while (++term < end);
    store_tile(work, s, first, sums, rows, vectors);
}

/// Asks for the terms from `begin` to `end` of the panel after `b`.
OPREG_INLINE void prefetch_panel(const strip *work, const number *b, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = (work->panel_step + work->terms[i].b + PANEL_WIDTH) * ITEM_BYTES - 1;
        OPREG_UNROLL
        for (int back = 0; back < PANEL_WIDTH * ITEM_BYTES; back += CPU_CACHE_LINE)
            prefetch(b, last - back);
    }
}

OPREG_INLINE void multiply_rows(const strip *work, const stack *s, int rows, int64_t vectors) {
    for (int64_t first = s->begin; first < s->end; first += rows) {
        if (rows > 2 && s->fetched > 0)
            prefetch_panel(work, s->b, first * s->fetched, cpu_min((first + rows) * s->fetched, work->depth));
        OPREG_UNROLL
        for (int each = TILE_VECTORS; each > 0; each--)
            if (vectors == each)
                multiply_tile(work, s, first, rows, each);
    }
}

static __attribute__((noinline)) void multiply_stack(const strip *work, const stack *s, int64_t rows,
                                                     int64_t vectors) {
    if (rows == TILE_ROWS)
        multiply_rows(work, s, TILE_ROWS, vectors);
    else if (TILE_ROWS > 5 && rows == 5)
        multiply_rows(work, s, TILE_ROWS - 1, vectors);
    else if (TILE_ROWS > 4 && rows == 4)
        multiply_rows(work, s, 4, vectors);
    else if (rows == 2)
        multiply_rows(work, s, 2, vectors);
    else
        multiply_rows(work, s, 1, vectors);
}

/// Tiles that end within a vector.
static __attribute__((noinline)) void multiply_edge(const strip *work, const stack *s, int64_t rows,
                                                    int64_t width) {
    _Alignas(vec) number sums[MOST_STRIP_ROWS][PANEL_WIDTH];
    const stack room = {.begin = s->begin, .end = s->end, .b = s->b, .c = sums[0], .c_step = PANEL_WIDTH};
    multiply_stack(work, &room, rows, cpu_groups(width, LANES));
    for (int64_t i = s->begin; i < s->end; i++)
        for (int64_t j = 0; j < width; j += LANES) {
            const int64_t count = cpu_min(width - j, LANES);
            vec v = vec_load(&sums[i][j]);
            if (s->addend)
                v += vec_load_part(s->addend + i * work->addend_step + j, count, v);
            vec_store_part(s->c + i * s->c_step + j, count, v);
        }
}

/// The height of the next tiles, when `left` rows remain, and the rows that they take. Several tiles of 5
/// hide latency better than one thin tile.
static int64_t cut_rows(int64_t left, int64_t *taken) {
    const int64_t fives = TILE_ROWS > 5 ? (TILE_ROWS - left % TILE_ROWS) % TILE_ROWS : 0;
    if (left >= 5 * fives + TILE_ROWS) {
        *taken = (left - 5 * fives) / TILE_ROWS * TILE_ROWS;
        return TILE_ROWS;
    }
    const int64_t rows = TILE_ROWS > 5 && left >= 5 && left != 8 ? 5 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
    *taken = left % rows == 0 ? left : rows;
    return rows;
}

/// A strip of one row, `panels` at a time from `column` on. Gives the first column that it left.
OPREG_INLINE int64_t multiply_row(const strip *work, int64_t column, int panels) {
    const int vectors = panels * TILE_VECTORS;
    const int64_t step = work->panel_step;
    const number *a = work->a[0], *addend = work->addend, *row_bias = work->row_bias;
    const number *b = (const number *)work->b + column / PANEL_WIDTH * step;
    const vec bias = vec_broadcast(row_bias ? *row_bias : 0);
    number *c = work->c;
    for (; column + vectors * LANES <= work->width; column += vectors * LANES, b += panels * step) {
        vec sums[ROW_PANELS * TILE_VECTORS];
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[j] = (vec){0};
        for (const term_offsets *term = work->terms; term < work->terms + work->depth; term++) {
            const vec scale = vec_broadcast(a[term->a]);
            OPREG_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[j] =
                    vec_fma(scale, vec_load(b + term->b + j / TILE_VECTORS * step + j % TILE_VECTORS * LANES),
                            sums[j]);
        }
        OPREG_UNROLL
        for (int j = 0; j < vectors; j++)
            vec_store(c + column + j * LANES,
                      sums[j] + (addend ? vec_load(addend + column + j * LANES) : bias));
    }
    return column;
}

static void multiply(const strip *work) {
    stack s = {.c_step = work->c_step};
    if (work->fetches && work->rows > 2 * TILE_ROWS)
        s.fetched = cpu_groups(work->depth, work->rows);
    int64_t column = work->rows == 1 ? multiply_row(work, multiply_row(work, 0, ROW_PANELS), 1) : 0;
    for (; column < work->width; column += PANEL_WIDTH) {
        const int64_t width = cpu_min(work->width - column, PANEL_WIDTH);
        s.b = (const number *)work->b + column / PANEL_WIDTH * work->panel_step;
        s.c = (number *)work->c + column;
        s.addend = work->addend ? (const number *)work->addend + column : NULL;
        for (s.begin = 0; s.begin < work->rows; s.begin = s.end) {
            const int64_t rows = cut_rows(work->rows - s.begin, &s.end);
            s.end += s.begin;
            if (width % LANES == 0)
                multiply_stack(work, &s, rows, width / LANES);
            else
                multiply_edge(work, &s, rows, width);
        }
    }
}

gather_function CPU_NAME(cpu_gather_planes);
turn_function CPU_NAME(cpu_turn);
pack_function CPU_NAME(cpu_pack_filters);
depthwise_function CPU_NAME(cpu_depthwise);

const convolution_kernels CPU_NAME(cpu_convolution_kernels) = {sizeof(number),
                                                               LANES,
                                                               TILE_ROWS,
                                                               PANEL_WIDTH,
                                                               multiply,
                                                               CPU_NAME(cpu_gather_planes),
                                                               CPU_NAME(cpu_turn),
                                                               CPU_NAME(cpu_pack_filters),
                                                               CPU_NAME(cpu_depthwise)};

CPU_NO_KERNELS
