// conv2d from matmul. The windows of a block of pixels are copied out as a matrix, which the filters
// multiply.
//
// The bias is one more term of each filter, and meets a 1, so that half types are rounded only once.
#include "composite.h"

#include <opreg/kit/window.h>

enum {
    /// A block may have this many elements, or as many as the call's tensors.
    LEAST_BLOCK = 1 << 18,
    /// x is padded beforehand if that takes at most this many blocks' room. Otherwise taps are copied singly.
    MOST_PADDED_BLOCKS = 4,
    /// Libraries multiply half types fastest where the inner size is a multiple of this.
    HALF_ALIGNMENT = 8,
};

/// The axes of a block's matrices, and those of the same elements as windows.
enum { IMAGE, GROUP, TERM, ROW, COLUMN, MATRIX_RANK };
enum { CHANNEL = TERM, TAP_ROW = MATRIX_RANK, TAP_COLUMN, WINDOWS_RANK };

typedef struct convolution {
    opreg_windows w;
    bool channels_last;
    int64_t groups, channels; ///< The second is of one group.
    int64_t terms, depth;     ///< The weights of a filter; and those with its bias and any zeros.
    opreg_tensor filters;     ///< [groups, filters of one, depth]. Terms go by row, column and channel.
    opreg_tensor block;
} convolution;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static opreg_tensor reshaped(opreg_tensor x, int32_t rank, const int64_t *shape, const int64_t *strides) {
    x.rank = rank;
    memcpy(x.shape, shape, (size_t)rank * sizeof *shape);
    memcpy(x.strides, strides, (size_t)rank * sizeof *strides);
    return x;
}

static opreg_status copy_into(opreg_context *ctx, opreg_tensor from, opreg_tensor to) {
    return opreg_ops_copy(ctx, &from, &to);
}

static opreg_status pack_filters(opreg_context *ctx, convolution *c, const opreg_tensor *weight,
                                 const opreg_tensor *bias) {
    const int64_t members = weight->shape[0] / c->groups;
    OPREG_TRY(
        composite_scratch(ctx, weight->dtype, 3, (int64_t[]){c->groups, members, c->depth}, &c->filters));
    if (c->depth > c->terms + (bias != NULL))
        OPREG_TRY(composite_fill(ctx, composite_slice(c->filters, 2, c->terms, c->depth - c->terms, 1), 0));
    if (bias)
        OPREG_TRY(copy_into(
            ctx, *bias, reshaped(composite_slice(c->filters, 2, c->terms, 1, 1), 1, bias->shape, &c->depth)));
    const int64_t strides[] = {c->depth, 1, c->w.across.taps * c->channels, c->channels};
    return copy_into(ctx, *weight, reshaped(c->filters, 4, weight->shape, strides));
}

/// Replaces x by a copy that holds its padding, unless that would have over `most` elements.
static opreg_status pad(opreg_context *ctx, convolution *c, double most) {
    opreg_window_axis *down = &c->w.down, *across = &c->w.across;
    const int64_t images = c->w.x.shape[OPREG_BATCH], channels = c->w.x.shape[OPREG_CHANNELS];
    const int64_t height = down->size + 2 * down->padding, width = across->size + 2 * across->padding;
    if ((down->padding == 0 && across->padding == 0) ||
        (double)images * (double)channels * (double)height * (double)width > most)
        return OPREG_OK;
    const int64_t shapes[2][4] = {{images, channels, height, width}, {images, height, width, channels}};
    opreg_tensor padded;
    OPREG_TRY(composite_scratch(ctx, c->w.x.dtype, 4, shapes[c->channels_last], &padded));
    OPREG_TRY(composite_fill(ctx, padded, 0));
    padded = opreg_image_of(&padded, c->channels_last ? OPREG_NHWC : OPREG_NCHW);
    const opreg_tensor rows = composite_slice(padded, OPREG_HEIGHT, down->padding, down->size, 1);
    OPREG_TRY(copy_into(ctx, c->w.x, composite_slice(rows, OPREG_WIDTH, across->padding, across->size, 1)));
    c->w.x = padded;
    down->size = height;
    across->size = width;
    down->padding = across->padding = 0;
    return OPREG_OK;
}

/// A block is whole images, or else whole rows of one, or else a part of one row.
static opreg_status make_block(opreg_context *ctx, convolution *c, int64_t room) {
    const int64_t each = c->groups * c->depth, pixels = room > each ? room / each : 1;
    const int64_t columns = least(pixels, c->w.across.count), rows = least(pixels / columns, c->w.down.count);
    const int64_t images = least(pixels / columns / rows, c->w.x.shape[OPREG_BATCH]);
    const int64_t shape[] = {images, c->groups, c->depth, rows, columns};
    OPREG_TRY(composite_scratch(ctx, c->w.x.dtype, MATRIX_RANK, shape, &c->block));
    if (c->channels_last)
        c->block = reshaped(c->block, MATRIX_RANK, shape,
                            (int64_t[]){rows * columns * each, c->depth, 1, columns * each, each});
    return composite_fill(ctx, composite_slice(c->block, TERM, c->terms, c->depth - c->terms, 1), 1);
}

/// `to` is the block's windows, and `first` the output's indices of its first element.
static opreg_status copy_windows(opreg_context *ctx, const convolution *c, const int64_t *first,
                                 opreg_tensor to, int64_t tap_row, int64_t tap_column) {
    opreg_tensor x = composite_slice(c->w.x, OPREG_BATCH, first[IMAGE], 1, 1);
    int64_t strides[WINDOWS_RANK] = {x.strides[OPREG_BATCH], c->channels * x.strides[OPREG_CHANNELS],
                                     x.strides[OPREG_CHANNELS]};
    for (int side = 0; side < 2; side++) {
        const opreg_window_axis *axis = side ? &c->w.across : &c->w.down;
        const int64_t start = opreg_window_place(axis, first[ROW + side], side ? tap_column : tap_row);
        const opreg_window_range inside =
            opreg_window_inside(start, axis->stride, to.shape[ROW + side], axis->size);
        if (inside.begin == inside.end)
            return OPREG_OK;
        to = composite_slice(to, ROW + side, inside.begin, inside.end - inside.begin, 1);
        x = composite_slice(x, OPREG_HEIGHT + side, start + inside.begin * axis->stride, 1, 1);
        strides[ROW + side] = to.shape[ROW + side] > 1 ? axis->stride * x.strides[OPREG_HEIGHT + side] : 0;
        strides[TAP_ROW + side] =
            to.shape[TAP_ROW + side] > 1 ? axis->dilation * x.strides[OPREG_HEIGHT + side] : 0;
    }
    return copy_into(ctx, reshaped(x, WINDOWS_RANK, to.shape, strides), to);
}

static opreg_status load_block(opreg_context *ctx, const convolution *c, const int64_t *first,
                               opreg_tensor block) {
    block.rank = WINDOWS_RANK;
    block.shape[CHANNEL] = c->channels;
    block.shape[TAP_ROW] = c->w.down.taps;
    block.shape[TAP_COLUMN] = c->w.across.taps;
    block.strides[TAP_COLUMN] = c->channels * block.strides[CHANNEL];
    block.strides[TAP_ROW] = c->w.across.taps * block.strides[TAP_COLUMN];
    if (c->w.down.padding == 0 && c->w.across.padding == 0)
        return copy_windows(ctx, c, first, block, 0, 0);
    OPREG_TRY(composite_fill(ctx, block, 0));
    for (int64_t i = 0; i < c->w.down.taps; i++)
        for (int64_t j = 0; j < c->w.across.taps; j++) {
            const opreg_tensor row = composite_slice(block, TAP_ROW, i, 1, 1);
            OPREG_TRY(copy_windows(ctx, c, first, composite_slice(row, TAP_COLUMN, j, 1, 1), i, j));
        }
    return OPREG_OK;
}

static opreg_status convolve_block(opreg_context *ctx, const convolution *c, const int64_t *first) {
    static const int32_t axes[][2] = {{IMAGE, OPREG_BATCH}, {ROW, OPREG_HEIGHT}, {COLUMN, OPREG_WIDTH}};
    opreg_tensor block = c->block, out = c->w.out;
    for (int i = 0; i < 3; i++) {
        const int32_t ours = axes[i][0], theirs = axes[i][1];
        block.shape[ours] = least(block.shape[ours], out.shape[theirs] - first[ours]);
        out = composite_slice(out, theirs, first[ours], block.shape[ours], 1);
    }
    if (c->terms > 0)
        OPREG_TRY(load_block(ctx, c, first, block));
    const int64_t pixels = block.shape[ROW] * block.shape[COLUMN], members = c->filters.shape[1];
    const int64_t step = c->channels_last ? 1 : c->w.down.count * c->w.across.count;
    block.rank--;
    block.shape[ROW] = pixels;
    block.strides[ROW] = block.strides[COLUMN];
    out = reshaped(out, 4, (int64_t[]){block.shape[IMAGE], c->groups, members, pixels},
                   (int64_t[]){out.strides[OPREG_BATCH], members * step, step,
                               c->channels_last ? c->groups * members : 1});
    if (!c->channels_last)
        return opreg_ops_matmul(ctx, &c->filters, &block, &out);
    const opreg_tensor rows = composite_transpose(&block, 2, 3),
                       columns = composite_transpose(&c->filters, 1, 2);
    out = composite_transpose(&out, 2, 3);
    return opreg_ops_matmul(ctx, &rows, &columns, &out);
}

static opreg_status conv2d(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                           opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                           opreg_tensor *out) {
    convolution c = {.w = opreg_conv2d_windows(x, weight, stride, padding, dilation, layout, out),
                     .channels_last = layout == OPREG_NHWC,
                     .groups = groups,
                     .channels = weight->shape[1],
                     .terms = opreg_tensor_count(weight) / weight->shape[0]};
    const int64_t unit = opreg_dtype_in(x->dtype, HALF_DTYPES) ? HALF_ALIGNMENT : 1;
    c.depth = (c.terms + (bias || c.terms == 0) + unit - 1) / unit * unit;
    const int64_t room =
        LEAST_BLOCK + opreg_tensor_count(x) + opreg_tensor_count(weight) + opreg_tensor_count(out);
    OPREG_TRY(pack_filters(ctx, &c, weight, bias));
    OPREG_TRY(pad(ctx, &c, MOST_PADDED_BLOCKS * (double)room));
    OPREG_TRY(make_block(ctx, &c, room));
    int64_t first[MATRIX_RANK] = {0};
    for (; first[IMAGE] < c.w.x.shape[OPREG_BATCH]; first[IMAGE] += c.block.shape[IMAGE])
        for (first[ROW] = 0; first[ROW] < c.w.down.count; first[ROW] += c.block.shape[ROW])
            for (first[COLUMN] = 0; first[COLUMN] < c.w.across.count; first[COLUMN] += c.block.shape[COLUMN])
                OPREG_TRY(convolve_block(ctx, &c, first));
    return OPREG_OK;
}

// It takes contiguous tensors. It outranks the portable kernel, so that a device's own matmul is used.
COMPOSITE_KERNELS(OPREG_KERNELS(conv2d, OPREG_EVERY_DEVICE, OPREG_DECLARED(conv2d), conv2d,
                                .needs = "copy matmul", .priority = OPREG_PRIORITY_PORTABLE + 1))
