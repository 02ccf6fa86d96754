// The exponential of a vector, over the whole range. docs/cpu.md has its error.
//
// x = n log(2) + r with a whole n and |r| <= log(2) / 2, so that exp(x) = 2^n (1 + r + r^2 q(r)). The
// coefficients of q minimise the largest relative error on |r| <= 0.3466: 40 rounds of Lawson's iteration at
// 200 Chebyshev nodes, in 60 digits. log(2) is split so that n times its high part is exact (Cody and Waite).
#ifndef CPU_ELEMENTWISE_EXP_H
#define CPU_ELEMENTWISE_EXP_H

#include "vec.h"

#include <float.h>

typedef struct exp_constants {
    number lowest, highest; ///< Beyond these the result is 0 or infinite.
    number normal;          ///< Within plus or minus this, it is a normal number.
    number rounder;         ///< Adding this rounds to a whole number.
    number log2_e, log_2_high, log_2_low;
    int terms;
    number q[10]; ///< The highest power's first.
} exp_constants;

// clang-format off
#ifdef CPU_FOR_DOUBLE
static const exp_constants exp_of = {
    -746, 710, 707, 0x1.8p52, 0x1.71547652b82fep+0, 0x1.62e42ffp-1, -0x1.718432a1b0e26p-35,
    10, {0x1.ad7f7aa5c2c86p-26, 0x1.28ad71364f795p-22, 0x1.71df25485c1cbp-19, 0x1.a0199a0de7373p-16,
         0x1.a01a012a5cf66p-13, 0x1.6c16c184299cep-10, 0x1.1111111127bd5p-7, 0x1.555555555087ep-5,
         0x1.55555555554fap-3, 0x1.000000000000ap-1}}; // Error 3.7e-18.
#else
static const exp_constants exp_of = {
    -105, 89, 86, 0x1.8p23F, 0x1.715476p+0F, 0x1.62ep-1F, 0x1.0bfbe8p-15F,
    5, {0x1.6a2432p-10F, 0x1.1239ep-7F, 0x1.5558f2p-5F, 0x1.555492p-3F, 0x1.fffffcp-2F}}; // Error 3.1e-9.
#endif
// clang-format on

#if defined(OPREG_VECTOR_HAS_LOOKUP) && !defined(CPU_FOR_DOUBLE)
/// Here n is a multiple of 1/16, so |r| <= 0.0218 and q, found in the same way, needs two terms for an error
/// of 1.7e-9. `powers` are the floats nearest to 2^(j/16), and `errors` are 2^(j/16) / powers[j] - 1.
OPREG_INLINE vec exp_in_range(vec x) {
    // clang-format off
    const vec powers = {
        0x1.000000p+0F, 0x1.0b5586p+0F, 0x1.172b84p+0F, 0x1.2387a6p+0F, 0x1.306fe0p+0F, 0x1.3dea64p+0F,
        0x1.4bfdaep+0F, 0x1.5ab07ep+0F, 0x1.6a09e6p+0F, 0x1.7a1148p+0F, 0x1.8ace54p+0F, 0x1.9c4918p+0F,
        0x1.ae89fap+0F, 0x1.c199bep+0F, 0x1.d5818ep+0F, 0x1.ea4afap+0F};
    const vec errors = {
        0, 0x1.8d96d4p-25F, -0x1.9c0c22p-27F, 0x1.964904p-25F, 0x1.125002p-25F, 0x1.370be4p-25F,
        -0x1.0a3550p-25F, -0x1.00d8acp-27F, 0x1.26055cp-26F, -0x1.05cb44p-25F, 0x1.67a1cap-28F,
        0x1.a3b5e4p-28F, -0x1.f9c304p-27F, -0x1.6961b4p-28F, -0x1.a5217cp-28F, 0x1.61428ep-28F};
    // clang-format on
    const int entries = LANES;
    const number rounder = exp_of.rounder / (number)entries;
    vec shifted = vec_fma(x, vec_broadcast(exp_of.log2_e), vec_broadcast(rounder)), n = shifted - rounder;
    vec r = vec_fma(n, vec_broadcast(-exp_of.log_2_low), vec_fma(n, vec_broadcast(-exp_of.log_2_high), x));
    vec q = vec_fma(r, vec_broadcast(0x1.55563cp-3F), vec_broadcast(0x1.000226p-1F));
    vec rest = vec_fma(vec_fma(q, r, vec_broadcast(1)), r, opreg_vf32_lookup(errors, (vec_word)shifted));
    vec power = opreg_vf32_lookup(powers, (vec_word)shifted);
    return vec_scale(vec_fma(power, rest, power), n);
}
#else
/// exp(r), for the r that this n leaves of x.
OPREG_INLINE vec exp_of_rest(vec x, vec n) {
    vec high = vec_fma(n, vec_broadcast(-exp_of.log_2_high), x);
    vec r = vec_fma(n, vec_broadcast(-exp_of.log_2_low), high);
    vec q = vec_broadcast(exp_of.q[0]), one = vec_broadcast(1);
    OPREG_UNROLL
    for (int i = 1; i < exp_of.terms; i++)
        q = vec_fma(q, r, vec_broadcast(exp_of.q[i]));
    if (OPREG_VECTOR_FUSED)
        return vec_fma(vec_fma(q, r, one), r, one);
    // With twice the roundings, the small terms are added first.
    return one + (high + (r * r * q - n * exp_of.log_2_low));
}

/// n + exp_of.rounder, whose lowest bits are those of n.
OPREG_INLINE vec exp_shifted(vec x) {
    return vec_fma(x, vec_broadcast(exp_of.log2_e), vec_broadcast(exp_of.rounder));
}

OPREG_INLINE vec exp_in_range(vec x) {
    vec n = exp_shifted(x) - exp_of.rounder;
    return vec_scale(exp_of_rest(x, n), n);
}
#endif

/// For lanes that are not above exp_of.highest. NaN gives NaN.
OPREG_INLINE vec vec_exp_bounded(vec x) {
    return exp_in_range(vec_max(vec_broadcast(exp_of.lowest), x));
}

OPREG_INLINE vec vec_exp(vec x) {
#ifndef OPREG_VECTOR_HAS_SCALE
    // Where every result is a normal number, adding n to its exponent gives the same bits as scaling.
    const int fraction_bits = sizeof(number) == sizeof(float) ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
    vec_word magnitude = (vec_word)x & ~(vec_word)vec_broadcast(-0.0F);
    if (__builtin_expect(!vec_bits((vec_mask)((vec_word)vec_broadcast(exp_of.normal) - magnitude) < 0), 1)) {
        vec shifted = exp_shifted(x);
        return (vec)((vec_word)exp_of_rest(x, shifted - exp_of.rounder) +
                     ((vec_word)shifted << fraction_bits));
    }
#endif
    return vec_exp_bounded(vec_min(vec_broadcast(exp_of.highest), x));
}

#endif
