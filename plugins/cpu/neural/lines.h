// Runs an operation that maps each line along one axis to a line of the output, such as softmax. It deals
// with dtypes, strides and threads, so that the operation sees only blocks with contiguous rows.
#ifndef CPU_NEURAL_LINES_H
#define CPU_NEURAL_LINES_H

#include "cpu.h"

/// `rows` rows of `length` items, in the output's dtype. `out` may be `x`. Steps are in bytes.
typedef struct cpu_lines {
    const char *x;
    char *out;
    int64_t x_step, out_step, rows, length;
    void *scratch; ///< `scratch_size` bytes for each item.
    const void *argument;
} cpu_lines;

enum {
    /// The most rows that `along` gets, and the most columns that `across` gets.
    CPU_LINES_ALONG = 16,
    CPU_LINES_ACROSS = 512,
    /// The `grain` of an operation that takes a few instructions for each vector.
    CPU_LINES_CHEAP_GRAIN = 1 << 14,
};

typedef struct cpu_line_operation {
    void (*along)(const cpu_lines *block);  ///< Each row is a line.
    void (*across)(const cpu_lines *block); ///< Each column is a line. cpu_map_trailing needs none.
    int64_t scratch_size;
    int64_t grain; ///< The fewest elements that pay for waking a thread.
    const void *argument;
} cpu_line_operation;

#define cpu_map_lines CPU_TIERED(cpu_map_lines)
#define cpu_map_trailing CPU_TIERED(cpu_map_trailing)

/// `x` is converted to the dtype of `out` first.
opreg_status cpu_map_lines(opreg_context *ctx, const cpu_line_operation *operation, const opreg_tensor *x,
                           int32_t axis, opreg_tensor *out);

/// The same, where a line is made of `axis` and all the axes after it, in row-major order.
opreg_status cpu_map_trailing(opreg_context *ctx, const cpu_line_operation *operation, const opreg_tensor *x,
                              int32_t axis, opreg_tensor *out);

#endif
