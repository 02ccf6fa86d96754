// The conv2d kernel, for all floating dtypes. What it declines goes to the composite.
// @replaces conv2d: floating
#include "convolution.h"
#include "kept.h"
#include "stage.h"

extern const convolution_kernels CPU_JOIN(cpu_convolution_kernels_float32, CPU_TIER),
    CPU_JOIN(cpu_convolution_kernels_float64, CPU_TIER);

enum {
    /// The runs of a sum are added one after another. matmul adds those of longer ones in pairs.
    MOST_TERMS = 1 << 15,
    /// Below this, no product of a stride or a dilation with a tensor's stride overflows.
    LONGEST_STEP = 1 << 16,
};

/// What a prepared call keeps of constant filters.
typedef struct kept_filters {
    convolution_way way;
    _Alignas(OPREG_ALIGNMENT) char numbers[];
} kept_filters;

static bool is_pointwise(const opreg_window_axis *axis) {
    return axis->taps == 1 && axis->stride == 1 && axis->padding == 0 && axis->count == axis->size;
}

static convolution describe(const opreg_windows *w, const opreg_tensor *weight, int64_t groups) {
    convolution c = {.kernels = w->x.dtype == OPREG_FLOAT64
                                    ? &CPU_JOIN(cpu_convolution_kernels_float64, CPU_TIER)
                                    : &CPU_JOIN(cpu_convolution_kernels_float32, CPU_TIER),
                     .interleaved = is_interleaved(&w->x),
                     .interleaved_out = is_interleaved(&w->out),
                     .images = w->x.shape[OPREG_BATCH],
                     .groups = groups,
                     .channels = weight->shape[1],
                     .members = weight->shape[0] / groups,
                     .terms = weight->shape[1] * w->down.taps * w->across.taps,
                     .down = w->down,
                     .across = w->across};
    if (is_pointwise(&c.down) && is_pointwise(&c.across)) { // An image is then one long row.
        c.across.size = c.across.count *= c.down.count;
        c.down.size = c.down.count = 1;
    }
    return c;
}

/// By pixels, filters are read where they lie, if they have the working dtype.
static int64_t filter_bytes(const convolution *c, const opreg_tensor *weight) {
    if (c->way != BY_PIXELS)
        return cpu_convolution_packed_size(c) * c->kernels->size;
    return weight->dtype == working_dtype(weight->dtype) ? 0 : opreg_tensor_count(weight) * c->kernels->size;
}

static opreg_status make_filters(opreg_context *ctx, const convolution *c, const opreg_tensor *weight,
                                 char *to) {
    opreg_tensor filters = working_images(weight, false, to);
    if (c->way == BY_PIXELS) {
        cpu_convert(ctx, &filters, weight);
        return OPREG_OK;
    }
    const bool interleaved = is_interleaved(weight), adjacent = weight->strides[0] == c->terms;
    filters = *weight;
    if (!adjacent || !has_working_form(weight, interleaved))
        OPREG_TRY(restage_images(ctx, &filters, interleaved, true));
    cpu_convolution_pack(ctx, c, opreg_tensor_data(&filters), interleaved, to);
    return OPREG_OK;
}

static opreg_status find_filters(opreg_context *ctx, convolution *c, const opreg_tensor *weight) {
    kept_filters *kept = ctx->state;
    const int64_t bytes = filter_bytes(c, weight);
    opreg_tensor filters = *weight;
    if (bytes > 0) {
        char *memory = kept ? kept->numbers : opreg_scratch(ctx, bytes, 1);
        if (!memory)
            return OPREG_OUT_OF_MEMORY;
        if (!kept)
            OPREG_TRY(make_filters(ctx, c, weight, memory));
        filters = working_images(weight, false, memory);
    }
    c->filters = opreg_tensor_data(&filters);
    memcpy(c->filter_steps, filters.strides, sizeof c->filter_steps);
    return OPREG_OK;
}

static opreg_status find_bias(opreg_context *ctx, convolution *c, const opreg_tensor *bias) {
    opreg_tensor image = *bias;
    image.rank = OPREG_IMAGE_RANK;
    for (int32_t axis = 0; axis < OPREG_IMAGE_RANK; axis++) {
        image.shape[axis] = axis == OPREG_WIDTH ? bias->shape[0] : 1;
        image.strides[axis] = bias->strides[0];
    }
    OPREG_TRY(stage_images(ctx, &image, false, true));
    c->bias = opreg_tensor_data(&image);
    return OPREG_OK;
}

static opreg_status conv2d(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                           opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                           opreg_tensor *out) {
    opreg_windows w = opreg_conv2d_windows(x, weight, stride, padding, dilation, layout, out);
    convolution c = describe(&w, weight, groups);
    const kept_filters *kept = ctx->state;
    c.way = kept ? kept->way : cpu_convolution_way(&c, false);
    if (c.way != BY_FILTERS)
        c.interleaved = c.interleaved_out = c.way == BY_GROUPS;
    opreg_tensor result = w.out;
    OPREG_TRY(stage_images(ctx, &w.x, c.interleaved, true));
    OPREG_TRY(stage_images(ctx, &result, c.interleaved_out, false));
    OPREG_TRY(find_filters(ctx, &c, weight));
    if (bias)
        OPREG_TRY(find_bias(ctx, &c, bias));
    c.x = opreg_tensor_data(&w.x);
    c.out = opreg_tensor_data(&result);
    c.x_step = w.x.strides[OPREG_BATCH];
    c.out_step = result.strides[OPREG_BATCH];
    OPREG_TRY(cpu_convolution_run(ctx, &c));
    cpu_convert(ctx, &w.out, &result);
    return OPREG_OK;
}

static opreg_status prepare(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                            const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                            opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                            opreg_tensor *out) {
    (void)bias;
    if (!(weight->flags & OPREG_CONSTANT) || opreg_tensor_count(out) == 0)
        return OPREG_OK;
    const opreg_windows w = opreg_conv2d_windows(x, weight, stride, padding, dilation, layout, out);
    convolution c = describe(&w, weight, groups);
    c.way = cpu_convolution_way(&c, true);
    const int64_t bytes = filter_bytes(&c, weight);
    const cpu_origin origin = {weight, c.kernels, {c.way, groups}};
    if (bytes == 0 || cpu_kept_join(ctx, origin))
        return OPREG_OK;
    kept_filters *kept = cpu_kept_allocate((int64_t)sizeof *kept + bytes);
    if (!kept)
        return OPREG_OK; // The runs pack what they need.
    kept->way = c.way;
    const opreg_status status = make_filters(ctx, &c, weight, kept->numbers);
    if (status == OPREG_OK)
        cpu_keep(ctx, origin, kept);
    else
        cpu_kept_release(kept);
    return status;
}

static opreg_status accepts(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                            const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                            opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                            opreg_tensor *out) {
    (void)ctx, (void)bias, (void)groups, (void)layout;
    if (opreg_tensor_count(out) == 0)
        return OPREG_OK;
    const int64_t terms = opreg_tensor_count(weight) / weight->shape[0];
    const opreg_int64_list steps[] = {stride, padding, dilation};
    for (int i = 0; i < 3; i++)
        if (cpu_max(steps[i].items[0], steps[i].items[steps[i].count - 1]) > LONGEST_STEP)
            return OPREG_DECLINED;
    return opreg_tensor_count(x) > 0 && terms <= MOST_TERMS ? OPREG_OK : OPREG_DECLINED;
}

CPU_KERNELS(CPU_KERNEL(conv2d, OPREG_DECLARED(conv2d), conv2d, .flags = OPREG_STRIDED,
                       .accepts = OPREG_HOOK(conv2d, accepts), .prepare = OPREG_HOOK(conv2d, prepare)))
