// Shape rules of the operations that slide a window over images.
#include "requirements.h"

static const char *const sides[] = {"height", "width"};

/// How a window moves along the height and the width.
typedef struct window {
    const char *name; ///< The argument that gives its size.
    int64_t size[2], stride[2], padding[2], dilation[2];
    bool ceil_mode;
} window;

static opreg_status read_pair(opreg_context *ctx, const char *name, opreg_int64_list list, int64_t pair[2]) {
    if (list.count != 1 && list.count != 2)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "%s has %" PRId64 " numbers; give one, or one for the height and one for the width",
                          name, list.count);
    pair[0] = list.items[0];
    pair[1] = list.items[list.count - 1];
    return OPREG_OK;
}

static opreg_status require_images(opreg_context *ctx, const opreg_tensor *x, opreg_layout layout) {
    return require_rank(ctx, "x", x, 3, 4,
                        layout == OPREG_NHWC ? "[batch, height, width, channels], or that without the batch"
                                             : "[batch, channels, height, width], or that without the batch");
}

/// Turns `*size`, the input's along one side, into the number of windows along it.
static opreg_status count_windows(opreg_context *ctx, const window *w, int side, int64_t *size) {
    const int64_t stride = w->stride[side], padding = w->padding[side];
    if (stride < 1) // The declaration's `valid` clause has refused it.
        __builtin_unreachable();
    int64_t padded, reach;
    if (__builtin_mul_overflow(padding, 2, &padded) || __builtin_add_overflow(padded, *size, &padded))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a padding of %" PRId64 " makes the %s of x too large for 64 bits", padding,
                          sides[side]);
    if (__builtin_mul_overflow(w->size[side] - 1, w->dilation[side], &reach) ||
        __builtin_add_overflow(reach, 1, &reach))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a dilation of %" PRId64 " makes the %s of the window too large for 64 bits",
                          w->dilation[side], sides[side]);
    // With ceil_mode, the first window too may reach past the end, by less than a stride.
    const int64_t room = padded - reach;
    if (room < (w->ceil_mode ? 1 - stride : 0))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the window of %s has a %s of %" PRId64 ", which is larger than the %" PRId64
                          " of x with a padding of %" PRId64 " on each side",
                          w->name, sides[side], reach, *size, padding);
    const int64_t whole = room < 0 ? 0 : room / stride + 1;
    // A window that reaches past the end must start before the last padding.
    const bool partial = w->ceil_mode && room % stride != 0 && whole <= (*size + padding - 1) / stride;
    *size = whole + partial;
    return OPREG_OK;
}

static opreg_status slide(opreg_context *ctx, const window *w, const opreg_tensor *x, opreg_layout layout,
                          opreg_tensor *out) {
    opreg_shape_like(x, out);
    int64_t *sizes = &out->shape[x->rank - (layout == OPREG_NHWC ? 3 : 2)];
    OPREG_TRY(count_windows(ctx, w, 0, &sizes[0]));
    return count_windows(ctx, w, 1, &sizes[1]);
}

opreg_status opreg_rule_conv2d(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                               opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                               opreg_tensor *out) {
    OPREG_TRY(require_images(ctx, x, layout));
    OPREG_TRY(require_rank(ctx, "weight", weight, 4, 4, "[out, in / groups, height, width]"));
    OPREG_TRY(require_shape(ctx, "bias", bias, 1, weight->shape, "one element for each filter of weight"));
    window w = {.name = "weight", .size = {weight->shape[2], weight->shape[3]}};
    OPREG_TRY(read_pair(ctx, "stride", stride, w.stride));
    OPREG_TRY(read_pair(ctx, "padding", padding, w.padding));
    OPREG_TRY(read_pair(ctx, "dilation", dilation, w.dilation));
    const int32_t channel_axis = x->rank - (layout == OPREG_NHWC ? 1 : 3);
    const int64_t channels = x->shape[channel_axis], filters = weight->shape[0];
    if (channels % groups != 0 || filters % groups != 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "groups is %" PRId64 ", and must divide the %" PRId64
                          " channels of x and the %" PRId64 " filters of weight",
                          groups, channels, filters);
    OPREG_TRY(require_shape(ctx, "weight", weight, 4,
                            (int64_t[]){filters, channels / groups, w.size[0], w.size[1]},
                            "its second size is the channels of x over groups"));
    if (w.size[0] == 0 || w.size[1] == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "weight has shape %s, whose window is empty",
                          opreg_shape_text(weight).text);
    OPREG_TRY(slide(ctx, &w, x, layout, out));
    out->shape[channel_axis] = filters;
    return OPREG_OK;
}

opreg_status opreg_rule_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                               const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                               opreg_layout layout, opreg_tensor *out) {
    OPREG_TRY(require_images(ctx, x, layout));
    window w = {.name = "kernel", .dilation = {1, 1}, .ceil_mode = ceil_mode};
    OPREG_TRY(read_pair(ctx, "kernel", kernel, w.size));
    OPREG_TRY(read_pair(ctx, "stride", stride ? *stride : kernel, w.stride));
    OPREG_TRY(read_pair(ctx, "padding", padding, w.padding));
    for (int side = 0; side < 2; side++) {
        if (w.padding[side] > w.size[side] / 2)
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "padding is %" PRId64
                              " for the %s, which is more than half the kernel's %" PRId64,
                              w.padding[side], sides[side], w.size[side]);
        if (x->shape[x->rank - (layout == OPREG_NHWC ? 3 : 2) + side] == 0)
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "x has shape %s, so a window would hold none of it", opreg_shape_text(x).text);
    }
    return slide(ctx, &w, x, layout, out);
}
