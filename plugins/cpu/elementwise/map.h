// Runs a loop over tensors that broadcast to an output: it deals with strides, caches and threads, so that
// the loop sees only contiguous rows.
#ifndef CPU_ELEMENTWISE_MAP_H
#define CPU_ELEMENTWISE_MAP_H

#include "movement/block.h"

enum {
    CPU_MAP_OPERANDS = 4,
    /// The least traffic, in bytes read and written, that pays for waking a thread.
    CPU_GRAIN_BYTES = 128 << 10,
};

/// `rows` rows of `length` items. Operand 0 is the output. The step of each is its item's size, or 0 for an
/// input that has one value in a row.
typedef struct cpu_tile {
    int64_t rows, length;
    cpu_block operands[CPU_MAP_OPERANDS];
    bool stream; ///< Whether the output should be written past the caches. The frame fences.
    const void *argument;
} cpu_tile;

typedef void cpu_loop(const cpu_tile *tile);

typedef struct cpu_mapping {
    cpu_loop *loop; ///< NULL copies the one input.
    const void *argument;
    int32_t inputs;
    int32_t cost;                                  ///< About how many times slower than a copy the loop is.
    const opreg_tensor *tensors[CPU_MAP_OPERANDS]; ///< The output, then the inputs.
} cpu_mapping;

#define cpu_map CPU_TIERED(cpu_map)
#define cpu_map_serial CPU_TIERED(cpu_map_serial)

void cpu_map(const opreg_context *ctx, const cpu_mapping *mapping);

/// The same on the calling thread, for part of a larger job.
void cpu_map_serial(const cpu_mapping *mapping, bool stream);

/// Whether a job that reads and writes this many bytes would push its own output out of the caches.
static inline bool cpu_should_stream(int64_t bytes) {
    const int64_t cache_bytes = 24 << 20;
    return bytes >= cache_bytes;
}

#endif
