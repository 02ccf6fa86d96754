// The activations that take one element at a time.
// @replaces relu sigmoid silu softplus gelu: floating
#include "elementwise/activation.h"
#include "elementwise/unary.h"

PLAIN_UNARY_KERNEL(relu, 1, vec_relu)
UNARY_KERNEL(sigmoid, 5, vec_sigmoid, vec_sigmoid_normal, exp_is_rare)
UNARY_KERNEL(silu, 5, vec_silu, vec_silu_normal, exp_is_rare)
PLAIN_UNARY_KERNEL(softplus, 10, vec_softplus)
PLAIN_UNARY_KERNEL(exact_gelu, 6, vec_gelu)
PLAIN_UNARY_KERNEL(tanh_gelu, 5, vec_gelu_tanh)

static opreg_status gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    return strcmp(approximate, "tanh") == 0 ? tanh_gelu(ctx, x, out) : exact_gelu(ctx, x, out);
}

CPU_KERNELS(CPU_KERNEL(relu, CPU_ROW_DTYPES, relu, .flags = OPREG_STRIDED),
            CPU_KERNEL(sigmoid, CPU_ROW_DTYPES, sigmoid, .flags = OPREG_STRIDED),
            CPU_KERNEL(silu, CPU_ROW_DTYPES, silu, .flags = OPREG_STRIDED),
            CPU_KERNEL(softplus, CPU_ROW_DTYPES, softplus, .flags = OPREG_STRIDED),
            CPU_KERNEL(gelu, CPU_ROW_DTYPES, gelu, .flags = OPREG_STRIDED))
