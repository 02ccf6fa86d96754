// What the ranks send, as MPI's profiling interface sees it.
#include "support/allocations.h"

// Its global names come second, so that no parameter there shadows one.
#include "ranks.h"

#include <stdlib.h>

typedef struct tally {
    int64_t messages, bytes, collectives, waits;
    long allocations; ///< But for those that MPI makes.
} tally;

static tally seen;

/// Takes what MPI allocates in the call off the count.
#define UNCOUNTED(call)                                                                                      \
    const long before = allocations;                                                                         \
    const int error = (call);                                                                                \
    seen.allocations -= allocations - before;                                                                \
    return error

#pragma GCC visibility push(default)
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm_, // NOLINT
              MPI_Request *request) {
    int bytes;
    MPI_Type_size(datatype, &bytes);
    seen.messages++;
    seen.bytes += (int64_t)count * bytes;
    UNCOUNTED(PMPI_Isend(buf, count, datatype, dest, tag, comm_, request));
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm_, // NOLINT
              MPI_Request *request) {
    UNCOUNTED(PMPI_Irecv(buf, count, datatype, source, tag, comm_, request));
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) { // NOLINT
    seen.waits++;
    UNCOUNTED(PMPI_Waitall(count, requests, statuses));
}

int MPI_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses) { // NOLINT
    UNCOUNTED(PMPI_Testall(count, requests, flag, statuses));
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm_, int *flag, MPI_Status *status) { // NOLINT
    UNCOUNTED(PMPI_Iprobe(source, tag, comm_, flag, status));
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm_) { // NOLINT
    seen.collectives++;
    return PMPI_Allreduce(from, to, count, datatype, op, comm_);
}
#pragma GCC visibility pop

typedef struct reading {
    tally seen;
    opreg_traffic traffic;
    opreg_counts counts;
} reading;

static reading read_all(void) {
    reading now = {seen, *ctx->communicator->traffic, *opreg_context_counts(ctx)};
    now.seen.allocations += allocations;
    return now;
}

static void read_at_each_step(void *readings, const char *op, const opreg_progress *progress) {
    (void)op;
    ((reading *)readings)[progress->step] = read_all();
}

/// The messages of recursive doubling, which for three ranks is a pair, of which the first has a guest.
static int64_t round_messages(void) {
    return size == 4 ? 2 : size == 3 && rank == 0 ? 2 : size > 1;
}

/// The matrix has two bands on each side, so each rank that has rows trades two elements with the next such.
static void an_iteration_is_one_exchange_and_two_rounds(void) {
    const int empty = size == 4 ? 1 : size;
    const int64_t neighbours = rank == empty ? 0 : (rank > 0) + !is_last();
    system_part s;
    solution found;
    reading at[5];
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, ORDER, empty));
    opreg_context_set_watcher(ctx, read_at_each_step, at);
    expect_ok(system_solve(&s, NULL, 0, 4, "l1", &found));
    opreg_context_set_watcher(ctx, NULL, NULL);
    opreg_sparse_release(&s.a);
#define STEP(field) (at[4].field - at[3].field)
    expect(found.iterations == 4 && STEP(traffic.exchanges) == 1 && STEP(traffic.rounds) == 2);
    expect(STEP(traffic.exchange_messages) == neighbours && STEP(traffic.exchange_bytes) == neighbours * 16);
    expect(STEP(traffic.round_messages) == 2 * round_messages() &&
           STEP(traffic.round_bytes) == (16 + 24) * round_messages());
    expect(STEP(seen.messages) == STEP(traffic.exchange_messages) + STEP(traffic.round_messages));
    expect(STEP(seen.bytes) == STEP(traffic.exchange_bytes) + STEP(traffic.round_bytes));
    expect(STEP(seen.collectives) == 0 && STEP(counts.allocations) == 0);
    // A device's driver allocates, and so does MPI for the types of messages that are cut up.
    if (ctx->device == OPREG_HOST && !getenv("OPREG_MPI_MOST_COUNT"))
        expect(STEP(seen.allocations) == 0);
    if (ctx->device == OPREG_HOST || at[4].counts.fallbacks > 0)
        return;
    // Besides three dot products, `take` has a word in which it would report an index out of range.
    const int64_t up = STEP(counts.uploaded_bytes) - neighbours * 16,
                  down = STEP(counts.downloaded_bytes) - neighbours * 16 - 24;
    expect((up == 0 || up == 8) && (down == 0 || down == 8));
}

static reading in_the_local_product;

static opreg_status note_local_product(opreg_context *inner, const opreg_sparse *a, const opreg_tensor *x,
                                       const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                       opreg_tensor *out) {
    if (!y)
        in_the_local_product = read_all();
    return opreg_ops_spmv(inner, a, x, y, alpha, beta, out);
}

static void only_the_ghosts_travel_and_the_local_block_does_not_wait_for_them(void) {
    static const opreg_kernel kernel =
        OPREG_KERNEL(spmv, OPREG_EVERY_DEVICE, OPREG_FLOAT64, note_local_product, .format = "csr");
    system_part s;
    expect_ok(system_make(&s, scattered, OPREG_FLOAT64, ORDER, size));
    int64_t needed = 0;
    for (int of = 0; of < size; of++) {
        for (int64_t column = s.first_column; of != rank && column < s.first_column + s.own_columns;
             column++) {
            bool is_used = false;
            for (int64_t row = first_of(ORDER, of, size); row < first_of(ORDER, of + 1, size); row++)
                is_used |= scattered(row, column) != 0;
            needed += is_used;
        }
    }
    expect_ok(opreg_override(opreg_context_registry(ctx), "noting", &kernel, 1));
    const reading before = read_all(), *during = &in_the_local_product;
    expect_ok(opreg_ops_spmv(ctx, &s.a, &s.x, NULL, opreg_scalar_int(1), opreg_scalar_int(0), &s.out));
    expect_ok(opreg_plugin_enable(opreg_context_registry(ctx), "noting", false));
    expect(during->seen.bytes - before.seen.bytes == 8 * needed + 8 * round_messages());
    expect(during->seen.waits == before.seen.waits && seen.waits == before.seen.waits + 1);
    expect(seen.bytes - during->seen.bytes == 8 * round_messages());
    opreg_sparse_release(&s.a);
}

const rank_case traffic_cases[] = {
    CASE(an_iteration_is_one_exchange_and_two_rounds, 1),
    CASE(only_the_ghosts_travel_and_the_local_block_does_not_wait_for_them, 2),
    {0},
};
