// Runs scatter_add: it checks the indices, and shares the lines along the axis among threads.
#ifndef CPU_MOVEMENT_SCATTER_H
#define CPU_MOVEMENT_SCATTER_H

#include "movement/block.h"

/// Some lines side by side. A block's rows are places along the axis, and its items are the lines.
typedef struct cpu_lines_to_add {
    cpu_block out, indices, updates;
    int64_t lines, length, size; ///< `length` is that of the indices, and `size` that of the output.
    opreg_dtype index_dtype;
    void *tallies; ///< One for each of the lines' output elements, with any contents.
} cpu_lines_to_add;

typedef struct cpu_scattering {
    void (*add)(const cpu_lines_to_add *lines);
    int64_t tally_bytes;
    const opreg_tensor *x, *indices, *updates, *out;
    int32_t axis;
} cpu_scattering;

opreg_status cpu_scatter(opreg_context *ctx, const cpu_scattering *scattering);

#endif
