// mean, min, all, any and logsumexp, from sum, max and elementwise operations.
#include "reduction.h"

#include <opreg/kit/close.h>
#include <opreg/kit/reduction.h>

static opreg_status mean_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                               opreg_tensor *out) {
    const double count = (double)opreg_reduced_count(call->x, call->axis);
    OPREG_TRY(opreg_ops_sum(ctx, call->x, &call->axis, call->keepdims, temporaries));
    return opreg_ops_divide(ctx, temporaries, COMPOSITE_CONSTANT(call->x->dtype, count), out);
}

static opreg_status mean(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                         opreg_tensor *out) {
    return reduce_by_steps(ctx, mean_steps, (reduction){x, axis, keepdims, 0}, NAN, out);
}

/// Reverses the order of the dtype's values, and is its own inverse.
static opreg_status mirror(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_dtype_in(x->dtype, OPREG_DTYPES_FLOATING) ? opreg_ops_negative(ctx, x, out)
                                                           : opreg_ops_bitwise_invert(ctx, x, out);
}

static opreg_status min(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    opreg_tensor mirrored = {0};
    opreg_status status = mirror(ctx, x, &mirrored);
    if (status == OPREG_OK)
        status = opreg_ops_max(ctx, &mirrored, &axis, keepdims, out);
    if (status == OPREG_OK)
        status = mirror(ctx, out, out);
    return composite_finish(ctx, status, &mirrored, 1);
}

static opreg_status decide(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           bool all, opreg_tensor *out) {
    if (opreg_tensor_count(x) == 0)
        return fill(ctx, all, out);
    opreg_tensor truths = {0};
    opreg_status status = composite_convert(ctx, &x, OPREG_BOOL, &truths);
    if (status == OPREG_OK)
        status = (all ? opreg_ops_min : opreg_ops_max)(ctx, x, &axis, keepdims, out);
    return composite_finish(ctx, status, &truths, 1);
}

static opreg_status all(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return decide(ctx, x, axis, keepdims, true, out);
}

static opreg_status any(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    return decide(ctx, x, axis, keepdims, false, out);
}

/// The shift is finite or NaN, so an infinite term passes through the sum.
static opreg_status logsumexp_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                                    opreg_tensor *out) {
    opreg_tensor *shift = temporaries, *terms = shift + 1, *total = shift + 2;
    const opreg_dtype dtype = call->x->dtype;
    const double limit = opreg_dtype_limits(dtype).largest;
    OPREG_TRY(opreg_ops_max(ctx, call->x, &call->axis, true, shift));
    OPREG_TRY(opreg_ops_clip(ctx, shift, COMPOSITE_CONSTANT(dtype, -limit), COMPOSITE_CONSTANT(dtype, limit),
                             shift));
    OPREG_TRY(opreg_ops_subtract(ctx, call->x, shift, terms));
    OPREG_TRY(opreg_ops_exp(ctx, terms, terms));
    OPREG_TRY(opreg_ops_sum(ctx, terms, &call->axis, call->keepdims, total));
    OPREG_TRY(opreg_ops_log(ctx, total, total));
    const opreg_tensor shifts = like_result(call, shift);
    return opreg_ops_add(ctx, total, &shifts, out);
}

static opreg_status logsumexp(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                              opreg_tensor *out) {
    return reduce_by_steps(ctx, logsumexp_steps, (reduction){x, axis, keepdims, 0}, -INFINITY, out);
}

static opreg_status logspace_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_tensor *out) {
    return opreg_ops_logsumexp(ctx, x, &(opreg_int64_list){(const int64_t[]){axis}, 1}, false, out);
}

COMPOSITE_KERNELS(COMPOSITE(mean, OPREG_DECLARED(mean) & ~HALF_DTYPES, mean, "sum divide"),
                  COMPOSITE(mean, HALF_DTYPES, mean, "astype astype:float32 sum:float32 divide:float32"),
                  COMPOSITE(min, OPREG_DTYPES_FLOATING, min, "negative max"),
                  COMPOSITE(min, OPREG_DECLARED(min) & ~OPREG_DTYPES_FLOATING, min, "bitwise_invert max"),
                  COMPOSITE(all, OPREG_DECLARED(all), all, "astype min:bool"),
                  COMPOSITE(any, OPREG_DECLARED(any), any, "astype max:bool"),
                  COMPOSITE(logsumexp, FULL_DTYPES, logsumexp, "max clip subtract exp sum log add"),
                  COMPOSITE_IN_FLOAT32(logsumexp, logsumexp),
                  COMPOSITE(logspace_sum, OPREG_DECLARED(logspace_sum), logspace_sum, "logsumexp"))
