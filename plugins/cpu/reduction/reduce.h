// Runs a reduction over any axes and strides, on threads. It cuts the input into blocks, has each folded into
// totals, and merges those in pairs, so that rounding errors grow like log n along every axis.
#ifndef CPU_REDUCTION_REDUCE_H
#define CPU_REDUCTION_REDUCE_H

#include "cpu.h"

/// `rows` rows of `length` contiguous items, `row_step` bytes apart.
typedef struct cpu_terms {
    const char *data;
    int64_t row_step, rows, length;
    int64_t first; ///< For an `ordered` reducer: where the block begins along the folded axis.
    bool far;      ///< The whole input is too large for a near cache.
} cpu_terms;

typedef struct cpu_reducer cpu_reducer;

/// Sets `totals`, and nothing beyond them.
typedef void cpu_fold(const cpu_reducer *self, void *totals, const cpu_terms *block);

enum {
    /// The most rows that `across` folds, in sequence.
    CPU_ACROSS_ROWS = 128,
    /// The totals of a reducer that works `in_panels` have room up to a multiple of this.
    CPU_TOTALS_GROUP = 16,
};

struct cpu_reducer {
    cpu_fold *along;  ///< Gives a total for each row. `length` may be 0.
    cpu_fold *across; ///< Gives a total for each column. There is at least one row.
    /// Folds each of `count` totals in `others` into the one in `totals`.
    void (*merge)(const cpu_reducer *self, void *totals, const void *others, int64_t count);
    /// Turns totals into items of the output, where they lie. NULL if they are that already.
    void (*finish)(const cpu_reducer *self, void *totals, int64_t count);
    int64_t total_size;
    int64_t longest_row; ///< The most items that `along` may fold into one total.
    /// There is one folded axis, and `others` always come later on it than `totals`.
    bool ordered;
    /// It reads blocks more than once: see panels.h. Half types are float32 to it, in its output too.
    bool in_panels;
    /// The reducer's own.
    bool flag;
    double parameter;
};

#define cpu_reduce CPU_TIERED(cpu_reduce)

/// `out` has the shape of `x`, with `axes` left out or, under `keepdims`, of size 1. `axes` has a bit for
/// each.
opreg_status cpu_reduce(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x, uint32_t axes,
                        bool keepdims, opreg_tensor *out);

#endif
