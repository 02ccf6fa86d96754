// Solves a x = b by conjugate gradients on the ranks of MPI, for each Matrix Market file, where b is all
// ones.
//
//     mpirun -np 4 mpi_solve [--device NAME] [--preconditioner none|jacobi|l1] [-o X.npy] FILE.mtx...
//
// For brevity every rank reads the whole file, and keeps its own rows.
#include <opreg/communicator.h>
#include <opreg/files.h>
#include <opreg/ops.h>

#include <inttypes.h>
#include <mpi.h>

typedef struct options {
    const char *device, *preconditioner, *output;
} options;

/// What one file's solution holds, all of which `release` frees.
typedef struct problem {
    opreg_sparse whole, a;
    opreg_tensor b, x, gathered;
} problem;

static void release(problem *p) {
    opreg_sparse_release(&p->whole);
    opreg_sparse_release(&p->a);
    opreg_tensor_release(&p->b);
    opreg_tensor_release(&p->x);
    opreg_tensor_release(&p->gathered);
}

/// A collective call fails on every rank or on none. For any other step, the ranks must tell each other.
static bool all_succeed(opreg_status status, const char *reason) {
    int rank, first;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&(int){status == OPREG_OK ? INT32_MAX : rank}, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == rank)
        fprintf(stderr, "mpi_solve: %s\n", reason);
    return first == INT32_MAX;
}

static bool succeeds(opreg_status status) {
    return all_succeed(status, opreg_last_error());
}

/// Describes this rank's rows of `whole`, which is a sorted coo matrix, and counts them from 0 in place.
static opreg_status take_rows(const opreg_context *ctx, const opreg_sparse *whole, opreg_sparse *own) {
    const int64_t first = whole->shape[0] * opreg_own_rank(ctx) / opreg_rank_count(ctx),
                  end = whole->shape[0] * (opreg_own_rank(ctx) + 1) / opreg_rank_count(ctx);
    int64_t *rows = opreg_tensor_data(&whole->parts[OPREG_COO_ROWS]), start = 0, count = 0;
    for (int64_t k = 0; k < whole->parts[OPREG_COO_ROWS].shape[0]; k++) {
        start += rows[k] < first;
        count += rows[k] >= first && rows[k] < end;
        rows[k] -= first;
    }
    opreg_tensor parts[3];
    for (int i = 0; i < 3; i++) {
        const opreg_tensor *part = &whole->parts[i];
        parts[i] = opreg_tensor_wrap((char *)opreg_tensor_data(part) + start * opreg_dtype_size(part->dtype),
                                     part->dtype, 1, &count);
    }
    return opreg_sparse_coo(end - first, whole->shape[1], &parts[0], &parts[1], &parts[2], own);
}

/// What this rank sends between the ends of the first two iterations.
typedef struct meter {
    const opreg_traffic *traffic;
    int64_t counts[4];
} meter;

static void watch(void *user, const char *op, const opreg_progress *progress) {
    (void)op;
    meter *m = user;
    const int64_t now[] = {m->traffic->exchange_messages, m->traffic->exchange_bytes,
                           m->traffic->round_messages, m->traffic->round_bytes};
    for (int i = 0; progress->step <= 2 && i < 4; i++)
        m->counts[i] = now[i] - m->counts[i];
}

static opreg_status print_traffic(opreg_context *ctx, meter *m) {
    int64_t all[4], most[4];
    const opreg_tensor own = opreg_tensor_wrap(m->counts, OPREG_INT64, 1, (int64_t[]){4});
    OPREG_TRY(opreg_ops_all_reduce(ctx, &own, "sum",
                                   (opreg_tensor[]){opreg_tensor_wrap(all, OPREG_INT64, 1, own.shape)}));
    OPREG_TRY(opreg_ops_all_reduce(ctx, &own, "max",
                                   (opreg_tensor[]){opreg_tensor_wrap(most, OPREG_INT64, 1, own.shape)}));
    for (int i = 0; opreg_own_rank(ctx) == 0 && i < 4; i += 2)
        printf("  each iteration, %s: %" PRId64 " messages and %" PRId64 " bytes; at most %" PRId64
               " and %" PRId64 " from one rank\n",
               i == 0 ? "to neighbours" : "for sums", all[i], all[i + 1], most[i], most[i + 1]);
    return OPREG_OK;
}

static opreg_status solve(opreg_context *ctx, const options *o, const char *path, problem *p) {
    int64_t iterations = 0;
    double residual = 0;
    opreg_tensor counted = opreg_tensor_wrap(&iterations, OPREG_INT64, 0, NULL),
                 reached = opreg_tensor_wrap(&residual, OPREG_FLOAT64, 0, NULL);
    const opreg_value args[] = {opreg_value_sparse(&p->a), opreg_value_tensor(&p->b),
                                opreg_named("preconditioner", opreg_value_string(o->preconditioner))};
    const opreg_value outputs[] = {opreg_value_tensor(&p->x), opreg_value_tensor(&counted),
                                   opreg_value_tensor(&reached)};
    meter m = {ctx->communicator->traffic, {0}};
    opreg_context_set_watcher(ctx, watch, &m);
    const opreg_status status = opreg_call(ctx, "cg", args, 3, outputs, 3);
    opreg_context_set_watcher(ctx, NULL, NULL);
    OPREG_TRY(status);
    if (opreg_own_rank(ctx) == 0)
        printf("%s: %" PRId64 " rows on %d ranks of %s, %" PRId64 " iterations, residual %.2e\n", path,
               p->a.shape[1], opreg_rank_count(ctx), o->device, iterations, residual);
    return iterations < 2 ? OPREG_OK : print_traffic(ctx, &m);
}

static bool solve_file(opreg_context *ctx, const options *o, const char *path, problem *p) {
    opreg_reason reason = {""};
    opreg_sparse own;
    if (!all_succeed(opreg_mtx_read(ctx, path, "coo", OPREG_FLOAT64, OPREG_INT64, &p->whole, &reason),
                     reason.text) ||
        !succeeds(take_rows(ctx, &p->whole, &own)))
        return false;
    const opreg_value rows = opreg_value_sparse(&own), a = opreg_value_sparse(&p->a);
    if (!succeeds(opreg_call(ctx, "mpi.partition_rows", &rows, 1, &a, 1)) ||
        !succeeds(opreg_ops_full(ctx, (opreg_int_array){own.shape, 1, NULL}, opreg_scalar_int(1),
                                 OPREG_FLOAT64, &p->b)) ||
        !succeeds(solve(ctx, o, path, p)))
        return false;
    if (!o->output)
        return true;
    return succeeds(opreg_ops_all_gather(ctx, &p->x, true, &p->gathered)) &&
           all_succeed(opreg_own_rank(ctx) == 0 ? opreg_npy_write(ctx, o->output, &p->gathered, &reason)
                                                : OPREG_OK,
                       reason.text);
}

/// Gives the first word that is no option, or NULL where there is none or an option is unknown.
static char **read_options(char **words, options *o) {
    for (; words[0] && words[0][0] == '-'; words += 2) {
        const char **value = strcmp(words[0], "--device") == 0           ? &o->device
                             : strcmp(words[0], "--preconditioner") == 0 ? &o->preconditioner
                             : strcmp(words[0], "-o") == 0               ? &o->output
                                                                         : NULL;
        if (!value || !(*value = words[1]))
            return NULL;
    }
    return words[0] ? words : NULL;
}

static int run(opreg_context **ctx, char **words) {
    options o = {"cpu", "l1", NULL};
    char **paths = read_options(words, &o);
    if (!all_succeed(paths ? OPREG_OK : OPREG_INVALID_ARGUMENT,
                     "give [--device NAME] [--preconditioner none|jacobi|l1] [-o X.npy] FILE.mtx..."))
        return 2;
    MPI_Comm world = MPI_COMM_WORLD;
    // Ranks that share a machine would each start a thread for every core.
    if (!succeeds(opreg_context_create(NULL, ctx)) || !succeeds(opreg_context_set_threads(*ctx, 1)) ||
        !succeeds(opreg_context_set_device(*ctx, o.device)) ||
        !succeeds(opreg_context_set_communicator(*ctx, "mpi", &world)))
        return 1;
    bool ok = true;
    for (; paths && *paths; paths++) {
        problem p = {0};
        ok = solve_file(*ctx, &o, *paths, &p) && ok;
        release(&p);
    }
    return ok ? 0 : 1;
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    opreg_context *ctx = NULL;
    const int status = run(&ctx, argv + 1);
    opreg_context_destroy(ctx);
    MPI_Finalize();
    return status;
}
