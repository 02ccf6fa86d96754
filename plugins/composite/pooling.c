// Pooling from elementwise operations and reductions: down the height, and then across the width.
#include "composite.h"

#include <opreg/kit/window.h>

#include <math.h>

/// The most taps that are added one after another. Longer windows go to `sum`, whose error grows slowly.
enum { MOST_CHAINED_TAPS = 16 };

/// A call for each window.
static opreg_status reduce_windows(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   const opreg_window_axis *along, bool sums, const opreg_tensor *out) {
    const opreg_int64_list axes = {(int64_t[]){axis}, 1};
    for (int64_t i = 0; i < along->count; i++) {
        const opreg_window_range covered = opreg_window_covers(along, i);
        const opreg_tensor from = composite_slice(*x, axis, covered.begin, covered.end - covered.begin, 1);
        opreg_tensor to = composite_slice(*out, axis, i, 1, 1);
        OPREG_TRY(sums ? opreg_ops_sum(ctx, &from, &axes, true, &to)
                       : opreg_ops_max(ctx, &from, &axes, true, &to));
    }
    return OPREG_OK;
}

static opreg_status pool_along(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                               const opreg_window_axis *along, bool sums, const opreg_tensor *out) {
    if (along->taps > MOST_CHAINED_TAPS || along->taps > along->count)
        return reduce_windows(ctx, x, axis, along, sums, out);
    OPREG_TRY(composite_fill(ctx, *out, sums ? 0 : -INFINITY));
    for (int64_t tap = 0; tap < along->taps; tap++) {
        const opreg_window_range inside =
            opreg_window_inside(tap - along->padding, along->stride, along->count, along->size);
        const int64_t count = inside.end - inside.begin;
        const opreg_tensor from =
            composite_slice(*x, axis, opreg_window_place(along, inside.begin, tap), count, along->stride);
        opreg_tensor to = composite_slice(*out, axis, inside.begin, count, 1);
        if (count > 0)
            OPREG_TRY(sums ? opreg_ops_add(ctx, &to, &from, &to) : opreg_ops_maximum(ctx, &to, &from, &to));
    }
    return OPREG_OK;
}

static opreg_status pool(opreg_context *ctx, const opreg_windows *w, bool sums, opreg_layout layout) {
    const int64_t images = w->x.shape[OPREG_BATCH], channels = w->x.shape[OPREG_CHANNELS];
    const int64_t shapes[2][4] = {{images, channels, w->down.count, w->across.size},
                                  {images, w->down.count, w->across.size, channels}};
    opreg_tensor rows;
    OPREG_TRY(composite_scratch(ctx, w->x.dtype, 4, shapes[layout == OPREG_NHWC], &rows));
    rows = opreg_image_of(&rows, layout);
    OPREG_TRY(pool_along(ctx, &w->x, OPREG_HEIGHT, &w->down, sums, &rows));
    return pool_along(ctx, &rows, OPREG_WIDTH, &w->across, sums, &w->out);
}

static opreg_status max_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                               const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                               opreg_layout layout, opreg_tensor *out) {
    (void)ceil_mode; // The output's shape has it.
    const opreg_windows w = opreg_pool2d_windows(x, kernel, stride, padding, layout, out);
    return pool(ctx, &w, false, layout);
}

/// The windows that count all their taps. Only the last one may not.
static int64_t whole_windows(const opreg_window_axis *axis) {
    return axis->count - (opreg_window_counted(axis, axis->count - 1) < axis->taps);
}

static opreg_status avg_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                               const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                               opreg_layout layout, opreg_tensor *out) {
    (void)ceil_mode;
    const opreg_windows w = opreg_pool2d_windows(x, kernel, stride, padding, layout, out);
    OPREG_TRY(pool(ctx, &w, true, layout));
    const int64_t tops[] = {0, whole_windows(&w.down), w.down.count};
    const int64_t lefts[] = {0, whole_windows(&w.across), w.across.count};
    for (const int64_t *top = tops; top < tops + 2; top++)
        for (const int64_t *left = lefts; left < lefts + 2; left++) {
            if (top[0] == top[1] || left[0] == left[1])
                continue;
            const opreg_tensor rows = composite_slice(w.out, OPREG_HEIGHT, top[0], top[1] - top[0], 1);
            opreg_tensor part = composite_slice(rows, OPREG_WIDTH, left[0], left[1] - left[0], 1);
            const double counted =
                (double)opreg_window_counted(&w.down, *top) * (double)opreg_window_counted(&w.across, *left);
            OPREG_TRY(opreg_ops_divide(ctx, &part, COMPOSITE_CONSTANT(out->dtype, counted), &part));
        }
    return OPREG_OK;
}

static opreg_status avg_pool2d_of_halves(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                                         const opreg_int64_list *stride, opreg_int64_list padding,
                                         bool ceil_mode, opreg_layout layout, opreg_tensor *out) {
    opreg_tensor temporaries[2] = {0};
    opreg_status status = composite_widen(ctx, &x, 1, temporaries);
    if (status == OPREG_OK)
        status = opreg_ops_avg_pool2d(ctx, x, kernel, stride, padding, ceil_mode, layout, &temporaries[1]);
    return composite_narrow(ctx, status, &temporaries[1], out, temporaries, 2);
}

COMPOSITE_KERNELS(COMPOSITE(max_pool2d, OPREG_DECLARED(max_pool2d), max_pool2d, "copy maximum max"),
                  COMPOSITE(avg_pool2d, OPREG_DECLARED(avg_pool2d) & ~HALF_DTYPES, avg_pool2d,
                            "copy add sum divide"),
                  COMPOSITE_IN_FLOAT32(avg_pool2d, avg_pool2d_of_halves))
