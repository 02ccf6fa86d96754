// The work on indices that does not depend on the dtype of the values.
#include "indices.h"

int64_t cpu_count_falls(cpu_indices indices, int64_t begin, int64_t end) {
    // Valid indices differ by less than half their range, so the top bit of a difference is its sign.
    uint64_t falls = 0;
    const uint64_t *wide = indices.data;
    const uint32_t *narrow = indices.data;
    for (int64_t at = begin + 1; at < end && indices.is_wide; at++)
        falls += (wide[at] - wide[at - 1] - 1) >> 63;
    for (int64_t at = begin + 1; at < end && !indices.is_wide; at++)
        falls += (narrow[at] - narrow[at - 1] - 1) >> 31;
    return (int64_t)falls;
}

opreg_status cpu_entries_allocate(opreg_context *ctx, int64_t count, opreg_entries *entries) {
    entries->count = count;
    entries->words = opreg_scratch(ctx, count, entries->width * (int64_t)sizeof(uint64_t));
    return entries->words ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

opreg_status cpu_entries_sort(opreg_context *ctx, const opreg_entries *entries) {
    if (opreg_entries_order_of(ctx, entries) != OPREG_ENTRIES_UNSORTED)
        return OPREG_OK;
    uint64_t *spare = opreg_scratch(ctx, opreg_entries_spare(ctx, entries), sizeof *spare);
    if (!spare)
        return OPREG_OUT_OF_MEMORY;
    opreg_entries_sort(ctx, entries, spare);
    return OPREG_OK;
}

CPU_NO_KERNELS
