// Arrays of int32 or int64 indices, and the sorting of entries by them.
#ifndef CPU_CONVERSION_INDICES_H
#define CPU_CONVERSION_INDICES_H

#include "cpu.h"

#include <opreg/kit/entries.h>

typedef struct cpu_indices {
    void *data;
    bool is_wide;
} cpu_indices;

static inline cpu_indices cpu_indices_of(const opreg_tensor *part) {
    return (cpu_indices){opreg_tensor_data(part), part->dtype == OPREG_INT64};
}

static inline int64_t cpu_index_bytes(cpu_indices indices) {
    return indices.is_wide ? sizeof(int64_t) : sizeof(int32_t);
}

static inline int64_t cpu_index(cpu_indices indices, int64_t at) {
    return indices.is_wide ? ((const int64_t *)indices.data)[at] : ((const int32_t *)indices.data)[at];
}

static inline void cpu_set_index(cpu_indices indices, int64_t at, int64_t index) {
    if (indices.is_wide)
        ((int64_t *)indices.data)[at] = index;
    else
        ((int32_t *)indices.data)[at] = (int32_t)index;
}

static inline void cpu_indices_fill(cpu_indices indices, int64_t begin, int64_t end, int64_t index) {
    for (int64_t at = begin; at < end; at++)
        cpu_set_index(indices, at, index);
}

/// How many of the indices from `begin` + 1 to `end` are not above the one before.
int64_t cpu_count_falls(cpu_indices indices, int64_t begin, int64_t end);

/// Gives scratch memory to `count` entries.
opreg_status cpu_entries_allocate(opreg_context *ctx, int64_t count, opreg_entries *entries);

/// Sorts the entries, unless they are in order.
opreg_status cpu_entries_sort(opreg_context *ctx, const opreg_entries *entries);

#endif
