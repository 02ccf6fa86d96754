// A call that is like the one before it is still checked, and run, on its own arguments.
#include "support/describe.h"
#include "support/matrices.h"
#include "ways.h"

static float inputs[8], results[8];
static opreg_tensor x, out;

#define SUM(...) "sum", VALUES(DENSE(x), INTS(__VA_ARGS__)), VALUES(DENSE(out))

/// Sums the rows of [[1, 2], [3, 4]] until nothing about that call is new.
static void repeat(int way) {
    memcpy(inputs, (float[]){1, 2, 3, 4, 5, 6, 7, 8}, sizeof inputs);
    x = TENSOR(inputs, OPREG_FLOAT32, 2, 2);
    out = TENSOR(results, OPREG_FLOAT32, 2);
    for (int round = 0; round < 3; round++) {
        memset(results, 0, sizeof results);
        assert_ok(call_by(way, SUM(-1)));
        assert_tensor(out, "float32[2]{3,7}");
    }
}

START_TEST(a_change_of_one_thing_changes_the_result) {
    repeat(_i);
    assert_ok(call_by(_i, SUM(-2)));
    assert_tensor(out, "float32[2]{4,6}");
    repeat(_i);
    x.offset = 4 * sizeof(float);
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{11,15}");
    repeat(_i);
    x.strides[0] = 4;
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{3,11}");
    repeat(_i);
    x.shape[1] = 1;
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{1,3}");
    repeat(_i);
    out.memory = inputs + 2;
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{3,7}");
    repeat(_i);
    out = (opreg_tensor){0};
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{3,7}");
    opreg_tensor_release(&out);
}
END_TEST

START_TEST(a_change_of_one_thing_makes_the_call_wrong) {
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    repeat(_i);
    x.memory = NULL;
    assert_fails(call_by(_i, SUM(-1)), invalid, "x: it has elements but no memory");
    repeat(_i);
    out.offset = 1;
    assert_fails(call_by(_i, SUM(-1)), invalid, "out: its memory is not aligned");
    repeat(_i);
    out.flags = OPREG_READ_ONLY;
    assert_fails(call_by(_i, SUM(-1)), invalid, "out: it is read-only");
    repeat(_i);
    out.strides[0] = 0;
    assert_fails(call_by(_i, SUM(-1)), invalid, "out: some of its elements share memory");
    repeat(_i);
    x.device = 1;
    assert_fails(call_by(_i, SUM(-1)), invalid, "x: it is on device 1");
    repeat(_i);
    x.dtype = OPREG_INT32;
    assert_fails(call_by(_i, SUM(-1)), OPREG_WRONG_TYPE, "out: its dtype is float32, and the result's int64");
    repeat(_i);
    assert_fails(call_by(_i, SUM(-1, 0)), invalid, "out: its shape is [2], and the result's is []");
    repeat(_i);
    assert_fails(call_by(_i, "sum", VALUES(DENSE(x), INTS(-1), opreg_value_bool(true)), VALUES(DENSE(out))),
                 invalid, "the result's is [2, 1]");
    repeat(_i);
    opreg_context_set_cancelled(ctx, true);
    assert_fails(call_by(_i, SUM(-1)), OPREG_CANCELLED, "cancelled");
}
END_TEST

START_TEST(an_attribute_that_changes_in_the_same_memory_is_read_again) {
    int64_t axis = -1;
    const opreg_value axes = opreg_value_list(OPREG_TAG_INT_LIST, &axis, 1);
    repeat(_i);
    for (int round = 0; round < 3; round++)
        assert_ok(call_by(_i, "sum", VALUES(DENSE(x), axes), VALUES(DENSE(out))));
    axis = 0;
    assert_ok(call_by(_i, "sum", VALUES(DENSE(x), axes), VALUES(DENSE(out))));
    assert_tensor(out, "float32[2]{4,6}");

    load_kinds();
    char mode[] = "linear", seen[1024];
    out = TENSOR(seen, OPREG_UINT8, sizeof seen);
    const opreg_value args[] = {DENSE(x), opreg_named("mode", opreg_value_string(mode))};
    for (int round = 0; round < 3; round++)
        assert_ok(call_by(_i, "kinds.checked", args, 2, VALUES(DENSE(out))));
    mode[0] = 'L';
    assert_fails(call_by(_i, "kinds.checked", args, 2, VALUES(DENSE(out))), OPREG_INVALID_ARGUMENT,
                 "it is 'Linear'");
}
END_TEST

START_TEST(a_matrix_and_its_scalars_are_read_again) {
    opreg_sparse a = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0});
    x = TENSOR(((float[]){1, 10, 100, 1000}), OPREG_FLOAT32, 4);
    out = TENSOR(results, OPREG_FLOAT32, 3);
    opreg_value args[] = {SPARSE(a), DENSE(x), LEFT_OUT, opreg_value_real(1), opreg_value_real(1)};
    assert_ok(opreg_sparse_validate(&a));
    for (int round = 0; round < 3; round++)
        assert_ok(call_by(_i, "spmv", args, 5, VALUES(DENSE(out))));
    args[3] = opreg_value_real(2);
    assert_ok(call_by(_i, "spmv", args, 5, VALUES(DENSE(out))));
    assert_tensor(out, "float32[3]{402,0,60}");
    args[2] = DENSE(out);
    assert_ok(call_by(_i, "spmv", args, 5, VALUES(DENSE(out))));
    assert_tensor(out, "float32[3]{804,0,120}");
    a.flags = 0;
    for (int round = 0; round < 3; round++)
        assert_ok(call_by(_i, "spmv", args, 5, VALUES(DENSE(out))));
    opreg_tensor_set(&a.parts[OPREG_CSR_COLUMNS], 0, opreg_scalar_int(4));
    assert_fails(call_by(_i, "spmv", args, 5, VALUES(DENSE(out))), OPREG_INVALID_ARGUMENT, "columns[0] is 4");
}
END_TEST

static opreg_status sums_to_nine(opreg_context *context, const opreg_tensor *in, opreg_int64_list axis,
                                 bool keepdims, opreg_tensor *to) {
    (void)context, (void)in, (void)axis, (void)keepdims;
    opreg_tensor_set(to, 0, opreg_scalar_int(9));
    return OPREG_OK;
}

START_TEST(a_change_of_providers_is_seen_at_once) {
    static const opreg_kernel kernel = OPREG_KERNEL(sum, "cpu", OPREG_FLOAT32, sums_to_nine);
    repeat(_i);
    assert_ok(opreg_override(registry, "nine", &kernel, 1));
    for (int round = 0; round < 3; round++)
        assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{9,7}");
    assert_ok(opreg_context_pin(ctx, "reference"));
    repeat(_i);
    assert_ok(opreg_context_pin(ctx, NULL));
    assert_ok(call_by(_i, SUM(-1)));
    assert_tensor(out, "float32[2]{9,7}");
    assert_ok(opreg_plugin_enable(registry, "nine", false));
    repeat(_i);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_change_of_one_thing_changes_the_result, 0, WAYS);
    tcase_add_loop_test(tests, a_change_of_one_thing_makes_the_call_wrong, 0, WAYS);
    tcase_add_loop_test(tests, an_attribute_that_changes_in_the_same_memory_is_read_again, 0, WAYS);
    tcase_add_loop_test(tests, a_matrix_and_its_scalars_are_read_again, 0, WAYS);
    tcase_add_loop_test(tests, a_change_of_providers_is_seen_at_once, 0, WAYS);
}
