// Launches the vectorised elementwise kernels, for contiguous tensors of one shape.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/ops.h>

/// `y` may be NULL.
static opreg_status map(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y, double alpha,
                        const opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    map_arguments arguments = {opreg_gpu_pointer(out), opreg_gpu_pointer(x), y ? opreg_gpu_pointer(y) : NULL,
                               opreg_tensor_count(out), alpha};
    const int64_t packs = opreg_groups_for(arguments.count * opreg_dtype_size(out->dtype), PACK_BYTES);
    return gpu_run(ctx, *(const gpu_kernel *)opreg_user_data(ctx), out->dtype, sizes,
                   opreg_groups_for(packs, sizes.block), &arguments);
}

static opreg_status unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return map(ctx, x, NULL, 0, out);
}

static opreg_status binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return map(ctx, x1, x2, 0, out);
}

static opreg_status scaled(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                           opreg_scalar alpha, opreg_tensor *out) {
    return map(ctx, x, y, alpha.real, out);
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

#define ROW(op, function, kernel)                                                                            \
    OPREG_KERNELS(op, device, OPREG_DTYPES_FLOATING, function,                                               \
                  .accepts = OPREG_HOOK(op, function##_is_flat), .user = &numbers[kernel])

opreg_status gpu_add_elementwise(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    static gpu_kernel numbers[] = {GPU_ADD, GPU_SUBTRACT, GPU_MULTIPLY, GPU_DIVIDE, GPU_EXP, GPU_SCALED_SUM};
    const opreg_kernel kernels[] = {ROW(add, binary, GPU_ADD),
                                    ROW(subtract, binary, GPU_SUBTRACT),
                                    ROW(multiply, binary, GPU_MULTIPLY),
                                    ROW(divide, binary, GPU_DIVIDE),
                                    ROW(exp, unary, GPU_EXP),
                                    ROW(scaled_sum, scaled, GPU_SCALED_SUM)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
