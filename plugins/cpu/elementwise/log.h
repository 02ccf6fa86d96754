// The natural logarithm of a vector, over the whole range. docs/cpu.md has its error.
//
// x = 2^k (1 + f) with a whole k and a small f, so that log(x) = k log(2) + log(1 + f).
#ifndef CPU_ELEMENTWISE_LOG_H
#define CPU_ELEMENTWISE_LOG_H

#include "elementwise/exp.h"

#include <math.h>

#define ROOT_OF_HALF ((number)0.70710678118654752)
#define LEAST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define LARGEST_NUMBER BY_PRECISION(FLT_MAX, DBL_MAX)

/// For 1 + f between the roots of 1/2 and of 2. With s = f / (2 + f), the logarithm of that is 2 s + s^3 p,
/// where 2 s = f - s f. So the rounding of s touches only a small correction to f.
OPREG_INLINE vec log_of_parts(vec k, vec f) {
    vec s = f / (f + 2), square = s * s;
    vec correction = vec_fma(s, vec_fma(square, POLYNOMIAL(square, log_terms), -f), k * exp_of.log_2_low);
    return vec_fma(k, vec_broadcast(exp_of.log_2_high), f + correction);
}

/// log(1 + x), for lanes from 0 to 1.
OPREG_INLINE vec vec_log1p_fraction(vec x) {
    vec_mask halved = (vec_mask)(x > 2 * ROOT_OF_HALF - 1);
    vec k = (vec)(halved & (vec_mask)vec_broadcast(1));
    return log_of_parts(k, vec_select(halved, vec_fma(x, vec_broadcast(0.5F), vec_broadcast(-0.5F)), x));
}

/// log(x / 2^raised), for positive normal lanes.
OPREG_INLINE vec log_raised(vec x, vec raised) {
    const vec_word one = (vec_word)vec_broadcast(1), least = (vec_word)vec_broadcast(ROOT_OF_HALF);
    const number bias = BY_PRECISION(FLT_MAX_EXP - 1, DBL_MAX_EXP - 1);
    vec_word carried = (vec_word)x + (one - least), fraction = (vec_word)vec_broadcast(LEAST_NORMAL) - 1;
    vec exponent = (vec)(carried >> FRACTION_BITS | (vec_word)vec_broadcast(ROUNDER));
    return log_of_parts(exponent - (raised + (ROUNDER + bias)), (vec)((carried & fraction) + least) - 1);
}

/// For positive normal lanes.
OPREG_INLINE vec vec_log_normal(vec x) {
    return log_raised(x, vec_broadcast(0));
}

/// The sign bit is set in the lanes that are not positive and normal.
OPREG_INLINE vec_word log_is_rare(vec x) {
    return ((vec_word)x - (vec_word)vec_broadcast(LEAST_NORMAL)) |
           ((vec_word)vec_broadcast(LARGEST_NUMBER) - (vec_word)x);
}

OPREG_INLINE vec vec_log(vec x) {
    vec_mask small = (vec_mask)(x < LEAST_NORMAL);
    vec y = log_raised(vec_select(small, x * 0x1p64F, x), (vec)(small & (vec_mask)vec_broadcast(64)));
    y = vec_select((vec_mask)(x <= LARGEST_NUMBER), y, x);
    y = vec_select((vec_mask)(x == 0), vec_broadcast(-INFINITY), y);
    return vec_select((vec_mask)(x < 0), vec_broadcast(NAN), y);
}

#endif
