// scaled_sum, with alpha as a third input that broadcasts.
// @replaces scaled_sum: float32 float64
#include "elementwise/loop.h"

static inline vec scaled_sum_lanes(const vec *x) {
    return vec_fma(x[2], x[1], x[0]);
}

static void scaled_sum_loop(const cpu_tile *tile) {
    map_loop(tile, 3, scaled_sum_lanes);
}

static opreg_status scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    element value = (element)alpha.real;
    opreg_tensor factor = opreg_tensor_wrap(&value, x->dtype, 0, NULL);
    cpu_map(ctx, &(cpu_mapping){scaled_sum_loop, NULL, 3, 1, {out, x, y, &factor}});
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(scaled_sum, CPU_DTYPES, scaled_sum, .flags = OPREG_STRIDED))
