// Bad input on the last rank gives every rank the same error, and leaves none waiting.
#include "ranks.h"

static float data[64], room[64];

#define FLOATS(...) SHAPED(data, OPREG_FLOAT32, __VA_ARGS__)
#define ROOM(...) SHAPED(room, OPREG_FLOAT32, __VA_ARGS__)
#define expect_refused(call, ...) expect_fails(call, OPREG_INVALID_ARGUMENT, __VA_ARGS__)

static opreg_status multiply(system_part *s) {
    return opreg_ops_spmv(ctx, &s->a, &s->x, NULL, opreg_scalar_int(1), opreg_scalar_int(0), &s->out);
}

static void ranks_that_disagree(void) {
    const int last = size - 1, odd = is_last();
    opreg_tensor out = {0};
    expect_refused(
        opreg_ops_all_reduce(ctx, FLOATS(odd ? 0 : 3), "sum", &out),
        "all_reduce: the ranks disagree: rank 0 is at all_reduce(float32[3], op = sum), and rank %d at "
        "all_reduce(float32[0], op = sum)",
        last);
    expect_refused(opreg_ops_all_reduce(ctx, FLOATS(2 + odd, 3 - odd), "sum", &out), "float32[3, 2]");
    expect_refused(opreg_ops_all_reduce(ctx, SHAPED(data, odd ? OPREG_INT32 : OPREG_FLOAT32, 3), "sum", &out),
                   "int32[3]");
    expect_refused(opreg_ops_reduce_scatter(ctx, FLOATS(size), odd ? "min" : "max", &out), "op = min");
    expect_refused(opreg_ops_broadcast(ctx, FLOATS(3), odd, &out), "root = 1");
    expect_refused(opreg_ops_all_gather(ctx, FLOATS(3 + odd), false, &out), "all_gather(float32[4])");
    expect_refused(opreg_ops_all_gather(ctx, FLOATS(rank, 2 + odd), true, &out), "rows of float32[3]");
    expect_refused(opreg_ops_all_gather(ctx, FLOATS(3), odd, &out), "uneven");
    expect_refused(opreg_ops_all_to_all(ctx, FLOATS(size, 1 + odd), &out), "float32[%d, 2]", size);
    expect_refused(odd ? opreg_ops_all_to_all(ctx, FLOATS(size), &out)
                       : opreg_ops_broadcast(ctx, FLOATS(size), 0, &out),
                   "and rank %d at all_to_all(", last);
    expect_refused(ctx->communicator->sum(ctx, OPREG_OK, (double[2]){0}, 1 + odd), "a sum of 2 numbers");
    expect(out.dtype == OPREG_NO_DTYPE);
}

static void blocks_that_do_not_match(void) {
    const opreg_int64_list ring = {(int64_t[]){(rank + 1) % size, (rank + size - 1) % size}, 2},
                           sends = {(int64_t[]){2, 0}, 2};
    const int64_t expected = 2 + is_last();
    const opreg_int64_list receives = {size > 2 ? (int64_t[]){0, expected} : (int64_t[]){expected, 0}, 2};
    opreg_tensor out = {0};
    expect_refused(opreg_ops_neighbour_exchange(ctx, FLOATS(2), ring, sends, receives, &out),
                   "rank %d: it expects a count of 3 from rank %d, which sends it 2", size - 1,
                   size > 1 ? size - 2 : 0);
    const opreg_int64_list twice = {(int64_t[]){rank, rank}, 2}, halves = {(int64_t[]){1, 1}, 2};
    expect_refused(
        opreg_ops_neighbour_exchange(ctx, FLOATS(2), twice, sends, is_last() ? halves : sends, &out),
        "its blocks are not cut as that rank expects");
}

static void failures_before_the_kernel(void) {
    const int last = size - 1, odd = is_last();
    // The call has passed before, so a shortcut could remember it.
    for (int run = 0; run < 3; run++)
        expect_ok(opreg_ops_all_reduce(ctx, FLOATS(3), "sum", ROOM(3)));
    expect_refused(opreg_ops_all_reduce(ctx, FLOATS(3), "sum", ROOM(3 + odd)),
                   "all_reduce: rank %d: out: its shape is [4]", last);
    expect_refused(opreg_ops_all_reduce(ctx, FLOATS(3), odd ? "mean" : "sum", ROOM(3)),
                   "rank %d: op: it is 'mean'", last);
    expect_refused(opreg_ops_all_reduce(ctx, odd ? NULL : FLOATS(3), "sum", ROOM(3)),
                   "rank %d: the input x is missing", last);
    expect_refused(opreg_ops_all_reduce(ctx, FLOATS(odd ? -1 : 3), "sum", ROOM(3)), "rank %d: x: ", last);
    expect_refused(opreg_ops_broadcast(ctx, FLOATS(3), odd * size, ROOM(3)), "rank %d: root names rank %d",
                   last, size);
    expect_refused(opreg_call(ctx, "all_reduce",
                              VALUES(opreg_value_tensor(FLOATS(3)),
                                     opreg_named(odd ? "po" : "op", opreg_value_string("sum"))),
                              VALUES(opreg_value_tensor(ROOM(3)))),
                   "rank %d: it has no input or attribute 'po'", last);
    expect_refused(opreg_op_invoke(ctx, op_called("all_to_all"),
                                   odd ? NULL : (opreg_arg[]){{FLOATS(size)}, {ROOM(size)}}),
                   "rank %d: the arguments are NULL", last);
    opreg_tensor out = {0}, managed, view = {0};
    expect_fails(opreg_ops_all_reduce(ctx, SHAPED(data, odd ? OPREG_BOOL : OPREG_INT8, 3), "sum", &out),
                 OPREG_NO_KERNEL, "rank %d: no kernel", last);
    expect_ok(opreg_tensor_manage(FLOATS(3), &managed));
    if (odd)
        expect_ok(opreg_tensor_lock(ctx, &managed, OPREG_HOST, OPREG_WRITE, &view));
    expect_fails(opreg_ops_all_reduce(ctx, &managed, "sum", &out), OPREG_BUSY, "rank %d: x: ", last);
    opreg_tensor_unlock(&view);
    opreg_tensor_release(&managed);
    opreg_context_set_cancelled(ctx, odd);
    expect_fails(opreg_ops_all_reduce(ctx, FLOATS(3), "sum", ROOM(3)), OPREG_CANCELLED,
                 "rank %d: the context is cancelled", last);
    opreg_context_set_cancelled(ctx, false);
}

static void a_reference_kernel_takes_one_rank_only(void) {
    expect_ok(opreg_context_pin(ctx, is_last() ? "reference" : NULL));
    const opreg_status status = opreg_ops_all_reduce(ctx, FLOATS(3), "sum", ROOM(3));
    expect(status == OPREG_UNSUPPORTED || (status == OPREG_NO_KERNEL && ctx->device != OPREG_HOST));
    expect_fails(status, status, "rank %d: ", size - 1);
    expect_ok(opreg_context_pin(ctx, NULL));
}

static opreg_status prepare_sum(int64_t count, int64_t room_for, opreg_prepared **prepared) {
    return opreg_prepare(ctx, op_called("all_reduce"), VALUES(opreg_value_tensor(FLOATS(count))),
                         VALUES(opreg_value_tensor(ROOM(room_for))), prepared);
}

static void prepared_calls_fail_together(void) {
    const int last = size - 1, odd = is_last();
    opreg_prepared *sum;
    expect_refused(prepare_sum(3, 3 + odd, &sum), "rank %d: out: its shape is [4]", last);
    expect(!sum);
    expect_ok(prepare_sum(3 + odd, 3 + odd, &sum));
    expect_refused(opreg_prepared_run(ctx, sum), "rank %d at all_reduce(float32[4]", last);
    opreg_prepared_destroy(sum);
    expect_ok(prepare_sum(3, 3, &sum));
    opreg_context_set_cancelled(ctx, odd);
    expect_fails(opreg_prepared_run(ctx, sum), OPREG_CANCELLED, "rank %d: ", last);
    opreg_context_set_cancelled(ctx, false);
    data[0] = 1;
    expect_ok(opreg_prepared_run(ctx, sum));
    expect(room[0] == (float)size);
    opreg_prepared_destroy(sum);
}

static opreg_status partition(int64_t columns, int32_t column, opreg_sparse *out) {
    const opreg_sparse own = {"csr", .shape = {1, columns},
                              .parts = {*FLOATS(1), *SHAPED(&column, OPREG_INT32, 1),
                                        *SHAPED(((int32_t[]){0, 1}), OPREG_INT32, 2)}};
    return opreg_call(ctx, "mpi.partition_rows", VALUES(opreg_value_sparse(&own)),
                      VALUES(opreg_value_sparse(out)));
}

static void matrices_whose_sizes_disagree(void) {
    const int last = size - 1, odd = is_last();
    opreg_sparse out = {0};
    expect_refused(partition(size + odd, 0, &out), "rank %d at mpi.partition_rows(float32 with %d columns)",
                   last, size + 1);
    expect_refused(partition(size + 1, 0, &out), "the ranks' rows add up to %d", size);
    expect_refused(partition(size, odd * size, &out), "rank %d: a: columns[0] is %d", last, size);
    expect_refused(opreg_call(ctx, "mpi.partition_rows", NULL, 0, VALUES(opreg_value_sparse(&out))),
                   "a is missing");
    expect(!out.format);
    system_part s, other;
    solution found;
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, ORDER, size));
    expect_ok(system_make(&other, scattered, OPREG_FLOAT64, ORDER, size));
    expect_refused(multiply(odd ? &other : &s),
                   "the ranks disagree: rank 0 is at spmv(float64[23, 23] whose stamp");
    s.x.shape[0] += odd;
    expect_refused(multiply(&s), "spmv: rank %d: x has", last);
    s.x.shape[0] -= odd;
    s.x.dtype = odd ? OPREG_FLOAT32 : OPREG_FLOAT64;
    expect_fails(multiply(&s), OPREG_WRONG_TYPE, "rank %d: x: it is float32", last);
    s.x.dtype = OPREG_FLOAT64;
    s.a.parts[OPREG_PARTITIONED_LISTS].shape[0] -= odd;
    expect_refused(multiply(&s), "rank %d: a is not as mpi.partition_rows made it", last);
    s.a.parts[OPREG_PARTITIONED_LISTS].shape[0] += odd;
    s.b.shape[0] -= odd;
    expect_refused(system_solve(&s, NULL, 1e-8, 99, "l1", &found), "cg: rank %d: b has shape", last);
    opreg_sparse_release(&s.a);
    opreg_sparse_release(&other.a);
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, 2 * ORDER, size));
    expect_refused(system_solve(&s, NULL, 1e-8, 99, "none", &found),
                   "a rank must own the columns of its rows");
    opreg_sparse_release(&s.a);
}

static void a_matrix_of_another_group(void) {
    system_part s;
    MPI_Comm reversed;
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, ORDER, size));
    MPI_Comm_split(comm, 0, -rank, &reversed);
    expect_ok(opreg_context_set_communicator(ctx, "mpi", &reversed));
    expect_refused(multiply(&s), "a was made for rank %d of %d, and the context is rank 0", size - 1, size);
    expect_ok(opreg_context_set_communicator(ctx, NULL, NULL));
    expect_refused(multiply(&s), "since it has no communicator");
    expect_ok(opreg_context_set_communicator(ctx, "mpi", &comm));
    expect_ok(multiply(&s));
    MPI_Comm_free(&reversed);
    opreg_sparse_release(&s.a);
}

/// A call that is not collective waits for nobody.
static void a_local_failure_stays_local(void) {
    const opreg_sparse a = {
        "coo", .shape = {1, 1},
        .parts = {*FLOATS(0), *SHAPED(NULL, OPREG_INT32, 0), *SHAPED(NULL, OPREG_INT32, 0)}};
    const int64_t rounds = ctx->communicator->traffic->rounds;
    expect_refused(
        opreg_ops_spmv(ctx, &a, FLOATS(2), NULL, opreg_scalar_int(1), opreg_scalar_int(0), ROOM(1)),
        "spmv: x has shape [2]");
    expect(ctx->communicator->traffic->rounds == rounds);
}

static double complex with_a_zero(int64_t row, int64_t column) {
    return row == ORDER - 1 && column == row ? 0 : definite(row, column);
}

static double complex indefinite(int64_t row, int64_t column) {
    return row + column == 2 * ORDER - 3 ? 500 : definite(row, column);
}

static void cg_refuses_on_every_rank(void) {
    const int last = size - 1, odd = is_last(), empty = size > 2 ? 1 : size;
    system_part s;
    solution found;
    expect_ok(system_make(&s, with_a_zero, OPREG_FLOAT64, ORDER, empty));
    expect_refused(system_solve(&s, NULL, 1e-8, 99, "jacobi", &found),
                   "cg: rank %d: a is not positive definite: its diagonal has 0", last);
    opreg_sparse_release(&s.a);
    expect_ok(system_make(&s, indefinite, OPREG_FLOAT64, ORDER, empty));
    expect_refused(system_solve(&s, NULL, 1e-8, 99, "l1", &found), "a is not positive definite");
    expect_refused(system_solve(&s, NULL, odd ? 0.5 : 1e-8, 99, "l1", &found), "rtol = 0.5");
    expect_refused(system_solve(&s, NULL, 1e-8, 99 + odd, "l1", &found), "max_iterations = 100");
    expect_refused(system_solve(&s, NULL, 1e-8, 99, odd ? "none" : "l1", &found), "preconditioner = none");
    expect_refused(system_solve(&s, odd ? &s.x : NULL, 1e-8, 99, "l1", &found), "with x0");
    opreg_sparse_release(&s.a);
}

static void cancel_at_the_second_step(void *user, const char *op, const opreg_progress *progress) {
    (void)user, (void)op;
    opreg_context_set_cancelled(ctx, progress->step == 2);
}

/// It leaves before a product, in which its neighbours then wait for it.
static void cg_is_cancelled_on_one_rank(void) {
    system_part s;
    solution found;
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, ORDER, size));
    for (int cancelled = 0; cancelled < size; cancelled++) {
        opreg_context_set_watcher(ctx, rank == cancelled ? cancel_at_the_second_step : NULL, NULL);
        expect_fails(system_solve(&s, NULL, 1e-12, 99, "l1", &found), OPREG_CANCELLED,
                     "cg: rank %d: ", cancelled);
        opreg_context_set_watcher(ctx, NULL, NULL);
        opreg_context_set_cancelled(ctx, false);
        expect_ok(system_solve(&s, NULL, 1e-12, 99, "l1", &found));
        expect(found.residual <= 1e-12);
    }
    opreg_sparse_release(&s.a);
}

const rank_case fault_cases[] = {
    CASE(ranks_that_disagree, 2),
    CASE(blocks_that_do_not_match, 1),
    CASE(failures_before_the_kernel, 1),
    CASE(a_reference_kernel_takes_one_rank_only, 2),
    CASE(prepared_calls_fail_together, 2),
    CASE(matrices_whose_sizes_disagree, 2),
    CASE(a_matrix_of_another_group, 2),
    CASE(a_local_failure_stays_local, 1),
    CASE(cg_refuses_on_every_rank, 2),
    CASE(cg_is_cancelled_on_one_rank, 1),
    {0},
};
