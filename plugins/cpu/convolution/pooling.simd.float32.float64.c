// Pooling with vectors: along the channels where those are adjacent, and otherwise along the rows.
#include "pooling.h"
#include "parallel.h"
#include "strided.h"

#include <math.h>

pool_function CPU_NAME(cpu_pool);

enum {
    /// The most taps that are folded one after another. Larger windows are halved, which keeps the error of a
    /// sum
    /// small, and the streams that are read few.
    LONGEST_CHAIN = 12,
    /// The vectors that are folded side by side.
    BUNDLE = 4,
    /// The adjacent windows that are halved together.
    SLICE = 512,
    /// The adjacent numbers that are folded into one vector without halving.
    LONGEST_RUN = 16 * LANES,
    /// Rows that are pooled down the height wait in a band of this many numbers, in the first-level cache.
    BAND = 2048,
    /// The vectors read that pay for one more thread.
    GRAIN = 1 << 12,
    /// Folding the lanes of a vector takes as long as reading this many.
    LANE_FOLD_COST = 8,
};

/// The taps of a window, from its first on. Steps are in numbers.
typedef struct taps {
    int64_t rows, row_step, columns, column_step;
} taps;

typedef struct job {
    const opreg_windows *w;
    bool averages;
    int64_t parts, shares;
    int64_t pitch, band_rows, band_size;
    number *bands; ///< Two for each part.
} job;

OPREG_INLINE vec identity(bool sums) {
    return vec_broadcast(sums ? 0 : -INFINITY);
}

/// One of the two maxima is NaN if either side is, and so are its bits with any others set.
OPREG_INLINE vec join(vec a, vec b, bool sums) {
    return sums ? a + b : (vec)((vec_mask)vec_max(a, b) | (vec_mask)vec_max(b, a));
}

/// `count` lanes of each tap, and the identity in the others.
static vec fold_lanes(const number *from, int64_t count, const taps *t, bool sums) {
    vec all = identity(sums);
    for (int64_t row = 0; row < t->rows; row++)
        for (int64_t column = 0; column < t->columns; column++) {
            const number *tap = from + row * t->row_step + column * t->column_step;
            all = join(all, vec_load_part(tap, count, identity(sums)), sums);
        }
    return all;
}

OPREG_INLINE void fold_bundle(number *to, const number *from, taps t, number divisor, bool sums,
                              int vectors) {
    vec all[BUNDLE];
    OPREG_UNROLL
    for (int i = 0; i < vectors; i++)
        all[i] = vec_load(from + i * LANES);
    for (int64_t row = 0; row < t.rows; row++)
        for (int64_t column = row == 0; column < t.columns; column++) {
            OPREG_UNROLL
            for (int i = 0; i < vectors; i++)
                all[i] = join(all[i], vec_load(from + row * t.row_step + column * t.column_step + i * LANES),
                              sums);
        }
    OPREG_UNROLL
    for (int i = 0; i < vectors; i++)
        vec_store(to + i * LANES, sums && divisor != 1 ? all[i] / divisor : all[i]);
}

OPREG_INLINE void fold_vectors(number *to, const number *from, int64_t length, taps t, number divisor,
                               bool sums) {
    int64_t i = 0;
    for (; i + BUNDLE * LANES <= length; i += BUNDLE * LANES)
        fold_bundle(to + i, from + i, t, divisor, sums, BUNDLE);
    for (; i < length; i += LANES) { // The last vector may overlap the one before.
        const int64_t first = cpu_min(i, length - LANES);
        fold_bundle(to + first, from + first, t, divisor, sums, 1);
    }
}

static void fold_chain(number *to, const number *from, int64_t length, const taps *t, number divisor,
                       bool sums) {
    if (length < LANES)
        vec_store_part(to, length, fold_lanes(from, length, t, sums) / (sums ? divisor : 1));
    else if (sums)
        fold_vectors(to, from, length, *t, divisor, true);
    else
        fold_vectors(to, from, length, *t, 1, false);
}

/// `length` is at most SLICE.
static void fold_halves(number *to, const number *from, int64_t length, taps t, number divisor, bool sums) {
    if (t.rows * t.columns <= LONGEST_CHAIN) {
        fold_chain(to, from, length, &t, divisor, sums);
        return;
    }
    const bool down = t.rows > 1;
    taps rest = t;
    *(down ? &t.rows : &t.columns) /= 2;
    *(down ? &rest.rows : &rest.columns) -= down ? t.rows : t.columns;
    _Alignas(vec) number halves[2 * SLICE];
    fold_halves(halves, from, length, t, 1, sums);
    fold_halves(halves + SLICE, from + (down ? t.rows * t.row_step : t.columns * t.column_step), length, rest,
                1, sums);
    fold_chain(to, halves, length, &(taps){1, 0, 2, SLICE}, divisor, sums);
}

/// Pools `length` adjacent windows. Sums are divided by `divisor`.
static void fold(number *to, const number *from, int64_t length, const taps *t, number divisor, bool sums) {
    if (t->rows * t->columns <= LONGEST_CHAIN)
        fold_chain(to, from, length, t, divisor, sums);
    else
        for (int64_t i = 0; i < length; i += SLICE)
            fold_halves(to + i, from + i, cpu_min(length - i, SLICE), *t, divisor, sums);
}

static number divisor_of(const opreg_windows *w, int64_t row, int64_t column) {
    return (number)opreg_window_counted(&w->down, row) * (number)opreg_window_counted(&w->across, column);
}

/// Each row of the output, counted through all images, has `shares` of its channels.
static void pool_interleaved(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    const opreg_windows *w = work->w;
    const int64_t channels = w->x.shape[OPREG_CHANNELS], vectors = cpu_groups(channels, LANES);
    taps t = {.row_step = w->across.size * channels, .column_step = channels};
    for (int64_t index = begin; index < end; index++) {
        const int64_t share = index % work->shares, line = index / work->shares;
        const int64_t image = line / w->down.count, row = line % w->down.count;
        const int64_t first = cpu_part_begin(vectors, work->shares, share) * LANES;
        const int64_t count =
            cpu_min(cpu_part_begin(vectors, work->shares, share + 1) * LANES, channels) - first;
        const opreg_window_range rows = opreg_window_covers(&w->down, row);
        const number *x = (number *)opreg_tensor_data(&w->x) + image * w->x.strides[OPREG_BATCH] + first;
        number *out = (number *)opreg_tensor_data(&w->out) + image * w->out.strides[OPREG_BATCH] + first;
        t.rows = rows.end - rows.begin;
        for (int64_t column = 0; column < w->across.count; column++) {
            const opreg_window_range columns = opreg_window_covers(&w->across, column);
            t.columns = columns.end - columns.begin;
            fold(out + (row * w->across.count + column) * channels,
                 x + rows.begin * t.row_step + columns.begin * channels, count, &t,
                 divisor_of(w, row, column), work->averages);
        }
    }
}

/// Folds `length` adjacent numbers into the lanes of a vector.
OPREG_INLINE vec fold_run(const number *from, int64_t length, bool sums) {
    const int64_t whole = length / LANES * LANES;
    vec all = vec_load_part(from + whole, length - whole, identity(sums));
    for (int64_t i = 0; i < whole; i += LANES)
        all = join(all, vec_load(from + i), sums);
    return all;
}

/// The same for `height` such runs, in halves.
static vec fold_runs(const number *from, int64_t height, int64_t step, int64_t length, bool sums) {
    const int64_t top = height / 2, left = length / (2 * LANES) * LANES;
    if (height > 1)
        return join(fold_runs(from, top, step, length, sums),
                    fold_runs(from + top * step, height - top, step, length, sums), sums);
    if (length > LONGEST_RUN)
        return join(fold_runs(from, 1, 0, left, sums), fold_runs(from + left, 1, 0, length - left, sums),
                    sums);
    return sums ? fold_run(from, length, true) : fold_run(from, length, false);
}

OPREG_INLINE number finish(vec all, number divisor, bool sums) {
    if (sums)
        return vec_sum(all) / divisor;
    return vec_bits(vec_is_nan(all)) ? NAN : vec_largest(all);
}

/// One window of a plane, with vectors along its rows.
static number pool_window(const job *work, const number *plane, int64_t row, int64_t column) {
    const opreg_windows *w = work->w;
    const opreg_window_range rows = opreg_window_covers(&w->down, row),
                             columns = opreg_window_covers(&w->across, column);
    const vec all = fold_runs(plane + rows.begin * w->across.size + columns.begin, rows.end - rows.begin,
                              w->across.size, columns.end - columns.begin, work->averages);
    return finish(all, divisor_of(w, row, column), work->averages);
}

/// Where each plane is one window. They are counted through all images.
static void pool_whole_planes(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    const opreg_windows *w = work->w;
    const int64_t channels = w->x.shape[OPREG_CHANNELS], length = w->down.size * w->across.size;
    const number divisor = divisor_of(w, 0, 0);
    const bool sums = work->averages;
    for (int64_t image = begin / channels; image * channels < end; image++) {
        const number *x = (number *)opreg_tensor_data(&w->x) + image * w->x.strides[OPREG_BATCH];
        number *out = (number *)opreg_tensor_data(&w->out) + image * w->out.strides[OPREG_BATCH];
        const int64_t last = cpu_min(end - image * channels, channels);
        for (int64_t i = cpu_max(begin - image * channels, 0); i < last; i++)
            out[i] = finish(sums && length <= LONGEST_RUN ? fold_run(x + i * length, length, true)
                                                          : fold_runs(x + i * length, 1, 0, length, sums),
                            divisor, sums);
    }
}

/// Pools down the height into one band, and across it at every column into the other, from which it picks.
static void pool_band(const job *work, number *band, const number *plane, number *out, int64_t top,
                      int64_t count) {
    const opreg_windows *w = work->w;
    const int64_t pitch = work->pitch, width = w->across.count, stride = w->across.stride;
    for (int64_t i = 0; i < count; i++) {
        const opreg_window_range rows = opreg_window_covers(&w->down, top + i);
        fold(band + i * pitch + w->across.padding, plane + rows.begin * w->across.size, w->across.size,
             &(taps){1, 0, rows.end - rows.begin, w->across.size}, 1, work->averages);
    }
    number *pooled = band + work->band_size;
    fold(pooled, band, count * pitch - w->across.taps + 1, &(taps){1, 0, w->across.taps, 1}, 1,
         work->averages);
    for (int64_t i = 0; i < count; i++, pooled += pitch) {
        number *to = out + (top + i) * width;
        const number divisor = divisor_of(w, top + i, 0);
        for (int64_t j = 0; j < width; j += LANES) {
            vec v = load_strided(pooled + j * stride, width - j, stride);
            v = work->averages ? v / divisor : v;
            if (width - j >= LANES)
                vec_store(to + j, v);
            else
                vec_store_part(to + j, width - j, v);
        }
        if (work->averages)
            to[width - 1] = pooled[(width - 1) * stride] / divisor_of(w, top + i, width - 1);
    }
}

static void pool_planes(void *argument, int64_t part) {
    const job *work = argument;
    const opreg_windows *w = work->w;
    const int64_t channels = w->x.shape[OPREG_CHANNELS], height = w->down.count, width = w->across.count;
    const int64_t all = w->x.shape[OPREG_BATCH] * channels * height;
    const int64_t begin = cpu_part_begin(all, work->parts, part),
                  end = cpu_part_begin(all, work->parts, part + 1);
    number *band = work->bands ? work->bands + 2 * part * work->band_size : NULL;
    for (int64_t i = 0; band && i < work->band_size; i += LANES) // The padding stays so.
        vec_store(band + i, identity(work->averages));
    int64_t image = begin / height / channels, channel = begin / height % channels;
    for (int64_t left = end - begin, top = begin % height; left > 0; left -= height - top, top = 0) {
        const number *plane = (number *)opreg_tensor_data(&w->x) + image * w->x.strides[OPREG_BATCH] +
                              channel * w->down.size * w->across.size;
        number *out = (number *)opreg_tensor_data(&w->out) + image * w->out.strides[OPREG_BATCH] +
                      channel * height * width;
        const int64_t bottom = cpu_min(top + left, height);
        for (int64_t row = top; band && row < bottom; row += work->band_rows)
            pool_band(work, band, plane, out, row, cpu_min(work->band_rows, bottom - row));
        for (int64_t row = top; !band && row < bottom; row++)
            for (int64_t column = 0; column < width; column++)
                out[row * width + column] = pool_window(work, plane, row, column);
        image += ++channel == channels;
        channel = channel == channels ? 0 : channel;
    }
}

/// Whether bands are quicker than one window at a time, and no wider than a few rows of x.
static bool suits_bands(const opreg_windows *w) {
    const int64_t height = cpu_min(w->down.taps, w->down.size);
    if (w->across.count == 1 || w->across.taps > 2 * w->across.size || w->across.stride > LANES)
        return false;
    const int64_t alone = height * cpu_groups(w->across.taps, LANES) + LANE_FOLD_COST;
    return w->across.stride * (height + w->across.taps) < alone * LANES;
}

static bool is_one_window(const opreg_window_axis *axis) {
    return axis->count == 1 && opreg_window_covers(axis, 0).end == axis->size;
}

opreg_status CPU_NAME(cpu_pool)(opreg_context *ctx, const opreg_windows *w, bool interleaved, bool averages) {
    const int64_t vectors = (opreg_tensor_count(&w->x) + opreg_tensor_count(&w->out)) / LANES;
    job work = {.w = w, .averages = averages, .parts = cpu_parts(ctx, vectors, GRAIN)};
    const int64_t images = w->x.shape[OPREG_BATCH], channels = w->x.shape[OPREG_CHANNELS];
    if (interleaved) {
        const int64_t lines = images * w->down.count;
        work.shares = cpu_min(cpu_groups(work.parts, lines), cpu_groups(channels, BUNDLE * LANES));
        cpu_parallel_range(ctx, work.parts, lines * work.shares, 1, pool_interleaved, &work);
        return OPREG_OK;
    }
    if (is_one_window(&w->down) && is_one_window(&w->across)) {
        cpu_parallel_range(ctx, work.parts, images * channels, 1, pool_whole_planes, &work);
        return OPREG_OK;
    }
    if (suits_bands(w)) {
        const int64_t reach = (w->across.count - 1) * w->across.stride + w->across.taps;
        work.pitch = cpu_max(reach, w->across.padding + w->across.size);
        work.band_rows = cpu_max(cpu_min(BAND / work.pitch, w->down.count), 1);
        work.band_size = cpu_groups(work.band_rows * work.pitch, LANES) * LANES;
        if (!(work.bands = opreg_scratch(ctx, 2 * work.parts * work.band_size, sizeof(number))))
            return OPREG_OUT_OF_MEMORY;
    }
    cpu_parallel(ctx, work.parts, pool_planes, &work);
    return OPREG_OK;
}

CPU_NO_KERNELS
