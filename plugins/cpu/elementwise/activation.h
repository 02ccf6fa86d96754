// The activation functions of a vector, over the whole range. docs/cpu.md has their errors.
#ifndef CPU_ELEMENTWISE_ACTIVATION_H
#define CPU_ELEMENTWISE_ACTIVATION_H

#include "elementwise/log.h"

OPREG_INLINE vec vec_relu(vec x) {
    return (vec)((vec_mask)x & ~(vec_mask)(x <= 0));
}

/// For lanes within plus or minus exp_of.normal.
OPREG_INLINE vec vec_sigmoid_normal(vec x) {
    return 1 / (1 + vec_exp_normal(-x));
}

OPREG_INLINE vec vec_silu_normal(vec x) {
    return x / (1 + vec_exp_normal(-x));
}

/// Where exp(-x) is about to overflow, and sigmoid(x) is exp(x).
OPREG_INLINE vec_mask sigmoid_is_tiny(vec x) {
    return (vec_mask)(x < -exp_of.normal);
}

OPREG_INLINE vec vec_sigmoid(vec x) {
    vec_mask tiny = sigmoid_is_tiny(x);
    vec power = vec_exp_bounded(vec_select(tiny, x, -x));
    return vec_select(tiny, power, 1 / (1 + power));
}

/// exp(x) turns subnormal before x exp(x) does, so its root is multiplied in twice.
OPREG_INLINE vec vec_silu(vec x) {
    vec_mask tiny = sigmoid_is_tiny(x);
    vec power = vec_exp_bounded(vec_select(tiny, x * 0.5F, -x));
    return vec_select(tiny, x * power * power, x / (1 + power));
}

OPREG_INLINE vec vec_softplus(vec x) {
    vec y = vec_max(vec_broadcast(0), x) + vec_log1p_fraction(vec_exp_bounded(-vec_abs(x)));
    return vec_select((vec_mask)(x > 20), x, y);
}

/// x (1 - t) for positive x, and x t for negative, where t is the normal distribution's tail beyond |x|.
/// Where that is too small to change 1 - t, it counts as 0.
OPREG_INLINE vec vec_gelu(vec x) {
#ifdef CPU_HAS_LOOKUP
    const vec tail = PIECEWISE(vec_abs(x), tail);
    return x * vec_select((vec_mask)(x > 0), 1 - tail, tail);
#else
    vec size = vec_abs(x), exponent = vec_fma(size, POLYNOMIAL(size, tail_terms), vec_broadcast(-1));
    vec tail = (vec)((vec_mask)vec_exp2_normal(exponent) & (vec_mask)(size < BY_PRECISION(5.75, 8.5)));
    return x * vec_abs((vec)((vec_mask)(x > 0) & (vec_mask)vec_broadcast(1)) - tail);
#endif
}

/// (1 + tanh(u)) / 2 = 1 / (1 + 2^y), where y = -2 u / log(2) and u = sqrt(2 / pi) (x + 0.044715 x^3).
OPREG_INLINE vec vec_gelu_tanh(vec x) {
    const double slope = -2.3022081981443248;
    const number terms[] = {(number)slope, (number)(slope * 0.044715)};
    const number negligible = -64, overflows = BY_PRECISION(FLT_MAX_EXP, DBL_MAX_EXP);
    vec y = vec_max(vec_broadcast(negligible), x * POLYNOMIAL(x * x, terms));
    return x / (1 + vec_exp2_normal(vec_min(vec_broadcast(overflows), y)));
}

#endif
