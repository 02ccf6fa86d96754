// Allocates what a prepared call keeps of a matrix.
#ifndef CPU_SPARSE_PAGES_H
#define CPU_SPARSE_PAGES_H

#include <opreg/tensor.h>

#include <stdlib.h>
#include <sys/mman.h>

/// Aligned memory that is released with free, or NULL. Huge pages spare the TLB and most page faults.
static inline void *allocate_pages(int64_t bytes) {
    const size_t huge = 2 << 20, size = (size_t)bytes + 1;
    void *memory;
    if (posix_memalign(&memory, size >= 2 * huge ? huge : OPREG_ALIGNMENT, size) != 0)
        return NULL;
    if (size >= 2 * huge)
        madvise(memory, size / huge * huge, MADV_HUGEPAGE);
    return memory;
}

#endif
