// The group of processes that a context's collective calls span.
#ifndef OPREG_COMMUNICATOR_H
#define OPREG_COMMUNICATOR_H

#include <opreg/plugin.h>

/// A plugin makes it for opreg_context_set_communicator. Every rank calls its functions in the same order.
struct opreg_communicator {
    uint32_t struct_size;
    int32_t rank, size;
    int32_t reserved;
    /// Replaces `count` numbers, which may be none, with their sums over the ranks. If any rank's `status` is
    /// a failure, every rank fails, with that rank's message.
    opreg_status (*sum)(opreg_context *ctx, opreg_status status, double *numbers, int32_t count);
};

/// 0 without a communicator.
static inline int32_t opreg_own_rank(const opreg_context *ctx) {
    return ctx->communicator ? ctx->communicator->rank : 0;
}

/// 1 without a communicator.
static inline int32_t opreg_rank_count(const opreg_context *ctx) {
    return ctx->communicator ? ctx->communicator->size : 1;
}

#endif
