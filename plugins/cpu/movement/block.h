// Copies blocks of items, of 1, 2, 4, 8 or 16 bytes, between any strides.
#ifndef CPU_MOVEMENT_BLOCK_H
#define CPU_MOVEMENT_BLOCK_H

#include "cpu.h"

/// Where a block's items lie: the bytes from one row to the next, and from one item of a row to the next.
typedef struct cpu_block {
    char *data;
    int64_t row_step, step;
} cpu_block;

#define cpu_copy_block CPU_TIERED(cpu_copy_block)
#define cpu_copy_bytes CPU_TIERED(cpu_copy_bytes)

/// The blocks do not overlap.
void cpu_copy_block(const cpu_block *to, const cpu_block *from, int64_t rows, int64_t length, int64_t size);

/// memcpy, past the caches where `stream` is set. The caller then calls opreg_vector_fence.
void cpu_copy_bytes(char *to, const char *from, int64_t bytes, bool stream);

#endif
