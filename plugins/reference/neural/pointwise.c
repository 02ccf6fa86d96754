// The activations that take one element at a time. As in PyTorch, silu and gelu of -inf are NaN.
#include "function.h"

#include <math.h>

static opreg_scalar rectified(opreg_scalar x) {
    return x.real <= 0 ? opreg_scalar_int(0) : x;
}

static long double logistic(long double x) {
    return 1 / (1 + expl(-x));
}

static long double self_gated(long double x) {
    return x * logistic(x);
}

static long double softplus_of(long double x) {
    return x > 20 ? x : log1pl(expl(x));
}

static long double exact_gelu(long double x) {
    return x * erfcl(-x / sqrtl(2)) / 2;
}

/// (1 + tanh(u)) / 2 = logistic(2 u), which does not cancel.
static long double tanh_gelu(long double x) {
    return x * logistic(2 * sqrtl(2 / acosl(-1)) * (x + 0.044715L * x * x * x));
}

static opreg_status gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    const reference_unary function = {.on_real = strcmp(approximate, "tanh") == 0 ? tanh_gelu : exact_gelu};
    return reference_apply(ctx, x, out, &function);
}

static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(relu, .on_any = rectified),
    REFERENCE_UNARY(sigmoid, .on_real = logistic),
    REFERENCE_UNARY(silu, .on_real = self_gated),
    REFERENCE_UNARY(softplus, .on_real = softplus_of),
    REFERENCE_KERNEL(gelu, gelu),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
