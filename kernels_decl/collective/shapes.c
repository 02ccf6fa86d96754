// Shape rules of the collectives. They see one rank's arguments; the kernels compare those of all ranks.
#include "requirements.h"

#include <opreg/communicator.h>

static opreg_status require_blocks(opreg_context *ctx, const opreg_tensor *x) {
    OPREG_TRY(require_rank(ctx, "x", x, 1, OPREG_MAX_RANK, "at least a vector"));
    if (x->shape[0] % opreg_rank_count(ctx) == 0)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "x has shape %s, and axis 0 must be a multiple of the %d ranks",
                      opreg_shape_text(x).text, opreg_rank_count(ctx));
}

static opreg_status require_member(opreg_context *ctx, const char *name, int64_t rank) {
    if (rank < opreg_rank_count(ctx))
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s names rank %" PRId64 ", and the last is %d%s", name,
                      rank, opreg_rank_count(ctx) - 1,
                      ctx->communicator ? "" : ", since the context has no communicator");
}

opreg_status opreg_rule_all_reduce(opreg_context *ctx, const opreg_tensor *x, const char *op,
                                   opreg_tensor *out) {
    if (opreg_dtype_in(x->dtype, OPREG_DTYPES_COMPLEX) && (strcmp(op, "max") == 0 || strcmp(op, "min") == 0))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "complex numbers have no order, and so no %s", op);
    opreg_shape_like(x, out);
    return OPREG_OK;
}

opreg_status opreg_rule_broadcast_from(opreg_context *ctx, const opreg_tensor *x, int32_t root,
                                       opreg_tensor *out) {
    opreg_shape_like(x, out);
    return require_member(ctx, "root", root);
}

opreg_status opreg_rule_all_gather(opreg_context *ctx, const opreg_tensor *x, bool uneven,
                                   opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "x", x, 1, OPREG_MAX_RANK, "at least a vector"));
    opreg_shape_like(x, out);
    if (uneven)
        out->shape[0] = -1;
    else if (__builtin_mul_overflow(x->shape[0], opreg_rank_count(ctx), &out->shape[0]))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the result would be too large");
    return OPREG_OK;
}

opreg_status opreg_rule_reduce_scatter(opreg_context *ctx, const opreg_tensor *x, const char *op,
                                       opreg_tensor *out) {
    OPREG_TRY(require_blocks(ctx, x));
    OPREG_TRY(opreg_rule_all_reduce(ctx, x, op, out));
    out->shape[0] /= opreg_rank_count(ctx);
    return OPREG_OK;
}

opreg_status opreg_rule_all_to_all(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    opreg_shape_like(x, out);
    return require_blocks(ctx, x);
}

opreg_status opreg_rule_neighbour_exchange(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list ranks,
                                           opreg_int64_list send_counts, opreg_int64_list receive_counts,
                                           opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "x", x, 1, OPREG_MAX_RANK, "at least a vector"));
    if (send_counts.count != ranks.count || receive_counts.count != ranks.count)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "send_counts and receive_counts have %" PRId64 " and %" PRId64
                          " items, and must have one for each of the %" PRId64 " in ranks",
                          send_counts.count, receive_counts.count, ranks.count);
    int64_t sent = 0, received = 0;
    for (int64_t i = 0; i < ranks.count; i++) {
        OPREG_TRY(require_member(ctx, "ranks", ranks.items[i]));
        if (__builtin_add_overflow(sent, send_counts.items[i], &sent) ||
            __builtin_add_overflow(received, receive_counts.items[i], &received))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the counts add up to more than an int64 holds");
    }
    if (sent != x->shape[0])
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "x has shape %s, and axis 0 must be the sum of send_counts, %" PRId64,
                          opreg_shape_text(x).text, sent);
    opreg_shape_like(x, out);
    out->shape[0] = received;
    return OPREG_OK;
}
