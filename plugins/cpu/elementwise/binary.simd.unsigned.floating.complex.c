// Elementwise operations of two tensors.
// @replaces add subtract multiply: numeric
#include "elementwise/loop.h"

#ifdef CPU_FOR_INTEGER // Wrapping arithmetic is the same with a sign as without.
#define ARITHMETIC_DTYPES (CPU_DTYPES | OPREG_DTYPE_BIT(CPU_DTYPE - OPREG_UINT8 + OPREG_INT8))
#else
#define ARITHMETIC_DTYPES CPU_DTYPES
#endif

static inline vec add_lanes(const vec *x) {
    return x[0] + x[1];
}

static void add_loop(const cpu_tile *tile) {
    map_loop(tile, 2, add_lanes);
}

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    return map_kernel(ctx, x1, x2, out, 2, add_lanes, add_loop, 1);
}

static inline vec subtract_lanes(const vec *x) {
    return x[0] - x[1];
}

static void subtract_loop(const cpu_tile *tile) {
    map_loop(tile, 2, subtract_lanes);
}

static opreg_status subtract(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                             opreg_tensor *out) {
    return map_kernel(ctx, x1, x2, out, 2, subtract_lanes, subtract_loop, 1);
}

#ifdef CPU_FOR_COMPLEX
static inline vec complex_product(vec a, vec b) {
    vec_mask is_real;
    for (int lane = 0; lane < LANES; lane++)
        is_real[lane] = lane % 2 ? 0 : -1;
    vec turned = vec_swap_pairs(a);
    return vec_fma(vec_select(is_real, a, turned), b, vec_select(is_real, -turned, a) * vec_swap_pairs(b));
}
#endif

static inline vec multiply_lanes(const vec *x) {
#ifdef CPU_FOR_COMPLEX
    return complex_product(x[0], x[1]);
#else
    return x[0] * x[1];
#endif
}

static void multiply_loop(const cpu_tile *tile) {
    map_loop(tile, 2, multiply_lanes);
}

static opreg_status multiply(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                             opreg_tensor *out) {
    return map_kernel(ctx, x1, x2, out, 2, multiply_lanes, multiply_loop, 1);
}

CPU_KERNELS(CPU_KERNEL(add, ARITHMETIC_DTYPES, add, .flags = OPREG_STRIDED),
            CPU_KERNEL(subtract, ARITHMETIC_DTYPES, subtract, .flags = OPREG_STRIDED),
            CPU_KERNEL(multiply, ARITHMETIC_DTYPES, multiply, .flags = OPREG_STRIDED))
