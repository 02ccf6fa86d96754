// Loads and launches the tuned kernels.
#include "gpu.h"

/// As in kernels/, before the dtype.
static const char names[GPU_KERNELS][12] = {[GPU_ADD] = "add",
                                            [GPU_SUBTRACT] = "subtract",
                                            [GPU_MULTIPLY] = "multiply",
                                            [GPU_DIVIDE] = "divide",
                                            [GPU_EXP] = "exp",
                                            [GPU_SCALE] = "scale",
                                            [GPU_TANH] = "tanh",
                                            [GPU_RELU] = "relu",
                                            [GPU_SIGMOID] = "sigmoid",
                                            [GPU_SILU] = "silu",
                                            [GPU_GELU] = "gelu",
                                            [GPU_GELU_TANH] = "gelu_tanh",
                                            [GPU_SCALED_SUM] = "scaled_sum",
                                            [GPU_SUM] = "sum",
                                            [GPU_MAX] = "max",
                                            [GPU_VECDOT] = "vecdot",
                                            [GPU_SOFTMAX] = "softmax",
                                            [GPU_LOG_SOFTMAX] = "log_softmax",
                                            [GPU_NORMALISE] = "normalise",
                                            [GPU_ATTENTION] = "attention",
                                            [GPU_MATMUL] = "matmul",
                                            [GPU_SPMV_INT32] = "spmv_int32",
                                            [GPU_SPMV_INT64] = "spmv_int64"};

static opreg_status load_image(const gpu_device *device, void **module) {
    if (device->vendor->has_image_for && !device->vendor->has_image_for(device))
        return OPREG_INCOMPATIBLE;
    gpu_visit visit = gpu_enter(device);
    return gpu_leave(visit, GPU_CALL(visit, module_load, module, device->vendor->image), NULL);
}

bool gpu_has_tuned(const opreg_context *ctx) {
    gpu_device *device = ctx->native_device;
    if (device->tried_tuned)
        return device->tuned;
    pthread_mutex_lock(&device->loading);
    if (!device->tried_tuned) {
        int64_t start = ctx->host->clock();
        void *module = NULL;
        const opreg_status status = load_image(device, &module);
        ctx->host->trace(ctx, "load", "tuned kernels", start, status);
        device->tuned = status == OPREG_OK ? module : NULL;
        device->tried_tuned = status != OPREG_OUT_OF_DEVICE_MEMORY;
    }
    bool has_them = device->tuned;
    pthread_mutex_unlock(&device->loading);
    return has_them;
}

opreg_status gpu_accept(const opreg_context *ctx, bool suits) {
    return suits && gpu_has_tuned(ctx) ? OPREG_OK : OPREG_DECLINED;
}

opreg_status gpu_choose_sizes(opreg_context *ctx, gpu_sizes *sizes) {
    sizes->warp = ((const gpu_device *)ctx->native_device)->visible.warp;
    opreg_usual_launch_sizes(ctx, &sizes->block, &sizes->grid);
    return opreg_launch_sizes(ctx, sizes->warp, &sizes->block, &sizes->grid);
}

opreg_status gpu_launch(opreg_context *ctx, gpu_kernel kernel, opreg_dtype dtype, int64_t block,
                        int64_t groups, void **args) {
    gpu_device *device = ctx->native_device;
    gpu_visit visit = gpu_enter(device);
    void *function = device->kernels[kernel][dtype - OPREG_FLOAT16];
    int error = visit.refusal;
    if (!function && !error) {
        char name[64];
        (void)snprintf(name, sizeof name, "%.12s_%.16s", names[kernel], opreg_dtype_name(dtype));
        error = visit.call->module_find(&function, device->tuned, name);
        device->kernels[kernel][dtype - OPREG_FLOAT16] = error ? NULL : function;
    }
    if (!error)
        error = visit.call->launch(function, (unsigned)groups, 1, 1, (unsigned)block, 1, 1, 0, ctx->stream,
                                   args, NULL);
    opreg_reason reason;
    opreg_status status = gpu_leave(visit, error, &reason);
    return status == OPREG_OK ? OPREG_OK : opreg_fail(ctx, status, "the launch failed: %s", reason.text);
}

opreg_status gpu_run(opreg_context *ctx, gpu_kernel kernel, opreg_dtype dtype, gpu_sizes sizes,
                     int64_t groups, void *arguments) {
    return gpu_launch(ctx, kernel, dtype, sizes.block, groups < sizes.grid ? groups : sizes.grid, &arguments);
}
