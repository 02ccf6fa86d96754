// The statistic of prod. As in kernels/reduction/factors.h, the rounding errors and the exponent are kept
// apart, so the order of the factors hardly matters, and only the result can overflow or underflow.
#ifndef CPU_REDUCTION_PRODUCTS_H
#define CPU_REDUCTION_PRODUCTS_H

#include "reduction/panels.h"

/// The product is (rounded + lost) 2^(exponent + exponent_lost), with `rounded` of a size from 1 to 2. Where
/// that is 0 or not finite, it is the product by itself.
enum { PRODUCT_ROUNDED, PRODUCT_LOST, PRODUCT_EXPONENT, PRODUCT_EXPONENT_LOST, PRODUCT_FIELDS };

enum {
    /// The product of this many significands is far from overflow.
    PRODUCT_RUN = 64,
    /// A factor of 2^this makes any subnormal normal.
    SUBNORMAL_LIFT = 60,
    /// With a larger exponent any result is infinite, or 0.
    FARTHEST_EXPONENT = NUMBER_BIAS * 3 / 2,
};

/// What rounding takes from a b: Dekker, "A floating-point technique for extending the available precision",
/// 1971.
OPREG_INLINE vec product_error(vec a, vec b) {
    if (OPREG_VECTOR_FUSED)
        return vec_fma(a, b, -(a * b));
    const number splitter = (number)((1 << (NUMBER_DIGITS + 1) / 2) + 1);
    const vec a_high = a * splitter - (a * splitter - a), a_low = a - a_high;
    const vec b_high = b * splitter - (b * splitter - b), b_low = b - b_high;
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
}

/// `x` with its exponent moved into the sum `exponents`. Zeros, infinities and NaN stay as they are.
OPREG_INLINE vec significand_of(vec x, vec_word *exponents) {
    const vec_mask tiny = (vec_mask)(vec_abs(x) < NUMBER_LEAST);
    x *= vec_select(tiny, vec_broadcast((number)(1LL << SUBNORMAL_LIFT)), vec_broadcast(1));
    const vec power = power_below(x);
    *exponents += ((vec_word)power >> (NUMBER_DIGITS - 1)) - NUMBER_BIAS - ((vec_word)tiny & SUBNORMAL_LIFT);
    const vec_word change = (vec_word)power ^ (vec_word)vec_broadcast(1);
    return (vec)((vec_word)x ^ (change & (vec_word)(power > 0) & (vec_word)(power < INFINITY)));
}

/// The state of (rounded + lost) 2^exponents.
OPREG_INLINE void normalise(vec rounded, vec lost, vec_word exponents, vec *state) {
    const vec shift = vec_broadcast((number)(3LL << (NUMBER_DIGITS - 2))); // Its last digit is worth 1.
    state[PRODUCT_ROUNDED] = significand_of(rounded, &exponents);
    state[PRODUCT_LOST] = lost * inverse_of_unit(power_below(rounded));
    state[PRODUCT_EXPONENT] = (vec)((vec_word)shift + exponents) - shift;
    state[PRODUCT_EXPONENT_LOST] = vec_broadcast(0);
}

static void product_merge(const cpu_reducer *self, vec *state, const vec *other) {
    (void)self;
    const vec ours = state[PRODUCT_ROUNDED], theirs = other[PRODUCT_ROUNDED];
    const vec lost = (ours + state[PRODUCT_LOST]) * other[PRODUCT_LOST] + state[PRODUCT_LOST] * theirs;
    const vec exponent = state[PRODUCT_EXPONENT] + other[PRODUCT_EXPONENT];
    const vec exponent_lost = state[PRODUCT_EXPONENT_LOST] + other[PRODUCT_EXPONENT_LOST] +
                              sum_error(state[PRODUCT_EXPONENT], other[PRODUCT_EXPONENT]);
    normalise(ours * theirs, product_error(ours, theirs) + lost, (vec_word){0}, state);
    state[PRODUCT_EXPONENT_LOST] = exponent_lost + sum_error(state[PRODUCT_EXPONENT], exponent);
    state[PRODUCT_EXPONENT] += exponent;
}

/// The state of up to PRODUCT_RUN vectors, and `last`.
static void multiply_run(const char *data, int64_t step, int64_t count, vec last, vec *state) {
    vec_word exponents = {0};
    vec rounded = significand_of(last, &exponents), lost = vec_broadcast(0);
    for (; count > 0; count--, data += step) {
        const vec factor = significand_of(vec_load((const number *)data), &exponents);
        lost = vec_fma(lost, factor, product_error(rounded, factor));
        rounded *= factor;
    }
    normalise(rounded, lost, exponents, state);
}

static void product_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    const vec one = vec_broadcast(1);
    vec other[PRODUCT_FIELDS];
    multiply_run(lines->data, lines->step, cpu_min(lines->vectors, PRODUCT_RUN),
                 vec_select(lines->has_tail, lines->tail, one), state);
    for (int64_t done = PRODUCT_RUN; done < lines->vectors; done += PRODUCT_RUN) {
        multiply_run(lines->data + done * lines->step, lines->step,
                     cpu_min(lines->vectors - done, PRODUCT_RUN), one, other);
        product_merge(self, state, other);
    }
    if (!lines->along)
        return;
    OPREG_UNROLL
    for (int gap = LANES / 2; gap > 0; gap /= 2) {
        OPREG_UNROLL
        for (int field = 0; field < PRODUCT_FIELDS; field++)
            other[field] = lanes_from(state[field], lane_indices() ^ gap);
        product_merge(self, state, other);
    }
}

static void product_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)self, (void)count;
    const vec rounded = state[PRODUCT_ROUNDED], limit = vec_broadcast((number)(int)FARTHEST_EXPONENT);
    const vec exponent =
        vec_min(vec_max(state[PRODUCT_EXPONENT] + state[PRODUCT_EXPONENT_LOST], -limit), limit);
    vec_store(results, vec_select((vec_mask)(power_below(rounded) == 1),
                                  vec_scale(rounded + state[PRODUCT_LOST], exponent), rounded));
}

static const statistic product = {PRODUCT_FIELDS, product_measure, product_merge, product_finish,
                                  sizeof(number)};

#endif
