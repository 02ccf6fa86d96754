// The arithmetic of a call, by its declaration's `flops:` clause.
#include "support/testing.h"

#include <math.h>

#define SHAPED(dtype, ...) opreg_value_tensor((opreg_tensor[]){TENSOR(NULL, dtype, __VA_ARGS__)})

static double flops_of(const char *name, const opreg_value *args, int32_t count) {
    const opreg_op *op;
    double flops;
    assert_ok(opreg_op_find(registry, name, &op));
    assert_ok(opreg_op_flops(ctx, op, args, count, &flops));
    return flops;
}

START_TEST(broadcast_axes_and_defaults_count) {
    ck_assert_double_eq(
        flops_of("matmul", VALUES(SHAPED(OPREG_FLOAT32, 2, 1, 3, 5), SHAPED(OPREG_FLOAT32, 4, 5, 7))),
        2 * (2 * 4) * 3 * 5 * 7);
    ck_assert_double_eq(flops_of("vecdot", VALUES(SHAPED(OPREG_COMPLEX64, 3, 5), SHAPED(OPREG_COMPLEX64, 5))),
                        8 * 3 * 5);
}
END_TEST

START_TEST(a_sparse_matrix_counts_by_what_it_stores) {
    float values[] = {1, 2, 3};
    int32_t columns[] = {0, 4, 1}, starts[] = {0, 2, 3};
    opreg_sparse a = {.format = "csr",
                      .shape = {2, 5},
                      .parts = {TENSOR(values, OPREG_FLOAT32, 3), TENSOR(columns, OPREG_INT32, 3),
                                TENSOR(starts, OPREG_INT32, 3)}};
    ck_assert_double_eq(flops_of("spmv", VALUES(opreg_value_sparse(&a), SHAPED(OPREG_FLOAT32, 5))), 6);
}
END_TEST

START_TEST(without_a_clause_there_is_no_count) {
    ck_assert(isnan(flops_of("copy", VALUES(SHAPED(OPREG_FLOAT32, 4)))));
    ck_assert(isnan(opreg_shape_count(2, (int64_t[]){-1, 3})));
}
END_TEST

START_TEST(a_wrong_call_is_refused) {
    const opreg_op *op;
    double flops;
    assert_ok(opreg_op_find(registry, "matmul", &op));
    assert_fails(opreg_op_flops(ctx, op, VALUES(SHAPED(OPREG_FLOAT32, 2), SHAPED(OPREG_FLOAT32, 3)), &flops),
                 OPREG_INVALID_ARGUMENT, "the inner sizes differ");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, broadcast_axes_and_defaults_count);
    tcase_add_test(tests, a_sparse_matrix_counts_by_what_it_stores);
    tcase_add_test(tests, without_a_clause_there_is_no_count);
    tcase_add_test(tests, a_wrong_call_is_refused);
}
