// What a prepared call keeps of a constant input. Calls on the same OPREG_IMMUTABLE tensor share one copy.
#ifndef CPU_KEPT_H
#define CPU_KEPT_H

#include <opreg/plugin.h>

/// All that decides the bytes which are kept.
typedef struct cpu_origin {
    const opreg_tensor *source;
    const void *kernels; ///< Those that read them.
    int64_t variant[2];
} cpu_origin;

/// In a `prepare` hook: keeps what another call has made of the same origin, if any has. Says whether it did.
bool cpu_kept_join(opreg_context *ctx, cpu_origin origin);
/// Memory that is aligned to OPREG_ALIGNMENT, for one of the next two. NULL if there is none.
void *cpu_kept_allocate(int64_t bytes);
/// As opreg_keep, once the state is complete.
void cpu_keep(opreg_context *ctx, cpu_origin origin, void *state);
void cpu_kept_release(void *state);

#endif
