// Runs the cases on groups of one to four ranks, and prints those that pass: ranks DEVICE [DTYPE].
#include "ranks.h"

#include <pthread.h>
#include <stdlib.h>

opreg_context *ctx;
MPI_Comm comm;
int rank, size;
opreg_dtype only_dtype;

static const char *running = "the start";

void expect_at(const char *file, int line, bool holds, const char *text) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: in %s, on rank %d of %d: %s\n", file, line, running, rank, size, text);
    _Exit(EXIT_FAILURE); // mpirun ends the others.
}

void expect_status_at(const char *file, int line, opreg_status got, opreg_status wanted, const char *words,
                      ...) {
    char part[512], text[4096];
    va_list values;
    va_start(values, words);
    vsnprintf(part, sizeof part, words, values);
    va_end(values);
    if (got == wanted && strstr(opreg_last_error(), part))
        return;
    snprintf(text, sizeof text, "wanted '%s' with '%s', and got '%s': %s", opreg_status_name(wanted), part,
             opreg_status_name(got), opreg_last_error());
    expect_at(file, line, false, text);
}

const opreg_op *op_called(const char *name) {
    const opreg_op *op;
    expect_ok(opreg_op_find(opreg_context_registry(ctx), name, &op));
    return op;
}

static opreg_status count_ranks(double *count) {
    *count = 1;
    return opreg_ops_all_reduce(ctx, SHAPED(count, OPREG_FLOAT64, 1), "sum", SHAPED(count, OPREG_FLOAT64, 1));
}

/// After each, the group must still work, and have left nothing on the caller's communicator.
static void run_cases(const rank_case *cases) {
    for (const rank_case *each = cases; each->name; each++) {
        if (size < each->least_size)
            continue;
        running = each->name;
        each->run();
        double count;
        int stray;
        expect_ok(count_ranks(&count));
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &stray, MPI_STATUS_IGNORE);
        expect(count == size && !stray);
        if (rank == 0)
            printf("%d %s\n", size, each->name);
    }
}

static void run_group(int colour) {
    MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    expect_ok(opreg_context_set_communicator(ctx, "mpi", &comm));
    expect(opreg_own_rank(ctx) == rank && opreg_rank_count(ctx) == size);
    run_cases(collective_cases);
    run_cases(matrix_cases);
    run_cases(fault_cases);
    run_cases(traffic_cases);
    MPI_Comm_free(&comm);
}

static void *call_from_another_thread(void *unused) {
    double count;
    expect_fails(count_ranks(&count), OPREG_UNAVAILABLE, "MPI_THREAD_SERIALIZED");
    return unused;
}

/// The context has the communicator of a group of several ranks, which the caller has freed.
static void refuse_what_is_no_group(int world_rank) {
    running = "refuse_what_is_no_group";
    MPI_Comm none = MPI_COMM_NULL, half, both;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank % 2, 0, &both);
    expect_fails(opreg_context_set_communicator(ctx, "mpi", &none), OPREG_INVALID_ARGUMENT, "MPI_COMM_NULL");
    expect_fails(opreg_context_set_communicator(ctx, "mpi", &both), OPREG_INVALID_ARGUMENT,
                 "intercommunicator");
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
    pthread_t other;
    expect(pthread_create(&other, NULL, call_from_another_thread, NULL) == 0 &&
           pthread_join(other, NULL) == 0);
    double count;
    expect_ok(count_ranks(&count));
    expect(count == size);
}

int main(int argc, char **argv) {
    MPI_Comm world = MPI_COMM_WORLD;
    expect(argc == 2 || (argc == 3 && opreg_dtype_parse(argv[2], &only_dtype) == OPREG_OK));
    setvbuf(stdout, NULL, _IOLBF, 0);
    expect_ok(opreg_context_create(NULL, &ctx));
    expect_ok(opreg_context_set_threads(ctx, 1));
    expect_ok(opreg_context_set_device(ctx, argv[1]));
    expect_fails(opreg_context_set_communicator(ctx, "mpi", &world), OPREG_UNAVAILABLE,
                 "call MPI_Init first");
    int level, world_rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(world, &world_rank);
    run_group(world_rank == 1);
    run_group(world_rank / 2);
    run_group(0);
    refuse_what_is_no_group(world_rank);
    MPI_Finalize();
    double count;
    expect_fails(count_ranks(&count), OPREG_UNAVAILABLE, "MPI_Finalize has been called");
    opreg_context_destroy(ctx);
    return EXIT_SUCCESS;
}
