// The arguments of `conv2d` and the pooling operations as windows that slide over images, in either layout.
#ifndef OPREG_KIT_WINDOW_H
#define OPREG_KIT_WINDOW_H

#include <opreg/value.h>

/// The axes of an image, whatever their order in memory.
enum { OPREG_BATCH, OPREG_CHANNELS, OPREG_HEIGHT, OPREG_WIDTH, OPREG_IMAGE_RANK };

/// Along the height or the width: tap t of window i lies at i * stride + t * dilation - padding.
typedef struct opreg_window_axis {
    int64_t size, count; ///< Of the input, and of the windows.
    int64_t taps;
    int64_t stride, padding, dilation; ///< A stride or a dilation that is never taken is 1.
} opreg_window_axis;

typedef struct opreg_windows {
    opreg_tensor x, out; ///< Views with the axes of an image.
    opreg_window_axis down, across;
} opreg_windows;

typedef struct opreg_window_range {
    int64_t begin, end;
} opreg_window_range;

/// A view of `x`, which has 3 or 4 axes in the order of `layout`, with the axes of an image.
static inline opreg_tensor opreg_image_of(const opreg_tensor *x, opreg_layout layout) {
    static const int32_t places[2][OPREG_IMAGE_RANK] = {{0, 1, 2, 3}, {0, 3, 1, 2}};
    opreg_tensor image = *x;
    image.rank = OPREG_IMAGE_RANK;
    for (int32_t axis = 0; axis < OPREG_IMAGE_RANK; axis++) {
        const int32_t from = places[layout == OPREG_NHWC][axis] - (OPREG_IMAGE_RANK - x->rank);
        image.shape[axis] = from < 0 ? 1 : x->shape[from];
        image.strides[axis] = from < 0 ? 0 : x->strides[from];
    }
    return image;
}

/// Each list has a number for the height and one for the width, or one for both.
static inline opreg_windows opreg_windows_of(const opreg_tensor *x, const opreg_tensor *out,
                                             opreg_layout layout, opreg_int64_list taps,
                                             opreg_int64_list stride, opreg_int64_list padding,
                                             opreg_int64_list dilation) {
    opreg_windows windows;
    windows.x = opreg_image_of(x, layout);
    windows.out = opreg_image_of(out, layout);
    for (int64_t side = 0; side < 2; side++) {
        opreg_window_axis *axis = side ? &windows.across : &windows.down;
        axis->size = windows.x.shape[OPREG_HEIGHT + side];
        axis->count = windows.out.shape[OPREG_HEIGHT + side];
        axis->taps = taps.items[side * (taps.count - 1)];
        axis->stride = axis->count > 1 ? stride.items[side * (stride.count - 1)] : 1;
        axis->padding = padding.items[side * (padding.count - 1)];
        axis->dilation = axis->taps > 1 ? dilation.items[side * (dilation.count - 1)] : 1;
    }
    return windows;
}

static inline opreg_windows opreg_conv2d_windows(const opreg_tensor *x, const opreg_tensor *weight,
                                                 opreg_int64_list stride, opreg_int64_list padding,
                                                 opreg_int64_list dilation, opreg_layout layout,
                                                 const opreg_tensor *out) {
    const opreg_int64_list taps = {weight->shape + OPREG_HEIGHT, 2};
    return opreg_windows_of(x, out, layout, taps, stride, padding, dilation);
}

static inline opreg_windows opreg_pool2d_windows(const opreg_tensor *x, opreg_int64_list kernel,
                                                 const opreg_int64_list *stride, opreg_int64_list padding,
                                                 opreg_layout layout, const opreg_tensor *out) {
    const int64_t one = 1;
    const opreg_int64_list dilation = {&one, 1};
    return opreg_windows_of(x, out, layout, kernel, stride ? *stride : kernel, padding, dilation);
}

/// Where a tap of a window lies. Padding is before 0, and from `size` on.
static inline int64_t opreg_window_place(const opreg_window_axis *axis, int64_t window, int64_t tap) {
    return window * axis->stride - axis->padding + tap * axis->dilation;
}

/// The i below `count` for which `first + i * step` is at least 0 and below `size`.
static inline opreg_window_range opreg_window_inside(int64_t first, int64_t step, int64_t count,
                                                     int64_t size) {
    opreg_window_range range = {first < 0 ? (-first - 1) / step + 1 : 0,
                                first < size ? (size - first - 1) / step + 1 : 0};
    range.end = range.end < count ? range.end : count;
    range.begin = range.begin < range.end ? range.begin : range.end;
    return range;
}

/// The places of the input that a window without dilation covers.
static inline opreg_window_range opreg_window_covers(const opreg_window_axis *axis, int64_t window) {
    const int64_t first = opreg_window_place(axis, window, 0);
    const opreg_window_range range = {first < 0 ? 0 : first,
                                      axis->taps < axis->size - first ? first + axis->taps : axis->size};
    return range;
}

/// The taps of such a window that an average counts: all but those that `ceil_mode` puts past the padding.
static inline int64_t opreg_window_counted(const opreg_window_axis *axis, int64_t window) {
    const int64_t room = axis->size + axis->padding - opreg_window_place(axis, window, 0);
    return axis->taps < room ? axis->taps : room;
}

#endif
