// What cg moves and allocates while it iterates, and how it is watched, cancelled and prepared.
#include "backends/fixtures.h"
#include "support/allocations.h"

enum { N = 200, CPU = -1 };
static const int places[] = {CPU, PLAIN};

static double b_data[N], x_data[N], residual_data;
static int64_t iterations_data;
static opreg_tensor b, x, iterations, residual;
static opreg_sparse a;

/// The second difference, with b = a [1, 2, ... N]. cg needs all N iterations for it.
static bool start(int place) {
    if (place != CPU && !use_backend(place))
        return false;
    assert_ok(opreg_banded_create(OPREG_FLOAT64, OPREG_INT32, N, N, 3, &a));
    for (int64_t offset = -1; offset <= 1; offset++) {
        opreg_tensor band = TENSOR(&(double){offset ? -1 : 2}, OPREG_FLOAT64, N);
        band.strides[0] = 0;
        assert_ok(opreg_banded_insert(&a, offset, &band));
    }
    b_data[N - 1] = N + 1;
    b = TENSOR(b_data, OPREG_FLOAT64, N);
    x = TENSOR(x_data, OPREG_FLOAT64, N);
    iterations = opreg_tensor_wrap(&iterations_data, OPREG_INT64, 0, NULL);
    residual = opreg_tensor_wrap(&residual_data, OPREG_FLOAT64, 0, NULL);
    return true;
}

static opreg_status solve(int64_t most) {
    return opreg_ops_cg(ctx, &a, &b, NULL, 1e-12, &most, "jacobi", &x, &iterations, &residual);
}

static void assert_solved(double scale) {
    ck_assert_int_eq(iterations_data, N);
    for (int i = 0; i < N; i++)
        ck_assert_double_eq_tol(x_data[i], scale * (i + 1), 1e-8);
}

typedef struct sighting {
    int64_t step;
    long heap_allocations;
    opreg_counts counts;
} sighting;

static struct {
    sighting first, last;
    int64_t cancel_at;
} seen;

static void watch(void *user, const char *op, const opreg_progress *progress) {
    // Check's assertions allocate.
    if (user != &seen || strcmp(op, "cg") != 0 || progress->step != seen.last.step + 1 ||
        progress->goal != 1e-12)
        ck_abort_msg("step %" PRId64 " of %s followed step %" PRId64, progress->step, op, seen.last.step);
    seen.last = (sighting){progress->step, allocations, *opreg_context_counts(ctx)};
    if (progress->step == 1)
        seen.first = seen.last;
    if (progress->step == seen.cancel_at)
        opreg_context_set_cancelled(ctx, true);
}

START_TEST(an_iteration_allocates_nothing_and_downloads_three_numbers) {
    if (!start(places[_i]))
        return;
    assert_ok(solve(2));
    opreg_context_set_watcher(ctx, watch, &seen);
    assert_ok(solve(2 * N));
    assert_solved(1);
    ck_assert_int_eq(seen.last.step, N);
    ck_assert_int_eq(seen.last.heap_allocations, seen.first.heap_allocations);
    const opreg_counts *first = &seen.first.counts, *last = &seen.last.counts;
    ck_assert_int_eq(last->allocations, first->allocations);
    ck_assert_int_eq(last->uploads, first->uploads);
    const int64_t steps_on_device = places[_i] == CPU ? 0 : N - 1;
    ck_assert_int_eq(last->downloads - first->downloads, 2 * steps_on_device);
    ck_assert_int_eq(last->downloaded_bytes - first->downloaded_bytes, 3 * sizeof(double) * steps_on_device);
    opreg_sparse_release(&a);
}
END_TEST

START_TEST(a_cancelled_run_stops_at_once_and_the_next_one_works) {
    start(CPU);
    seen.cancel_at = 7;
    opreg_context_set_watcher(ctx, watch, &seen);
    assert_fails(solve(N), OPREG_CANCELLED, "cancelled");
    ck_assert_int_eq(seen.last.step, 7);
    opreg_context_set_cancelled(ctx, false);
    opreg_context_set_watcher(ctx, NULL, NULL);
    assert_ok(solve(N));
    assert_solved(1);
    ck_assert_int_eq(seen.last.step, 7);
    opreg_sparse_release(&a);
}
END_TEST

START_TEST(a_prepared_run_allocates_nothing_and_follows_a_matrix_that_is_bound_again) {
    start(CPU);
    opreg_sparse csr = {0};
    assert_ok(opreg_ops_to_csr(ctx, &a, &csr));
    csr.flags |= OPREG_CONSTANT;
    const opreg_op *op;
    opreg_prepared *prepared;
    assert_ok(opreg_op_find(registry, "cg", &op));
    assert_ok(opreg_prepare(
        ctx, op, VALUES(opreg_value_sparse(&csr), opreg_value_tensor(&b)),
        VALUES(opreg_value_tensor(&x), opreg_value_tensor(&iterations), opreg_value_tensor(&residual)),
        &prepared));
    assert_ok(opreg_prepared_run(ctx, prepared));
    b_data[N - 1] *= 4;
    const long before = allocations;
    const opreg_status status = opreg_prepared_run(ctx, prepared);
    const long made = allocations - before;
    assert_ok(status);
    ck_assert_int_eq(made, 0);
    assert_solved(4);

    assert_ok(opreg_ops_scale(ctx, &csr.parts[0], opreg_scalar_int(2), &csr.parts[0]));
    assert_ok(opreg_prepared_bind(prepared, 0, (opreg_value[]){opreg_value_sparse(&csr)}));
    opreg_context_trim(ctx);
    assert_ok(opreg_prepared_run(ctx, prepared));
    assert_solved(2);
    opreg_prepared_destroy(prepared);
    opreg_sparse_release(&csr);
    opreg_sparse_release(&a);
}
END_TEST

/// Three iterations leave an x that depends on the preconditioner.
START_TEST(a_prepared_run_keeps_its_preconditioner) {
    static const char *const names[] = {"jacobi", "l1", "none"};
    start(CPU);
    double *middle = (double *)opreg_tensor_data(&a.parts[OPREG_BANDED_VALUES]) + N, wanted[N];
    for (int i = 0; i < N; i++)
        middle[i] = 1e6 * (2 + i % 7);
    a.flags |= OPREG_CONSTANT;
    assert_ok(opreg_ops_cg(ctx, &a, &b, NULL, 0, &(int64_t){3}, names[_i], &x, &iterations, &residual));
    memcpy(wanted, x_data, sizeof wanted);
    const opreg_op *op;
    opreg_prepared *prepared;
    const opreg_value args[] = {opreg_value_sparse(&a),
                                opreg_value_tensor(&b),
                                {0},
                                opreg_value_real(0),
                                opreg_value_int(3),
                                opreg_value_string(names[_i])},
                      outputs[] = {opreg_value_tensor(&x), opreg_value_tensor(&iterations),
                                   opreg_value_tensor(&residual)};
    assert_ok(opreg_op_find(opreg_context_registry(ctx), "cg", &op));
    assert_ok(opreg_prepare(ctx, op, args, OPREG_COUNT(args), outputs, OPREG_COUNT(outputs), &prepared));
    for (int run = 0; run < 3; run++) {
        memset(x_data, 0xff, sizeof x_data);
        assert_ok(opreg_prepared_run(ctx, prepared));
        ck_assert_mem_eq(x_data, wanted, sizeof wanted);
    }
    opreg_prepared_destroy(prepared);
    opreg_sparse_release(&a);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_iteration_allocates_nothing_and_downloads_three_numbers, 0,
                        OPREG_COUNT(places));
    tcase_add_test(tests, a_cancelled_run_stops_at_once_and_the_next_one_works);
    tcase_add_loop_test(tests, a_prepared_run_keeps_its_preconditioner, 0, 3);
    tcase_add_test(tests, a_prepared_run_allocates_nothing_and_follows_a_matrix_that_is_bound_again);
}
