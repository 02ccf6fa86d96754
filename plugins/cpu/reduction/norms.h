// The statistics of vector_norm, whose parameter is `ord`, and the units that keep squares in range.
#ifndef CPU_REDUCTION_NORMS_H
#define CPU_REDUCTION_NORMS_H

#include "reduction/panels.h"

#include <tgmath.h>

#define FUNCTION static inline
typedef number real;
#include "kernels/library/norms.h"

OPREG_INLINE vec size_term(vec x, vec index, const vec *with) {
    (void)index, (void)with;
    return vec_abs(x);
}

/// The power of two at or below each line's largest size, kept where both it and its inverse are normal.
static vec unit_of(const panel *lines) {
    const vec largest = panel_fold(lines, &bound_rule, size_term, NULL);
    const vec power = power_below(vec_max(largest, vec_broadcast(0)));
    return vec_min(vec_max(power, vec_broadcast(NUMBER_LEAST)), vec_broadcast(1 / NUMBER_LEAST));
}

// The orders 0, 1 and infinity have the result as their state.

OPREG_INLINE vec nonzero_term(vec x, vec index, const vec *with) {
    (void)index, (void)with;
    return vec_select((vec_mask)(x != 0), vec_broadcast(1), vec_broadcast(0));
}

static vec extreme_size(const panel *lines, bool smallest) {
    return smallest ? panel_fold(lines, &min_rule, size_term, NULL)
                    : max_combine(panel_fold(lines, &max_rule, size_term, NULL), vec_broadcast(0));
}

static void plain_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    if (self->parameter == 0)
        *state = panel_fold(lines, &sum_rule, nonzero_term, NULL);
    else if (self->parameter == 1)
        *state = panel_fold(lines, &sum_rule, size_term, NULL);
    else
        *state = extreme_size(lines, self->parameter < 0);
}

static void plain_merge(const cpu_reducer *self, vec *state, const vec *other) {
    if (isinf(self->parameter))
        *state = self->parameter < 0 ? min_combine(*state, *other) : max_combine(*state, *other);
    else
        *state += *other;
}

static void plain_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)self, (void)count;
    vec_store(results, *state);
}

static const statistic plain_norm = {1, plain_measure, plain_merge, plain_finish, sizeof(number)};

// The others have a sum of powers, in some unit.

enum { POWERS_UNIT, POWERS_SUM, POWERS_FIELDS };

OPREG_INLINE vec square_term(vec x, vec index, const vec *scale) {
    (void)index;
    return scale ? (x * *scale) * (x * *scale) : x * x;
}

/// A sum within 2^60 of 1 has lost nothing that counts, and many such can be added. Others are made again.
static void squares_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    (void)self;
    const vec sum = state[POWERS_SUM] = panel_fold(lines, &sum_rule, square_term, NULL);
    state[POWERS_UNIT] = vec_broadcast(1);
    if (vec_bits((vec_mask)(sum < 0x1p-60F) | (vec_mask)(sum > 0x1p60F))) {
        const vec scale = inverse_of_unit(state[POWERS_UNIT] = unit_of(lines));
        state[POWERS_SUM] = panel_fold(lines, &sum_rule, square_term, &scale);
    }
}

static void squares_merge(const cpu_reducer *self, vec *state, const vec *other) {
    (void)self;
    const vec unit = vec_max(state[POWERS_UNIT], other[POWERS_UNIT]), scale = inverse_of_unit(unit);
    const vec ours = state[POWERS_UNIT] * scale, theirs = other[POWERS_UNIT] * scale;
    state[POWERS_UNIT] = unit;
    state[POWERS_SUM] = state[POWERS_SUM] * ours * ours + other[POWERS_SUM] * theirs * theirs;
}

static void squares_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)self, (void)count;
    vec_store(results, vec_sqrt(state[POWERS_SUM]) * state[POWERS_UNIT]);
}

static const statistic euclidean_norm = {POWERS_FIELDS, squares_measure, squares_merge, squares_finish,
                                         sizeof(number)};

/// `with` has the unit and `ord`.
__attribute__((noinline)) static vec power_term(vec x, vec index, const vec *with) {
    (void)index;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = power_of_ratio(fabs(x[lane]), with[0][lane], with[1][0]);
    return x;
}

static void powers_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    const vec with[] = {extreme_size(lines, self->parameter < 0), vec_broadcast((number)self->parameter)};
    state[POWERS_UNIT] = with[0];
    state[POWERS_SUM] = panel_fold(lines, &sum_rule, power_term, with);
}

static void powers_merge(const cpu_reducer *self, vec *state, const vec *other) {
    const vec ours = state[POWERS_UNIT], theirs = other[POWERS_UNIT];
    const vec with[] = {self->parameter < 0 ? min_combine(ours, theirs) : max_combine(ours, theirs),
                        vec_broadcast((number)self->parameter)};
    state[POWERS_UNIT] = with[0];
    state[POWERS_SUM] = state[POWERS_SUM] * power_term(ours, ours, with) +
                        other[POWERS_SUM] * power_term(theirs, theirs, with);
}

static void powers_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    for (int lane = 0; lane < count; lane++)
        ((number *)results)[lane] =
            norm_from(state[POWERS_UNIT][lane], state[POWERS_SUM][lane], (number)self->parameter);
}

static const statistic general_norm = {POWERS_FIELDS, powers_measure, powers_merge, powers_finish,
                                       sizeof(number)};

#endif
