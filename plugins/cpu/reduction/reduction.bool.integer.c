// Reductions of integers and bool, as loops that the compiler vectorises. Their order changes no result.
// @replaces sum max: bool integer
#include "element.h"
#include "reduction/reduce.h"

static void sum_along(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    for (int64_t row = 0; row < rows; row++) {
        const element *items = (const element *)(data + row * row_step);
        uint64_t total = 0;
        for (int64_t i = 0; i < length; i++)
            total += (uint64_t)items[i];
        ((uint64_t *)totals)[row] = total;
    }
}

static void sum_across(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    uint64_t *restrict sums = memset(totals, 0, (size_t)length * sizeof *sums);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < length; i++)
            sums[i] += (uint64_t)((const element *)(data + row * row_step))[i];
}

static void sum_merge(void *totals, const void *others, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((uint64_t *)totals)[i] += ((const uint64_t *)others)[i];
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    const cpu_reducer reducer = {sum_along, sum_across, sum_merge, NULL, sizeof(uint64_t), INT64_MAX};
    return cpu_reduce(ctx, &reducer, x, axis, keepdims, out);
}

static void max_along(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    for (int64_t row = 0; row < rows; row++) {
        const element *items = (const element *)(data + row * row_step);
        element largest = items[0]; // The declaration refuses an empty axis.
        for (int64_t i = 0; i < length; i++)
            largest = (element)(items[i] > largest ? items[i] : largest);
        ((element *)totals)[row] = largest;
    }
}

static void max_merge(void *totals, const void *others, int64_t count) {
    element *restrict largest = totals;
    const element *restrict items = others;
    for (int64_t i = 0; i < count; i++)
        largest[i] = (element)(items[i] > largest[i] ? items[i] : largest[i]);
}

static void max_across(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length) {
    memcpy(totals, data, (size_t)length * sizeof(element));
    for (int64_t row = 1; row < rows; row++)
        max_merge(totals, data + row * row_step, length);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    const cpu_reducer reducer = {max_along, max_across, max_merge, NULL, sizeof(element), INT64_MAX};
    return cpu_reduce(ctx, &reducer, x, axis, keepdims, out);
}

CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED),
            CPU_KERNEL(max, CPU_DTYPES, max, .flags = OPREG_STRIDED))
