// The reductions of floating tensors that work in panels. The float32 code serves the half types too.
// @replaces prod var std vector_norm logsumexp argmax argmin: floating
#include "elementwise/exp.h"
#include "reduction/norms.h"
#include "reduction/products.h"

#include <opreg/kit/reduction.h>

// In some unit, the mean is base + offset, and `base` is a term, so the mean's precision follows the spread.
// States are merged as in Chan, Golub and LeVeque, "Updating formulae and a pairwise algorithm for computing
// sample variances", 1979. The parameter is the divisor, and the flag asks for the root.

enum { MOMENTS_UNIT, MOMENTS_COUNT, MOMENTS_BASE, MOMENTS_OFFSET, MOMENTS_SQUARES, MOMENTS_FIELDS };

/// `with` has the scale, minus the base, and the offset.
OPREG_INLINE vec distance_term(vec x, vec index, const vec *with) {
    (void)index;
    return vec_fma(x, with[0], with[1]);
}

OPREG_INLINE vec deviation_term(vec x, vec index, const vec *with) {
    const vec deviation = distance_term(x, index, with) - with[2];
    return deviation * deviation;
}

static void moments_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    (void)self;
    const vec unit = unit_of(lines), scale = inverse_of_unit(unit),
              count = vec_broadcast((number)lines->terms);
    vec with[3] = {scale, -(lines->head * scale)};
    with[2] = panel_fold(lines, &sum_rule, distance_term, with) / count;
    state[MOMENTS_SQUARES] = panel_fold(lines, &sum_rule, deviation_term, with);
    state[MOMENTS_UNIT] = unit;
    state[MOMENTS_COUNT] = count;
    state[MOMENTS_BASE] = -with[1];
    state[MOMENTS_OFFSET] = with[2];
}

static void moments_merge(const cpu_reducer *self, vec *state, const vec *other) {
    (void)self;
    const vec unit = vec_max(state[MOMENTS_UNIT], other[MOMENTS_UNIT]), scale = inverse_of_unit(unit);
    const vec ours = state[MOMENTS_UNIT] * scale, theirs = other[MOMENTS_UNIT] * scale;
    const vec base = state[MOMENTS_BASE] * ours, offset = state[MOMENTS_OFFSET] * ours;
    const vec gap = (other[MOMENTS_BASE] * theirs - base) + (other[MOMENTS_OFFSET] * theirs - offset);
    const vec count = state[MOMENTS_COUNT] + other[MOMENTS_COUNT],
              move = gap * (other[MOMENTS_COUNT] / count);
    state[MOMENTS_SQUARES] = state[MOMENTS_SQUARES] * ours * ours +
                             (other[MOMENTS_SQUARES] * theirs * theirs + gap * move * state[MOMENTS_COUNT]);
    state[MOMENTS_UNIT] = unit;
    state[MOMENTS_COUNT] = count;
    state[MOMENTS_BASE] = base;
    state[MOMENTS_OFFSET] = offset + move;
}

static void moments_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)count;
    const vec unit = state[MOMENTS_UNIT], variance = state[MOMENTS_SQUARES] / (number)self->parameter;
    vec_store(results, (self->flag ? vec_sqrt(variance) : variance * unit) * unit);
}

static const statistic moments = {MOMENTS_FIELDS, moments_measure, moments_merge, moments_finish,
                                  sizeof(number)};

// The sum of the exponentials is sum exp(shift). The shift is finite, so the sum alone carries special
// values.

enum { LOG_SHIFT, LOG_SUM, LOG_FIELDS };

OPREG_INLINE vec own_term(vec x, vec index, const vec *with) {
    (void)index, (void)with;
    return x;
}

OPREG_INLINE vec exponential_term(vec x, vec index, const vec *shift) {
    (void)index;
    return vec_exp(x - *shift);
}

static void log_sum_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    (void)self;
    const vec limit = vec_broadcast(NUMBER_LARGEST);
    const vec shift = vec_min(vec_max(panel_fold(lines, &bound_rule, own_term, NULL), -limit), limit);
    state[LOG_SUM] = panel_fold(lines, &sum_rule, exponential_term, &shift);
    state[LOG_SHIFT] = shift;
}

static void log_sum_merge(const cpu_reducer *self, vec *state, const vec *other) {
    (void)self;
    const vec gap = state[LOG_SHIFT] - other[LOG_SHIFT], factor = vec_exp(-vec_abs(gap));
    state[LOG_SUM] = vec_select((vec_mask)(gap > 0), vec_fma(other[LOG_SUM], factor, state[LOG_SUM]),
                                vec_fma(state[LOG_SUM], factor, other[LOG_SUM]));
    state[LOG_SHIFT] = vec_max(state[LOG_SHIFT], other[LOG_SHIFT]);
}

static void log_sum_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)self;
    for (int lane = 0; lane < count; lane++)
        ((number *)results)[lane] = state[LOG_SHIFT][lane] + log(state[LOG_SUM][lane]);
}

static const statistic log_sum = {LOG_FIELDS, log_sum_measure, log_sum_merge, log_sum_finish, sizeof(number)};

// The largest term, or with the flag that of their negatives, and its index in two parts that lanes hold
// exactly.

enum { BEST_VALUE, BEST_LOW, BEST_HIGH, BEST_FIELDS };
enum { BEST_LOW_BITS = 23 };

/// `with` has the sign, and then the best value.
OPREG_INLINE vec signed_term(vec x, vec index, const vec *with) {
    (void)index;
    return vec_times_sign(x, with[0]);
}

/// Where no term is NaN, neither is the best value.
OPREG_INLINE vec index_term(vec x, vec index, const vec *with) {
    return vec_select((vec_mask)(x == with[1]) | vec_is_nan(x), -index, vec_broadcast(-INFINITY));
}

static void best_measure(const cpu_reducer *self, const panel *lines, vec *state) {
    vec with[2] = {vec_broadcast(self->flag ? -1 : 1)};
    state[BEST_VALUE] = panel_fold(lines, &max_rule, signed_term, with);
    with[1] = vec_times_sign(state[BEST_VALUE], with[0]);
    state[BEST_LOW] =
        (number)(lines->first % (1 << BEST_LOW_BITS)) - panel_fold(lines, &bound_rule, index_term, with);
    state[BEST_HIGH] = vec_broadcast((number)(lines->first >> BEST_LOW_BITS));
}

static void best_merge(const cpu_reducer *self, vec *state, const vec *other) {
    (void)self;
    const vec_mask keeps = (vec_mask)(state[BEST_VALUE] >= other[BEST_VALUE]) | vec_is_nan(state[BEST_VALUE]);
    for (int field = 0; field < BEST_FIELDS; field++)
        state[field] = vec_select(keeps, state[field], other[field]);
}

static void best_finish(const cpu_reducer *self, const vec *state, int count, void *results) {
    (void)self;
    for (int lane = 0; lane < count; lane++)
        ((int64_t *)results)[lane] =
            ((int64_t)state[BEST_HIGH][lane] << BEST_LOW_BITS) + (int64_t)state[BEST_LOW][lane];
}

static const statistic best = {BEST_FIELDS, best_measure, best_merge, best_finish, sizeof(int64_t)};

static opreg_status prod(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    return reduce_in_panels(ctx, &product, (cpu_reducer){0}, x, opreg_axes_mask(axis), keepdims, out);
}

static opreg_status var(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    const cpu_reducer settings = {.parameter = opreg_variance_divisor(x, axis, correction)};
    return reduce_in_panels(ctx, &moments, settings, x, opreg_axes_mask(axis), keepdims, out);
}

static opreg_status std(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    const cpu_reducer settings = {.flag = true, .parameter = opreg_variance_divisor(x, axis, correction)};
    return reduce_in_panels(ctx, &moments, settings, x, opreg_axes_mask(axis), keepdims, out);
}

static opreg_status vector_norm(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                bool keepdims, double ord, opreg_tensor *out) {
    const statistic *of = ord == 2                             ? &euclidean_norm
                          : ord == 0 || ord == 1 || isinf(ord) ? &plain_norm
                                                               : &general_norm;
    return reduce_in_panels(ctx, of, (cpu_reducer){.parameter = ord}, x, opreg_axes_mask(axis), keepdims,
                            out);
}

static opreg_status logsumexp(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                              opreg_tensor *out) {
    return reduce_in_panels(ctx, &log_sum, (cpu_reducer){0}, x, opreg_axes_mask(axis), keepdims, out);
}

static opreg_status argmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return reduce_in_panels(ctx, &best, (cpu_reducer){.ordered = true}, x, 1U << axis, keepdims, out);
}

static opreg_status argmin(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    return reduce_in_panels(ctx, &best, (cpu_reducer){.ordered = true, .flag = true}, x, 1U << axis, keepdims,
                            out);
}

#ifdef CPU_FOR_DOUBLE
#define ROW(op) CPU_KERNEL(op, CPU_DTYPES, op, .flags = OPREG_STRIDED)
#else
#define ROW(op) CPU_KERNEL(op, OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_FLOAT32), op, .flags = OPREG_STRIDED)
#endif

CPU_KERNELS(ROW(prod), ROW(var), ROW(std), ROW(vector_norm), ROW(logsumexp), ROW(argmax), ROW(argmin))
