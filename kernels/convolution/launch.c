// Launches convolution and pooling.
#include "kernels/host/launch.h"

#include "kernels/convolution/slots.h"

#include <opreg/kit/window.h>

/// Describes all but a filter. Each of `groups` has an equal share of the channels of x and of the output.
static opreg_status begin(opreg_context *ctx, const opreg_windows *w, int64_t groups, launch_job *job) {
    OPREG_TRY(launch_begin(ctx, w->x.dtype, job));
    const int64_t size = opreg_dtype_size(w->x.dtype), *out = w->out.strides, *x = w->x.strides;
    const int64_t members = w->out.shape[OPREG_CHANNELS] / groups,
                  channels = w->x.shape[OPREG_CHANNELS] / groups;
    launch_axis *axes = job->values.axes;
    axes[AXIS_MEMBER] = (launch_axis){members, {out[OPREG_CHANNELS] * size}};
    axes[AXIS_GROUP] =
        (launch_axis){groups, {members * out[OPREG_CHANNELS] * size, channels * x[OPREG_CHANNELS] * size}};
    axes[AXIS_IMAGE] =
        (launch_axis){w->x.shape[OPREG_BATCH], {out[OPREG_BATCH] * size, x[OPREG_BATCH] * size}};
    axes[TAP_CHANNEL] = (launch_axis){channels, {0, x[OPREG_CHANNELS] * size}};
    for (int side = 0; side < 2; side++) {
        const opreg_window_axis *axis = side ? &w->across : &w->down;
        axes[AXIS_ROW + side] = (launch_axis){axis->count, {out[OPREG_HEIGHT + side] * size}};
        axes[TAP_ROW + side] = (launch_axis){axis->taps, {0, x[OPREG_HEIGHT + side] * size}};
        job->values.numbers[WINDOW_SIZE + side] = axis->size;
        job->values.numbers[WINDOW_STRIDE + side] = axis->stride;
        job->values.numbers[WINDOW_PADDING + side] = axis->padding;
        job->values.numbers[WINDOW_DILATION + side] = axis->dilation;
    }
    job->values.flags = out[OPREG_CHANNELS] == 1 ? WINDOW_CHANNELS_LAST : 0;
    return OPREG_OK;
}

/// Each element of the output reads `terms`.
static opreg_status run(launch_job *job, const opreg_tensor *out, int64_t terms) {
    const int64_t count = opreg_tensor_count(out);
    return launch_index(job, count, 1, terms < INT64_MAX / count ? count * terms : INT64_MAX);
}

opreg_status launch_conv2d(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_int64_list stride, opreg_int64_list padding,
                           opreg_int64_list dilation, int64_t groups, opreg_layout layout,
                           opreg_tensor *out) {
    const opreg_windows w = opreg_conv2d_windows(x, weight, stride, padding, dilation, layout, out);
    launch_job job;
    OPREG_TRY(begin(ctx, &w, groups, &job));
    launch_axis *axes = job.values.axes;
    const int64_t size = opreg_dtype_size(x->dtype);
    const int along[] = {AXIS_MEMBER, TAP_CHANNEL, TAP_ROW, TAP_COLUMN};
    for (int axis = 0; axis < OPREG_IMAGE_RANK; axis++)
        axes[along[axis]].steps[WINDOW_WEIGHT] = weight->strides[axis] * size;
    axes[AXIS_MEMBER].steps[WINDOW_BIAS] = bias ? bias->strides[0] * size : 0;
    for (int operand = WINDOW_WEIGHT; operand <= WINDOW_BIAS; operand++)
        axes[AXIS_GROUP].steps[operand] = axes[AXIS_MEMBER].size * axes[AXIS_MEMBER].steps[operand];
    job.values.flags |= bias ? WINDOW_HAS_BIAS : 0;
    launch_bind(&job, bias ? 4 : 3, (const opreg_tensor *[]){out, x, weight, bias});
    return run(&job, out, opreg_tensor_count(weight) / weight->shape[0]);
}

opreg_status launch_pool2d(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list kernel,
                           const opreg_int64_list *stride, opreg_int64_list padding, bool ceil_mode,
                           opreg_layout layout, opreg_tensor *out) {
    (void)ceil_mode; // The output's shape has it.
    const opreg_windows w = opreg_pool2d_windows(x, kernel, stride, padding, layout, out);
    launch_job job;
    OPREG_TRY(begin(ctx, &w, w.x.shape[OPREG_CHANNELS], &job));
    launch_bind(&job, 2, (const opreg_tensor *[]){out, x});
    return run(&job, out, launch_min(w.down.taps, w.down.size) * launch_min(w.across.taps, w.across.size));
}
