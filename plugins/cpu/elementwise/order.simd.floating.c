// The larger or the smaller of real numbers, where NaN wins and -0 comes before +0.
// @replaces maximum minimum clip: floating
#include "elementwise/loop.h"

/// The two orders differ only for zeros and NaN. Joining the bits then keeps the sign, or the NaN.
OPREG_INLINE vec smaller(vec a, vec b) {
    return (vec)((vec_word)vec_min(a, b) | (vec_word)vec_min(b, a));
}

OPREG_INLINE vec larger(vec a, vec b) {
    return -smaller(-a, -b);
}

static inline vec maximum_lanes(const vec *x) {
    return larger(x[0], x[1]);
}

static void maximum_loop(const cpu_tile *tile) {
    map_loop(tile, 2, maximum_lanes);
}

static opreg_status maximum(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return map_many(ctx, x1, x2, out, maximum_loop, 1);
}

static inline vec minimum_lanes(const vec *x) {
    return smaller(x[0], x[1]);
}

static void minimum_loop(const cpu_tile *tile) {
    map_loop(tile, 2, minimum_lanes);
}

static opreg_status minimum(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return map_many(ctx, x1, x2, out, minimum_loop, 1);
}

static inline vec clip_lanes(const vec *x) {
    return smaller(larger(x[0], x[1]), x[2]);
}

static void clip_loop(const cpu_tile *tile) {
    map_loop(tile, 3, clip_lanes);
}

static opreg_status clip(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *min,
                         const opreg_tensor *max, opreg_tensor *out) {
    if (!min && !max) {
        cpu_map(ctx, &(cpu_mapping){NULL, NULL, 1, 1, {out, x}});
        return OPREG_OK;
    }
    if (!min || !max)
        return min ? maximum(ctx, x, min, out) : minimum(ctx, x, max, out);
    cpu_map(ctx, &(cpu_mapping){clip_loop, NULL, 3, 1, {out, x, min, max}});
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(maximum, CPU_DTYPES, maximum, .flags = OPREG_STRIDED),
            CPU_KERNEL(minimum, CPU_DTYPES, minimum, .flags = OPREG_STRIDED),
            CPU_KERNEL(clip, CPU_DTYPES, clip, .flags = OPREG_STRIDED))
