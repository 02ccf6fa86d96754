// The vector layer on SSE2, which every x86-64 processor has. plain.h documents the functions.
#ifndef OPREG_KIT_VECTOR_SSE2_H
#define OPREG_KIT_VECTOR_SSE2_H

#define OPREG_VECTOR_NAME "sse2"
#define OPREG_VECTOR_BYTES 16
#define OPREG_VECTOR_REGISTERS 16
#define OPREG_VECTOR_FUSED 0

#include <opreg/kit/vector/narrow.h>

#include <emmintrin.h>

OPREG_INLINE opreg_vf32 opreg_vf32_fma(opreg_vf32 a, opreg_vf32 b, opreg_vf32 c) {
    return _mm_add_ps(_mm_mul_ps(a, b), c);
}

OPREG_INLINE opreg_vf64 opreg_vf64_fma(opreg_vf64 a, opreg_vf64 b, opreg_vf64 c) {
    return _mm_add_pd(_mm_mul_pd(a, b), c);
}

OPREG_INLINE opreg_vf32 opreg_vf32_max(opreg_vf32 a, opreg_vf32 b) {
    return _mm_max_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_max(opreg_vf64 a, opreg_vf64 b) {
    return _mm_max_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_min(opreg_vf32 a, opreg_vf32 b) {
    return _mm_min_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_min(opreg_vf64 a, opreg_vf64 b) {
    return _mm_min_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_sqrt(opreg_vf32 v) {
    return _mm_sqrt_ps(v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_sqrt(opreg_vf64 v) {
    return _mm_sqrt_pd(v);
}

OPREG_INLINE void opreg_vf32_stream(float *to, opreg_vf32 v) {
    _mm_stream_ps(to, v);
}

OPREG_INLINE void opreg_vf64_stream(double *to, opreg_vf64 v) {
    _mm_stream_pd(to, v);
}

OPREG_INLINE void opreg_vu16_stream(uint16_t *to, opreg_vu16 v) {
    _mm_stream_si64((long long *)to, (long long)v);
}

OPREG_INLINE void opreg_vector_fence(void) {
    _mm_sfence();
}

OPREG_INLINE uint32_t opreg_vi32_bits(opreg_vi32 mask) {
    return (uint32_t)_mm_movemask_ps((__m128)mask);
}

OPREG_INLINE uint32_t opreg_vi64_bits(opreg_vi64 mask) {
    return (uint32_t)_mm_movemask_pd((__m128d)mask);
}

OPREG_INLINE opreg_vu32 opreg_vu16_widen(opreg_vu16 v) {
    return (opreg_vu32)_mm_unpacklo_epi16(_mm_cvtsi64_si128((long long)v), _mm_setzero_si128());
}

OPREG_INLINE opreg_vu16 opreg_vu32_upper_halves(opreg_vu32 v) {
    __m128i halves = _mm_srai_epi32((__m128i)v, 16);
    return (opreg_vu16)_mm_cvtsi128_si64(_mm_packs_epi32(halves, halves));
}

#include <opreg/kit/vector/float16.h>

#endif
