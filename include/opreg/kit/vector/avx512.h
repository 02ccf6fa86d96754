// The vector layer on AVX-512 F, BW, DQ and VL. plain.h documents the functions.
#ifndef OPREG_KIT_VECTOR_AVX512_H
#define OPREG_KIT_VECTOR_AVX512_H

#define OPREG_VECTOR_NAME "avx512"
#define OPREG_VECTOR_BYTES 64
#define OPREG_VECTOR_REGISTERS 32
#define OPREG_VECTOR_FUSED 1

#include <opreg/kit/vector/types.h>

#include <immintrin.h>

/// The mask of the first `count` lanes.
OPREG_INLINE __mmask16 opreg_avx512_first(int64_t count) {
    return (__mmask16)((1U << count) - 1);
}

OPREG_INLINE opreg_vf32 opreg_vf32_load_part(const float *from, int64_t count, opreg_vf32 fill) {
    return _mm512_mask_loadu_ps(fill, opreg_avx512_first(count), from);
}

OPREG_INLINE opreg_vf64 opreg_vf64_load_part(const double *from, int64_t count, opreg_vf64 fill) {
    return _mm512_mask_loadu_pd(fill, (__mmask8)opreg_avx512_first(count), from);
}

OPREG_INLINE opreg_vu16 opreg_vu16_load_part(const uint16_t *from, int64_t count, opreg_vu16 fill) {
    return (opreg_vu16)_mm256_mask_loadu_epi16((__m256i)fill, opreg_avx512_first(count), from);
}

OPREG_INLINE void opreg_vf32_store_part(float *to, int64_t count, opreg_vf32 v) {
    _mm512_mask_storeu_ps(to, opreg_avx512_first(count), v);
}

OPREG_INLINE void opreg_vf64_store_part(double *to, int64_t count, opreg_vf64 v) {
    _mm512_mask_storeu_pd(to, (__mmask8)opreg_avx512_first(count), v);
}

OPREG_INLINE void opreg_vu16_store_part(uint16_t *to, int64_t count, opreg_vu16 v) {
    _mm256_mask_storeu_epi16(to, opreg_avx512_first(count), (__m256i)v);
}

OPREG_INLINE opreg_vf32 opreg_vf32_fma(opreg_vf32 a, opreg_vf32 b, opreg_vf32 c) {
    return _mm512_fmadd_ps(a, b, c);
}

OPREG_INLINE opreg_vf64 opreg_vf64_fma(opreg_vf64 a, opreg_vf64 b, opreg_vf64 c) {
    return _mm512_fmadd_pd(a, b, c);
}

OPREG_INLINE opreg_vf32 opreg_vf32_max(opreg_vf32 a, opreg_vf32 b) {
    return _mm512_max_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_max(opreg_vf64 a, opreg_vf64 b) {
    return _mm512_max_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_min(opreg_vf32 a, opreg_vf32 b) {
    return _mm512_min_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_min(opreg_vf64 a, opreg_vf64 b) {
    return _mm512_min_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_sqrt(opreg_vf32 v) {
    return _mm512_sqrt_ps(v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_sqrt(opreg_vf64 v) {
    return _mm512_sqrt_pd(v);
}

#define OPREG_VECTOR_HAS_ROUND

OPREG_INLINE opreg_vf32 opreg_vf32_round(opreg_vf32 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? _mm512_roundscale_ps(v, _MM_FROUND_TO_NEG_INF)
           : way == OPREG_ROUND_UP      ? _mm512_roundscale_ps(v, _MM_FROUND_TO_POS_INF)
           : way == OPREG_ROUND_TO_ZERO ? _mm512_roundscale_ps(v, _MM_FROUND_TO_ZERO)
                                        : _mm512_roundscale_ps(v, _MM_FROUND_TO_NEAREST_INT);
}

OPREG_INLINE opreg_vf64 opreg_vf64_round(opreg_vf64 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? _mm512_roundscale_pd(v, _MM_FROUND_TO_NEG_INF)
           : way == OPREG_ROUND_UP      ? _mm512_roundscale_pd(v, _MM_FROUND_TO_POS_INF)
           : way == OPREG_ROUND_TO_ZERO ? _mm512_roundscale_pd(v, _MM_FROUND_TO_ZERO)
                                        : _mm512_roundscale_pd(v, _MM_FROUND_TO_NEAREST_INT);
}

OPREG_INLINE void opreg_vf32_stream(float *to, opreg_vf32 v) {
    _mm512_stream_ps(to, v);
}

OPREG_INLINE void opreg_vf64_stream(double *to, opreg_vf64 v) {
    _mm512_stream_pd(to, v);
}

OPREG_INLINE void opreg_vu16_stream(uint16_t *to, opreg_vu16 v) {
    _mm256_stream_si256((__m256i *)to, (__m256i)v);
}

OPREG_INLINE void opreg_vector_fence(void) {
    _mm_sfence();
}

#define OPREG_VECTOR_HAS_SCALE

OPREG_INLINE opreg_vf32 opreg_vf32_scale(opreg_vf32 v, opreg_vf32 n) {
    return _mm512_scalef_ps(v, n);
}

OPREG_INLINE opreg_vf64 opreg_vf64_scale(opreg_vf64 v, opreg_vf64 n) {
    return _mm512_scalef_pd(v, n);
}

OPREG_INLINE float opreg_vf32_sum(opreg_vf32 v) {
    return _mm512_reduce_add_ps(v);
}

OPREG_INLINE double opreg_vf64_sum(opreg_vf64 v) {
    return _mm512_reduce_add_pd(v);
}

OPREG_INLINE float opreg_vf32_largest(opreg_vf32 v) {
    return _mm512_reduce_max_ps(v);
}

OPREG_INLINE double opreg_vf64_largest(opreg_vf64 v) {
    return _mm512_reduce_max_pd(v);
}

OPREG_INLINE void opreg_vf32_zip(opreg_vf32 a, opreg_vf32 b, opreg_vf32 *out) {
    const opreg_vi32 low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    out[0] = _mm512_permutex2var_ps(a, (__m512i)low, b);
    out[1] = _mm512_permutex2var_ps(a, (__m512i)(low + 8), b);
}

OPREG_INLINE void opreg_vf64_zip(opreg_vf64 a, opreg_vf64 b, opreg_vf64 *out) {
    const opreg_vi64 low = {0, 8, 1, 9, 2, 10, 3, 11};
    out[0] = _mm512_permutex2var_pd(a, (__m512i)low, b);
    out[1] = _mm512_permutex2var_pd(a, (__m512i)(low + 4), b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_swap_pairs(opreg_vf32 v) {
    return _mm512_permute_ps(v, 0xb1);
}

OPREG_INLINE opreg_vf64 opreg_vf64_swap_pairs(opreg_vf64 v) {
    return _mm512_permute_pd(v, 0x55);
}

OPREG_INLINE uint32_t opreg_vi32_bits(opreg_vi32 mask) {
    return _mm512_movepi32_mask((__m512i)mask);
}

OPREG_INLINE uint32_t opreg_vi64_bits(opreg_vi64 mask) {
    return _mm512_movepi64_mask((__m512i)mask);
}

OPREG_INLINE opreg_vu32 opreg_vu16_widen(opreg_vu16 v) {
    return (opreg_vu32)_mm512_cvtepu16_epi32((__m256i)v);
}

OPREG_INLINE opreg_vu16 opreg_vu32_upper_halves(opreg_vu32 v) {
    return (opreg_vu16)_mm512_cvtepi32_epi16((__m512i)(v >> 16));
}

OPREG_INLINE opreg_vf32 opreg_vf32_from_float16(opreg_vu16 bits) {
    return _mm512_cvtph_ps((__m256i)bits);
}

OPREG_INLINE opreg_vu16 opreg_vf32_to_float16(opreg_vf32 v) {
    return (opreg_vu16)_mm512_maskz_cvtps_ph(0xffff, v, _MM_FROUND_TO_NEAREST_INT);
}

#define OPREG_VECTOR_HAS_TO_INT32

OPREG_INLINE opreg_vi32 opreg_vf32_to_int32(opreg_vf32 v) {
    // The instruction gives INT32_MIN for whatever is out of range.
    __m512i whole = _mm512_maskz_cvttps_epi32(_mm512_cmp_ps_mask(v, v, _CMP_ORD_Q), v);
    __mmask16 above = _mm512_cmp_ps_mask(v, _mm512_set1_ps(2147483648.0F), _CMP_GE_OQ);
    return (opreg_vi32)_mm512_mask_mov_epi32(whole, above, _mm512_set1_epi32(INT32_MAX));
}

#define OPREG_VECTOR_HAS_STORE_BFLOAT16

/// Makes NaN quiet, and clears the bits that would round it.
OPREG_INLINE __m512i opreg_avx512_shorten_nan(opreg_vf32 v) {
    return _mm512_mask_mov_epi32((__m512i)v, _mm512_cmp_ps_mask(v, v, _CMP_UNORD_Q),
                                 (__m512i)(((opreg_vu32)v & 0xffff0000) | 0x400000));
}

/// Rounds two vectors on 16-bit lanes. The instruction of AVX512-BF16 would flush subnormals to zero.
OPREG_INLINE __m512i opreg_avx512_round_to_bfloat16(__m512i a, __m512i b) {
    const opreg_vu32 lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const opreg_vu32 even = lanes * 0x40004 + 0x20000, odd = even + 0x10001; // Two indices in each lane.
    __m512i low = _mm512_permutex2var_epi16(a, (__m512i)even, b);
    __m512i high = _mm512_permutex2var_epi16(a, (__m512i)odd, b);
    // The average's top bit says whether the lower half, plus a little where the upper is odd, exceeds a tie.
    __m512i above = _mm512_avg_epu16(low | (high & _mm512_set1_epi16(1)), _mm512_set1_epi16(0x7ffe));
    return _mm512_add_epi16(high, _mm512_srli_epi16(above, 15));
}

OPREG_INLINE void opreg_vf32_store_bfloat16(uint16_t *to, const opreg_vf32 *four) {
    __m512i a = (__m512i)four[0], b = (__m512i)four[1], c = (__m512i)four[2], d = (__m512i)four[3];
    if (__builtin_expect(!_kortestz_mask16_u8(_mm512_cmp_ps_mask(four[0], four[1], _CMP_UNORD_Q),
                                              _mm512_cmp_ps_mask(four[2], four[3], _CMP_UNORD_Q)),
                         0)) {
        a = opreg_avx512_shorten_nan(four[0]);
        b = opreg_avx512_shorten_nan(four[1]);
        c = opreg_avx512_shorten_nan(four[2]);
        d = opreg_avx512_shorten_nan(four[3]);
    }
    _mm512_storeu_si512(to, opreg_avx512_round_to_bfloat16(a, b));
    _mm512_storeu_si512(to + 2 * OPREG_VF32_LANES, opreg_avx512_round_to_bfloat16(c, d));
}

/// Only where this is defined are there the three functions below, and may the `n` of a scale have a
/// fraction: it rounds down.
#define OPREG_VECTOR_HAS_LOOKUP

/// In each lane, the lane of `table` that the lowest four bits of `index` name.
OPREG_INLINE opreg_vf32 opreg_vf32_lookup(opreg_vf32 table, opreg_vu32 index) {
    return _mm512_permutexvar_ps((__m512i)index, table);
}

/// Likewise, among the 32 numbers at `table`, by the lowest five bits.
OPREG_INLINE opreg_vf32 opreg_vf32_lookup_32(const float *table, opreg_vu32 index) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)index, _mm512_loadu_ps(table + 16));
}

/// v - floor(v), and 0 for an infinity.
OPREG_INLINE opreg_vf32 opreg_vf32_fraction(opreg_vf32 v) {
    return _mm512_reduce_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

#endif
