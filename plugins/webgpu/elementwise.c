// The elementwise operations, each as an expression of WGSL.
#include "job.h"

#include <opreg/kit/element.h>

/// `a`, `b` and `c` are the inputs' elements: an f32 for floating dtypes, and otherwise a vec2u of 64 bits.
#define MAP(expression)                                                                                      \
    "fn each(p: vec4i, part: u32) { let a = get1(p[1]); let b = get2(p[2]); let c = get3(p[3]); "            \
    "put0(p[0], " expression "); }\n"

typedef struct formula {
    const char *real, *whole;
} formula;

/// The operation's `coefficient()` is `alpha`.
static opreg_status map(opreg_context *ctx, const char *text, opreg_dtype dtype,
                        const opreg_tensor *const tensors[4], opreg_scalar alpha) {
    webgpu_job job = webgpu_job_of(dtype, tensors[0], 0, 4, tensors);
    job.texts[0] = text;
    const uint64_t bits =
        webgpu_is_real(dtype) ? opreg_float_bits((float)alpha.real) : (uint64_t)alpha.integer;
    memcpy(job.words, &bits, sizeof bits);
    return webgpu_run(ctx, &job);
}

static opreg_status by_formula(opreg_context *ctx, opreg_dtype dtype, const opreg_tensor *const tensors[4],
                               opreg_scalar alpha) {
    const formula *own = opreg_user_data(ctx);
    return map(ctx, webgpu_is_real(dtype) ? own->real : own->whole, dtype, tensors, alpha);
}

static opreg_status ternary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            const opreg_tensor *x3, opreg_tensor *out) {
    return by_formula(ctx, out->dtype, (const opreg_tensor *[]){out, x1, x2, x3}, (opreg_scalar){0});
}

static opreg_status scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    return by_formula(ctx, x->dtype, (const opreg_tensor *[]){out, x, y, NULL}, alpha);
}

static opreg_status scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    return scaled_sum(ctx, x, NULL, alpha, out);
}

static opreg_status binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return scaled_sum(ctx, x1, x2, (opreg_scalar){0}, out);
}

static opreg_status unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return binary(ctx, x, NULL, out);
}

static opreg_status gelu(opreg_context *ctx, const opreg_tensor *x, const char *approximate,
                         opreg_tensor *out) {
    return map(ctx,
               strcmp(approximate, "tanh") == 0 ? MAP("tanh_gelu(a)")
                                                : MAP("a * hold(0.5 * erfc_of(a * -0.70710678119))"),
               x->dtype, (const opreg_tensor *[]){out, x, NULL, NULL}, (opreg_scalar){0});
}

static opreg_status astype(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    const char *text = webgpu_is_real(x->dtype) == webgpu_is_real(dtype) ? MAP("a")
                       : webgpu_is_real(dtype)                           ? MAP("real_of_whole(a, SIGNED)")
                       : dtype == OPREG_BOOL                             ? MAP("truth(!is_zero(a))")
                                             : MAP("whole_of_real(a, WIDTH0, SIGNED0)");
    return map(ctx, text, x->dtype, (const opreg_tensor *[]){out, x, NULL, NULL}, (opreg_scalar){0});
}

#define EITHER(op, function, real, whole)                                                                    \
    WEBGPU_KERNEL(op, function, .user = &(formula){MAP(real), MAP(whole)})
#define ANY(op, function, expression) EITHER(op, function, expression, expression)
#define FUNCTION(op) ANY(op, unary, #op "_of(a)")
#define TEST(op, function, expression) ANY(op, function, "truth(" expression ")")

static const opreg_kernel kernels[] = {
    ANY(add, binary, "plus(a, b)"),
    ANY(subtract, binary, "plus(a, negated(b))"),
    ANY(multiply, binary, "times(a, b)"),
    ANY(divide, binary, "a / b"),
    ANY(floor_divide, binary, "floor_quotient(a, b)"),
    ANY(remainder, binary, "floor_remainder(a, b)"),
    ANY(pow, binary, "power(a, b)"),
    ANY(maximum, binary, "larger(a, b)"),
    ANY(minimum, binary, "smaller(a, b)"),
    ANY(atan2, binary, "angle_of(a, b)"),
    ANY(hypot, binary, "hypot_of(a, b)"),
    ANY(scale, scale, "times(coefficient(), a)"),
    ANY(scaled_sum, scaled_sum, "plus(a, times(coefficient(), b))"),
    ANY(where, ternary, "select(c, b, a.x != 0u)"),
    ANY(clip, ternary, "clipped(a, b, c, HAS2, HAS3)"),

    TEST(equal, binary, "same(a, b)"),
    TEST(not_equal, binary, "!same(a, b)"),
    TEST(less, binary, "below(a, b)"),
    TEST(less_equal, binary, "below(a, b) || same(a, b)"),
    TEST(greater, binary, "below(b, a)"),
    TEST(greater_equal, binary, "below(b, a) || same(a, b)"),
    EITHER(isnan, unary, "truth(is_nan(a))", "truth(false)"),
    EITHER(isinf, unary, "truth(is_infinite(a))", "truth(false)"),
    EITHER(isfinite, unary, "truth(is_finite(a))", "truth(true)"),

    TEST(logical_not, unary, "is_zero(a)"),
    ANY(logical_and, binary, "a & b"),
    ANY(logical_or, binary, "a | b"),
    ANY(logical_xor, binary, "a ^ b"),
    ANY(bitwise_invert, unary, "select(~a, truth(is_zero(a)), WIDTH == 8u)"),
    ANY(bitwise_and, binary, "a & b"),
    ANY(bitwise_or, binary, "a | b"),
    ANY(bitwise_xor, binary, "a ^ b"),
    ANY(bitwise_left_shift, binary, "shift_left(a, shift_count(b))"),
    ANY(bitwise_right_shift, binary, "shift_right(a ^ sign_bits(a), shift_count(b)) ^ sign_bits(a)"),

    ANY(abs, unary, "size_of(a)"),
    ANY(negative, unary, "negated(a)"),
    ANY(square, unary, "times(a, a)"),
    ANY(sqrt, unary, "root_of(a)"),
    ANY(rsqrt, unary, "1.0 / root_of(a)"),
    ANY(reciprocal, unary, "1.0 / a"),
    EITHER(floor, unary, "with_sign(floor(a), a)", "a"),
    EITHER(ceil, unary, "with_sign(ceil(a), a)", "a"),
    EITHER(round, unary, "with_sign(round(a), a)", "a"),
    EITHER(trunc, unary, "with_sign(trunc(a), a)", "a"),
    ANY(real, unary, "a"),
    ANY(conj, unary, "a"),
    ANY(imag, unary, "Value()"),
    ANY(relu, unary, "larger(a, Value())"),
    ANY(silu, unary, "times_logistic(a, a)"),
    ANY(sigmoid, unary, "times_logistic(1.0, a)"),
    // clang-format off
    FUNCTION(sign), FUNCTION(exp), FUNCTION(expm1), FUNCTION(log), FUNCTION(log1p), FUNCTION(log2),
    FUNCTION(log10), FUNCTION(erf), FUNCTION(erfc), FUNCTION(sin), FUNCTION(cos), FUNCTION(tan),
    FUNCTION(asin), FUNCTION(acos), FUNCTION(atan), FUNCTION(sinh), FUNCTION(cosh), FUNCTION(tanh),
    FUNCTION(asinh), FUNCTION(acosh), FUNCTION(atanh), FUNCTION(softplus),
    // clang-format on
    WEBGPU_KERNEL(gelu, gelu),
    WEBGPU_KERNEL(astype, astype),
};

opreg_status webgpu_add_elementwise(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
