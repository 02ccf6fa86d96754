// Asks for memory ahead of its use.
#ifndef CPU_PREFETCH_H
#define CPU_PREFETCH_H

#include <stdint.h>

/// The address may lie outside any object, so it is not reached by pointer arithmetic.
static inline __attribute__((always_inline)) void prefetch(const void *base, int64_t bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is read through it.
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes));
}

/// Likewise, but only as far as the second-level cache.
static inline __attribute__((always_inline)) void prefetch_far(const void *base, int64_t bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes), 0, 2);
}

#endif
