// Vectors of floats and doubles, as wide as the instruction set that the including file is compiled for.
//
// The types are GCC and Clang vector types, so arithmetic, comparisons, shifts and `v[lane]` are written as
// for numbers, and a cast reinterprets the bits. A comparison gives a mask: an integer vector of 0 and -1.
// This file has what is the same everywhere. One header of vector/ gives the rest, and vector/plain.h
// documents it. Define OPREG_VECTOR_PLAIN first to have no intrinsics.
#ifndef OPREG_KIT_VECTOR_H
#define OPREG_KIT_VECTOR_H

#include <opreg/kit/half.h>

#if defined(OPREG_VECTOR_PLAIN)
#include <opreg/kit/vector/plain.h>
#elif defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#include <opreg/kit/vector/avx512.h>
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <opreg/kit/vector/avx2.h>
#elif defined(__x86_64__)
#include <opreg/kit/vector/sse2.h>
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include <opreg/kit/vector/neon.h>
#else
#include <opreg/kit/vector/plain.h>
#endif

// No load or store needs more alignment than that of one element, save the streaming ones.

OPREG_INLINE opreg_vf32 opreg_vf32_load(const float *from) {
    opreg_vf32 v;
    memcpy(&v, from, sizeof v);
    return v;
}

OPREG_INLINE opreg_vf64 opreg_vf64_load(const double *from) {
    opreg_vf64 v;
    memcpy(&v, from, sizeof v);
    return v;
}

OPREG_INLINE opreg_vu16 opreg_vu16_load(const uint16_t *from) {
    opreg_vu16 v;
    memcpy(&v, from, sizeof v);
    return v;
}

OPREG_INLINE void opreg_vf32_store(float *to, opreg_vf32 v) {
    memcpy(to, &v, sizeof v);
}

OPREG_INLINE void opreg_vf64_store(double *to, opreg_vf64 v) {
    memcpy(to, &v, sizeof v);
}

OPREG_INLINE void opreg_vu16_store(uint16_t *to, opreg_vu16 v) {
    memcpy(to, &v, sizeof v);
}

/// `value` in every lane. Subtracting zero changes no number, not even -0, and compiles to nothing.
OPREG_INLINE opreg_vf32 opreg_vf32_broadcast(float value) {
    const opreg_vf32 zero = {0};
    return value - zero;
}

OPREG_INLINE opreg_vf64 opreg_vf64_broadcast(double value) {
    const opreg_vf64 zero = {0};
    return value - zero;
}

/// `yes` in the lanes where `mask` is set, and `no` in the others.
OPREG_INLINE opreg_vf32 opreg_vf32_select(opreg_vi32 mask, opreg_vf32 yes, opreg_vf32 no) {
    return (opreg_vf32)(((opreg_vi32)yes & mask) | ((opreg_vi32)no & ~mask));
}

OPREG_INLINE opreg_vf64 opreg_vf64_select(opreg_vi64 mask, opreg_vf64 yes, opreg_vf64 no) {
    return (opreg_vf64)(((opreg_vi64)yes & mask) | ((opreg_vi64)no & ~mask));
}

/// The mask of the lanes that hold NaN.
OPREG_INLINE opreg_vi32 opreg_vf32_is_nan(opreg_vf32 v) {
    opreg_vf32 same = v;
    return (opreg_vi32)(v != same);
}

OPREG_INLINE opreg_vi64 opreg_vf64_is_nan(opreg_vf64 v) {
    opreg_vf64 same = v;
    return (opreg_vi64)(v != same);
}

OPREG_INLINE opreg_vf32 opreg_vf32_abs(opreg_vf32 v) {
    return (opreg_vf32)((opreg_vi32)v & INT32_MAX);
}

OPREG_INLINE opreg_vf64 opreg_vf64_abs(opreg_vf64 v) {
    return (opreg_vf64)((opreg_vi64)v & INT64_MAX);
}

/// `v`, negated in the lanes where the sign bit of `sign` is set.
OPREG_INLINE opreg_vf32 opreg_vf32_times_sign(opreg_vf32 v, opreg_vf32 sign) {
    return (opreg_vf32)((opreg_vi32)v ^ ((opreg_vi32)sign & INT32_MIN));
}

OPREG_INLINE opreg_vf64 opreg_vf64_times_sign(opreg_vf64 v, opreg_vf64 sign) {
    return (opreg_vf64)((opreg_vi64)v ^ ((opreg_vi64)sign & INT64_MIN));
}

#ifndef OPREG_VECTOR_HAS_ROUND
/// Rounds to a whole number of the same sign. Here, ties go to even only in the default rounding mode.
OPREG_INLINE opreg_vf32 opreg_vf32_round(opreg_vf32 v, opreg_rounding way) {
    const opreg_vi32 one = (opreg_vi32)opreg_vf32_broadcast(1);
    const opreg_vf32 whole = opreg_vf32_broadcast(8388608.0F), size = opreg_vf32_abs(v);
    opreg_vf32 shift = (opreg_vf32)((opreg_vi32)whole & (opreg_vi32)(size < whole)),
               rounded = size + shift - shift;
    opreg_vf32 from = way == OPREG_ROUND_TO_ZERO ? size : v;
    if (way == OPREG_ROUND_DOWN || way == OPREG_ROUND_UP)
        rounded = opreg_vf32_times_sign(rounded, v);
    if (way == OPREG_ROUND_UP)
        rounded += (opreg_vf32)(one & (opreg_vi32)(rounded < from));
    else if (way != OPREG_ROUND_TO_EVEN)
        rounded -= (opreg_vf32)(one & (opreg_vi32)(rounded > from));
    return opreg_vf32_times_sign(opreg_vf32_abs(rounded), v);
}

OPREG_INLINE opreg_vf64 opreg_vf64_round(opreg_vf64 v, opreg_rounding way) {
    const opreg_vi64 one = (opreg_vi64)opreg_vf64_broadcast(1);
    const opreg_vf64 whole = opreg_vf64_broadcast(4503599627370496.0), size = opreg_vf64_abs(v);
    opreg_vf64 shift = (opreg_vf64)((opreg_vi64)whole & (opreg_vi64)(size < whole)),
               rounded = size + shift - shift;
    opreg_vf64 from = way == OPREG_ROUND_TO_ZERO ? size : v;
    if (way == OPREG_ROUND_DOWN || way == OPREG_ROUND_UP)
        rounded = opreg_vf64_times_sign(rounded, v);
    if (way == OPREG_ROUND_UP)
        rounded += (opreg_vf64)(one & (opreg_vi64)(rounded < from));
    else if (way != OPREG_ROUND_TO_EVEN)
        rounded -= (opreg_vf64)(one & (opreg_vi64)(rounded > from));
    return opreg_vf64_times_sign(opreg_vf64_abs(rounded), v);
}
#endif

#ifndef OPREG_VECTOR_HAS_SCALE
// Adding 2^23 or 2^52 leaves the sum of two biased exponents in the lowest bits. Each factor gets half of it.

/// v * 2^n, rounded once, for v between 1/2 and 2, and a whole n between -240 and 240.
OPREG_INLINE opreg_vf32 opreg_vf32_scale(opreg_vf32 v, opreg_vf32 n) {
    opreg_vu32 both = (opreg_vu32)(n + (8388608.0F + 2 * 127)), half = both >> 1;
    return v * (opreg_vf32)(half << 23) * (opreg_vf32)((both - half) << 23);
}

/// Likewise, for n between -2000 and 2000.
OPREG_INLINE opreg_vf64 opreg_vf64_scale(opreg_vf64 v, opreg_vf64 n) {
    opreg_vu64 both = (opreg_vu64)(n + (4503599627370496.0 + 2 * 1023)), half = both >> 1;
    return v * (opreg_vf64)(half << 52) * (opreg_vf64)((both - half) << 52);
}
#endif

#ifndef OPREG_VECTOR_HAS_TRANSPOSE
/// Transposes a square of OPREG_VF32_LANES vectors.
OPREG_INLINE void opreg_vf32_transpose(opreg_vf32 *rows) {
    OPREG_UNROLL
    for (int round = 0; round < __builtin_ctz(OPREG_VF32_LANES); round++) {
        opreg_vf32 next[OPREG_VF32_LANES];
        OPREG_UNROLL
        for (int i = 0; i < OPREG_VF32_LANES / 2; i++)
            opreg_vf32_zip(rows[i], rows[i + OPREG_VF32_LANES / 2], next + 2 * i);
        OPREG_UNROLL
        for (int i = 0; i < OPREG_VF32_LANES; i++)
            rows[i] = next[i];
    }
}

/// Transposes a square of OPREG_VF64_LANES vectors.
OPREG_INLINE void opreg_vf64_transpose(opreg_vf64 *rows) {
    OPREG_UNROLL
    for (int round = 0; round < __builtin_ctz(OPREG_VF64_LANES); round++) {
        opreg_vf64 next[OPREG_VF64_LANES];
        OPREG_UNROLL
        for (int i = 0; i < OPREG_VF64_LANES / 2; i++)
            opreg_vf64_zip(rows[i], rows[i + OPREG_VF64_LANES / 2], next + 2 * i);
        OPREG_UNROLL
        for (int i = 0; i < OPREG_VF64_LANES; i++)
            rows[i] = next[i];
    }
}
#endif

OPREG_INLINE opreg_vf32 opreg_vf32_from_bfloat16(opreg_vu16 bits) {
    return (opreg_vf32)(opreg_vu16_widen(bits) << 16);
}

/// Rounds to nearest even, and keeps NaN and subnormals.
OPREG_INLINE opreg_vu16 opreg_vf32_to_bfloat16(opreg_vf32 v) {
    opreg_vu32 bits = (opreg_vu32)v, rounded = bits + 0x7fff + (bits >> 16 & 1), quiet = bits | 0x400000;
    opreg_vf32 chosen = opreg_vf32_select(opreg_vf32_is_nan(v), (opreg_vf32)quiet, (opreg_vf32)rounded);
    return opreg_vu32_upper_halves((opreg_vu32)chosen);
}

#ifndef OPREG_VECTOR_HAS_STORE_BFLOAT16
/// Rounds four vectors likewise, and stores one after the other.
OPREG_INLINE void opreg_vf32_store_bfloat16(uint16_t *to, const opreg_vf32 *four) {
    OPREG_UNROLL
    for (int i = 0; i < 4; i++)
        opreg_vu16_store(to + i * OPREG_VF32_LANES, opreg_vf32_to_bfloat16(four[i]));
}
#endif

#ifndef OPREG_VECTOR_HAS_TO_INT32
/// Rounds towards zero and saturates. NaN gives 0.
OPREG_INLINE opreg_vi32 opreg_vf32_to_int32(opreg_vf32 v) {
    const opreg_vf32 limit = opreg_vf32_broadcast(2147483648.0F);
    opreg_vf32 inside = (opreg_vf32)((opreg_vi32)opreg_vf32_max(v, -limit) & (opreg_vi32)(v < limit));
    return __builtin_convertvector(inside, opreg_vi32) | ((opreg_vi32)(v >= limit) & INT32_MAX);
}
#endif

#endif
