// abs and minimum of floating-point numbers from maximum, and scale from multiply.
#include "composite.h"

static opreg_status negate(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_ops_multiply(ctx, x, COMPOSITE_CONSTANT(x->dtype, -1), out);
}

static opreg_status absolute(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    opreg_tensor negated = {0};
    opreg_status status = negate(ctx, x, &negated);
    if (status == OPREG_OK)
        status = opreg_ops_maximum(ctx, x, &negated, out);
    return composite_finish(ctx, status, &negated, 1);
}

static opreg_status minimum_steps(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                  opreg_tensor *negated, opreg_tensor *out) {
    OPREG_TRY(negate(ctx, x1, &negated[0]));
    OPREG_TRY(negate(ctx, x2, &negated[1]));
    OPREG_TRY(opreg_ops_maximum(ctx, &negated[0], &negated[1], out));
    return negate(ctx, out, out);
}

static opreg_status minimum(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    opreg_tensor negated[2] = {0};
    return composite_finish(ctx, minimum_steps(ctx, x1, x2, negated, out), negated, 2);
}

static opreg_status scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    composite_cell factor;
    return opreg_ops_multiply(ctx, composite_cell_set(&factor, x->dtype, alpha), x, out);
}

static opreg_status scale_of_halves(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha,
                                    opreg_tensor *out) {
    opreg_tensor wide = {0};
    opreg_status status = composite_widen(ctx, &x, 1, &wide);
    if (status == OPREG_OK)
        status = opreg_ops_scale(ctx, x, alpha, &wide);
    return composite_narrow(ctx, status, &wide, out, &wide, 1);
}

COMPOSITE_KERNELS(COMPOSITE(abs, OPREG_DTYPES_FLOATING, absolute, "multiply maximum"),
                  COMPOSITE(minimum, OPREG_DTYPES_FLOATING, minimum, "multiply maximum"),
                  COMPOSITE(scale, OPREG_DECLARED(scale) & ~HALF_DTYPES, scale, "multiply"),
                  COMPOSITE_IN_FLOAT32(scale, scale_of_halves))
