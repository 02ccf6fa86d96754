// The exponential of a vector, over the whole range. docs/cpu.md has its error.
//
// x = n log(2) + r with a whole n and |r| <= log(2) / 2, so that exp(x) = 2^n exp(r). log(2) is split so that
// n times its high part is exact (Cody and Waite).
#ifndef CPU_ELEMENTWISE_EXP_H
#define CPU_ELEMENTWISE_EXP_H

#include "elementwise/polynomial.h"

typedef struct exp_constants {
    number lowest, highest; ///< Beyond these the result is 0 or infinite.
    number normal;          ///< Within plus or minus this, it is a normal number.
    number log2_e, log_2_high, log_2_low;
} exp_constants;

// clang-format off
#ifdef CPU_FOR_DOUBLE
static const exp_constants exp_of = {-746, 710, 707, 0x1.71547652b82fep+0, 0x1.62e42ffp-1, -0x1.718432a1b0e26p-35};
#else
static const exp_constants exp_of = {-105, 89, 86, 0x1.715476p+0F, 0x1.62ep-1F, 0x1.0bfbe8p-15F};
#endif
// clang-format on

/// n + ROUNDER
OPREG_INLINE vec exp_shifted(vec x) {
    return vec_fma(x, vec_broadcast(exp_of.log2_e), vec_broadcast(ROUNDER));
}

OPREG_INLINE vec exp_high_rest(vec x, vec n) {
    return vec_fma(n, vec_broadcast(-exp_of.log_2_high), x);
}

/// The r that this n leaves of x.
OPREG_INLINE vec exp_rest(vec x, vec n) {
    return vec_fma(n, vec_broadcast(-exp_of.log_2_low), exp_high_rest(x, n));
}

/// exp(x) - 1, for lanes within plus or minus exp_of.normal. NaN gives NaN.
OPREG_INLINE vec vec_expm1_normal(vec x) {
    vec shifted = exp_shifted(x), r = exp_rest(x, shifted - ROUNDER);
    vec power = (vec)(((vec_word)shifted << FRACTION_BITS) + (vec_word)vec_broadcast(1));
    return vec_fma(power, vec_fma(r * r, POLYNOMIAL(r, exp_terms), r), power - 1);
}

/// 2^y, to about 2 ulps, for lanes whose result is normal. The least y that overflows gives infinity.
OPREG_INLINE vec vec_exp2_normal(vec y) {
    vec shifted = y + ROUNDER, r = y - (shifted - ROUNDER);
    vec power = vec_fma(POLYNOMIAL(r, exp2_terms), r, vec_broadcast(1));
    return (vec)((vec_word)power + ((vec_word)shifted << FRACTION_BITS));
}

#ifdef CPU_HAS_LOOKUP
/// Here n is a multiple of 1/16, and a table has the powers of 2 for its fraction.
OPREG_INLINE vec exp_in_range(vec x) {
    const int entries = LANES;
    const number rounder = ROUNDER / (number)entries;
    vec shifted = vec_fma(x, vec_broadcast(exp_of.log2_e), vec_broadcast(rounder)), n = shifted - rounder;
    vec r = exp_rest(x, n), error = opreg_vf32_lookup(vec_load(exp_power_errors), (vec_word)shifted);
    vec rest = vec_fma(vec_fma(POLYNOMIAL(r, exp_short_terms), r, vec_broadcast(1)), r, error);
    vec power = opreg_vf32_lookup(vec_load(exp_powers), (vec_word)shifted);
    return vec_scale(vec_fma(power, rest, power), n);
}
#else
/// exp(r), for the r that this n leaves of x.
OPREG_INLINE vec exp_of_rest(vec x, vec n) {
    vec r = exp_rest(x, n), q = POLYNOMIAL(r, exp_terms), one = vec_broadcast(1);
    if (OPREG_VECTOR_FUSED)
        return vec_fma(vec_fma(q, r, one), r, one);
    // With twice the roundings, the small terms are added first.
    return one + (exp_high_rest(x, n) + (r * r * q - n * exp_of.log_2_low));
}

OPREG_INLINE vec exp_in_range(vec x) {
    vec n = exp_shifted(x) - ROUNDER;
    return vec_scale(exp_of_rest(x, n), n);
}
#endif

/// For lanes within plus or minus exp_of.normal.
OPREG_INLINE vec vec_exp_normal(vec x) {
#ifdef OPREG_VECTOR_HAS_SCALE
    return exp_in_range(x);
#else // Adding n to the exponent of a normal number gives the same bits as scaling it.
    vec shifted = exp_shifted(x);
    return (vec)((vec_word)exp_of_rest(x, shifted - ROUNDER) + ((vec_word)shifted << FRACTION_BITS));
#endif
}

/// For lanes that are not above exp_of.highest. NaN gives NaN. Those far below are cleared and not left to
/// underflow, which takes Intel's processors a hundred cycles; a masked score is such a lane.
OPREG_INLINE vec vec_exp_bounded(vec x) {
    return vec_select((vec_mask)(x < exp_of.lowest), vec_broadcast(0), exp_in_range(x));
}

OPREG_INLINE vec_word exp_is_rare(vec x) {
    return vec_beyond(x, exp_of.normal);
}

OPREG_INLINE vec vec_exp(vec x) {
#ifndef OPREG_VECTOR_HAS_SCALE
    if (__builtin_expect(!vec_bits(vec_signs(exp_is_rare(x))), 1))
        return vec_exp_normal(x);
#endif
    return vec_exp_bounded(vec_min(vec_broadcast(exp_of.highest), x));
}

#endif
