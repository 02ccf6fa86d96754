// Runs a reduction over any axes and strides, on threads. It cuts the input into blocks, has each folded into
// totals, and merges those in pairs, so that rounding errors grow like log n along every axis.
#ifndef CPU_REDUCTION_REDUCE_H
#define CPU_REDUCTION_REDUCE_H

#include "cpu.h"

/// Reads `rows` rows of `length` contiguous items, `row_step` bytes apart. Sets `totals`, and nothing beyond
/// them.
typedef void cpu_fold(void *totals, const char *data, int64_t row_step, int64_t rows, int64_t length);

typedef struct cpu_reducer {
    cpu_fold *along;  ///< Gives a total for each row. `length` may be 0.
    cpu_fold *across; ///< Gives a total for each column. There is at least one row.
    /// Folds each of `count` totals in `others` into the one in `totals`.
    void (*merge)(void *totals, const void *others, int64_t count);
    /// Turns totals into items of the output, where they lie. NULL if they are that already.
    void (*finish)(void *totals, int64_t count);
    int64_t total_size;
    int64_t longest_row; ///< The most items that `along` may fold into one total.
} cpu_reducer;

#define cpu_reduce CPU_TIERED(cpu_reduce)

/// `out` has the shape of `x`, with `axes` left out or, under `keepdims`, of size 1.
opreg_status cpu_reduce(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x,
                        opreg_int64_list axes, bool keepdims, opreg_tensor *out);

#endif
