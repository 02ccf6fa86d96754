// The ways in which floating-point vectors are folded.
#ifndef CPU_REDUCTION_RULES_H
#define CPU_REDUCTION_RULES_H

#include "vec.h"

#include <math.h>

typedef struct fold_rule {
    vec (*combine)(vec a, vec b);
    /// Combines the lanes into one item.
    void (*collapse)(vec v, number *total);
    number identity;
} fold_rule;

/// Combines the lanes of each of LANES vectors into one lane of the result. It overwrites them.
OPREG_INLINE vec collapse_square(const fold_rule *rule, vec *totals) {
    OPREG_UNROLL
    for (int round = 1; round <= __builtin_ctz(LANES); round++) { // As in a transposition.
        OPREG_UNROLL
        for (int i = 0; i < LANES >> round; i++) {
            vec halves[2];
            vec_zip(totals[i], totals[i + (LANES >> round)], halves);
            totals[i] = rule->combine(halves[0], halves[1]);
        }
    }
    return totals[0];
}

/// Likewise, for `count` vectors from 1 up, which are kept. The other lanes repeat the first.
OPREG_INLINE vec collapse_rows(const fold_rule *rule, const vec *rows, int64_t count) {
    vec square[LANES];
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = rows[i < count ? i : 0];
    return collapse_square(rule, square);
}

static inline vec sum_combine(vec a, vec b) {
    return a + b;
}

/// What rounding takes from a + b, by Knuth's two-sum. It is NaN where that sum is not finite.
static inline vec sum_error(vec a, vec b) {
    const vec sum = a + b, share = sum - a;
    return (a - (sum - share)) + (b - share);
}

static inline void sum_collapse(vec v, number *total) {
#ifdef CPU_FOR_COMPLEX
    OPREG_UNROLL
    for (int lanes = LANES / 2; lanes > 1; lanes /= 2)
        OPREG_UNROLL
    for (int lane = 0; lane < lanes; lane++)
        v[lane] += v[lane + lanes];
    total[0] = v[0];
    total[1] = v[1];
#else
    *total = vec_sum(v);
#endif
}

static const fold_rule sum_rule = {sum_combine, sum_collapse, 0};

static inline vec max_combine(vec a, vec b) {
    return vec_select(vec_is_nan(a), a, vec_max(a, b));
}

static inline void max_collapse(vec v, number *total) {
    *total = vec_bits(vec_is_nan(v)) ? NAN : vec_largest(v);
}

static const fold_rule max_rule = {max_combine, max_collapse, -INFINITY};

static inline vec min_combine(vec a, vec b) {
    return vec_select(vec_is_nan(a), a, vec_min(a, b));
}

static inline void min_collapse(vec v, number *total) {
    *total = vec_bits(vec_is_nan(v)) ? NAN : -vec_largest(-v);
}

static const fold_rule min_rule = {min_combine, min_collapse, INFINITY};

static inline void bound_collapse(vec v, number *total) {
    *total = vec_largest(v);
}

/// The largest, or anything where there is a NaN.
static const fold_rule bound_rule = {vec_max, bound_collapse, -INFINITY};

#endif
