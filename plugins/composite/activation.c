// The activations that take one element at a time, from elementwise operations.
#include "composite.h"

/// All have the shape of x.
enum { ARGUMENT, ABOVE, BELOW, TEMPORARIES };

static opreg_status relu(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_ops_maximum(ctx, x, COMPOSITE_CONSTANT(x->dtype, 0), out);
}

/// The logistic function of u is exp(ABOVE) / BELOW, with ABOVE = minimum(u, 0) and BELOW = 1 + exp(-|u|), so
/// that nothing overflows.
static opreg_status split_logistic(opreg_context *ctx, const opreg_tensor *u, opreg_tensor *t) {
    OPREG_TRY(opreg_ops_minimum(ctx, u, COMPOSITE_CONSTANT(u->dtype, 0), &t[ABOVE]));
    OPREG_TRY(opreg_ops_multiply(ctx, u, COMPOSITE_CONSTANT(u->dtype, -1), &t[BELOW]));
    OPREG_TRY(opreg_ops_minimum(ctx, u, &t[BELOW], &t[BELOW]));
    OPREG_TRY(opreg_ops_exp(ctx, &t[BELOW], &t[BELOW]));
    return opreg_ops_add(ctx, &t[BELOW], COMPOSITE_CONSTANT(u->dtype, 1), &t[BELOW]);
}

/// exp(ABOVE) may be subnormal although the result is not, so it comes in two halves.
static opreg_status times_logistic(opreg_context *ctx, const opreg_tensor *factor, const opreg_tensor *u,
                                   opreg_tensor *t, opreg_tensor *out) {
    OPREG_TRY(split_logistic(ctx, u, t));
    OPREG_TRY(opreg_ops_multiply(ctx, &t[ABOVE], COMPOSITE_CONSTANT(u->dtype, 0.5), &t[ABOVE]));
    OPREG_TRY(opreg_ops_exp(ctx, &t[ABOVE], &t[ABOVE]));
    OPREG_TRY(opreg_ops_divide(ctx, factor, &t[BELOW], &t[BELOW]));
    OPREG_TRY(opreg_ops_multiply(ctx, &t[BELOW], &t[ABOVE], &t[BELOW]));
    return opreg_ops_multiply(ctx, &t[BELOW], &t[ABOVE], out);
}

static opreg_status sigmoid_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                                  opreg_tensor *out) {
    OPREG_TRY(split_logistic(ctx, x, t));
    OPREG_TRY(opreg_ops_exp(ctx, &t[ABOVE], &t[ABOVE]));
    return opreg_ops_divide(ctx, &t[ABOVE], &t[BELOW], out);
}

static opreg_status silu_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                               opreg_tensor *out) {
    return times_logistic(ctx, x, x, t, out);
}

/// BELOW says where x is at most 20.
static opreg_status softplus_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                                   opreg_tensor *out) {
    OPREG_TRY(opreg_ops_minimum(ctx, x, COMPOSITE_CONSTANT(x->dtype, 20), &t[ARGUMENT]));
    OPREG_TRY(opreg_ops_equal(ctx, x, &t[ARGUMENT], &t[BELOW]));
    OPREG_TRY(opreg_ops_exp(ctx, &t[ARGUMENT], &t[ARGUMENT]));
    OPREG_TRY(opreg_ops_log1p(ctx, &t[ARGUMENT], &t[ARGUMENT]));
    return opreg_ops_where(ctx, &t[BELOW], &t[ARGUMENT], x, out);
}

/// x (1 + erf(x / sqrt(2))) / 2.
static opreg_status gelu_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                               opreg_tensor *out) {
    opreg_tensor *u = &t[ARGUMENT];
    OPREG_TRY(opreg_ops_multiply(ctx, x, COMPOSITE_CONSTANT(x->dtype, 0.70710678118654752440), u));
    OPREG_TRY(opreg_ops_erf(ctx, u, u));
    OPREG_TRY(opreg_ops_add(ctx, u, COMPOSITE_CONSTANT(x->dtype, 1), u));
    OPREG_TRY(opreg_ops_multiply(ctx, u, COMPOSITE_CONSTANT(x->dtype, 0.5), u));
    return opreg_ops_multiply(ctx, x, u, out);
}

/// x logistic(u), with u = sqrt(8 / pi) (x + 0.044715 x^3).
static opreg_status tanh_gelu_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                                    opreg_tensor *out) {
    const double linear = 1.59576912160573071176;
    opreg_tensor *u = &t[ARGUMENT];
    OPREG_TRY(opreg_ops_multiply(ctx, x, x, u));
    OPREG_TRY(opreg_ops_multiply(ctx, u, COMPOSITE_CONSTANT(x->dtype, 0.044715 * linear), u));
    OPREG_TRY(opreg_ops_add(ctx, u, COMPOSITE_CONSTANT(x->dtype, linear), u));
    OPREG_TRY(opreg_ops_multiply(ctx, x, u, u));
    return times_logistic(ctx, x, u, t, out);
}

typedef opreg_status activation_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *t,
                                      opreg_tensor *out);

static opreg_status activate(opreg_context *ctx, activation_steps *steps, const opreg_tensor *x,
                             opreg_tensor *out) {
    opreg_tensor t[TEMPORARIES] = {0};
    return composite_finish(ctx, steps(ctx, x, t, out), t, TEMPORARIES);
}

/// The row's `user` points to a pointer to the steps.
static opreg_status by_steps(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return activate(ctx, *(activation_steps *const *)opreg_user_data(ctx), x, out);
}

static opreg_status gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    return activate(ctx, strcmp(approximate, "tanh") == 0 ? tanh_gelu_steps : gelu_steps, x, out);
}

static opreg_status in_float32(opreg_context *ctx, opreg_prototype_sigmoid *op, const opreg_tensor *x,
                               opreg_tensor *out) {
    opreg_tensor wide = {0};
    opreg_status status = composite_widen(ctx, &x, 1, &wide);
    if (status == OPREG_OK)
        status = op(ctx, x, &wide);
    return composite_narrow(ctx, status, &wide, out, &wide, 1);
}

static opreg_status sigmoid_of_halves(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return in_float32(ctx, opreg_ops_sigmoid, x, out);
}

static opreg_status silu_of_halves(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return in_float32(ctx, opreg_ops_silu, x, out);
}

static opreg_status softplus_of_halves(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return in_float32(ctx, opreg_ops_softplus, x, out);
}

static opreg_status gelu_of_halves(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                                   opreg_tensor *out) {
    opreg_tensor wide = {0};
    opreg_status status = composite_widen(ctx, &x, 1, &wide);
    if (status == OPREG_OK)
        status = opreg_ops_gelu(ctx, x, approximate, &wide);
    return composite_narrow(ctx, status, &wide, out, &wide, 1);
}

#define LOGISTIC_NEEDS "add multiply divide exp minimum"
#define BY_STEPS(op, needs)                                                                                  \
    COMPOSITE(op, OPREG_DECLARED(op) & ~HALF_DTYPES, by_steps, needs,                                        \
              .user = &(activation_steps *){op##_steps})

COMPOSITE_KERNELS(COMPOSITE(relu, OPREG_DECLARED(relu), relu, "maximum"), BY_STEPS(sigmoid, LOGISTIC_NEEDS),
                  BY_STEPS(silu, LOGISTIC_NEEDS), BY_STEPS(softplus, "minimum equal exp log1p where"),
                  COMPOSITE(gelu, OPREG_DECLARED(gelu) & ~HALF_DTYPES, gelu, LOGISTIC_NEEDS " erf"),
                  COMPOSITE_IN_FLOAT32(sigmoid, sigmoid_of_halves),
                  COMPOSITE_IN_FLOAT32(silu, silu_of_halves),
                  COMPOSITE_IN_FLOAT32(softplus, softplus_of_halves),
                  COMPOSITE_IN_FLOAT32(gelu, gelu_of_halves))
