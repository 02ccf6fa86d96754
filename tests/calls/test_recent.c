// A context that remembers a call answers every other call as a new context would.
#include "support/matrices.h"
#include "ways.h"

enum { MEMORY = 2048 };

/// All that the calls below read and write.
static _Alignas(64) float memory[MEMORY];

typedef struct call {
    const char *op;
    opreg_value args[OPREG_MAX_PARAMS], out;
    int32_t count;
} call;

typedef struct outcome {
    opreg_status status;
    char message[1024];
    unsigned char memory[sizeof memory];
} outcome;

static void renew_context(void) {
    opreg_context_destroy(ctx);
    assert_ok(opreg_context_create(registry, &ctx));
}

static outcome outcome_of(int way, const call *c) {
    for (int i = 0; i < MEMORY; i++)
        memory[i] = (float)(i % 23);
    outcome got = {.status = call_by(way, c->op, c->args, c->count, &c->out, 1)};
    (void)snprintf(got.message, sizeof got.message, "%s", got.status == OPREG_OK ? "" : opreg_last_error());
    memcpy(got.memory, memory, sizeof memory);
    return got;
}

static void assert_alike(const outcome *got, const outcome *wanted, int change) {
    ck_assert_msg(got->status == wanted->status && strcmp(got->message, wanted->message) == 0,
                  "change %d says '%s', and not '%s'", change, got->message, wanted->message);
    ck_assert_msg(memcmp(got->memory, wanted->memory, sizeof memory) == 0, "change %d writes other bytes",
                  change);
}

/// `next` follows `first`, and then itself.
static void assert_unaffected(int way, const call *first, const call *next, int change) {
    renew_context();
    outcome wanted = outcome_of(way, next);
    renew_context();
    assert_ok(outcome_of(way, first).status);
    for (int repeat = 0; repeat < 2; repeat++) {
        outcome got = outcome_of(way, next);
        assert_alike(&got, &wanted, change);
    }
}

START_TEST(a_change_of_any_attribute_reaches_the_kernel) {
    static const char *const ops[] = {"kinds.required", "kinds.optional", "kinds.defaults"};
    const opreg_value choices[][3] = {
        {opreg_value_bool(true), opreg_value_bool(false)},
        {opreg_value_int(7), opreg_value_int(7 + (1 << 30))},
        {opreg_value_int(7), opreg_value_int(7 + (INT64_C(1) << 40))},
        {opreg_value_real(1.5), opreg_value_real(-1.5)},
        {opreg_value_real(0.0), opreg_value_real(-0.0)},
        {opreg_value_real(1), opreg_value_real(-1)},
        {opreg_value_complex(2, 3), opreg_value_complex(2, 4), opreg_value_complex(1, 3)},
        {DTYPE(OPREG_INT8), DTYPE(OPREG_INT16), DTYPE(99)},
        {opreg_value_string("NHWC"), opreg_value_string("NCL")},
        {opreg_value_string("cpu"), opreg_value_integer(OPREG_TAG_PLACE, 9)},
        {opreg_value_string("12345678"), opreg_value_string("123456789"), opreg_value_string("1234567")},
        {INTS(4, 5), INTS(4, 6), INTS(4)},
        {LIST_OF(OPREG_TAG_BOOL_LIST, bool, true, true), LIST_OF(OPREG_TAG_BOOL_LIST, bool, true, false)},
        {INTS(1, 2), INTS(1, 3), INTS(1, 2, 3)},
        {INTS(1), INTS(1 + (INT64_C(1) << 40))},
        {LIST_OF(OPREG_TAG_REAL_LIST, double, 1, 2), LIST_OF(OPREG_TAG_REAL_LIST, double, 1, -2)},
        {LIST_OF(OPREG_TAG_REAL_LIST, double, 1), LIST_OF(OPREG_TAG_REAL_LIST, double, -1)},
        {LIST_OF(OPREG_TAG_STRING_LIST, const char *, "a", "bc"),
         LIST_OF(OPREG_TAG_STRING_LIST, const char *, "ab", "c"),
         LIST_OF(OPREG_TAG_STRING_LIST, const char *, "a", NULL)}};
    load_kinds();
    opreg_tensor text = TENSOR(memory, OPREG_UINT8, 1024);
    call first = {ops[_i], .out = DENSE(text), .count = OPREG_COUNT(choices)};
    for (int i = 0; i < first.count; i++)
        first.args[i] = choices[i][0];
    for (int change = 0; change < first.count * 4; change++) {
        call next = first;
        next.args[change / 4] = change % 4 < 3 ? choices[change / 4][change % 4] : LEFT_OUT;
        assert_unaffected(BY_POSITION, &first, &next, change);
        if (outcome_of(BY_POSITION, &next).status == OPREG_OK)
            assert_unaffected(BY_POSITION, &next, &first, change);
    }
}
END_TEST

enum { TENSOR_CHANGES = 19 };

/// `other` is another tensor of the call.
static opreg_tensor changed(opreg_tensor tensor, const opreg_tensor *other, int change) {
    // clang-format off
    switch (change) {
    case 0:  tensor.dtype = OPREG_INT32; break;
    case 1:  tensor.rank--; break;
    case 2:  tensor.rank = 99; break;
    case 3:  tensor.device = 1; break;
    case 4:  tensor.flags = OPREG_READ_ONLY; break;
    case 5:  tensor.memory = NULL; break;
    case 6:  tensor.offset += 2; break;
    case 7:  tensor.offset += 256; break;
    case 8:  tensor.shape[0]--; break;
    case 9:  tensor.shape[tensor.rank - 1] = -1; break;
    case 10: tensor.strides[0] = 0; break;
    case 11: tensor.strides[0] = -tensor.strides[0]; break;
    case 12: tensor.strides[tensor.rank - 1] = 7; break;
    case 13: tensor.memory = other->memory; break;
    case 14: tensor.memory = (float *)other->memory + 1; break;
    case 15: tensor.memory = (float *)other->memory - 1; break;
    case 16: tensor.memory = (float *)other->memory + opreg_tensor_count(other) - 1; break;
    case 17: tensor.memory = (float *)other->memory - opreg_tensor_count(&tensor) + 1; break;
    default: break;
    }
    // clang-format on
    return tensor;
}

/// Changes each of the tensors that `c` points to, in each way, and beside each other one.
static void assert_tensors_are_checked(int way, const call *c, opreg_tensor *const *tensors, int count) {
    for (int change = 0; change < count * count * TENSOR_CHANGES; change++) {
        opreg_tensor *tensor = tensors[change % count], before = *tensor;
        opreg_tensor after = changed(before, tensors[change / count % count], change / count / count);
        renew_context();
        *tensor = after;
        outcome wanted = outcome_of(way, c);
        renew_context();
        *tensor = before;
        assert_ok(outcome_of(way, c).status);
        *tensor = after;
        outcome got = outcome_of(way, c);
        *tensor = before;
        assert_alike(&got, &wanted, change);
    }
}

static opreg_tensor matrix_at(int slot, int64_t rows, int64_t columns) {
    return TENSOR(memory + 256 * (slot + 1), OPREG_FLOAT32, rows, columns);
}

START_TEST(a_change_of_a_dense_tensor_is_checked) {
    opreg_tensor x = matrix_at(0, 4, 4), y = matrix_at(1, 4, 4), row = matrix_at(2, 1, 4),
                 out = matrix_at(3, 4, 4);
    assert_tensors_are_checked(_i, &(call){"matmul", {DENSE(x), DENSE(y)}, DENSE(out), 2},
                               (opreg_tensor *[]){&x, &y, &out}, 3);
    assert_tensors_are_checked(_i, &(call){"add", {DENSE(x), DENSE(row)}, DENSE(out), 2},
                               (opreg_tensor *[]){&x, &row, &out}, 3);
    assert_tensors_are_checked(_i,
                               &(call){"sum", {DENSE(x), INTS(-2), opreg_value_bool(true)}, DENSE(row), 3},
                               (opreg_tensor *[]){&x, &row}, 2);
    assert_tensors_are_checked(_i, &(call){"softmax", {DENSE(x)}, DENSE(out), 1},
                               (opreg_tensor *[]){&x, &out}, 2);
    x.strides[0] = 1;
    x.strides[1] = 4;
    assert_tensors_are_checked(_i, &(call){"exp", {DENSE(x)}, DENSE(out), 1}, (opreg_tensor *[]){&x, &out},
                               2);
}
END_TEST

START_TEST(a_change_of_a_list_is_checked) {
    opreg_tensor whole = matrix_at(0, 4, 3), pieces[] = {matrix_at(1, 1, 3), matrix_at(2, 3, 3)};
    opreg_tensor *tensors[] = {&whole, &pieces[0], &pieces[1]};
    opreg_tensor_list list = {pieces, 2}, shorter = {pieces, 1}, hollow = {NULL, 2};
    call concat = {"concat", {DENSE_LIST(list)}, DENSE(whole), 1};
    assert_tensors_are_checked(_i, &concat, tensors, 3);
    assert_tensors_are_checked(_i, &(call){"split", {DENSE(whole), INTS(1, 3)}, DENSE_LIST(list), 2}, tensors,
                               3);
    assert_unaffected(_i, &concat, &(call){"concat", {DENSE_LIST(shorter)}, DENSE(whole), 1}, 0);
    assert_unaffected(_i, &concat, &(call){"concat", {DENSE_LIST(hollow)}, DENSE(whole), 1}, 1);
}
END_TEST

START_TEST(sizes_in_a_tensor_are_read_on_every_call) {
    int64_t sizes[] = {1, 3};
    opreg_tensor whole = matrix_at(0, 4, 3), pieces[] = {matrix_at(1, 1, 3), matrix_at(2, 3, 3)};
    opreg_tensor given = TENSOR(sizes, OPREG_INT64, 2);
    opreg_tensor_list list = {pieces, 2};
    call split = {"split", {DENSE(whole), DENSE(given)}, DENSE_LIST(list), 2};
    assert_ok(outcome_of(_i, &split).status);
    sizes[0] = sizes[1] = 2;
    assert_fails(outcome_of(_i, &split).status, OPREG_INVALID_ARGUMENT, "the result's is [2, 3]");
}
END_TEST

START_TEST(a_change_of_a_matrix_is_checked) {
    matrix_memory held = {0};
    opreg_sparse a = example_matrix(CSR, OPREG_INT32, &held);
    opreg_tensor x = TENSOR(memory + 256, OPREG_FLOAT32, 4), out = TENSOR(memory + 512, OPREG_FLOAT32, 3);
    assert_ok(opreg_sparse_validate(&a));
    call spmv = {"spmv", {SPARSE(a), DENSE(x)}, DENSE(out), 2};
    assert_tensors_are_checked(_i, &spmv, (opreg_tensor *[]){&x, &out}, 2);
    opreg_sparse others[] = {a, a, a, a, a, a};
    others[0].format = "coo";
    others[1].format = NULL;
    others[2].shape[1]++;
    others[3].parts[OPREG_CSR_STARTS].shape[0]--;
    others[4].parts[OPREG_CSR_VALUES].memory = out.memory;
    others[5].parts[OPREG_CSR_COLUMNS].memory = (int32_t[]){0, 9, 1};
    others[5].flags = 0;
    for (int change = 0; change < OPREG_COUNT(others); change++)
        assert_unaffected(_i, &spmv, &(call){"spmv", {SPARSE(others[change]), DENSE(x)}, DENSE(out), 2},
                          change);

    a.flags = 0;
    assert_ok(outcome_of(_i, &spmv).status);
    *(int32_t *)opreg_tensor_data(&a.parts[OPREG_CSR_COLUMNS]) = 4;
    assert_fails(outcome_of(_i, &spmv).status, OPREG_INVALID_ARGUMENT, "columns");
}
END_TEST

static int questions, runs;

static opreg_status count_question(opreg_context *c, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                   opreg_tensor *out) {
    (void)c, (void)x, (void)axis, (void)dtype, (void)out;
    questions++;
    return OPREG_OK;
}

static opreg_status count_run(opreg_context *c, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                              opreg_tensor *out) {
    (void)x, (void)dtype, (void)out;
    return ++runs < 100 ? OPREG_OK : opreg_fail(c, OPREG_FAILED, "tired of axis %d", axis);
}

static void count_softmax(void) {
    static const opreg_kernel row = OPREG_KERNEL(softmax, "cpu", OPREG_FLOAT32, count_run,
                                                 .accepts = OPREG_HOOK(softmax, count_question));
    assert_ok(opreg_override(registry, "counter", &row, 1));
}

START_TEST(a_repeated_call_is_resolved_once_wherever_its_tensors_lie) {
    count_softmax();
    for (int i = 0; i < 99; i++) {
        opreg_tensor x = matrix_at(i % 5, 2, 3), out = matrix_at(i % 3, 2, 3);
        assert_ok(call_by(_i, "softmax", VALUES(DENSE(x)), VALUES(DENSE(out))));
    }
    ck_assert_int_eq(runs, 99);
    ck_assert_int_eq(questions, 1);
    opreg_tensor x = matrix_at(0, 2, 3);
    assert_fails(call_by(_i, "softmax", VALUES(DENSE(x)), VALUES(DENSE(x))), OPREG_FAILED,
                 "softmax: tired of axis 1");
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "in the kernel of counter"));
}
END_TEST

START_TEST(a_repeated_call_follows_overrides_pins_and_cancellation) {
    opreg_tensor x = matrix_at(0, 2, 3);
    call softmax = {"softmax", {DENSE(x)}, DENSE(x), 1};
    assert_ok(outcome_of(_i, &softmax).status);
    count_softmax();
    assert_ok(outcome_of(_i, &softmax).status);
    ck_assert_int_eq(runs, 1);
    assert_ok(opreg_context_pin(ctx, "reference"));
    assert_ok(outcome_of(_i, &softmax).status);
    ck_assert_int_eq(runs, 1);
    assert_ok(opreg_context_pin(ctx, NULL));
    assert_ok(outcome_of(_i, &softmax).status);
    ck_assert_int_eq(runs, 2);
    opreg_context_set_cancelled(ctx, true);
    assert_fails(outcome_of(_i, &softmax).status, OPREG_CANCELLED, "cancelled");
    opreg_context_set_cancelled(ctx, false);
    assert_ok(opreg_plugin_enable(registry, "counter", false));
    assert_ok(outcome_of(_i, &softmax).status);
    ck_assert_int_eq(runs, 2);
}
END_TEST

void add_tests(TCase *tests) {
    const TTest *in_each_way[] = {a_change_of_a_dense_tensor_is_checked,
                                  a_change_of_a_list_is_checked,
                                  sizes_in_a_tensor_are_read_on_every_call,
                                  a_change_of_a_matrix_is_checked,
                                  a_repeated_call_is_resolved_once_wherever_its_tensors_lie,
                                  a_repeated_call_follows_overrides_pins_and_cancellation};
    tcase_add_loop_test(tests, a_change_of_any_attribute_reaches_the_kernel, 0, 3);
    for (int i = 0; i < OPREG_COUNT(in_each_way); i++) {
        tcase_add_loop_test(tests, in_each_way[i], BY_POSITION, PREPARED);
        tcase_add_loop_test(tests, in_each_way[i], BY_SLOTS, WAYS);
    }
}
