// The collectives on dense tensors. Each stages its tensors, has the ranks agree, and then calls MPI.
#include "group.h"
#include "operand.h"
#include "stage.h"

#include <opreg/kit/shape.h>
#include <opreg/ops.h>

/// Without a communicator, every collective is this. A tensor on a device stays there.
static opreg_status keep(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    OPREG_TRY(opreg_allocate_output(ctx, x->dtype, x->rank, x->shape, out));
    return x->memory == out->memory && x->offset == out->offset ? OPREG_OK : opreg_copy(ctx, x, out);
}

/// Such as "float32[3, 4]", or where the ranks may differ in axis 0, "rows of float32[4]".
typedef struct type_text {
    char text[sizeof(opreg_shape_text(NULL).text) + 32];
} type_text;

static type_text type_of(const opreg_tensor *x, bool uneven) {
    type_text type;
    (void)snprintf(type.text, sizeof type.text, "%s%.15s%s", uneven ? "rows of " : "",
                   opreg_dtype_name(x->dtype), opreg_sizes_text(x->rank - uneven, x->shape + uneven).text);
    return type;
}

static int64_t row_bytes(const opreg_tensor *x) {
    opreg_tensor row = *x;
    row.shape[0] = 1;
    return stage_bytes(&row);
}

/// Gives room for the operands of as many elements as `tensor` has.
static opreg_status operand_room(opreg_context *ctx, const opreg_tensor *tensor, opreg_dtype dtype,
                                 void **room) {
    *room = opreg_scratch(ctx, opreg_tensor_count(tensor), opreg_dtype_size(dtype));
    return *room ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static opreg_status reduce(opreg_context *ctx, const opreg_tensor *x, const char *op, bool scatters,
                           opreg_tensor *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    if (!g || g->link.size == 1)
        return keep(ctx, x, out);
    const transport_fold fold = op[0] == 's'   ? FOLD_SUM
                                : op[0] == 'p' ? FOLD_PROD
                                : op[1] == 'a' ? FOLD_MAX
                                               : FOLD_MIN;
    const opreg_dtype dtype = operand_dtype(x->dtype, fold);
    const bool is_recoded = operand_is_recoded(x->dtype, fold);
    void *elements, *results;
    OPREG_TRY(stage_in(ctx, x, &elements));
    OPREG_TRY(stage_room(ctx, out, &results));
    void *from = elements, *to = results;
    if (is_recoded) {
        OPREG_TRY(operand_room(ctx, x, dtype, &from));
        to = from;
        if (scatters)
            OPREG_TRY(operand_room(ctx, out, dtype, &to));
        operand_encode(x->dtype, fold, elements, opreg_tensor_count(x), from);
    }
    OPREG_TRY(opreg_agree(ctx, "%s(%s, op = %s)", scatters ? "reduce_scatter" : "all_reduce",
                          type_of(x, false).text, op));
    const int64_t count = opreg_tensor_count(out);
    OPREG_TRY(group_check(ctx, (scatters ? g->mpi->reduce_scatter : g->mpi->all_reduce)(&g->link, from, to,
                                                                                        count, dtype, fold)));
    if (is_recoded)
        operand_decode(x->dtype, fold, to, count, results);
    return stage_out(ctx, results, out);
}

static opreg_status all_reduce(opreg_context *ctx, const opreg_tensor *x, const char *op, opreg_tensor *out) {
    return reduce(ctx, x, op, false, out);
}

static opreg_status reduce_scatter(opreg_context *ctx, const opreg_tensor *x, const char *op,
                                   opreg_tensor *out) {
    return reduce(ctx, x, op, true, out);
}

static opreg_status broadcast(opreg_context *ctx, const opreg_tensor *x, int32_t root, opreg_tensor *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    if (!g)
        return keep(ctx, x, out);
    const bool is_root = g->link.rank == root;
    void *data;
    OPREG_TRY(is_root ? stage_in(ctx, x, &data) : stage_room(ctx, out, &data));
    OPREG_TRY(opreg_agree(ctx, "broadcast(%s, root = %d)", type_of(x, false).text, root));
    OPREG_TRY(group_check(ctx, g->mpi->broadcast(&g->link, data, stage_bytes(x), root)));
    return is_root ? keep(ctx, x, out) : stage_out(ctx, data, out);
}

static opreg_status gather_uneven(opreg_context *ctx, const group *g, const opreg_tensor *x, const void *from,
                                  opreg_tensor *out) {
    int64_t *sizes = opreg_scratch(ctx, g->link.size, sizeof *sizes);
    int *room = opreg_scratch(ctx, g->link.size, 2 * sizeof *room);
    if (!sizes || !room)
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(opreg_agree(ctx, "all_gather(%s, uneven)", type_of(x, true).text));
    OPREG_TRY(group_check(ctx, g->mpi->all_gather(&g->link, x->shape, sizes, sizeof *sizes)));
    opreg_tensor whole = *x;
    whole.shape[0] = 0;
    for (int32_t rank = 0; rank < g->link.size; rank++) {
        if (__builtin_add_overflow(whole.shape[0], sizes[rank], &whole.shape[0]))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the result would be too large");
        sizes[rank] *= row_bytes(x);
    }
    void *to;
    OPREG_TRY(opreg_allocate_output(ctx, x->dtype, x->rank, whole.shape, out));
    OPREG_TRY(stage_room(ctx, out, &to));
    OPREG_TRY(group_meet(ctx));
    OPREG_TRY(group_check(ctx, g->mpi->all_gather_uneven(&g->link, from, to, sizes, room)));
    return stage_out(ctx, to, out);
}

static opreg_status all_gather(opreg_context *ctx, const opreg_tensor *x, bool uneven, opreg_tensor *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    if (!g)
        return keep(ctx, x, out);
    void *from, *to;
    OPREG_TRY(stage_in(ctx, x, &from));
    if (uneven)
        return gather_uneven(ctx, g, x, from, out);
    OPREG_TRY(stage_room(ctx, out, &to));
    OPREG_TRY(opreg_agree(ctx, "all_gather(%s)", type_of(x, false).text));
    OPREG_TRY(group_check(ctx, g->mpi->all_gather(&g->link, from, to, stage_bytes(x))));
    return stage_out(ctx, to, out);
}

static opreg_status all_to_all(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    if (!g)
        return keep(ctx, x, out);
    void *from, *to;
    OPREG_TRY(stage_in(ctx, x, &from));
    OPREG_TRY(stage_room(ctx, out, &to));
    OPREG_TRY(opreg_agree(ctx, "all_to_all(%s)", type_of(x, false).text));
    OPREG_TRY(group_check(ctx, g->mpi->all_to_all(&g->link, from, to, stage_bytes(x) / g->link.size)));
    return stage_out(ctx, to, out);
}

/// The attributes of neighbour_exchange.
typedef struct blocks {
    opreg_int64_list ranks;
    const int64_t *sent, *received;
} blocks;

/// Each block adds a hash where it is sent and takes the same away where it is expected, so the ranks' sum is
/// 0 if they all match. `seen` has room for a number for each rank.
static uint64_t balance_of(const opreg_context *ctx, blocks b, int64_t *seen) {
    const uint64_t own = (uint64_t)opreg_own_rank(ctx);
    uint64_t balance = 0;
    for (int64_t i = 0; i < b.ranks.count; i++)
        seen[b.ranks.items[i]] = 0;
    for (int64_t i = 0; i < b.ranks.count; i++) {
        const uint64_t peer = (uint64_t)b.ranks.items[i], turn = group_mix(0, (uint64_t)seen[peer]++);
        if (b.sent[i] > 0)
            balance += group_mix(group_mix(turn, own << 32 | peer), (uint64_t)b.sent[i]);
        if (b.received[i] > 0)
            balance -= group_mix(group_mix(turn, peer << 32 | own), (uint64_t)b.received[i]);
    }
    return balance;
}

/// Every rank knows that the blocks do not match. This finds two that disagree.
static opreg_status refuse_blocks(opreg_context *ctx, blocks b) {
    const int32_t size = opreg_rank_count(ctx);
    int64_t *sent = opreg_scratch(ctx, size, 3 * sizeof *sent);
    if (!sent)
        return OPREG_OUT_OF_MEMORY;
    int64_t *expected = sent + size, *coming = expected + size;
    memset(sent, 0, (size_t)size * 2 * sizeof *sent);
    for (int64_t i = 0; i < b.ranks.count; i++) {
        sent[b.ranks.items[i]] += b.sent[i];
        expected[b.ranks.items[i]] += b.received[i];
    }
    OPREG_TRY(group_all_to_all(ctx, sent, coming, sizeof *sent));
    for (int32_t rank = 0; rank < size; rank++)
        if (coming[rank] != expected[rank])
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "it expects a count of %" PRId64 " from rank %d, which sends it %" PRId64,
                              expected[rank], rank, coming[rank]);
    OPREG_TRY(group_meet(ctx));
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "ranks names a rank several times, and its blocks are not cut as that rank expects");
}

static void add_blocks(group_exchange *exchange, bool incoming, blocks b, char *data, int64_t bytes_of_row) {
    for (int64_t i = 0; i < b.ranks.count; i++) {
        const int64_t bytes = (incoming ? b.received : b.sent)[i] * bytes_of_row;
        if (bytes > 0)
            group_exchange_add(exchange, incoming, b.ranks.items[i], data, bytes);
        data += bytes;
    }
}

static opreg_status neighbour_exchange(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list ranks,
                                       opreg_int64_list send_counts, opreg_int64_list receive_counts,
                                       opreg_tensor *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    const blocks b = {ranks, send_counts.items, receive_counts.items};
    int64_t *seen = opreg_scratch(ctx, opreg_rank_count(ctx), sizeof *seen);
    if (!seen)
        return OPREG_OUT_OF_MEMORY;
    uint64_t balance = balance_of(ctx, b, seen);
    if (!g)
        return balance == 0 ? keep(ctx, x, out) : refuse_blocks(ctx, b);
    void *from, *to;
    group_exchange exchange;
    OPREG_TRY(stage_in(ctx, x, &from));
    OPREG_TRY(stage_room(ctx, out, &to));
    OPREG_TRY(group_exchange_make(ctx, 2 * ranks.count, &exchange));
    OPREG_TRY(opreg_agree(ctx, "neighbour_exchange(%s)", type_of(x, true).text));
    OPREG_TRY(group_sum_hashes(ctx, &balance));
    if (balance != 0)
        return refuse_blocks(ctx, b);
    add_blocks(&exchange, true, b, to, row_bytes(x));
    add_blocks(&exchange, false, b, from, row_bytes(x));
    OPREG_TRY(group_exchange_start(ctx, &exchange));
    OPREG_TRY(group_exchange_finish(ctx, &exchange));
    return stage_out(ctx, to, out);
}

#define COLLECTIVE(op)                                                                                       \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, OPREG_DECLARED(op), op, .flags = OPREG_STRIDED | OPREG_COLLECTIVE)

static const opreg_kernel rows[] = {
    COLLECTIVE(all_reduce), COLLECTIVE(reduce_scatter), COLLECTIVE(broadcast),
    COLLECTIVE(all_gather), COLLECTIVE(all_to_all),     COLLECTIVE(neighbour_exchange),
};
const group_kernels group_collectives = {rows, OPREG_COUNT(rows)};
