// Copies a whole tensor, for the kernels that go on to change some of it.
#ifndef CPU_MOVEMENT_WHOLE_H
#define CPU_MOVEMENT_WHOLE_H

#include "elementwise/map.h"

/// `from` broadcasts to `to`. They are apart, or the same.
static inline void cpu_copy_whole(const opreg_context *ctx, const opreg_tensor *from,
                                  const opreg_tensor *to) {
    if (opreg_tensor_data(from) != opreg_tensor_data(to))
        cpu_map(ctx, &(cpu_mapping){.inputs = 1, .cost = 1, .tensors = {to, from}});
}

#endif
