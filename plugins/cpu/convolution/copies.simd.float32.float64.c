// The copies that a convolution makes with vectors: planes of x into a patch, sums into planes, and filters
// into panels.
#include "convolution.h"
#include "prefetch.h"
#include "strided.h"

#include <string.h>

gather_function CPU_NAME(cpu_gather_planes);
turn_function CPU_NAME(cpu_turn);
pack_function CPU_NAME(cpu_pack_filters);

/// How far ahead memory is asked for: in rows of a plane, and along the rows of a transposed matrix.
enum { ROWS_AHEAD = 3, BYTES_AHEAD = 256 };

/// One phase of one plane of a patch. Outside `rows` and `columns` it is padding.
typedef struct phase {
    int64_t height, width, pitch;
    opreg_window_range rows, columns;
    int64_t row_step, stride; ///< In x.
} phase;

/// Like all copies into a patch, it writes whole vectors. What it overruns is written later.
OPREG_INLINE void clear(number *to, int64_t count) {
    for (int64_t i = 0; i < count; i += LANES) {
        vec_store(to + i, (vec){0});
        __asm__(""); // Or compilers call memset, for a vector or two.
    }
}

OPREG_INLINE void copy_rows(phase p, const number *from, number *to, int64_t stride) {
    const int64_t count = p.columns.end - p.columns.begin;
    const int64_t written = p.columns.begin + cpu_groups(count, LANES) * LANES;
    for (int64_t row = p.rows.begin; row < p.rows.end; row++) {
        const number *source = from + (row - p.rows.begin) * p.row_step;
        number *target = to + row * p.pitch;
        clear(target, p.columns.begin);
        for (int64_t i = 0; i < count; i += LANES) {
            prefetch(source, (i * stride + ROWS_AHEAD * p.row_step) * ITEM_BYTES);
            vec_store(target + p.columns.begin + i, load_strided(source + i * stride, count - i, stride));
        }
        clear(target + written, p.width - written);
    }
}

/// Where rows are as far apart on both sides: one copy, and then the padding that it ran over.
static void copy_shifted(phase p, const number *from, number *to) {
    number *first = to + p.rows.begin * p.pitch, *end = to + p.rows.end * p.pitch;
    const int64_t count = end - first - (p.pitch - p.columns.end) - p.columns.begin;
    memcpy(first + p.columns.begin, from, (size_t)count * sizeof *from);
    for (int64_t column = 0; column < p.columns.begin; column++)
        for (number *row = first; row < end; row += p.pitch)
            row[column] = 0;
    for (int64_t column = p.columns.end; column < p.width; column++)
        for (number *row = first; row < end; row += p.pitch)
            row[column] = 0;
}

/// `from` is the first element that is no padding.
OPREG_INLINE void copy_phase(phase p, const number *from, number *to) {
    clear(to, p.rows.begin * p.pitch);
    if (p.stride == 1 && p.row_step == p.pitch)
        copy_shifted(p, from, to);
    else if (p.stride == 1)
        copy_rows(p, from, to, 1);
    else if (p.stride == 2)
        copy_rows(p, from, to, 2);
    else
        copy_rows(p, from, to, p.stride);
    clear(to + p.rows.end * p.pitch, (p.height - p.rows.end) * p.pitch);
}

void CPU_NAME(cpu_gather_planes)(const convolution *c, const patch *p, rectangle block, const void *x,
                                 int64_t channels, void *to) {
    const int64_t plane = c->down.size * c->across.size;
    phase each = {.height = patch_length(&p->down, &c->down, block.rows),
                  .width = patch_length(&p->across, &c->across, block.columns),
                  .pitch = p->down.step,
                  .row_step = cpu_min(p->down.pace, c->down.size) * c->across.size,
                  .stride = p->across.pace};
    for (int64_t i = 0; i < p->down.phases; i++) {
        const int64_t top = opreg_window_place(&c->down, block.top, i);
        each.rows = opreg_window_inside(top, p->down.pace, each.height, c->down.size);
        for (int64_t j = 0; j < p->across.phases; j++) {
            const int64_t left = opreg_window_place(&c->across, block.left, j);
            each.columns = opreg_window_inside(left, each.stride, each.width, c->across.size);
            number *target = (number *)to + i * p->down.phase_step + j * p->across.phase_step;
            if (each.rows.begin == each.rows.end || each.columns.begin == each.columns.end) {
                clear(target, channels * p->channel_step);
                continue;
            }
            const number *from = (const number *)x + (top + each.rows.begin * p->down.pace) * c->across.size +
                                 (left + each.columns.begin * each.stride);
            for (int64_t channel = 0; channel < channels; channel++)
                copy_phase(each, from + channel * plane, target + channel * p->channel_step);
        }
    }
}

OPREG_INLINE void turn_square(const number *from, int64_t from_step, number *to, int64_t to_step) {
    vec square[LANES];
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++) {
        prefetch(from + i * from_step, BYTES_AHEAD);
        square[i] = vec_load(from + i * from_step);
    }
    vec_transpose(square);
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++) {
        prefetch(to + i * to_step, BYTES_AHEAD);
        vec_store(to + i * to_step, square[i]);
    }
}

/// The same for at most LANES rows and columns, and any stride.
static void turn_part(const number *from, int64_t from_step, int64_t stride, int64_t rows, int64_t columns,
                      number *to, int64_t to_step) {
    _Alignas(vec) number square[LANES][LANES], turned[LANES][LANES];
    for (int64_t i = 0; i < LANES; i++)
        vec_store(square[i], i < rows ? load_strided(from + i * from_step, columns, stride) : (vec){0});
    turn_square(square[0], LANES, turned[0], LANES);
    for (int64_t j = 0; j < columns; j++)
        vec_store_part(to + j * to_step, rows, vec_load(turned[j]));
}

void CPU_NAME(cpu_turn)(const void *from, int64_t from_step, int64_t stride, int64_t rows, int64_t columns,
                        void *to, int64_t to_step) {
    const int64_t height = cpu_min(rows, LANES), width = cpu_min(columns, LANES);
    for (int64_t top = 0; top < rows; top += LANES)
        for (int64_t left = 0; left < columns; left += LANES) { // The last squares may overlap those before.
            const int64_t i = cpu_min(top, rows - height), j = cpu_min(left, columns - width);
            const number *source = (const number *)from + i * from_step + j * stride;
            number *target = (number *)to + j * to_step + i;
            if (stride == 1 && height == LANES && width == LANES)
                turn_square(source, from_step, target, to_step);
            else
                turn_part(source, from_step, stride, height, width, target, to_step);
        }
}

/// A square of LANES filters and as many terms, with zeros beyond `count` and `left`.
static void transpose(const number *from, int64_t count, int64_t left, int64_t terms, vec *rows) {
    vec square[LANES];
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = i < count ? vec_load_part(from + i * terms, left, (vec){0}) : (vec){0};
    vec_transpose(square);
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        rows[i] = square[i];
}

void CPU_NAME(cpu_pack_filters)(const void *filters, int64_t count, int64_t terms, int64_t taps,
                                int64_t width, void *to) {
    const int64_t runs = terms / taps;
    for (int64_t filter = 0; filter < count; filter += LANES)
        for (int64_t first = 0, run = 0, tap = 0; first < terms; first += LANES) {
            const int64_t left = cpu_min(terms - first, LANES);
            vec rows[LANES];
            transpose((const number *)filters + filter * terms + first, count - filter, left, terms, rows);
            for (int64_t i = 0; i < left; i++) {
                vec_store((number *)to + (tap * runs + run) * width + filter, rows[i]);
                run += ++tap == taps;
                tap = tap == taps ? 0 : tap;
            }
        }
}

CPU_NO_KERNELS
