// A warm call allocates nothing, and a call that finds no memory loses none.
#include "every_output.h"
#include "support/allocations.h"
#include "support/describe.h"
#include "support/matrices.h"

/// Makes the call in each way, cold and then warm, and counts the allocations of the warm ones.
static void assert_warm_calls_allocate_nothing(const char *name, const opreg_value *args, int32_t arg_count,
                                               const opreg_value *outputs, int32_t output_count) {
    const opreg_op *op = op_of(name);
    opreg_prepared *prepared;
    long at_start = allocations;
    opreg_status status = opreg_prepare(ctx, op, args, arg_count, outputs, output_count, &prepared);
    bool count_works = allocations > at_start;
    assert_ok(status);
    ck_assert(count_works);
    for (int way = 0; way <= TAGGED_WAYS; way++) {
        long made = 0;
        opreg_context_trim(ctx);
        for (int round = 0; round < 3; round++) {
            long before = allocations;
            if (way == TAGGED_WAYS)
                status = opreg_prepared_bind(prepared, 0, args);
            if (status == OPREG_OK)
                status = way >= PREPARED ? opreg_prepared_run(ctx, prepared)
                                         : call_by(way, name, args, arg_count, outputs, output_count);
            made += round > 0 ? allocations - before : 0;
            assert_ok(status);
        }
        ck_assert_msg(made == 0, "%s made %ld allocations in way %d", name, made, way);
    }
    opreg_prepared_destroy(prepared);
}

START_TEST(a_warm_call_with_its_outputs_supplied_allocates_nothing) {
    enum { SIDE = 40 };
    static float memory[2][SIDE * SIDE];
    static opreg_tensor rows[SIDE];
    int64_t sizes[SIDE];
    opreg_tensor a = TENSOR(memory[0], OPREG_FLOAT32, SIDE, SIDE),
                 b = TENSOR(memory[1], OPREG_FLOAT32, SIDE, SIDE);
    opreg_tensor turned, row = TENSOR(memory[1], OPREG_FLOAT32, SIDE);
    assert_ok(opreg_tensor_permute(&a, (int32_t[]){1, 0}, &turned));
    for (int i = 0; i < SIDE; i++) {
        sizes[i] = 1;
        assert_ok(opreg_tensor_slice(&b, 1, SIDE - 1 - i, SIDE - i, 1, &rows[i]));
    }
    opreg_tensor_list columns = {rows, SIDE};
    assert_ok(opreg_context_set_threads(ctx, 1));
    assert_warm_calls_allocate_nothing("add", VALUES(DENSE(a), DENSE(a)), VALUES(DENSE(b)));
    assert_warm_calls_allocate_nothing("add", VALUES(DENSE(turned), DENSE(row)), VALUES(DENSE(a)));
    assert_warm_calls_allocate_nothing("matmul", VALUES(DENSE(a), DENSE(turned)), VALUES(DENSE(a)));
    assert_warm_calls_allocate_nothing("sum", VALUES(DENSE(turned), INTS(-1)), VALUES(DENSE(row)));
    assert_warm_calls_allocate_nothing("softmax", VALUES(DENSE(a)), VALUES(DENSE(turned)));
    assert_warm_calls_allocate_nothing("concat", VALUES(DENSE_LIST(columns), opreg_value_int(1)),
                                       VALUES(DENSE(b)));
    assert_warm_calls_allocate_nothing(
        "split", VALUES(DENSE(a), opreg_value_list(OPREG_TAG_INT_LIST, sizes, SIDE), opreg_value_int(1)),
        VALUES(DENSE_LIST(columns)));
    opreg_sparse matrix = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0});
    opreg_tensor x = TENSOR(memory[0], OPREG_FLOAT32, 4), y = TENSOR(memory[1], OPREG_FLOAT32, 3);
    assert_warm_calls_allocate_nothing("spmv", VALUES(SPARSE(matrix), DENSE(x), DENSE(y)), VALUES(DENSE(y)));
}
END_TEST

START_TEST(a_warm_call_with_every_kind_of_output_allocates_nothing) {
    load_kinds();
    opreg_tensor x = TENSOR(((float[]){1, -2, 3, 4, 5, 6, 7, 8, 9, 10}), OPREG_FLOAT32, 10);
    every_output all = {0};
    assert_ok(opreg_call(ctx, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_warm_calls_allocate_nothing("kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all));
    release_every_output(&all);
}
END_TEST

START_TEST(a_warm_typed_call_allocates_nothing) {
    opreg_tensor x = TENSOR(((float[]){1, 2}), OPREG_FLOAT32, 2),
                 out = TENSOR((float[2]){0}, OPREG_FLOAT32, 2);
    const opreg_op *add = op_of("add");
    assert_ok(opreg_ops_softmax(ctx, &x, 0, OPREG_NO_DTYPE, &out));
    long before = allocations;
    bool done = opreg_ops_softmax(ctx, &x, 0, OPREG_NO_DTYPE, &out) == OPREG_OK &&
                opreg_op_invoke(ctx, add, (opreg_arg[]){{&x}, {&x}, {&out}}) == OPREG_OK;
    long made = allocations - before;
    ck_assert(done);
    ck_assert_int_eq(made, 0);
}
END_TEST

START_TEST(an_output_or_a_copy_too_large_for_memory_is_an_error) {
    load_kinds();
    opreg_tensor x = TENSOR((double[2]){0}, OPREG_COMPLEX128, 1), re = {0}, im = {0};
    assert_ok(opreg_tensor_broadcast(&x, 1, (int64_t[]){INT64_C(1) << 55}, &x));
    assert_refused(OPREG_OUT_OF_MEMORY,
                   "copy: out: out of memory: complex128[36028797018963968] takes 576460752303423488 bytes",
                   "copy", VALUES(DENSE(x)), VALUES(DENSE(re)));
    assert_fails(opreg_call(ctx, "kinds.parts", VALUES(DENSE(x)), VALUES(DENSE(re), DENSE(im))),
                 OPREG_OUT_OF_MEMORY,
                 "kinds.parts: x: out of memory for 576460752303423488 bytes of scratch space");
    assert_blank(re);
}
END_TEST

#ifdef ALLOCATIONS_CAN_FAIL
/// Makes a call that allocates every kind of output, and frees all of it.
static opreg_status allocate_everything(bool prepare, const opreg_op *op, every_output *all) {
    opreg_tensor x = TENSOR(((float[]){1, 0, -2}), OPREG_FLOAT32, 2);
    x.strides[0] = 2;
    if (!prepare)
        return opreg_op_call(ctx, op, VALUES(DENSE(x)), EVERY_OUTPUT(*all));
    opreg_prepared *prepared;
    OPREG_TRY(opreg_prepare(ctx, op, VALUES(DENSE(x)), NULL, 0, &prepared));
    opreg_status status = opreg_prepared_run(ctx, prepared);
    status = status == OPREG_OK ? opreg_prepared_run(ctx, prepared) : status;
    opreg_prepared_destroy(prepared);
    return status;
}

START_TEST(whichever_allocation_fails_the_outputs_stay_blank_and_nothing_leaks) {
    load_kinds();
    const opreg_op *op = op_of("kinds.outputs");
    long nth = 1;
    for (opreg_status status = OPREG_OUT_OF_MEMORY; status != OPREG_OK; nth++) {
        every_output all = {0};
        long live = live_allocations;
        failing_allocation = allocations + nth;
        status = allocate_everything(_i, op, &all);
        bool reached = allocations >= failing_allocation;
        failing_allocation = 0;
        if (status == OPREG_OK)
            release_every_output(&all);
        opreg_context_trim(ctx);
        long leaked = live_allocations - live;
        assert_fails(status, reached ? OPREG_OUT_OF_MEMORY : OPREG_OK, "out of memory");
        assert_blank(all);
        ck_assert_int_eq(leaked, 0);
    }
    ck_assert_int_gt(nth, 15); // The outputs alone take as many.
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_warm_call_with_its_outputs_supplied_allocates_nothing);
    tcase_add_test(tests, a_warm_call_with_every_kind_of_output_allocates_nothing);
    tcase_add_test(tests, a_warm_typed_call_allocates_nothing);
    tcase_add_test(tests, an_output_or_a_copy_too_large_for_memory_is_an_error);
#ifdef ALLOCATIONS_CAN_FAIL
    tcase_add_loop_test(tests, whichever_allocation_fails_the_outputs_stay_blank_and_nothing_leaks, 0, 2);
#endif
}
