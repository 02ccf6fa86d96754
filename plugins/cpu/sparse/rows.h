// Sums the rows of a CSR matrix times a vector, for the dtype that a file is being compiled for.
#ifndef CPU_SPARSE_ROWS_H
#define CPU_SPARSE_ROWS_H

#include "element.h"
#include "prefetch.h"

#ifdef CPU_FOR_COMPLEX
enum { PARTS = 2 };
#else
enum { PARTS = 1 };
#endif

enum {
    /// A matrix with more entries than this comes from memory, not from cache.
    CACHED_ENTRIES = (4 << 20) / (PARTS * sizeof(number)),
    /// It is prefetched this far ahead: scattered reads of x keep the hardware from seeing its streams.
    AHEAD_ENTRIES = 256,
    /// A row takes as long as this many entries, besides its own.
    ROW_ENTRIES = 2,
};

typedef struct csr {
    int64_t rows, width;
    const number *values;
    const void *columns, *starts;
    bool wide; ///< Indices are int64, not int32.
} csr;

static inline csr csr_of(const opreg_sparse *a) {
    const opreg_tensor *parts = a->parts;
    return (csr){a->shape[0],
                 a->shape[1],
                 opreg_tensor_data(&parts[OPREG_CSR_VALUES]),
                 opreg_tensor_data(&parts[OPREG_CSR_COLUMNS]),
                 opreg_tensor_data(&parts[OPREG_CSR_STARTS]),
                 parts[OPREG_CSR_STARTS].dtype == OPREG_INT64};
}

static inline int64_t index_at(const void *indices, bool wide, int64_t place) {
    return wide ? ((const int64_t *)indices)[place] : ((const int32_t *)indices)[place];
}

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

#endif
