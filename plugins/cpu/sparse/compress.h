// Puts the entries of COO and ELL matrices into compressed rows, whatever their dtype.
#ifndef CPU_SPARSE_COMPRESS_H
#define CPU_SPARSE_COMPRESS_H

#include "cpu.h"

static inline int64_t index_at(const void *indices, bool wide, int64_t place) {
    return wide ? ((const int64_t *)indices)[place] : ((const int32_t *)indices)[place];
}

/// The parts of a CSR matrix. Each row has its entries in the order that they had, with repeats.
typedef struct compression {
    int64_t rows, entries;
    int64_t bytes; ///< Of the memory that cpu_compress needs.
    bool wide;     ///< The indices are int64.
    bool copies;   ///< False where the COO part is sorted by row, and its values and columns serve.
    void *values, *columns, *starts;
} compression;

/// `ell` and `coo` are the parts of the halves to take, and either may be NULL.
compression cpu_compression_plan(const opreg_context *ctx, int64_t rows, const opreg_tensor *ell,
                                 const opreg_tensor *coo);

/// Makes the planned parts in `memory`, which is aligned.
void cpu_compress(const opreg_context *ctx, const opreg_tensor *ell, const opreg_tensor *coo, void *memory,
                  compression *plan);

bool cpu_indices_never_fall(const opreg_context *ctx, const opreg_tensor *indices);

/// Finds the runs of equal `indices`, and returns how many there are. `starts` gets where each begins and
/// where the last ends, and needs room for one more item than `indices` has, of the same dtype.
int64_t cpu_find_runs(const opreg_tensor *indices, void *starts);

#endif
