// The vector layer on AVX2 with FMA and F16C. plain.h documents the functions.
#ifndef OPREG_KIT_VECTOR_AVX2_H
#define OPREG_KIT_VECTOR_AVX2_H

#define OPREG_VECTOR_NAME "avx2"
#define OPREG_VECTOR_BYTES 32
#define OPREG_VECTOR_REGISTERS 16
#define OPREG_VECTOR_FUSED 1

#include <opreg/kit/vector/types.h>

#include <immintrin.h>

/// The mask of the first `count` 32-bit lanes.
OPREG_INLINE __m256i opreg_avx2_first(int64_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

OPREG_INLINE opreg_vf32 opreg_vf32_load_part(const float *from, int64_t count, opreg_vf32 fill) {
    __m256i mask = opreg_avx2_first(count);
    return _mm256_or_ps(_mm256_maskload_ps(from, mask), _mm256_andnot_ps((__m256)mask, fill));
}

OPREG_INLINE opreg_vf64 opreg_vf64_load_part(const double *from, int64_t count, opreg_vf64 fill) {
    __m256i mask = opreg_avx2_first(2 * count);
    return _mm256_or_pd(_mm256_maskload_pd(from, mask), _mm256_andnot_pd((__m256d)mask, fill));
}

OPREG_INLINE opreg_vu16 opreg_vu16_load_part(const uint16_t *from, int64_t count, opreg_vu16 fill) {
    memcpy(&fill, from, (size_t)count * sizeof *from);
    return fill;
}

// A masked store takes some 40 micro-operations on AMD's processors, so parts are written in halves.

OPREG_INLINE void opreg_avx2_store_bytes(char *to, int64_t bytes, __m128i low, __m128i high) {
    if (bytes & 32)
        _mm256_storeu_si256((__m256i *)to, _mm256_set_m128i(high, low));
    if (bytes & 16) {
        _mm_storeu_si128((__m128i *)to, low);
        low = high;
        to += 16;
    }
    uint64_t rest = (uint64_t)_mm_cvtsi128_si64(low);
    if (bytes & 8) {
        memcpy(to, &rest, 8);
        rest = (uint64_t)_mm_extract_epi64(low, 1);
        to += 8;
    }
    if (bytes & 4) {
        memcpy(to, &rest, 4);
        rest >>= 32;
        to += 4;
    }
    if (bytes & 2)
        memcpy(to, &rest, 2);
}

OPREG_INLINE void opreg_vf32_store_part(float *to, int64_t count, opreg_vf32 v) {
    opreg_avx2_store_bytes((char *)to, 4 * count, _mm256_castsi256_si128((__m256i)v),
                           _mm256_extracti128_si256((__m256i)v, 1));
}

OPREG_INLINE void opreg_vf64_store_part(double *to, int64_t count, opreg_vf64 v) {
    opreg_vf32_store_part((float *)(void *)to, 2 * count, (opreg_vf32)v);
}

OPREG_INLINE void opreg_vu16_store_part(uint16_t *to, int64_t count, opreg_vu16 v) {
    opreg_avx2_store_bytes((char *)to, 2 * count, (__m128i)v, (__m128i)v);
}

OPREG_INLINE opreg_vf32 opreg_vf32_fma(opreg_vf32 a, opreg_vf32 b, opreg_vf32 c) {
    return _mm256_fmadd_ps(a, b, c);
}

OPREG_INLINE opreg_vf64 opreg_vf64_fma(opreg_vf64 a, opreg_vf64 b, opreg_vf64 c) {
    return _mm256_fmadd_pd(a, b, c);
}

OPREG_INLINE opreg_vf32 opreg_vf32_max(opreg_vf32 a, opreg_vf32 b) {
    return _mm256_max_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_max(opreg_vf64 a, opreg_vf64 b) {
    return _mm256_max_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_min(opreg_vf32 a, opreg_vf32 b) {
    return _mm256_min_ps(a, b);
}

OPREG_INLINE opreg_vf64 opreg_vf64_min(opreg_vf64 a, opreg_vf64 b) {
    return _mm256_min_pd(a, b);
}

OPREG_INLINE opreg_vf32 opreg_vf32_sqrt(opreg_vf32 v) {
    return _mm256_sqrt_ps(v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_sqrt(opreg_vf64 v) {
    return _mm256_sqrt_pd(v);
}

#define OPREG_VECTOR_HAS_ROUND

OPREG_INLINE opreg_vf32 opreg_vf32_round(opreg_vf32 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? _mm256_round_ps(v, _MM_FROUND_TO_NEG_INF)
           : way == OPREG_ROUND_UP      ? _mm256_round_ps(v, _MM_FROUND_TO_POS_INF)
           : way == OPREG_ROUND_TO_ZERO ? _mm256_round_ps(v, _MM_FROUND_TO_ZERO)
                                        : _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT);
}

OPREG_INLINE opreg_vf64 opreg_vf64_round(opreg_vf64 v, opreg_rounding way) {
    return way == OPREG_ROUND_DOWN      ? _mm256_round_pd(v, _MM_FROUND_TO_NEG_INF)
           : way == OPREG_ROUND_UP      ? _mm256_round_pd(v, _MM_FROUND_TO_POS_INF)
           : way == OPREG_ROUND_TO_ZERO ? _mm256_round_pd(v, _MM_FROUND_TO_ZERO)
                                        : _mm256_round_pd(v, _MM_FROUND_TO_NEAREST_INT);
}

OPREG_INLINE void opreg_vf32_stream(float *to, opreg_vf32 v) {
    _mm256_stream_ps(to, v);
}

OPREG_INLINE void opreg_vf64_stream(double *to, opreg_vf64 v) {
    _mm256_stream_pd(to, v);
}

OPREG_INLINE void opreg_vu16_stream(uint16_t *to, opreg_vu16 v) {
    _mm_stream_si128((__m128i *)to, (__m128i)v);
}

OPREG_INLINE void opreg_vector_fence(void) {
    _mm_sfence();
}

OPREG_INLINE float opreg_vf32_sum(opreg_vf32 v) {
    __m128 four = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

OPREG_INLINE double opreg_vf64_sum(opreg_vf64 v) {
    __m128d two = _mm256_castpd256_pd128(v) + _mm256_extractf128_pd(v, 1);
    return two[0] + two[1];
}

OPREG_INLINE float opreg_vf32_largest(opreg_vf32 v) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return two[0] > two[1] ? two[0] : two[1];
}

OPREG_INLINE double opreg_vf64_largest(opreg_vf64 v) {
    __m128d two = _mm_max_pd(_mm256_castpd256_pd128(v), _mm256_extractf128_pd(v, 1));
    return two[0] > two[1] ? two[0] : two[1];
}

OPREG_INLINE void opreg_vf32_zip(opreg_vf32 a, opreg_vf32 b, opreg_vf32 *out) {
    __m256 low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
    out[0] = _mm256_permute2f128_ps(low, high, 0x20);
    out[1] = _mm256_permute2f128_ps(low, high, 0x31);
}

OPREG_INLINE void opreg_vf64_zip(opreg_vf64 a, opreg_vf64 b, opreg_vf64 *out) {
    __m256d low = _mm256_unpacklo_pd(a, b), high = _mm256_unpackhi_pd(a, b);
    out[0] = _mm256_permute2f128_pd(low, high, 0x20);
    out[1] = _mm256_permute2f128_pd(low, high, 0x31);
}

// A zip crosses the halves of a register, which is slow. These cross them once, in place of in every round.
#define OPREG_VECTOR_HAS_TRANSPOSE

OPREG_INLINE void opreg_vf32_transpose(opreg_vf32 *rows) {
    __m256 columns[2][4]; // Of the upper four rows, and of the lower: columns j and j + 4.
    OPREG_UNROLL
    for (int side = 0; side < 2; side++) {
        const opreg_vf32 *four = rows + 4 * side;
        __m256 low[] = {_mm256_unpacklo_ps(four[0], four[1]), _mm256_unpacklo_ps(four[2], four[3])};
        __m256 high[] = {_mm256_unpackhi_ps(four[0], four[1]), _mm256_unpackhi_ps(four[2], four[3])};
        columns[side][0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
        columns[side][1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
        columns[side][2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
        columns[side][3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
    }
    OPREG_UNROLL
    for (int j = 0; j < 4; j++) {
        rows[j] = _mm256_permute2f128_ps(columns[0][j], columns[1][j], 0x20);
        rows[j + 4] = _mm256_permute2f128_ps(columns[0][j], columns[1][j], 0x31);
    }
}

OPREG_INLINE void opreg_vf64_transpose(opreg_vf64 *rows) {
    __m256d even[] = {_mm256_unpacklo_pd(rows[0], rows[1]), _mm256_unpacklo_pd(rows[2], rows[3])};
    __m256d odd[] = {_mm256_unpackhi_pd(rows[0], rows[1]), _mm256_unpackhi_pd(rows[2], rows[3])};
    rows[0] = _mm256_permute2f128_pd(even[0], even[1], 0x20);
    rows[1] = _mm256_permute2f128_pd(odd[0], odd[1], 0x20);
    rows[2] = _mm256_permute2f128_pd(even[0], even[1], 0x31);
    rows[3] = _mm256_permute2f128_pd(odd[0], odd[1], 0x31);
}

OPREG_INLINE opreg_vf32 opreg_vf32_swap_pairs(opreg_vf32 v) {
    return _mm256_permute_ps(v, 0xb1);
}

OPREG_INLINE opreg_vf64 opreg_vf64_swap_pairs(opreg_vf64 v) {
    return _mm256_permute_pd(v, 0x5);
}

OPREG_INLINE uint32_t opreg_vi32_bits(opreg_vi32 mask) {
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

OPREG_INLINE uint32_t opreg_vi64_bits(opreg_vi64 mask) {
    return (uint32_t)_mm256_movemask_pd((__m256d)mask);
}

OPREG_INLINE opreg_vu32 opreg_vu16_widen(opreg_vu16 v) {
    return (opreg_vu32)_mm256_cvtepu16_epi32((__m128i)v);
}

OPREG_INLINE opreg_vu16 opreg_vu32_upper_halves(opreg_vu32 v) {
    __m256i halves = (__m256i)(v >> 16);
    return (opreg_vu16)_mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

OPREG_INLINE opreg_vf32 opreg_vf32_from_float16(opreg_vu16 bits) {
    return _mm256_cvtph_ps((__m128i)bits);
}

OPREG_INLINE opreg_vu16 opreg_vf32_to_float16(opreg_vf32 v) {
    return (opreg_vu16)_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

#endif
