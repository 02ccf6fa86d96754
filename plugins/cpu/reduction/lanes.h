// Moves between the lanes of a floating-point vector.
#ifndef CPU_REDUCTION_LANES_H
#define CPU_REDUCTION_LANES_H

#include "vec.h"

OPREG_INLINE vec_mask lane_indices(void) {
    vec_mask indices = {0};
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        indices[lane] = lane;
    return indices;
}

/// Each lane gets that of `v` which it names in `from`, modulo LANES. It is fast where `from` is constant.
OPREG_INLINE vec lanes_from(vec v, vec_mask from) {
#ifdef __clang__
    vec moved = v;
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        moved[lane] = v[from[lane] & (LANES - 1)];
    return moved;
#else
    return __builtin_shuffle(v, from);
#endif
}

#endif
