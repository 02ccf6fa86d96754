// scale and scaled_sum, with alpha as one more input that broadcasts.
// @replaces scale: floating
// @replaces scaled_sum: float32 float64
#include "elementwise/loop.h"
#include "elementwise/rows.h"

static inline vec scale_lanes(const vec *x) {
    return x[0] * x[1];
}

static void scale_loop(const cpu_tile *tile) {
    map_loop(tile, 2, scale_lanes);
}

/// For the half types, whose alpha has more digits than they do.
static void scale_row(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    const number *values = x[0], alpha = *(const number *)x[1];
    CPU_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        ((number *)out)[i] = values[i] * alpha;
}

static opreg_status scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    element value = (element)alpha.real;
    opreg_tensor factor = opreg_tensor_wrap(&value, CPU_DTYPE, 0, NULL);
    if (x->dtype == CPU_DTYPE)
        cpu_map(ctx, &(cpu_mapping){scale_loop, NULL, 2, 1, {out, x, &factor}});
    else
        cpu_map_rows(ctx, 0, &(cpu_row_job){scale_row, 2, 2, false, {out, x, &factor}});
    return OPREG_OK;
}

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

CPU_KERNELS(CPU_KERNEL(scale, CPU_ROW_DTYPES, scale, .flags = OPREG_STRIDED),
            CPU_KERNEL(scaled_sum, CPU_DTYPES, scaled_sum, .flags = OPREG_STRIDED))
