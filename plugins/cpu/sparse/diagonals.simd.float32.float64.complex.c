// Finds the diagonals of a matrix, and lays it out by them.
#include "bands.h"
#include "pages.h"
#include "parallel.h"

#include <stdatomic.h>

enum {
    /// A copy by whole diagonals has at most this percentage of the matrix's entries, with its zeros.
    MOST_FILL_PERCENT = 115,
    /// With fewer rows, too many of them are at an edge.
    LEAST_ROWS = 256,
    /// Threads copy multiples of this many rows, and of at least this many entries.
    COPY_ROWS = 256,
    THREAD_ENTRIES = 1 << 15,
};

// The offsets of each row, in their order, are a subsequence of `offsets`.

OPREG_INLINE int64_t find(csr a, bool wide, int64_t first, int64_t count, int64_t most, int64_t *offsets) {
    int64_t found = 0, entry = index_at(a.starts, wide, first);
    for (int64_t row = first; row < first + count; row++)
        for (int64_t end = index_at(a.starts, wide, row + 1), j = 0; entry < end; entry++, j++) {
            const int64_t offset = index_at(a.columns, wide, entry) - row;
            if (__builtin_expect(j < found && offsets[j] == offset, 1))
                continue;
            while (j < found && offsets[j] < offset)
                j++;
            if (j < found && offsets[j] == offset)
                continue;
            if (found == most)
                return -1;
            memmove(offsets + j + 1, offsets + j, (size_t)(found++ - j) * sizeof *offsets);
            offsets[j] = offset;
        }
    return found;
}

int64_t CPU_NAME(cpu_diagonals_find)(const csr *a, int64_t first, int64_t count, int64_t most,
                                     int64_t *offsets) {
    return a->wide ? find(*a, true, first, count, most, offsets)
                   : find(*a, false, first, count, most, offsets);
}

void CPU_NAME(cpu_diagonals_copy)(const csr *a, int64_t first, int64_t count, const int64_t *offsets,
                                  int64_t diagonals, number *values, int64_t step) {
    const csr own = *a;
    for (int64_t row = first, entry = csr_start(&own, first); row < first + count; row++, values += PARTS) {
        const int64_t end = csr_start(&own, row + 1);
        if (end - entry == diagonals) {
            for (int64_t j = 0; j < diagonals; j++, entry++)
                memcpy(values + j * step * PARTS, own.values + entry * PARTS, ITEM_BYTES);
            continue;
        }
        for (int64_t j = 0; j < diagonals; j++)
            if (entry < end && csr_column(&own, entry) - row == offsets[j])
                memcpy(values + j * step * PARTS, own.values + entry++ * PARTS, ITEM_BYTES);
            else
                memset(values + j * step * PARTS, 0, ITEM_BYTES);
    }
}

void CPU_NAME(cpu_bands_list)(const opreg_sparse *a, band *bands) {
    const opreg_tensor *offsets = &a->parts[OPREG_BANDED_OFFSETS];
    for (int64_t j = 0; j < offsets->shape[0]; j++) {
        const band one = {index_at(opreg_tensor_data(offsets), offsets->dtype == OPREG_INT64, j),
                          j * a->shape[0]};
        int64_t at = j;
        for (; j < MOST_STEPS && at > 0 && bands[at - 1].offset > one.offset; at--)
            bands[at] = bands[at - 1];
        bands[at] = one;
    }
}

typedef struct comparison {
    const number *first, *second;
    atomic_bool differs;
} comparison;

static void compare_items(void *argument, int64_t begin, int64_t end) {
    comparison *work = argument;
    if (memcmp(work->first + begin * PARTS, work->second + begin * PARTS,
               (size_t)((end - begin) * ITEM_BYTES)) != 0)
        atomic_store(&work->differs, true);
}

static bool mirrors(const opreg_context *ctx, const banded *a, band lower, band upper) {
    const int64_t length = a->rows - upper.offset;
    if (upper.offset <= 0 || lower.offset != -upper.offset || length <= 0)
        return false;
    comparison work = {a->values + (lower.place + upper.offset) * PARTS, a->values + upper.place * PARTS,
                       false};
    cpu_parallel_range(ctx, cpu_parts(ctx, length, THREAD_ENTRIES), length, 1, compare_items, &work);
    return !atomic_load(&work.differs);
}

void CPU_NAME(cpu_bands_share_mirrors)(const opreg_context *ctx, const banded *a, band *bands) {
    if (a->rows != a->width || a->count > MOST_STEPS)
        return;
    for (band *lower = bands; lower < bands + a->count; lower++)
        for (const band *upper = bands; upper < bands + a->count; upper++)
            if (mirrors(ctx, a, *lower, *upper)) {
                lower->place = upper->place - upper->offset;
                break;
            }
}

typedef struct copying {
    const csr *a;
    int64_t offsets[MOST_STEPS], count, step;
    number *values;
} copying;

static void copy_rows(void *argument, int64_t begin, int64_t end) {
    const copying *work = argument;
    CPU_NAME(cpu_diagonals_copy)
    (work->a, begin, end - begin, work->offsets, work->count, work->values + begin * PARTS, work->step);
}

banded *CPU_NAME(cpu_bands_create)(const opreg_context *ctx, const csr *a) {
    const int64_t entries = csr_start(a, a->rows);
    if (a->rows < LEAST_ROWS)
        return NULL;
    copying work = {.a = a};
    const int64_t most = cpu_min(MOST_STEPS, entries * MOST_FILL_PERCENT / 100 / a->rows);
    work.count = CPU_NAME(cpu_diagonals_find)(a, 0, a->rows, most, work.offsets);
    if (work.count <= 0)
        return NULL;
    // An odd number of cache lines keeps the bands in different sets of the cache.
    work.step = (cpu_groups(a->rows * ITEM_BYTES, CPU_CACHE_LINE) | 1) * CPU_CACHE_LINE / ITEM_BYTES;
    const int64_t head =
        cpu_groups((int64_t)sizeof(banded) + work.count * (int64_t)sizeof(band), OPREG_ALIGNMENT) *
        OPREG_ALIGNMENT;
    banded *copy = allocate_pages(head + work.count * work.step * ITEM_BYTES);
    if (copy == NULL)
        return NULL;
    band *bands = (band *)(copy + 1);
    work.values = (number *)((char *)copy + head);
    *copy = (banded){a->rows, a->width, work.count, bands, work.values};
    for (int64_t j = 0; j < work.count; j++)
        bands[j] = (band){work.offsets[j], j * work.step};
    cpu_parallel_range(ctx, cpu_parts(ctx, entries, THREAD_ENTRIES), a->rows, COPY_ROWS, copy_rows, &work);
    CPU_NAME(cpu_bands_share_mirrors)(ctx, copy, bands);
    return copy;
}

CPU_NO_KERNELS
