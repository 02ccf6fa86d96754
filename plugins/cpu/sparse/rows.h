// Sums the rows of a CSR or ELL matrix times a vector, for the dtype that a file is being compiled for.
#ifndef CPU_SPARSE_ROWS_H
#define CPU_SPARSE_ROWS_H

#include "compress.h"
#include "element.h"
#include "prefetch.h"

enum {
    PARTS = ITEM_PARTS,
    /// A matrix with more entries than this comes from memory, not from cache.
    CACHED_ENTRIES = (4 << 20) / ITEM_BYTES,
    /// It is prefetched this far ahead: scattered reads of x keep the hardware from seeing its streams.
    AHEAD_ENTRIES = 256,
    /// A row takes as long as this many entries, besides its own.
    ROW_ENTRIES = 2,
    /// The most rows that are summed at once.
    MOST_BLOCK = 2048,
    /// A longer chain of additions would lose accuracy.
    MOST_STEPS = 128,
};

/// As the table of an ELL matrix, it has no `starts`, and each row has `slots` entries.
typedef struct csr {
    int64_t rows, width;
    const number *values;
    const void *columns, *starts;
    bool wide; ///< Indices are int64, not int32.
    int64_t slots;
} csr;

static inline int64_t csr_start(const csr *a, int64_t row) {
    return index_at(a->starts, a->wide, row);
}

static inline int64_t csr_column(const csr *a, int64_t entry) {
    return index_at(a->columns, a->wide, entry);
}

static inline bool csr_is_cached(const csr *a) {
    return csr_start(a, a->rows) <= CACHED_ENTRIES;
}

/// Sets `sums` to the `count` elements of a x from row `first` on.
void CPU_NAME(cpu_csr_rows)(const csr *a, const number *x, int64_t first, int64_t count, number *sums);

/// Likewise, but adds them to `sums`.
void CPU_NAME(cpu_ell_add_rows)(const csr *a, const number *x, int64_t first, int64_t count, number *sums);

#endif
