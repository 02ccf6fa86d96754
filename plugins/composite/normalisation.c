// layer_norm, rms_norm and batch_norm, from reductions and elementwise operations.
//
// Where a mean is subtracted, both sides are halved first, so that no difference overflows. That may cost a
// subnormal number its last bit.
#include "composite.h"

#include <opreg/kit/close.h>

/// VALUES and TERMS are like x, and the others have an element for each line or channel.
enum { VALUES, TERMS, UNIT, MEAN, LIFT, TEMPORARIES };

/// The lines of a tensor: its axes from one on.
typedef struct lines {
    int64_t axes[OPREG_MAX_RANK];
    opreg_int64_list over;
    double length;
} lines;

static void find_lines(const opreg_tensor *x, int32_t axis, lines *found) {
    found->over = (opreg_int64_list){found->axes, 0};
    found->length = 1;
    for (; axis < x->rank; axis++) {
        found->axes[found->over.count++] = axis;
        found->length *= (double)x->shape[axis];
    }
}

static opreg_status mean_of(opreg_context *ctx, const opreg_tensor *x, const lines *all, opreg_tensor *mean) {
    OPREG_TRY(opreg_ops_sum(ctx, x, &all->over, true, mean));
    return opreg_ops_divide(ctx, mean, COMPOSITE_CONSTANT(x->dtype, all->length), mean);
}

/// out = values / deviation * weight + bias. It overwrites `values`.
static opreg_status finish(opreg_context *ctx, opreg_tensor *values, const opreg_tensor *deviation,
                           const opreg_tensor *weight, const opreg_tensor *bias, opreg_tensor *out) {
    OPREG_TRY(opreg_ops_divide(ctx, values, deviation, weight || bias ? values : out));
    if (weight)
        OPREG_TRY(opreg_ops_multiply(ctx, values, weight, bias ? values : out));
    return bias ? opreg_ops_add(ctx, values, bias, out) : OPREG_OK;
}

/// Sets UNIT to the largest size in each line, or to `root`. In that unit no square overflows or underflows.
static opreg_status find_unit(opreg_context *ctx, const opreg_tensor *x, const lines *all, double root,
                              opreg_tensor *t) {
    OPREG_TRY(opreg_ops_abs(ctx, x, &t[TERMS]));
    OPREG_TRY(opreg_ops_max(ctx, &t[TERMS], &all->over, true, &t[UNIT]));
    return opreg_ops_maximum(ctx, &t[UNIT], COMPOSITE_CONSTANT(x->dtype, root), &t[UNIT]);
}

/// Sets MEAN to sqrt(mean(VALUES^2) + (root / UNIT)^2).
static opreg_status find_deviation(opreg_context *ctx, const lines *all, double root, opreg_tensor *t) {
    const opreg_dtype dtype = t[VALUES].dtype;
    OPREG_TRY(opreg_ops_multiply(ctx, &t[VALUES], &t[VALUES], &t[TERMS]));
    OPREG_TRY(mean_of(ctx, &t[TERMS], all, &t[MEAN]));
    if (root > 0) {
        // An epsilon that underflows beside a huge and constant line must still keep 0 / 0 away.
        const double least = opreg_dtype_limits(dtype).least_normal;
        OPREG_TRY(opreg_ops_divide(ctx, COMPOSITE_CONSTANT(dtype, root), &t[UNIT], &t[LIFT]));
        OPREG_TRY(opreg_ops_multiply(ctx, &t[LIFT], &t[LIFT], &t[LIFT]));
        OPREG_TRY(opreg_ops_maximum(ctx, &t[LIFT], COMPOSITE_CONSTANT(dtype, least), &t[LIFT]));
        OPREG_TRY(opreg_ops_add(ctx, &t[MEAN], &t[LIFT], &t[MEAN]));
    }
    return opreg_ops_sqrt(ctx, &t[MEAN], &t[MEAN]);
}

/// The second mean is the error of the first, which matters where the mean dwarfs the spread.
static opreg_status layer_steps(opreg_context *ctx, const opreg_tensor *x, const lines *all, double epsilon,
                                opreg_tensor *t) {
    const double root = sqrt(epsilon) / 2;
    OPREG_TRY(opreg_ops_multiply(ctx, x, COMPOSITE_CONSTANT(x->dtype, 0.5), &t[VALUES]));
    OPREG_TRY(opreg_ops_divide(ctx, &t[VALUES], COMPOSITE_CONSTANT(x->dtype, all->length), &t[TERMS]));
    OPREG_TRY(opreg_ops_sum(ctx, &t[TERMS], &all->over, true, &t[MEAN]));
    OPREG_TRY(opreg_ops_subtract(ctx, &t[VALUES], &t[MEAN], &t[VALUES]));
    OPREG_TRY(find_unit(ctx, &t[VALUES], all, root, t));
    OPREG_TRY(opreg_ops_divide(ctx, &t[VALUES], &t[UNIT], &t[VALUES]));
    OPREG_TRY(mean_of(ctx, &t[VALUES], all, &t[MEAN]));
    OPREG_TRY(opreg_ops_subtract(ctx, &t[VALUES], &t[MEAN], &t[VALUES]));
    return find_deviation(ctx, all, root, t);
}

static opreg_status layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    opreg_tensor t[TEMPORARIES] = {0};
    lines all;
    find_lines(x, axis, &all);
    opreg_status status = layer_steps(ctx, x, &all, epsilon, t);
    if (status == OPREG_OK)
        status = finish(ctx, &t[VALUES], &t[MEAN], weight, bias, out);
    return composite_finish(ctx, status, t, TEMPORARIES);
}

static opreg_status rms_steps(opreg_context *ctx, const opreg_tensor *x, const lines *all, double epsilon,
                              opreg_tensor *t) {
    // With a finite unit, an infinity makes the rest of its line 0 and not NaN.
    const double largest = opreg_dtype_limits(x->dtype).largest;
    OPREG_TRY(find_unit(ctx, x, all, sqrt(epsilon), t));
    OPREG_TRY(opreg_ops_minimum(ctx, &t[UNIT], COMPOSITE_CONSTANT(x->dtype, largest), &t[UNIT]));
    OPREG_TRY(opreg_ops_divide(ctx, x, &t[UNIT], &t[VALUES]));
    return find_deviation(ctx, all, sqrt(epsilon), t);
}

static opreg_status rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    opreg_tensor t[TEMPORARIES] = {0};
    lines all;
    find_lines(x, axis, &all);
    opreg_status status = rms_steps(ctx, x, &all, epsilon, t);
    if (status == OPREG_OK)
        status = finish(ctx, &t[VALUES], &t[MEAN], weight, NULL, out);
    return composite_finish(ctx, status, t, TEMPORARIES);
}

/// `given` are mean, variance, weight and bias, which broadcast to x.
static opreg_status batch_steps(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *const *given,
                                double epsilon, opreg_tensor *t, opreg_tensor *out) {
    const opreg_tensor *half = COMPOSITE_CONSTANT(x->dtype, 0.5);
    OPREG_TRY(opreg_ops_multiply(ctx, x, half, &t[VALUES]));
    OPREG_TRY(opreg_ops_multiply(ctx, given[0], half, &t[MEAN]));
    OPREG_TRY(opreg_ops_subtract(ctx, &t[VALUES], &t[MEAN], &t[VALUES]));
    OPREG_TRY(opreg_ops_add(ctx, given[1], COMPOSITE_CONSTANT(x->dtype, epsilon), &t[UNIT]));
    OPREG_TRY(opreg_ops_sqrt(ctx, &t[UNIT], &t[UNIT]));
    OPREG_TRY(opreg_ops_multiply(ctx, &t[UNIT], half, &t[UNIT]));
    return finish(ctx, &t[VALUES], &t[UNIT], given[2], given[3], out);
}

static opreg_status batch_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                               const opreg_tensor *variance, const opreg_tensor *weight,
                               const opreg_tensor *bias, double epsilon, opreg_layout layout,
                               opreg_tensor *out) {
    const opreg_tensor *given[] = {mean, variance, weight, bias};
    opreg_tensor views[OPREG_COUNT(given)], t[TEMPORARIES] = {0};
    for (int64_t i = 0; layout == OPREG_NCHW && i < OPREG_COUNT(given); i++) {
        while (given[i] && given[i]->rank < x->rank - 1) {
            views[i] = composite_unit_axis(*given[i], given[i]->rank);
            given[i] = &views[i];
        }
    }
    return composite_finish(ctx, batch_steps(ctx, x, given, epsilon, t, out), t, TEMPORARIES);
}

// In each of these, the last temporary is the result in float32.

static opreg_status layer_norm_of_halves(opreg_context *ctx, const opreg_tensor *x,
                                         const opreg_tensor *weight, const opreg_tensor *bias, int32_t axis,
                                         double epsilon, opreg_tensor *out) {
    const opreg_tensor *in[] = {x, weight, bias};
    opreg_tensor t[4] = {0};
    opreg_status status = composite_widen(ctx, in, 3, t);
    if (status == OPREG_OK)
        status = opreg_ops_layer_norm(ctx, in[0], in[1], in[2], axis, epsilon, &t[3]);
    return composite_narrow(ctx, status, &t[3], out, t, 4);
}

static opreg_status rms_norm_of_halves(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                       int32_t axis, double epsilon, opreg_tensor *out) {
    const opreg_tensor *in[] = {x, weight};
    opreg_tensor t[3] = {0};
    opreg_status status = composite_widen(ctx, in, 2, t);
    if (status == OPREG_OK)
        status = opreg_ops_rms_norm(ctx, in[0], in[1], axis, epsilon, &t[2]);
    return composite_narrow(ctx, status, &t[2], out, t, 3);
}

static opreg_status batch_norm_of_halves(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                                         const opreg_tensor *variance, const opreg_tensor *weight,
                                         const opreg_tensor *bias, double epsilon, opreg_layout layout,
                                         opreg_tensor *out) {
    const opreg_tensor *in[] = {x, mean, variance, weight, bias};
    opreg_tensor t[6] = {0};
    opreg_status status = composite_widen(ctx, in, 5, t);
    if (status == OPREG_OK)
        status = opreg_ops_batch_norm(ctx, in[0], in[1], in[2], in[3], in[4], epsilon, layout, &t[5]);
    return composite_narrow(ctx, status, &t[5], out, t, 6);
}

#define FULL_DTYPES (OPREG_DTYPES_FLOATING & ~HALF_DTYPES)

COMPOSITE_KERNELS(COMPOSITE(layer_norm, FULL_DTYPES, layer_norm,
                            "add subtract multiply divide sqrt abs maximum sum max"),
                  COMPOSITE(rms_norm, FULL_DTYPES, rms_norm,
                            "add multiply divide sqrt abs maximum minimum sum max"),
                  COMPOSITE(batch_norm, FULL_DTYPES, batch_norm, "add subtract multiply divide sqrt"),
                  COMPOSITE_IN_FLOAT32(layer_norm, layer_norm_of_halves),
                  COMPOSITE_IN_FLOAT32(rms_norm, rms_norm_of_halves),
                  COMPOSITE_IN_FLOAT32(batch_norm, batch_norm_of_halves))
