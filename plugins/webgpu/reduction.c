// Sums, products, extremes and their places, and running sums.
#include "job.h"

#include <opreg/kit/half.h>
#include <opreg/kit/reduction.h>

/// The rules read `job.words[1]`: whether the largest comes first, and the number of terms as a float.
typedef struct reduction {
    webgpu_rule rule;
    bool descending;
} reduction;

#define FIRST_OF(result)                                                                                     \
    {                                                                                                        \
        WEBGPU_TERM("ranked(get1(q[1]), i, job.words[1].x != 0u, true)"), WEBGPU_JOIN("earlier"),            \
            WEBGPU_RESULT(result)                                                                            \
    }
#define VALUE "unranked(s, job.words[1].x != 0u)"
#define INDEX "vec2u(s.z, 0u)"

static reduction summing = {WEBGPU_SUM_OF("get1(q[1])"), false},
                 averaging = {{WEBGPU_TERM("addend(get1(q[1]))"), WEBGPU_JOIN("add_sums"),
                               WEBGPU_RESULT("total(s) / bitcast<f32>(job.words[1].y)")},
                              false},
                 multiplying = {{WEBGPU_TERM("factor(get1(q[1]))"), WEBGPU_JOIN("multiply_products"),
                                 WEBGPU_RESULT("product(s)")},
                                false},
                 largest = {FIRST_OF(VALUE), true}, least = {FIRST_OF(VALUE), false},
                 place_of_largest = {FIRST_OF(INDEX), true}, place_of_least = {FIRST_OF(INDEX), false};

static webgpu_job job_over(const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           const opreg_tensor *out) {
    const uint32_t reduced = opreg_axes_mask(axis);
    opreg_tensor kept = *out;
    kept.rank = x->rank;
    for (int32_t i = 0, own = 0; i < x->rank; i++) {
        const bool is_reduced = reduced >> i & 1;
        kept.shape[i] = is_reduced ? 1 : out->shape[own];
        kept.strides[i] = is_reduced ? 0 : out->strides[own];
        own += keepdims || !is_reduced;
    }
    return webgpu_job_of(x->dtype, x, reduced, 2, (const opreg_tensor *[]){&kept, x});
}

static opreg_status reduce(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           opreg_tensor *out) {
    const reduction *kind = opreg_user_data(ctx);
    webgpu_job job = job_over(x, axis, keepdims, out);
    job.words[4] = kind->descending;
    job.words[5] = opreg_float_bits((float)opreg_reduced_count(x, axis));
    return webgpu_reduce(ctx, job, &kind->rule);
}

static opreg_status search(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool keepdims,
                           opreg_tensor *out) {
    if (x->rank > 0 && x->shape[axis] > INT32_MAX)
        return opreg_fail(ctx, OPREG_UNSUPPORTED, "on webgpu a line has at most 2^31 - 1 elements");
    return reduce(ctx, x, (opreg_int64_list){(const int64_t[]){axis}, 1}, keepdims, out);
}

/// For the orders that the composite declines. Their powers lie nearer to 1 than the result, and need no
/// scaling.
static opreg_status vector_norm(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                bool keepdims, double ord, opreg_tensor *out) {
    static const webgpu_rule powers = {
        WEBGPU_TERM("addend(long_power(size_of(get1(q[1])), job.words[1].xy))"), WEBGPU_JOIN("add_sums"),
        WEBGPU_RESULT("long_power(total(s), job.words[1].zw)")};
    webgpu_job job = job_over(x, axis, keepdims, out);
    for (int i = 0; i < 2; i++) {
        const double exponent = i == 0 ? ord : 1 / ord;
        job.words[4 + 2 * i] = opreg_float_bits((float)exponent);
        job.words[5 + 2 * i] = opreg_float_bits((float)(exponent - (float)exponent));
    }
    return webgpu_reduce(ctx, job, &powers);
}

static opreg_status has_small_order(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                    bool keepdims, double ord, opreg_tensor *out) {
    (void)ctx, (void)x, (void)axis, (void)keepdims, (void)out;
    return ord != 0 && fabs(ord) < 1 ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status cumulative_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    return webgpu_scan(ctx, webgpu_job_of(x->dtype, x, 1U << axis, 2, (const opreg_tensor *[]){out, x}),
                       &summing.rule);
}

opreg_status webgpu_add_reduction(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        WEBGPU_KERNEL(sum, reduce, .user = &summing),
        WEBGPU_KERNEL(mean, reduce, .user = &averaging),
        WEBGPU_KERNEL(prod, reduce, .user = &multiplying),
        WEBGPU_KERNEL(max, reduce, .user = &largest),
        WEBGPU_KERNEL(min, reduce, .user = &least),
        WEBGPU_KERNEL(argmax, search, .user = &place_of_largest),
        WEBGPU_KERNEL(argmin, search, .user = &place_of_least),
        WEBGPU_KERNEL(vector_norm, vector_norm, .accepts = OPREG_HOOK(vector_norm, has_small_order)),
        WEBGPU_KERNEL(cumulative_sum, cumulative_sum),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
