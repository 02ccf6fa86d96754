// all and any, by the size of an item: it is zero if none of its bits is set but signs.
// @replaces all any: bool numeric
#include "reduction/reduce.h"

#include <opreg/kit/shape.h>

/// A row is left once this many items have settled its result.
enum { STRETCH = 1024 };

/// The flag is set for all.
typedef struct truth_reducer {
    cpu_reducer base;
    int64_t size;
    uint64_t mask; ///< The bits that count, in an item or in each half of one of 16 bytes.
} truth_reducer;

/// Whether an item settles the result. It is tested in words of 32 bits at most, which every tier compares.
static inline __attribute__((always_inline)) uint8_t settles(const char *item, int size, uint64_t mask,
                                                             bool all) {
    uint16_t half;
    uint32_t words[4] = {0};
    if (size == 1)
        return (*item != 0) != all;
    if (size == 2)
        return memcpy(&half, item, sizeof half), ((half & (uint16_t)mask) != 0) != all;
    for (int i = 0; i < size / 4; i++)
        memcpy(&words[i], item + 4 * i, sizeof *words);
    return ((((words[0] | words[2]) & (uint32_t)mask) | ((words[1] | words[3]) & (uint32_t)(mask >> 32))) !=
            0) != all;
}

/// Notes in `found` whether any of `count` items settles the result, or with `each`, which ones do.
static inline __attribute__((always_inline)) void look_sized(uint8_t *restrict found, const char *items,
                                                             int64_t count, int size, uint64_t mask, bool all,
                                                             bool each) {
    uint8_t any = 0;
    for (int64_t i = 0; i < count && each; i++)
        found[i] |= settles(items + i * size, size, mask, all);
    for (int64_t i = 0; i < count && !each; i++)
        any |= settles(items + i * size, size, mask, all);
    *found |= any;
}

static void look(const cpu_reducer *self, uint8_t *found, const char *items, int64_t count, bool each) {
    const truth_reducer *truth = (const truth_reducer *)self;
    if (truth->size == 1)
        look_sized(found, items, count, 1, truth->mask, self->flag, each);
    else if (truth->size == 2)
        look_sized(found, items, count, 2, truth->mask, self->flag, each);
    else if (truth->size == 4)
        look_sized(found, items, count, 4, truth->mask, self->flag, each);
    else if (truth->size == 8)
        look_sized(found, items, count, 8, truth->mask, self->flag, each);
    else
        look_sized(found, items, count, 16, truth->mask, self->flag, each);
}

static void truth_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    uint8_t *found = memset(totals, 0, (size_t)block->rows);
    const int64_t size = ((const truth_reducer *)self)->size;
    for (int64_t row = 0; row < block->rows; row++)
        for (int64_t i = 0; i < block->length && !found[row]; i += STRETCH)
            look(self, found + row, block->data + row * block->row_step + i * size,
                 cpu_min(STRETCH, block->length - i), false);
}

static void truth_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    memset(totals, 0, (size_t)block->length);
    for (int64_t row = 0; row < block->rows && block->length > 0; row++)
        look(self, totals, block->data + row * block->row_step, block->length, true);
}

static void truth_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    (void)self;
    for (int64_t i = 0; i < count; i++)
        ((uint8_t *)totals)[i] |= ((const uint8_t *)others)[i];
}

static void negate(const cpu_reducer *self, void *totals, int64_t count) {
    (void)self;
    for (int64_t i = 0; i < count; i++)
        ((uint8_t *)totals)[i] ^= 1;
}

static opreg_status decide(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           bool all, opreg_tensor *out) {
    truth_reducer reducer = {
        {truth_along, truth_across, truth_merge, all ? negate : NULL, 1, INT64_MAX, .flag = all},
        cpu_item_size(x),
        UINT64_MAX};
    const opreg_dtype part = opreg_dtype_real(x->dtype);
    if (opreg_dtype_in(part, OPREG_DTYPES_FLOATING))
        reducer.mask = part == OPREG_FLOAT64   ? INT64_MAX
                       : part == OPREG_FLOAT32 ? 0x7fffffff7fffffff
                                               : INT16_MAX;
    return cpu_reduce(ctx, &reducer.base, x, opreg_axes_mask(axis), keepdims, out);
}

static opreg_status all(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return decide(ctx, x, axis, keepdims, true, out);
}

static opreg_status any(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return decide(ctx, x, axis, keepdims, false, out);
}

CPU_KERNELS(CPU_KERNEL(all, OPREG_DECLARED(all), all, .flags = OPREG_STRIDED),
            CPU_KERNEL(any, OPREG_DECLARED(any), any, .flags = OPREG_STRIDED))
