// Elementwise operations of one real tensor.
// @replaces exp: floating
#include "elementwise/exp.h"
#include "elementwise/loop.h"

enum { EXP_COST = 4 };

static inline vec exp_lanes(const vec *x) {
    return vec_exp(x[0]);
}

static void exp_loop(const cpu_tile *tile) {
    map_loop(tile, 1, exp_lanes);
}

static opreg_status exponential(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return map_kernel(ctx, x, NULL, out, 1, exp_lanes, exp_loop, EXP_COST);
}

CPU_KERNELS(CPU_KERNEL(exp, CPU_DTYPES, exponential, .flags = OPREG_STRIDED))
