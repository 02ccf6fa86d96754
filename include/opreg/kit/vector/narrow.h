// What the instruction sets with 16-byte vectors share: they have no masked loads, so they go lane by lane.
#ifndef OPREG_KIT_VECTOR_NARROW_H
#define OPREG_KIT_VECTOR_NARROW_H

#include <opreg/kit/vector/types.h>

/// The first `count` lanes, from 0 to all, come from memory and the others from `fill`. No more is read.
OPREG_INLINE opreg_vf32 opreg_vf32_load_part(const float *from, int64_t count, opreg_vf32 fill) {
    opreg_vf32 v = {count > 0 ? from[0] : fill[0], count > 1 ? from[1] : fill[1],
                    count > 2 ? from[2] : fill[2], count > 3 ? from[3] : fill[3]};
    return v;
}

OPREG_INLINE opreg_vf64 opreg_vf64_load_part(const double *from, int64_t count, opreg_vf64 fill) {
    opreg_vf64 v = {count > 0 ? from[0] : fill[0], count > 1 ? from[1] : fill[1]};
    return v;
}

OPREG_INLINE opreg_vu16 opreg_vu16_load_part(const uint16_t *from, int64_t count, opreg_vu16 fill) {
    opreg_vu16 v = {count > 0 ? from[0] : fill[0], count > 1 ? from[1] : fill[1],
                    count > 2 ? from[2] : fill[2], count > 3 ? from[3] : fill[3]};
    return v;
}

/// Writes the first `count` lanes, from 0 to all.
OPREG_INLINE void opreg_vf32_store_part(float *to, int64_t count, opreg_vf32 v) {
    OPREG_UNROLL
    for (int lane = 0; lane < 4; lane++)
        if (lane < count)
            to[lane] = v[lane];
}

OPREG_INLINE void opreg_vf64_store_part(double *to, int64_t count, opreg_vf64 v) {
    if (count > 0)
        to[0] = v[0];
    if (count > 1)
        to[1] = v[1];
}

OPREG_INLINE void opreg_vu16_store_part(uint16_t *to, int64_t count, opreg_vu16 v) {
    OPREG_UNROLL
    for (int lane = 0; lane < 4; lane++)
        if (lane < count)
            to[lane] = v[lane];
}

/// The sum of the lanes, added in pairs.
OPREG_INLINE float opreg_vf32_sum(opreg_vf32 v) {
    return (v[0] + v[2]) + (v[1] + v[3]);
}

OPREG_INLINE double opreg_vf64_sum(opreg_vf64 v) {
    return v[0] + v[1];
}

/// The largest lane, where none is NaN.
OPREG_INLINE float opreg_vf32_largest(opreg_vf32 v) {
    float even = v[0] > v[2] ? v[0] : v[2], odd = v[1] > v[3] ? v[1] : v[3];
    return even > odd ? even : odd;
}

OPREG_INLINE double opreg_vf64_largest(opreg_vf64 v) {
    return v[0] > v[1] ? v[0] : v[1];
}

/// Interleaves the lanes: a[0], b[0], a[1], b[1] and so on fill out[0] and out[1].
OPREG_INLINE void opreg_vf32_zip(opreg_vf32 a, opreg_vf32 b, opreg_vf32 *out) {
    opreg_vf32 low = {a[0], b[0], a[1], b[1]}, high = {a[2], b[2], a[3], b[3]};
    out[0] = low;
    out[1] = high;
}

OPREG_INLINE void opreg_vf64_zip(opreg_vf64 a, opreg_vf64 b, opreg_vf64 *out) {
    opreg_vf64 low = {a[0], b[0]}, high = {a[1], b[1]};
    out[0] = low;
    out[1] = high;
}

/// Exchanges each even lane with the next: the two parts of complex numbers.
OPREG_INLINE opreg_vf32 opreg_vf32_swap_pairs(opreg_vf32 v) {
    opreg_vf32 swapped = {v[1], v[0], v[3], v[2]};
    return swapped;
}

OPREG_INLINE opreg_vf64 opreg_vf64_swap_pairs(opreg_vf64 v) {
    opreg_vf64 swapped = {v[1], v[0]};
    return swapped;
}

#endif
