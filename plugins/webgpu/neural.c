// softmax, layer_norm and their kin, with a work-group for each line. Longer lines are left to composites.
#include "job.h"

#include <opreg/kit/half.h>
#include <opreg/kit/shape.h>

#include <stdlib.h>

extern const char webgpu_lines_text[];

enum { LONGEST_LINE = 32768 };

#define LINE(call) "fn line(p: vec4i, lane: u32) { " call "; }\n"

/// `tensors` are the output, x, the weight and the bias.
static opreg_status run_lines(opreg_context *ctx, const opreg_tensor *const tensors[4], uint32_t axes,
                              double epsilon) {
    webgpu_job job = webgpu_job_of(tensors[1]->dtype, tensors[1], axes, 4, tensors);
    job.form = WEBGPU_LINES;
    job.texts[0] = webgpu_lines_text;
    job.texts[1] = opreg_user_data(ctx);
    job.words[0] = opreg_float_bits((float)sqrt(epsilon));
    return webgpu_run(ctx, &job);
}

static bool lines_fit(const opreg_context *ctx, const opreg_tensor *x, int32_t first, int32_t end) {
    int64_t length = 1, span = 0;
    for (int32_t axis = first; axis < end && axis < x->rank && length <= LONGEST_LINE; axis++) {
        length *= webgpu_min(x->shape[axis], LONGEST_LINE + 1);
        span += (x->shape[axis] - 1) * llabs(x->strides[axis]);
    }
    return length <= LONGEST_LINE && span < webgpu_places_that_fit(ctx, opreg_dtype_size(x->dtype));
}

static opreg_status takes_lines(const opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *out,
                                int32_t first, int32_t end) {
    return lines_fit(ctx, x, first, end) && lines_fit(ctx, out, first, end) ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // Given or not, it is the output's.
    return run_lines(ctx, (const opreg_tensor *[]){out, x, NULL, NULL}, 1U << axis, 0);
}

static opreg_status takes_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                  opreg_tensor *out) {
    (void)dtype;
    return takes_lines(ctx, x, out, axis, axis + 1);
}

static opreg_status layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return run_lines(ctx, (const opreg_tensor *[]){out, x, weight, bias}, ~0U << axis, epsilon);
}

static opreg_status takes_layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                     const opreg_tensor *bias, int32_t axis, double epsilon,
                                     opreg_tensor *out) {
    (void)weight, (void)bias, (void)epsilon;
    return takes_lines(ctx, x, out, axis, x->rank);
}

static opreg_status rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    return layer_norm(ctx, x, weight, NULL, axis, epsilon, out);
}

static opreg_status takes_rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                   int32_t axis, double epsilon, opreg_tensor *out) {
    return takes_layer_norm(ctx, x, weight, NULL, axis, epsilon, out);
}

#define LINES(op, function, call)                                                                            \
    WEBGPU_KERNEL(op, function, .accepts = OPREG_HOOK(op, takes_##function), .user = (char[]){LINE(call)})

static const opreg_kernel kernels[] = {
    LINES(softmax, softmax, "softmax(p, lane, false)"),
    LINES(log_softmax, softmax, "softmax(p, lane, true)"),
    LINES(layer_norm, layer_norm, "normalise(p, lane, true)"),
    LINES(rms_norm, rms_norm, "normalise(p, lane, false)"),
};

opreg_status webgpu_add_neural(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
