// Launches the vectorised elementwise kernels, for contiguous tensors of one shape.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/ops.h>

static gpu_kernel kernel_of_row(const opreg_context *ctx) {
    return *(const gpu_kernel *)opreg_user_data(ctx);
}

/// `y` may be NULL.
static opreg_status map(opreg_context *ctx, gpu_kernel kernel, const opreg_tensor *x, const opreg_tensor *y,
                        double alpha, const opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    map_arguments arguments = {opreg_gpu_pointer(out), opreg_gpu_pointer(x), y ? opreg_gpu_pointer(y) : NULL,
                               opreg_tensor_count(out), alpha};
    const int64_t packs = opreg_groups_for(arguments.count * opreg_dtype_size(out->dtype), PACK_BYTES);
    return gpu_run(ctx, kernel, out->dtype, sizes, opreg_groups_for(packs, sizes.block), &arguments);
}

static opreg_status unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return map(ctx, kernel_of_row(ctx), x, NULL, 0, out);
}

static opreg_status binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return map(ctx, kernel_of_row(ctx), x1, x2, 0, out);
}

static opreg_status scaled(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                           opreg_scalar alpha, opreg_tensor *out) {
    return map(ctx, kernel_of_row(ctx), x, y, alpha.real, out);
}

static opreg_status scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    return map(ctx, kernel_of_row(ctx), x, NULL, alpha.real, out);
}

static opreg_status gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    return map(ctx, strcmp(approximate, "tanh") == 0 ? GPU_GELU_TANH : kernel_of_row(ctx), x, NULL, 0, out);
}

static opreg_status unary_is_flat(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    return gpu_accept(ctx, ctx->flat > 0);
}

static opreg_status binary_is_flat(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                   opreg_tensor *out) {
    (void)x2;
    return unary_is_flat(ctx, x1, out);
}

static opreg_status scaled_is_flat(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                                   opreg_scalar alpha, opreg_tensor *out) {
    (void)y, (void)alpha;
    return unary_is_flat(ctx, x, out);
}

static opreg_status scale_is_flat(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha,
                                  opreg_tensor *out) {
    (void)alpha;
    return unary_is_flat(ctx, x, out);
}

static opreg_status gelu_is_flat(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                                 opreg_tensor *out) {
    (void)approximate;
    return unary_is_flat(ctx, x, out);
}

#define ROW(op, function, kernel)                                                                            \
    OPREG_KERNELS(op, device, OPREG_DTYPES_FLOATING, function,                                               \
                  .accepts = OPREG_HOOK(op, function##_is_flat), .user = &numbers[kernel])

opreg_status gpu_add_elementwise(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    static gpu_kernel numbers[] = {GPU_ADD,   GPU_SUBTRACT,  GPU_MULTIPLY,  GPU_DIVIDE,  GPU_EXP,
                                   GPU_SCALE, GPU_TANH,      GPU_RELU,      GPU_SIGMOID, GPU_SILU,
                                   GPU_GELU,  GPU_GELU_TANH, GPU_SCALED_SUM};
    const opreg_kernel kernels[] = {ROW(add, binary, GPU_ADD),
                                    ROW(subtract, binary, GPU_SUBTRACT),
                                    ROW(multiply, binary, GPU_MULTIPLY),
                                    ROW(divide, binary, GPU_DIVIDE),
                                    ROW(exp, unary, GPU_EXP),
                                    ROW(scale, scale, GPU_SCALE),
                                    ROW(tanh, unary, GPU_TANH),
                                    ROW(relu, unary, GPU_RELU),
                                    ROW(sigmoid, unary, GPU_SIGMOID),
                                    ROW(silu, unary, GPU_SILU),
                                    ROW(gelu, gelu, GPU_GELU),
                                    ROW(scaled_sum, scaled, GPU_SCALED_SUM)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
