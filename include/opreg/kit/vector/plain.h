// The vector layer without intrinsics, for any processor. With narrow.h and float16.h, it says what each
// instruction set's header gives.
#ifndef OPREG_KIT_VECTOR_PLAIN_H
#define OPREG_KIT_VECTOR_PLAIN_H

#define OPREG_VECTOR_NAME "plain"
#define OPREG_VECTOR_BYTES 16
#define OPREG_VECTOR_REGISTERS 16
/// Whether opreg_vf32_fma and opreg_vf64_fma round once.
#define OPREG_VECTOR_FUSED 0

#include <opreg/kit/vector/narrow.h>

/// a * b + c
OPREG_INLINE opreg_vf32 opreg_vf32_fma(opreg_vf32 a, opreg_vf32 b, opreg_vf32 c) {
    return a * b + c;
}

OPREG_INLINE opreg_vf64 opreg_vf64_fma(opreg_vf64 a, opreg_vf64 b, opreg_vf64 c) {
    return a * b + c;
}

/// The larger in each lane. NaN in `b` gives NaN; NaN in `a` alone gives NaN or `b`.
OPREG_INLINE opreg_vf32 opreg_vf32_max(opreg_vf32 a, opreg_vf32 b) {
    for (int lane = 0; lane < OPREG_VF32_LANES; lane++)
        b[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return b;
}

OPREG_INLINE opreg_vf64 opreg_vf64_max(opreg_vf64 a, opreg_vf64 b) {
    for (int lane = 0; lane < OPREG_VF64_LANES; lane++)
        b[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return b;
}

/// The smaller in each lane, with NaN as for the larger.
OPREG_INLINE opreg_vf32 opreg_vf32_min(opreg_vf32 a, opreg_vf32 b) {
    return -opreg_vf32_max(-a, -b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_min(opreg_vf64 a, opreg_vf64 b) {
    return -opreg_vf64_max(-a, -b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_sqrt(opreg_vf32 v) {
    for (int lane = 0; lane < OPREG_VF32_LANES; lane++)
        v[lane] = __builtin_sqrtf(v[lane]);
    return v;
}

OPREG_INLINE opreg_vf64 opreg_vf64_sqrt(opreg_vf64 v) {
    for (int lane = 0; lane < OPREG_VF64_LANES; lane++)
        v[lane] = __builtin_sqrt(v[lane]);
    return v;
}

/// One bit for each lane of a mask, the first lane's lowest.
OPREG_INLINE uint32_t opreg_vi32_bits(opreg_vi32 mask) {
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

OPREG_INLINE uint32_t opreg_vi64_bits(opreg_vi64 mask) {
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2));
}

/// Stores past the caches where the processor can, at an address that is a multiple of the vector's size.
/// The same thread calls opreg_vector_fence before anything reads the memory.
OPREG_INLINE void opreg_vf32_stream(float *to, opreg_vf32 v) {
    memcpy(to, &v, sizeof v);
}

OPREG_INLINE void opreg_vf64_stream(double *to, opreg_vf64 v) {
    memcpy(to, &v, sizeof v);
}

OPREG_INLINE void opreg_vu16_stream(uint16_t *to, opreg_vu16 v) {
    memcpy(to, &v, sizeof v);
}

OPREG_INLINE void opreg_vector_fence(void) {}

OPREG_INLINE opreg_vu32 opreg_vu16_widen(opreg_vu16 v) {
    return __builtin_convertvector(v, opreg_vu32);
}

/// The upper 16 bits of each lane.
OPREG_INLINE opreg_vu16 opreg_vu32_upper_halves(opreg_vu32 v) {
    return __builtin_convertvector(v >> 16, opreg_vu16);
}

#include <opreg/kit/vector/float16.h>

#endif
