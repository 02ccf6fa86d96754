// The max_pool2d and avg_pool2d kernels, for all floating dtypes.
// @replaces max_pool2d avg_pool2d: floating
#include "pooling.h"
#include "stage.h"

pool_function CPU_JOIN(cpu_pool_float32, CPU_TIER), CPU_JOIN(cpu_pool_float64, CPU_TIER);

static opreg_status pool(opreg_context *ctx, opreg_windows w, bool averages) {
    const opreg_tensor out = w.out;
    const bool interleaved = is_interleaved(&w.x);
    OPREG_TRY(stage_images(ctx, &w.x, interleaved, true));
    OPREG_TRY(stage_images(ctx, &w.out, interleaved, false));
    pool_function *run = out.dtype == OPREG_FLOAT64 ? CPU_JOIN(cpu_pool_float64, CPU_TIER)
                                                    : CPU_JOIN(cpu_pool_float32, CPU_TIER);
    OPREG_TRY(run(ctx, &w, interleaved, averages));
    cpu_convert(ctx, &out, &w.out);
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

CPU_KERNELS(CPU_KERNEL(max_pool2d, OPREG_DTYPES_FLOATING, max_pool2d, .flags = OPREG_STRIDED),
            CPU_KERNEL(avg_pool2d, OPREG_DTYPES_FLOATING, avg_pool2d, .flags = OPREG_STRIDED))
