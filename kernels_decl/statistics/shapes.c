// Shape rules of the generators, whose parameters broadcast to the shape `n`, and of logspace_sum.
#include "requirements.h"

opreg_status opreg_rule_draws(opreg_context *ctx, opreg_int64_list n, opreg_tensor *out) {
    if (n.count > OPREG_MAX_RANK)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "n has %" PRId64 " sizes, and may have %d", n.count,
                          OPREG_MAX_RANK);
    return append_sizes(ctx, (int32_t)n.count, n.items, out);
}

/// Leaves out the parameter's last `spared` axes.
static opreg_status require_fit(opreg_context *ctx, const opreg_tensor *parameter, int32_t spared,
                                const opreg_tensor *out) {
    bool fits = parameter->rank - spared <= out->rank;
    for (int32_t back = 1; fits && back <= parameter->rank - spared; back++) {
        const int64_t size = parameter->shape[parameter->rank - spared - back];
        fits = size == 1 || size == out->shape[out->rank - back];
    }
    return fits ? OPREG_OK
                : opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                             "a parameter has shape %s, which %sdoes not broadcast to n, %s",
                             opreg_shape_text(parameter).text, spared ? "without its last axis " : "",
                             opreg_shape_text(out).text);
}

opreg_status opreg_rule_draws_of_one(opreg_context *ctx, const opreg_tensor *first, opreg_int64_list n,
                                     opreg_tensor *out) {
    OPREG_TRY(opreg_rule_draws(ctx, n, out));
    return require_fit(ctx, first, 0, out);
}

opreg_status opreg_rule_draws_of_two(opreg_context *ctx, const opreg_tensor *first,
                                     const opreg_tensor *second, opreg_int64_list n, opreg_tensor *out) {
    OPREG_TRY(opreg_rule_draws_of_one(ctx, first, n, out));
    return require_fit(ctx, second, 0, out);
}

opreg_status opreg_rule_draws_of_three(opreg_context *ctx, const opreg_tensor *first,
                                       const opreg_tensor *second, const opreg_tensor *third,
                                       opreg_int64_list n, opreg_tensor *out) {
    OPREG_TRY(opreg_rule_draws_of_two(ctx, first, second, n, out));
    return require_fit(ctx, third, 0, out);
}

opreg_status opreg_rule_rmultinom(opreg_context *ctx, const opreg_tensor *size, const opreg_tensor *prob,
                                  opreg_int64_list n, opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "prob", prob, 1, OPREG_MAX_RANK, "[..., classes]"));
    OPREG_TRY(opreg_rule_draws_of_one(ctx, size, n, out));
    OPREG_TRY(require_fit(ctx, prob, 1, out));
    return append_sizes(ctx, 1, &prob->shape[prob->rank - 1], out);
}

opreg_status opreg_rule_logspace_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                     opreg_tensor *out) {
    (void)ctx;
    opreg_shape_reduce(x, 1U << axis, false, out);
    return OPREG_OK;
}
