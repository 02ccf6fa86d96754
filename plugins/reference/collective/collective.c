// The collectives of a process that is the only rank, where each of them is a copy.
#include "indices.h"
#include "table.h"

#include <opreg/communicator.h>

static opreg_status keep(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    if (opreg_rank_count(ctx) > 1)
        return opreg_fail(
            ctx, OPREG_UNSUPPORTED,
            "this kernel is for one rank, and the context has %d; use the communicator's plugin",
            opreg_rank_count(ctx));
    OPREG_TRY(opreg_allocate_output(ctx, x->dtype, x->rank, x->shape, out));
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++)
        reference_move(x, i, out, i);
    return OPREG_OK;
}

static opreg_status reduce(opreg_context *ctx, const opreg_tensor *x, const char *op, opreg_tensor *out) {
    (void)op;
    return keep(ctx, x, out);
}

static opreg_status broadcast(opreg_context *ctx, const opreg_tensor *x, int32_t root, opreg_tensor *out) {
    (void)root;
    return keep(ctx, x, out);
}

static opreg_status all_gather(opreg_context *ctx, const opreg_tensor *x, bool uneven, opreg_tensor *out) {
    (void)uneven;
    return keep(ctx, x, out);
}

static opreg_status neighbour_exchange(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list ranks,
                                       opreg_int64_list send_counts, opreg_int64_list receive_counts,
                                       opreg_tensor *out) {
    for (int64_t i = 0; opreg_rank_count(ctx) == 1 && i < ranks.count; i++)
        if (send_counts.items[i] != receive_counts.items[i])
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "rank 0 sends itself a block of %" PRId64 ", and expects one of %" PRId64,
                              send_counts.items[i], receive_counts.items[i]);
    return keep(ctx, x, out);
}

/// They are flagged, so that an empty rank is refused like the others.
#define COLLECTIVE(op, function)                                                                             \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), function, .flags = OPREG_STRIDED | OPREG_COLLECTIVE)

static const opreg_kernel kernels[] = {
    COLLECTIVE(all_reduce, reduce),     COLLECTIVE(broadcast, broadcast),
    COLLECTIVE(all_gather, all_gather), COLLECTIVE(reduce_scatter, reduce),
    COLLECTIVE(all_to_all, keep),       COLLECTIVE(neighbour_exchange, neighbour_exchange),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
