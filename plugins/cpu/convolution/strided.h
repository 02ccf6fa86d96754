// Reads numbers that lie a stride apart into a vector.
#ifndef CPU_CONVOLUTION_STRIDED_H
#define CPU_CONVOLUTION_STRIDED_H

#include "vec.h"

/// The even lanes of `low`, and then those of `high`.
OPREG_INLINE vec even_lanes(vec low, vec high) {
#ifdef __clang__ // It has no __builtin_shuffle, and makes one of this loop.
    vec picked = low;
    for (int lane = 0; lane < LANES; lane++)
        picked[lane] = lane < LANES / 2 ? low[2 * lane] : high[2 * lane - LANES];
    return picked;
#else
    vec_mask lanes = {0};
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = 2 * lane;
    return __builtin_shuffle(low, high, lanes);
#endif
}

/// The first of `left` numbers, and zeros in any lanes beyond them. Nothing is read past the last.
OPREG_INLINE vec load_strided(const number *from, int64_t left, int64_t stride) {
    vec v = {0};
    if (stride == 1)
        return left >= LANES ? vec_load(from) : vec_load_part(from, left, v);
    if (stride == 2 && left > LANES)
        return even_lanes(vec_load(from), vec_load(from + LANES));
    if (stride == 2 && left > LANES / 2)
        return even_lanes(vec_load(from), vec_load_part(from + LANES, 2 * left - 1 - LANES, v));
    if (stride == 2)
        return even_lanes(vec_load_part(from, 2 * left - 1, v), v);
    number lanes[LANES] = {0};
    for (int64_t lane = 0; lane < cpu_min(left, LANES); lane++)
        lanes[lane] = from[lane * stride];
    return vec_load(lanes);
}

#endif
