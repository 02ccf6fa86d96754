// Running sums of integers and bool, which are widened to 64 bits first, and wrap.
// @replaces cumulative_sum: bool integer
#include "neural/lines.h"

static void scan_along(const cpu_lines *block) {
    for (int64_t row = 0, length = block->length; row < block->rows; row++) {
        const uint64_t *x = (const uint64_t *)(block->x + row * block->x_step);
        uint64_t *out = (uint64_t *)(block->out + row * block->out_step), sum = 0;
#pragma GCC unroll 4
        for (int64_t i = 0; i < length; i++)
            out[i] = sum += x[i];
    }
}

static void scan_across(const cpu_lines *block) {
    memmove(block->out, block->x, (size_t)block->length * sizeof(uint64_t));
    for (int64_t row = 1, length = block->length; row < block->rows; row++) {
        const uint64_t *x = (const uint64_t *)(block->x + row * block->x_step);
        const uint64_t *before = (const uint64_t *)(block->out + (row - 1) * block->out_step);
        uint64_t *out = (uint64_t *)(block->out + row * block->out_step);
        for (int64_t i = 0; i < length; i++)
            out[i] = before[i] + x[i];
    }
}

static opreg_status cumulative_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    static const cpu_line_operation scan = {scan_along, scan_across, .grain = CPU_LINES_CHEAP_GRAIN};
    return cpu_map_lines(ctx, &scan, x, axis, out);
}

CPU_KERNELS(CPU_KERNEL(cumulative_sum, OPREG_DTYPES_INTEGER | OPREG_DTYPE_BIT(OPREG_BOOL), cumulative_sum,
                       .flags = OPREG_STRIDED))
