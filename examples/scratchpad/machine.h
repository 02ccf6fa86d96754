// A simulated accelerator in the manner of the Cell processor. It stands for the hardware and its driver.
//
// A core computes only on its local store, and reaches main memory by DMA. One that breaks a rule is halted.
#ifndef SCRATCHPAD_MACHINE_H
#define SCRATCHPAD_MACHINE_H

#include <stdint.h>

enum {
    CORES = 4,
    STORE_BYTES = 256 * 1024,
    QUADWORD = 16,
    DMA_MOST_BYTES = 16 * 1024,
    DMA_TAGS = 32,
    DMA_QUEUE = 2048, ///< The transfers that a core may have under way.
};

/// A place in main memory.
typedef uint64_t address;

typedef struct machine machine;
typedef struct core core;
typedef void core_program(core *self, address argument);

// For the host -------------------------------------------------------------------------------------------

/// NULL without the memory or the threads.
machine *machine_start(void);
void machine_stop(machine *it);

/// Runs the program on every core, and waits for them all; callers take turns. Unless `mail` is NULL, it gets
/// the word in each core's mailbox. Returns NULL, or the rule that a core broke.
const char *machine_run(machine *it, core_program *program, address argument, uint64_t mail[CORES]);

// For programs -------------------------------------------------------------------------------------------

int core_number(const core *self);

/// STORE_BYTES, aligned to a quadword.
void *core_store(core *self);

/// These start a transfer to or from the local store. It has 1, 2, 4 or 8 bytes and is aligned to its size,
/// or whole aligned quadwords up to DMA_MOST_BYTES. Both its ends lie at the same place in a quadword.
void dma_get(core *self, void *local, address from, int64_t bytes, int tag);
void dma_put(core *self, void *local, address to, int64_t bytes, int tag);

/// Returns when the transfers with this tag have ended. Until then, a get's bytes are undefined and a put's
/// must not change. A program waits for all of them before it ends.
void dma_wait(core *self, int tag);

/// Leaves a word for the host. The mailbox holds one.
void mailbox_write(core *self, uint64_t word);

#endif
