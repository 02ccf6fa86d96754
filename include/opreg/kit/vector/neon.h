// The vector layer on the NEON of 64-bit Arm. plain.h documents the functions.
#ifndef OPREG_KIT_VECTOR_NEON_H
#define OPREG_KIT_VECTOR_NEON_H

#define OPREG_VECTOR_NAME "neon"
#define OPREG_VECTOR_BYTES 16
#define OPREG_VECTOR_REGISTERS 32
#define OPREG_VECTOR_FUSED 1

#include <opreg/kit/vector/narrow.h>

#include <arm_neon.h>

OPREG_INLINE opreg_vf32 opreg_vf32_fma(opreg_vf32 a, opreg_vf32 b, opreg_vf32 c) {
    return vfmaq_f32(c, a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_fma(opreg_vf64 a, opreg_vf64 b, opreg_vf64 c) {
    return vfmaq_f64(c, a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_max(opreg_vf32 a, opreg_vf32 b) {
    return vmaxq_f32(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_max(opreg_vf64 a, opreg_vf64 b) {
    return vmaxq_f64(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_min(opreg_vf32 a, opreg_vf32 b) {
    return vminq_f32(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_min(opreg_vf64 a, opreg_vf64 b) {
    return vminq_f64(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_sqrt(opreg_vf32 v) {
    return vsqrtq_f32(v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_sqrt(opreg_vf64 v) {
    return vsqrtq_f64(v);
}

#define OPREG_VECTOR_HAS_ROUND

OPREG_INLINE opreg_vf32 opreg_vf32_round(opreg_vf32 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? vrndmq_f32(v)
           : way == OPREG_ROUND_UP      ? vrndpq_f32(v)
           : way == OPREG_ROUND_TO_ZERO ? vrndq_f32(v)
                                        : vrndnq_f32(v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_round(opreg_vf64 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? vrndmq_f64(v)
           : way == OPREG_ROUND_UP      ? vrndpq_f64(v)
           : way == OPREG_ROUND_TO_ZERO ? vrndq_f64(v)
                                        : vrndnq_f64(v);
}

OPREG_INLINE uint32_t opreg_vi32_bits(opreg_vi32 mask) {
    const opreg_vu32 weights = {1, 2, 4, 8};
    return vaddvq_u32((opreg_vu32)mask & weights);
}

OPREG_INLINE uint32_t opreg_vi64_bits(opreg_vi64 mask) {
    const opreg_vu64 weights = {1, 2};
    return (uint32_t)vaddvq_u64((opreg_vu64)mask & weights);
}

// Arm's cores notice a run of whole lines being written, and stream it unasked.

OPREG_INLINE void opreg_vf32_stream(float *to, opreg_vf32 v) {
    vst1q_f32(to, v);
}

OPREG_INLINE void opreg_vf64_stream(double *to, opreg_vf64 v) {
    vst1q_f64(to, v);
}

OPREG_INLINE void opreg_vu16_stream(uint16_t *to, opreg_vu16 v) {
    vst1_u16(to, v);
}

OPREG_INLINE void opreg_vector_fence(void) {}

OPREG_INLINE opreg_vu32 opreg_vu16_widen(opreg_vu16 v) {
    return vmovl_u16(v);
}

OPREG_INLINE opreg_vu16 opreg_vu32_upper_halves(opreg_vu32 v) {
    return vshrn_n_u32(v, 16);
}

OPREG_INLINE opreg_vf32 opreg_vf32_from_float16(opreg_vu16 bits) {
    return vcvt_f32_f16(vreinterpret_f16_u16(bits));
}

OPREG_INLINE opreg_vu16 opreg_vf32_to_float16(opreg_vf32 v) {
    return vreinterpret_u16_f16(vcvt_f16_f32(v));
}

#endif
