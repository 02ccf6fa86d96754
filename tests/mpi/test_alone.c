// Without a communicator the process is the only rank, and needs no MPI.
#include "support/testing.h"

#include <link.h>

static int is_of_mpi(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "libmpi") || strstr(library->dlpi_name, "opreg-mpi");
}

START_TEST(a_partitioned_matrix_is_solved_and_no_mpi_is_loaded) {
    double values[] = {4, 1, 1, 3}, b[] = {6, 7}, x[2], residual;
    int64_t columns[] = {0, 1, 0, 1}, starts[] = {0, 2, 4}, iterations;
    const opreg_sparse rows = {"csr", .shape = {2, 2},
                               .parts = {TENSOR(values, OPREG_FLOAT64, 4), TENSOR(columns, OPREG_INT64, 4),
                                         TENSOR(starts, OPREG_INT64, 3)}};
    opreg_sparse a = {0};
    const opreg_tensor right = TENSOR(b, OPREG_FLOAT64, 2);
    opreg_tensor out = TENSOR(x, OPREG_FLOAT64, 2),
                 count = opreg_tensor_wrap(&iterations, OPREG_INT64, 0, NULL),
                 norm = opreg_tensor_wrap(&residual, OPREG_FLOAT64, 0, NULL);
    assert_ok(opreg_call(ctx, "mpi.partition_rows", VALUES(opreg_value_sparse(&rows)),
                         VALUES(opreg_value_sparse(&a))));
    assert_ok(opreg_ops_cg(ctx, &a, &right, NULL, 1e-12, NULL, "l1", &out, &count, &norm));
    ck_assert_double_eq_tol(x[0], 1, 1e-11);
    ck_assert_double_eq_tol(x[1], 2, 1e-11);
    ck_assert(!dl_iterate_phdr(is_of_mpi, NULL));
    opreg_sparse_release(&a);
}
END_TEST

START_TEST(a_collective_is_a_copy_with_either_provider) {
    int32_t data[] = {1, 2, 3}, got[3] = {0};
    const opreg_tensor x = TENSOR(data, OPREG_INT32, 3);
    opreg_tensor out = TENSOR(got, OPREG_INT32, 3);
    assert_ok(opreg_context_pin(ctx, _i ? "mpi" : "reference"));
    assert_ok(opreg_ops_all_reduce(ctx, &x, "prod", &out));
    ck_assert_mem_eq(got, data, sizeof data);
    assert_fails(opreg_ops_broadcast(ctx, &x, 1, &out), OPREG_INVALID_ARGUMENT,
                 "the context has no communicator");
    const opreg_int64_list twice = {(int64_t[]){0, 0}, 2}, first = {(int64_t[]){3, 0}, 2},
                           second = {(int64_t[]){0, 3}, 2};
    assert_fails(opreg_ops_neighbour_exchange(ctx, &x, twice, first, second, &out), OPREG_INVALID_ARGUMENT,
                 "expects");
}
END_TEST

START_TEST(a_communicator_needs_a_library_that_is_there) {
    const int64_t handle = 0;
    assert_fails(opreg_context_set_communicator(ctx, "threads", &handle), OPREG_NOT_FOUND,
                 "the library 'threads'");
    assert_fails(opreg_context_set_communicator(ctx, "mpi", NULL), OPREG_INVALID_ARGUMENT, "handle is NULL");
    assert_fails(opreg_context_set_communicator(ctx, NULL, &handle), OPREG_INVALID_ARGUMENT,
                 "library is NULL");
    const opreg_status status = opreg_context_set_communicator(ctx, "mpi", &handle);
    if (dl_iterate_phdr(is_of_mpi, NULL))
        assert_fails(status, OPREG_UNAVAILABLE, "call MPI_Init first");
    else
        assert_fails(status, OPREG_NOT_COMPILED, "-DOPREG_MPI=ON");
    assert_ok(opreg_plugin_enable(registry, "mpi", false));
    assert_fails(opreg_context_set_communicator(ctx, "mpi", &handle), OPREG_NOT_FOUND, "switched it off");
    assert_ok(opreg_context_set_communicator(ctx, NULL, NULL));
    ck_assert_ptr_null(ctx->communicator);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_partitioned_matrix_is_solved_and_no_mpi_is_loaded);
    tcase_add_loop_test(tests, a_collective_is_a_copy_with_either_provider, 0, 2);
    tcase_add_test(tests, a_communicator_needs_a_library_that_is_there);
}
