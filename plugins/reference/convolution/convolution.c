// Convolution and pooling.
#include "table.h"
#include "wide.h"

#include <opreg/kit/window.h>

#include <math.h>

/// Products between two steps of a compensated sum, as in matmul.
enum { PLAIN_TERMS = 64 };

/// An element's indices along the axes of an image.
typedef struct pixel {
    int64_t image, channel, row, column;
} pixel;

static int64_t index_of(const opreg_tensor *images, pixel at) {
    const int64_t *strides = images->strides;
    return at.image * strides[OPREG_BATCH] + at.channel * strides[OPREG_CHANNELS] +
           at.row * strides[OPREG_HEIGHT] + at.column * strides[OPREG_WIDTH];
}

static opreg_scalar get(const opreg_tensor *images, pixel at) {
    return opreg_element_get(images->dtype, opreg_tensor_data(images), index_of(images, at));
}

static void set(const opreg_tensor *images, pixel at, opreg_scalar value) {
    opreg_element_set(images->dtype, opreg_tensor_data(images), index_of(images, at), value);
}

/// The pixel that is `position`th in row-major order, where images are like `out` but have `channels`.
static pixel pixel_at(const opreg_tensor *out, int64_t channels, int64_t position) {
    const int64_t height = out->shape[OPREG_HEIGHT], width = out->shape[OPREG_WIDTH];
    return (pixel){position / width / height / channels, position / width / height % channels,
                   position / width % height, position % width};
}

/// Lists what a filter meets in the window `at`, whose channel is the first of `channels`. Padding is zeros.
static void read_window(const opreg_windows *w, pixel at, int64_t channels, double *values) {
    for (int64_t channel = at.channel; channel < at.channel + channels; channel++)
        for (int64_t i = 0; i < w->down.taps; i++)
            for (int64_t j = 0; j < w->across.taps; j++) {
                const pixel tap = {at.image, channel, opreg_window_place(&w->down, at.row, i),
                                   opreg_window_place(&w->across, at.column, j)};
                const bool inside =
                    tap.row >= 0 && tap.row < w->down.size && tap.column >= 0 && tap.column < w->across.size;
                *values++ = inside ? get(&w->x, tap).real : 0;
            }
}

static opreg_scalar respond(opreg_dtype dtype, const double *filter, const double *values, int64_t count,
                            double bias) {
    reference_sum sum = {.rounded = {bias, 0}};
    for (int64_t first = 0; first < count; first += PLAIN_TERMS) {
        const int64_t end = first + PLAIN_TERMS < count ? first + PLAIN_TERMS : count;
        long double wide = 0;
        double narrow = 0; // Products of narrower dtypes are exact in it.
        for (int64_t i = first; i < end; i++)
            if (dtype == OPREG_FLOAT64)
                wide += (long double)filter[i] * values[i];
            else
                narrow += filter[i] * values[i];
        reference_sum_add(&sum, (reference_wide){wide + narrow, 0});
    }
    return reference_narrow(dtype, reference_sum_total(&sum));
}

static opreg_status conv2d(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                           opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                           opreg_tensor *out) {
    const opreg_windows w = opreg_conv2d_windows(x, weight, stride, padding, dilation, layout, out);
    const int64_t count = opreg_tensor_count(weight), terms = count / weight->shape[0];
    const int64_t channels = weight->shape[1], members = weight->shape[0] / groups;
    double *filters = opreg_scratch(ctx, count, sizeof *filters);
    double *values = opreg_scratch(ctx, terms, sizeof *values);
    if (!filters || !values)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; i++)
        filters[i] = opreg_tensor_get(weight, i).real;
    for (int64_t position = 0; position < opreg_tensor_count(out) / members; position++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        pixel at = pixel_at(&w.out, groups, position);
        const int64_t group = at.channel;
        at.channel = group * channels;
        read_window(&w, at, channels, values);
        for (at.channel = group * members; at.channel < (group + 1) * members; at.channel++)
            set(&w.out, at,
                respond(out->dtype, filters + at.channel * terms, values, terms,
                        bias ? opreg_tensor_get(bias, at.channel).real : 0));
    }
    return OPREG_OK;
}

/// NaN exceeds all, and +0 exceeds -0.
static bool exceeds(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return a.dtype == OPREG_UINT64 ? (uint64_t)a.integer > (uint64_t)b.integer : a.integer > b.integer;
    return isnan(a.real) || a.real > b.real || (a.real == b.real && !signbit(a.real));
}

static opreg_scalar pool_window(const opreg_windows *w, pixel at, bool averages) {
    const opreg_window_range rows = opreg_window_covers(&w->down, at.row),
                             columns = opreg_window_covers(&w->across, at.column);
    opreg_scalar largest = get(&w->x, (pixel){at.image, at.channel, rows.begin, columns.begin});
    reference_sum sum = {0};
    for (int64_t row = rows.begin; row < rows.end; row++)
        for (int64_t column = columns.begin; column < columns.end; column++) {
            const opreg_scalar value = get(&w->x, (pixel){at.image, at.channel, row, column});
            if (averages)
                reference_sum_add(&sum, reference_widen(value));
            else if (exceeds(value, largest))
                largest = value;
        }
    if (!averages)
        return largest;
    const long double counted =
        (long double)opreg_window_counted(&w->down, at.row) * opreg_window_counted(&w->across, at.column);
    return reference_narrow(w->out.dtype, (reference_wide){reference_sum_total(&sum).real / counted, 0});
}

static opreg_status pool(opreg_context *ctx, opreg_windows w, bool averages) {
    for (int64_t position = 0; position < opreg_tensor_count(&w.out); position++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        const pixel at = pixel_at(&w.out, w.out.shape[OPREG_CHANNELS], position);
        set(&w.out, at, pool_window(&w, at, averages));
    }
    return OPREG_OK;
}

static opreg_status max_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                               const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                               opreg_layout layout, opreg_tensor *out) {
    (void)ceil_mode; // The output's shape has it.
    return pool(ctx, opreg_pool2d_windows(x, kernel, stride, padding, layout, out), false);
}

static opreg_status avg_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                               const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                               opreg_layout layout, opreg_tensor *out) {
    (void)ceil_mode;
    return pool(ctx, opreg_pool2d_windows(x, kernel, stride, padding, layout, out), true);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(conv2d, conv2d),
    REFERENCE_KERNEL(max_pool2d, max_pool2d),
    REFERENCE_KERNEL(avg_pool2d, avg_pool2d),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
