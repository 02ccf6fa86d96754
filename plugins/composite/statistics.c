// vector_norm from sum, max and elementwise operations, and std and var from that and mean.
#include "reduction.h"

#include <opreg/kit/reduction.h>

/// The order 0.
static opreg_status count_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                                opreg_tensor *out) {
    opreg_tensor *zeros = temporaries, *terms = zeros + 1;
    const opreg_tensor *zero = COMPOSITE_CONSTANT(call->x->dtype, 0);
    OPREG_TRY(opreg_ops_equal(ctx, call->x, zero, zeros));
    OPREG_TRY(opreg_ops_where(ctx, zeros, zero, COMPOSITE_CONSTANT(call->x->dtype, 1), terms));
    return opreg_ops_sum(ctx, terms, &call->axis, call->keepdims, out);
}

/// Sizes are measured in the one whose power is the largest, or in 1 where that is 0 or infinite.
static opreg_status norm_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                               opreg_tensor *out) {
    opreg_tensor *terms = temporaries, *unit = terms + 1, *twice = terms + 2, *is_unfit = terms + 3,
                 *total = terms + 4;
    const opreg_dtype dtype = call->x->dtype;
    const double ord = call->parameter;
    OPREG_TRY(opreg_ops_abs(ctx, call->x, terms));
    if (ord == 1)
        return opreg_ops_sum(ctx, terms, &call->axis, call->keepdims, out);
    if (isinf(ord))
        return (ord < 0 ? opreg_ops_min : opreg_ops_max)(ctx, terms, &call->axis, call->keepdims, out);
    OPREG_TRY((ord < 0 ? opreg_ops_min : opreg_ops_max)(ctx, terms, &call->axis, true, unit));
    OPREG_TRY(opreg_ops_add(ctx, unit, unit, twice));
    OPREG_TRY(opreg_ops_equal(ctx, unit, twice, is_unfit));
    OPREG_TRY(opreg_ops_where(ctx, is_unfit, COMPOSITE_CONSTANT(dtype, 1), unit, unit));
    OPREG_TRY(opreg_ops_divide(ctx, terms, unit, terms));
    OPREG_TRY(ord == 2 ? opreg_ops_multiply(ctx, terms, terms, terms)
                       : opreg_ops_pow(ctx, terms, COMPOSITE_CONSTANT(dtype, ord), terms));
    OPREG_TRY(opreg_ops_sum(ctx, terms, &call->axis, call->keepdims, total));
    OPREG_TRY(ord == 2 ? opreg_ops_sqrt(ctx, total, total)
                       : opreg_ops_pow(ctx, total, COMPOSITE_CONSTANT(dtype, 1 / ord), total));
    const opreg_tensor units = like_result(call, unit);
    return opreg_ops_multiply(ctx, total, &units, out);
}

static opreg_status vector_norm(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                bool keepdims, double ord, opreg_tensor *out) {
    return reduce_by_steps(ctx, ord == 0 ? count_steps : norm_steps, (reduction){x, axis, keepdims, ord},
                           ord < 0 ? INFINITY : 0, out);
}

/// Under a smaller order, sizes count even where their ratio to the unit is out of range.
static opreg_status has_usual_order(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                    bool keepdims, double ord, opreg_tensor *out) {
    (void)ctx, (void)x, (void)axis, (void)keepdims, (void)out;
    return ord == 0 || fabs(ord) >= 1 ? OPREG_OK : OPREG_DECLINED;
}

/// Gives a power of two for each line: one that keeps its sums from overflowing.
static opreg_status choose_scale(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                                 opreg_tensor *scale) {
    opreg_tensor *largest = temporaries, *is_small = largest + 1;
    const opreg_dtype dtype = call->x->dtype;
    OPREG_TRY(opreg_ops_vector_norm(ctx, call->x, &call->axis, true, INFINITY, largest));
    OPREG_TRY(opreg_ops_less(ctx, largest, COMPOSITE_CONSTANT(dtype, 0x1p64), is_small));
    return opreg_ops_where(ctx, is_small, COMPOSITE_CONSTANT(dtype, 1), COMPOSITE_CONSTANT(dtype, 0x1p-64),
                           scale);
}

/// The parameter is the divisor.
static opreg_status std_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                              opreg_tensor *out) {
    opreg_tensor *scale = temporaries, *terms = scale + 1, *mean = scale + 2, *norm = scale + 3;
    OPREG_TRY(choose_scale(ctx, call, scale + 4, scale));
    OPREG_TRY(opreg_ops_multiply(ctx, call->x, scale, terms));
    for (int pass = 0; pass < 2; pass++) { // The second takes away the first mean's rounding error.
        OPREG_TRY(opreg_ops_mean(ctx, terms, &call->axis, true, mean));
        OPREG_TRY(opreg_ops_subtract(ctx, terms, mean, terms));
    }
    OPREG_TRY(opreg_ops_vector_norm(ctx, terms, &call->axis, call->keepdims, 2, norm));
    OPREG_TRY(opreg_ops_divide(ctx, norm, COMPOSITE_CONSTANT(norm->dtype, sqrt(call->parameter)), norm));
    const opreg_tensor scales = like_result(call, scale);
    return opreg_ops_divide(ctx, norm, &scales, out);
}

static opreg_status var_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                              opreg_tensor *out) {
    OPREG_TRY(std_steps(ctx, call, temporaries, out));
    return opreg_ops_multiply(ctx, out, out, out);
}

static opreg_status std(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    const reduction call = {x, axis, keepdims, opreg_variance_divisor(x, axis, correction)};
    return reduce_by_steps(ctx, std_steps, call, NAN, out);
}

static opreg_status var(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        double correction, opreg_tensor *out) {
    const reduction call = {x, axis, keepdims, opreg_variance_divisor(x, axis, correction)};
    return reduce_by_steps(ctx, var_steps, call, NAN, out);
}

#define SPREAD_NEEDS "vector_norm less where multiply mean subtract divide"

COMPOSITE_KERNELS(COMPOSITE(vector_norm, FULL_DTYPES, vector_norm,
                            "abs max min add equal where divide multiply pow sum sqrt",
                            .accepts = OPREG_HOOK(vector_norm, has_usual_order)),
                  COMPOSITE(vector_norm, HALF_DTYPES, vector_norm,
                            "astype astype:float32 vector_norm:float32",
                            .accepts = OPREG_HOOK(vector_norm, has_usual_order)),
                  COMPOSITE(std, FULL_DTYPES, std, SPREAD_NEEDS), COMPOSITE_IN_FLOAT32(std, std),
                  COMPOSITE(var, FULL_DTYPES, var, SPREAD_NEEDS), COMPOSITE_IN_FLOAT32(var, var))
