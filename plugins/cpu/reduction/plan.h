// How a reduction is cut up. The output is made in strips: neighbours along one kept axis.
#ifndef CPU_REDUCTION_PLAN_H
#define CPU_REDUCTION_PLAN_H

#include "reduction/reduce.h"

enum {
    /// A block whose items had to be packed stays in the first-level cache.
    PACKED_BYTES = 16 << 10,
    /// The least input that pays for waking a thread.
    GRAIN_BYTES = 128 << 10,
};

/// Steps are in bytes.
typedef struct reduce_axis {
    int64_t size, step, out_step;
} reduce_axis;

/// By growing step, save that the first is a side of the blocks. It has at least one axis.
typedef struct axis_list {
    int32_t count;
    reduce_axis items[OPREG_MAX_RANK];
} axis_list;

typedef struct reduce_plan {
    const cpu_reducer *reducer;
    char *data, *out;
    int64_t size, out_size;
    axis_list kept, folded;
    bool far;             ///< For cpu_terms.
    bool along;           ///< Whether a block's rows run along the folded axis.
    bool packed;          ///< Whether they have to be made contiguous.
    opreg_dtype half;     ///< That of the input if it has to be widened, and otherwise none.
    int64_t width, block; ///< A block's extent along the kept axis, and along the folded one.
    int64_t strips_in_row, strips, parts;
    int32_t shared; ///< The folded axis that the threads divide, or -1 where they take whole strips.
    char *scratch;  ///< For each part: a stack of `level_bytes` for totals, and then room for packing.
    int64_t level_bytes, stack_bytes, part_bytes;
    char *partial; ///< With a shared axis: each part's totals of each strip.
} reduce_plan;

/// False if scratch memory ran out.
bool cpu_plan_reduction(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x,
                        uint32_t folded, bool keepdims, const opreg_tensor *out, reduce_plan *plan);

#endif
