// Real division.
// @replaces divide: floating
#include "elementwise/loop.h"

enum { DIVIDE_COST = 2 };

static inline vec divide_lanes(const vec *x) {
    return x[0] / x[1];
}

static void divide_loop(const cpu_tile *tile) {
    map_loop(tile, 2, divide_lanes);
}

static opreg_status divide(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return map_kernel(ctx, x1, x2, out, 2, divide_lanes, divide_loop, DIVIDE_COST);
}

CPU_KERNELS(CPU_KERNEL(divide, CPU_DTYPES, divide, .flags = OPREG_STRIDED))
