// Reductions of integers and bool, as loops that the compiler vectorises. Their order changes no result.
// @replaces sum prod max min argmax argmin: bool integer
#include "element.h"
#include "reduction/reduce.h"

#include <opreg/kit/shape.h>

/// A search reads this many items twice, from the first-level cache.
enum { SEARCHED_ITEMS = 2048 };

static const element *row_of(const cpu_terms *block, int64_t row) {
    return (const element *)(block->data + row * block->row_step);
}

// Sums, and with the flag products.

static void sum_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    for (int64_t row = 0; row < block->rows; row++) {
        const element *items = row_of(block, row);
        uint64_t total = self->flag;
        for (int64_t i = 0; i < block->length; i++)
            total = self->flag ? total * (uint64_t)items[i] : total + (uint64_t)items[i];
        ((uint64_t *)totals)[row] = total;
    }
}

static void sum_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    uint64_t *restrict sums = totals;
    const int64_t length = block->length;
    const bool multiplies = self->flag;
    for (int64_t i = 0; i < length; i++)
        sums[i] = multiplies;
    for (int64_t row = 0; row < block->rows; row++) {
        const element *items = row_of(block, row);
        for (int64_t i = 0; i < length; i++)
            sums[i] = multiplies ? sums[i] * (uint64_t)items[i] : sums[i] + (uint64_t)items[i];
    }
}

static void sum_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    uint64_t *restrict sums = totals;
    const uint64_t *restrict items = others;
    for (int64_t i = 0; i < count; i++)
        sums[i] = self->flag ? sums[i] * items[i] : sums[i] + items[i];
}

static opreg_status accumulate(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                               bool keepdims, bool multiplies, opreg_tensor *out) {
    const cpu_reducer reducer = {sum_along,        sum_across, sum_merge,         NULL,
                                 sizeof(uint64_t), INT64_MAX,  .flag = multiplies};
    return cpu_reduce(ctx, &reducer, x, opreg_axes_mask(axis), keepdims, out);
}

// The largest, and with the flag the smallest. The declarations refuse an empty axis.

static inline bool beats(element a, element b, bool smallest) {
    return smallest ? a < b : a > b;
}

static inline element best_of(const element *items, int64_t count, bool smallest) {
    element best = items[0];
    for (int64_t i = 0; i < count; i++)
        best = (element)(beats(items[i], best, smallest) ? items[i] : best);
    return best;
}

static element extreme_of(const element *items, int64_t count, bool smallest) {
    return (element)(smallest ? best_of(items, count, true) : best_of(items, count, false));
}

static void max_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    for (int64_t row = 0; row < block->rows; row++)
        ((element *)totals)[row] = extreme_of(row_of(block, row), block->length, self->flag);
}

static void max_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    element *restrict best = totals;
    const element *restrict items = others;
    const bool smallest = self->flag;
    for (int64_t i = 0; i < count; i++)
        best[i] = (element)(beats(items[i], best[i], smallest) ? items[i] : best[i]);
}

static void max_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    memcpy(totals, block->data, (size_t)block->length * sizeof(element));
    for (int64_t row = 1; row < block->rows; row++)
        max_merge(self, totals, row_of(block, row), block->length);
}

static opreg_status extreme(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                            bool smallest, opreg_tensor *out) {
    const cpu_reducer reducer = {max_along,       max_across, max_merge,       NULL,
                                 sizeof(element), INT64_MAX,  .flag = smallest};
    return cpu_reduce(ctx, &reducer, x, opreg_axes_mask(axis), keepdims, out);
}

// Their indices.

typedef struct found {
    int64_t index;
    element value;
} found;

static void search_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    for (int64_t row = 0; row < block->rows; row++) {
        const element *items = row_of(block, row), best = extreme_of(items, block->length, self->flag);
        int64_t index = 0;
        while (items[index] != best)
            index++;
        ((found *)totals)[row] = (found){block->first + index, best};
    }
}

static void search_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    found *restrict best = totals;
    for (int64_t row = 0; row < block->rows; row++) {
        const element *items = row_of(block, row);
        for (int64_t i = 0; i < block->length; i++)
            if (row == 0 || beats(items[i], best[i].value, self->flag))
                best[i] = (found){block->first + row, items[i]};
    }
}

static void search_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    found *best = totals;
    for (const found *other = others; count > 0; count--, best++, other++)
        if (beats(other->value, best->value, self->flag))
            *best = *other;
}

static void search_finish(const cpu_reducer *self, void *totals, int64_t count) {
    (void)self;
    for (int64_t i = 0; i < count; i++)
        memmove((int64_t *)totals + i, &((const found *)totals)[i].index, sizeof(int64_t));
}

static opreg_status search(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           bool smallest, opreg_tensor *out) {
    const cpu_reducer reducer = {search_along,  search_across,  search_merge,    search_finish,
                                 sizeof(found), SEARCHED_ITEMS, .ordered = true, .flag = smallest};
    return cpu_reduce(ctx, &reducer, x, 1U << axis, keepdims, out);
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return accumulate(ctx, x, axis, keepdims, false, out);
}

static opreg_status prod(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    return accumulate(ctx, x, axis, keepdims, true, out);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return extreme(ctx, x, axis, keepdims, false, out);
}

static opreg_status min(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return extreme(ctx, x, axis, keepdims, true, out);
}

static opreg_status argmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return search(ctx, x, axis, keepdims, false, out);
}

static opreg_status argmin(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return search(ctx, x, axis, keepdims, true, out);
}

CPU_KERNELS(CPU_KERNEL(sum, CPU_DTYPES, sum, .flags = OPREG_STRIDED),
            CPU_KERNEL(prod, CPU_DTYPES, prod, .flags = OPREG_STRIDED),
            CPU_KERNEL(max, CPU_DTYPES, max, .flags = OPREG_STRIDED),
            CPU_KERNEL(min, CPU_DTYPES, min, .flags = OPREG_STRIDED),
            CPU_KERNEL(argmax, CPU_DTYPES, argmax, .flags = OPREG_STRIDED),
            CPU_KERNEL(argmin, CPU_DTYPES, argmin, .flags = OPREG_STRIDED))
