// The reductions of floating and complex tensors that read each element once.
// @replaces sum mean max min: floating complex
#include "reduction/fold.h"

#include <opreg/kit/reduction.h>

static void sum_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_along(&sum_rule, totals, block);
}

static void sum_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_across(&sum_rule, totals, block);
}

static void sum_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    (void)self;
    fold_merge(&sum_rule, totals, others, count);
}

static const cpu_reducer sum_reducer = {.along = sum_along,
                                        .across = sum_across,
                                        .merge = sum_merge,
                                        .finish = fold_finish,
                                        .total_size = ITEM_PARTS * sizeof(number),
                                        .longest_row = FOLD_LONGEST_ROW};

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return cpu_reduce(ctx, &sum_reducer, x, opreg_axes_mask(axis), keepdims, out);
}

/// The parameter is the number of terms.
static void mean_finish(const cpu_reducer *self, void *totals, int64_t count) {
    const number terms = (number)self->parameter;
    for (int64_t i = 0; i < count * ITEM_PARTS; i += LANES) {
        const int64_t lanes = cpu_min(LANES, count * ITEM_PARTS - i);
        vec_write_part((element *)totals + i, lanes,
                       vec_load_part((number *)totals + i, lanes, vec_broadcast(0)) / terms);
    }
}

static opreg_status mean(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    cpu_reducer reducer = sum_reducer;
    reducer.finish = mean_finish;
    reducer.parameter = (double)opreg_reduced_count(x, axis);
    return cpu_reduce(ctx, &reducer, x, opreg_axes_mask(axis), keepdims, out);
}

#ifdef CPU_FOR_COMPLEX
CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED),
            CPU_KERNEL(mean, CPU_DTYPES, mean, .flags = OPREG_STRIDED))
#else

static void max_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_along(&max_rule, totals, block);
}

static void max_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_across(&max_rule, totals, block);
}

static void max_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    (void)self;
    fold_merge(&max_rule, totals, others, count);
}

static const cpu_reducer max_reducer = {.along = max_along,
                                        .across = max_across,
                                        .merge = max_merge,
                                        .finish = fold_finish,
                                        .total_size = sizeof(number),
                                        .longest_row = INT64_MAX};

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return cpu_reduce(ctx, &max_reducer, x, opreg_axes_mask(axis), keepdims, out);
}

static void min_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_along(&min_rule, totals, block);
}

static void min_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    (void)self;
    fold_across(&min_rule, totals, block);
}

static void min_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    (void)self;
    fold_merge(&min_rule, totals, others, count);
}

static const cpu_reducer min_reducer = {.along = min_along,
                                        .across = min_across,
                                        .merge = min_merge,
                                        .finish = fold_finish,
                                        .total_size = sizeof(number),
                                        .longest_row = INT64_MAX};

static opreg_status min(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return cpu_reduce(ctx, &min_reducer, x, opreg_axes_mask(axis), keepdims, out);
}

CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED),
            CPU_KERNEL(mean, CPU_DTYPES, mean, .flags = OPREG_STRIDED),
            CPU_KERNEL(max, CPU_DTYPES, max, .flags = OPREG_STRIDED),
            CPU_KERNEL(min, CPU_DTYPES, min, .flags = OPREG_STRIDED))
#endif
