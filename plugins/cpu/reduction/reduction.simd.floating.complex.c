// Reductions of floating and complex tensors.
// @replaces sum max: floating complex
#include "reduction/fold.h"

#include <math.h>

static inline vec sum_combine(vec a, vec b) {
    return a + b;
}

static inline void sum_collapse(vec v, number *total) {
#ifdef CPU_FOR_COMPLEX
    OPREG_UNROLL
    for (int lanes = LANES / 2; lanes > 1; lanes /= 2)
        OPREG_UNROLL
    for (int lane = 0; lane < lanes; lane++)
        v[lane] += v[lane + lanes];
    total[0] = v[0];
    total[1] = v[1];
#else
    *total = vec_sum(v);
#endif
}

static const fold_rule sum_rule = {sum_combine, sum_collapse, 0};

static void sum_along(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    fold_along(&sum_rule, totals, data, row_step, rows, length);
}

static void sum_across(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    fold_across(&sum_rule, totals, data, row_step, rows, length);
}

static void sum_merge(void *totals, const void *others, int64_t count) {
    fold_merge(&sum_rule, totals, others, count);
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    const cpu_reducer reducer = {
        sum_along, sum_across, sum_merge, fold_finish, ITEM_PARTS * sizeof(number), FOLD_LONGEST_ROW};
    return cpu_reduce(ctx, &reducer, x, axis, keepdims, out);
}

#ifdef CPU_FOR_COMPLEX
CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED))
#else

static inline vec max_combine(vec a, vec b) {
    return vec_select(vec_is_nan(a), a, vec_max(a, b));
}

static inline void max_collapse(vec v, number *total) {
    *total = vec_bits(vec_is_nan(v)) ? NAN : vec_largest(v);
}

static const fold_rule max_rule = {max_combine, max_collapse, -INFINITY};

static void max_along(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    fold_along(&max_rule, totals, data, row_step, rows, length);
}

static void max_across(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    fold_across(&max_rule, totals, data, row_step, rows, length);
}

static void max_merge(void *totals, const void *others, int64_t count) {
    fold_merge(&max_rule, totals, others, count);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    const cpu_reducer reducer = {max_along, max_across, max_merge, fold_finish, sizeof(number), INT64_MAX};
    return cpu_reduce(ctx, &reducer, x, axis, keepdims, out);
}

CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED),
            CPU_KERNEL(max, CPU_DTYPES, max, .flags = OPREG_STRIDED))
#endif
