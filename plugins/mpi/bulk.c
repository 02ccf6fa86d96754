// Moves blocks of bytes among the ranks, and counts those that go to neighbours.
#include "group.h"

opreg_status group_exchange_make(opreg_context *ctx, int64_t most, group_exchange *exchange) {
    if (most > INT32_MAX)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%" PRId64 " messages are too many for one exchange",
                          most);
    *exchange = (group_exchange){opreg_scratch(ctx, most, sizeof(transport_message)),
                                 opreg_scratch(ctx, most, sizeof(transport_handle)), 0};
    return exchange->messages && exchange->requests ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

opreg_status group_exchange_start(opreg_context *ctx, const group_exchange *exchange) {
    group *g = (group *)ctx->communicator;
    if (!g)
        return OPREG_OK;
    if (g->failure != OPREG_OK)
        return ctx->host->fail(ctx, g->failure, g->message);
    g->exchanges++;
    g->traffic.exchanges++;
    for (const transport_message *each = exchange->messages; each < exchange->messages + exchange->count;
         each++) {
        g->traffic.exchange_messages += !each->incoming;
        g->traffic.exchange_bytes += each->incoming ? 0 : each->bytes;
    }
    return group_check(ctx, g->mpi->start(&g->link, exchange->messages, exchange->count,
                                          group_exchange_tag(g), exchange->requests));
}

opreg_status group_exchange_finish(opreg_context *ctx, const group_exchange *exchange) {
    const group *g = (const group *)ctx->communicator;
    return g ? group_check(ctx,
                           g->mpi->finish(&g->link, exchange->requests, exchange->count, TRANSPORT_NO_TAG))
             : OPREG_OK;
}

static opreg_status move(opreg_context *ctx, bool gathers, const void *from, void *to, int64_t bytes) {
    const group *g = (const group *)ctx->communicator;
    if (!g) {
        memcpy(to, from, (size_t)bytes);
        return OPREG_OK;
    }
    OPREG_TRY(group_meet(ctx));
    return group_check(ctx, (gathers ? g->mpi->all_gather : g->mpi->all_to_all)(&g->link, from, to, bytes));
}

opreg_status group_all_gather(opreg_context *ctx, const void *from, void *to, int64_t bytes) {
    return move(ctx, true, from, to, bytes);
}

opreg_status group_all_to_all(opreg_context *ctx, const void *from, void *to, int64_t bytes) {
    return move(ctx, false, from, to, bytes);
}
