// Prepared calls: what they keep, rebinding, constants and a kernel's state.
#include "support/describe.h"
#include "support/matrices.h"
#include "ways.h"

#define PAIR(a, b) TENSOR(((float[]){a, b}), OPREG_FLOAT32, 2)

static opreg_prepared *prepared;

static opreg_status rebind(int32_t index, opreg_value value) {
    return opreg_prepared_bind(prepared, index, &value);
}

static const opreg_tensor *first_output(void) {
    opreg_value lent;
    assert_ok(opreg_prepared_output(prepared, 0, &lent));
    ck_assert_int_eq(lent.tag, OPREG_TAG_TENSOR);
    return lent.as.pointer;
}

#define assert_run_gives(wanted)                                                                             \
    do {                                                                                                     \
        assert_ok(opreg_prepared_run(ctx, prepared));                                                        \
        assert_tensor(*first_output(), wanted);                                                              \
    } while (0)

START_TEST(preparing_runs_nothing_and_each_run_reads_the_data_anew) {
    float data[] = {1, 2};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2), out = PAIR(0, 0), mine = out;
    assert_ok(
        opreg_prepare(ctx, op_of("multiply"), VALUES(DENSE(x), DENSE(x)), VALUES(DENSE(out)), &prepared));
    assert_tensor(mine, "float32[2]{0,0}");
    opreg_tensor_release(&x);
    opreg_tensor_release(&out);
    assert_run_gives("float32[2]{1,4}");
    data[1] = 5;
    assert_run_gives("float32[2]{1,25}");
    assert_tensor(mine, "float32[2]{1,25}");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(it_outlives_its_context_and_runs_in_any_of_its_registry) {
    opreg_context *other;
    opreg_registry *foreign;
    opreg_tensor x = TENSOR(((float[]){1, 2, 3, 4}), OPREG_FLOAT32, 2, 2), blank = {0};
    assert_ok(opreg_context_create(registry, &other));
    assert_ok(opreg_prepare(other, op_of("sum"), VALUES(DENSE(x), INTS(0)), VALUES(DENSE(blank)), &prepared));
    opreg_context_destroy(other);
    assert_run_gives("float32[2]{4,6}");
    assert_blank(blank);
    assert_ok(opreg_registry_create(NULL, &foreign));
    assert_ok(opreg_context_create(foreign, &other));
    assert_fails(opreg_prepared_run(other, prepared), OPREG_INVALID_ARGUMENT, "prepared in another registry");
    assert_fails(opreg_prepared_run(NULL, prepared), OPREG_INVALID_ARGUMENT, "ctx is NULL");
    opreg_context_destroy(other);
    opreg_registry_destroy(foreign);
    opreg_prepared_destroy(prepared);
}
END_TEST

static void count_release(void *count) {
    ++*(int *)count;
}

START_TEST(it_holds_counted_storage_until_it_is_rebound_or_destroyed) {
    int released[2] = {0};
    opreg_tensor x[] = {PAIR(1, 2), PAIR(3, 4)};
    for (int i = 0; i < 2; i++)
        assert_ok(opreg_tensor_adopt(&x[i], count_release, &released[i]));
    assert_fails(
        opreg_prepare(ctx, op_of("softmax"), VALUES(DENSE(x[0]), opreg_value_int(5)), NULL, 0, &prepared),
        OPREG_INVALID_ARGUMENT, "axis");
    assert_ok(opreg_prepare(ctx, op_of("add"), VALUES(DENSE(x[0]), DENSE(x[0])), NULL, 0, &prepared));
    opreg_tensor_release(&x[0]);
    assert_ok(rebind(0, DENSE(x[1])));
    ck_assert_int_eq(released[0], 0);
    assert_run_gives("float32[2]{4,6}");
    assert_ok(rebind(1, DENSE(x[1])));
    opreg_tensor_release(&x[1]);
    ck_assert(released[0] == 1 && released[1] == 0);
    opreg_prepared_destroy(prepared);
    ck_assert(released[0] == 1 && released[1] == 1);
}
END_TEST

START_TEST(rebinding_may_bring_overlap_and_take_it_away) {
    float data[] = {1, 2, 4};
    opreg_tensor a = TENSOR(((float[]){1, 1, 0, 1}), OPREG_FLOAT32, 2, 2), x = TENSOR(data, OPREG_FLOAT32, 2);
    opreg_tensor shifted = TENSOR(data + 1, OPREG_FLOAT32, 2), apart = PAIR(0, 0);
    assert_ok(opreg_prepare(ctx, op_of("matmul"), VALUES(DENSE(a), DENSE(x)), NULL, 0, &prepared));
    assert_run_gives("float32[2]{3,2}");
    assert_ok(rebind(2, DENSE(shifted)));
    assert_run_gives("float32[2]{3,2}");
    assert_run_gives("float32[2]{4,3}");
    assert_ok(rebind(2, DENSE(apart)));
    assert_run_gives("float32[2]{5,4}");
    assert_tensor(apart, "float32[2]{5,4}");
    assert_ok(rebind(1, DENSE(*first_output())));
    assert_run_gives("float32[2]{9,4}");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(outputs_that_are_rebound_to_clash_fail_until_they_are_parted) {
    load_kinds();
    opreg_tensor x = TENSOR(((float[]){1, 2, 3, 4}), OPREG_COMPLEX64, 2), re = PAIR(0, 0), im = PAIR(0, 0);
    assert_ok(
        opreg_prepare(ctx, op_of("kinds.parts"), VALUES(DENSE(x)), VALUES(DENSE(re), DENSE(im)), &prepared));
    assert_ok(rebind(1, DENSE(im)));
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(opreg_prepared_run(ctx, prepared), OPREG_INVALID_ARGUMENT,
                     "shares memory with another output");
    assert_ok(rebind(2, DENSE(re)));
    assert_run_gives("float32[2]{1,3}");
    assert_tensor(re, "float32[2]{2,4}");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(lists_are_rebound_whole) {
    opreg_tensor x = TENSOR(((float[]){1, 2, 3, 4}), OPREG_FLOAT32, 4), mine[] = {PAIR(0, 0), PAIR(0, 0)};
    opreg_tensor_list both = {mine, 2}, one = {mine, 1};
    opreg_value lent;
    assert_ok(opreg_prepare(ctx, op_of("split"), VALUES(DENSE(x), INTS(2, 2)), NULL, 0, &prepared));
    assert_ok(opreg_prepared_run(ctx, prepared));
    assert_ok(opreg_prepared_output(prepared, 0, &lent));
    assert_tensor(((const opreg_tensor_list *)lent.as.pointer)->items[1], "float32[2]{3,4}");
    assert_fails(rebind(3, DENSE_LIST(one)), OPREG_INVALID_ARGUMENT,
                 "it has 1 tensors, and the call was prepared for 2");
    assert_ok(rebind(3, DENSE_LIST(both)));
    assert_ok(opreg_prepared_run(ctx, prepared));
    assert_tensor(mine[1], "float32[2]{3,4}");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(a_refused_rebinding_says_why_and_changes_nothing) {
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    opreg_sparse a = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0}), b = a;
    opreg_tensor x = TENSOR(((float[]){1, 10, 100, 1000}), OPREG_FLOAT32, 4), other = x;
    assert_ok(opreg_prepare(ctx, op_of("spmv"), VALUES(SPARSE(a), DENSE(x)), NULL, 0, &prepared));
    other.dtype = OPREG_INT32;
    assert_fails(rebind(1, DENSE(other)), OPREG_WRONG_TYPE,
                 "spmv: x: it is int32, and the call was prepared for float32");
    other = TENSOR(NULL, OPREG_FLOAT32, 4);
    assert_fails(rebind(1, DENSE(other)), invalid, "x: it has elements but no memory");
    other = x;
    other.strides[0] = 0;
    assert_fails(rebind(1, DENSE(other)), invalid, "its strides are [0], and the call was prepared for [1]");
    other = TENSOR(x.memory, OPREG_FLOAT32, 3);
    assert_fails(rebind(1, DENSE(other)), invalid, "its shape is [3], and the call was prepared for [4]");
    assert_fails(rebind(2, DENSE(other)), invalid, "y: it was left out when the call was prepared");
    assert_fails(rebind(3, opreg_value_real(2)), invalid, "alpha: an attribute cannot change");
    other.flags = OPREG_READ_ONLY;
    assert_fails(rebind(5, DENSE(other)), invalid, "out: it is read-only");
    assert_fails(rebind(6, DENSE(x)), invalid, "spmv has no parameter 6");
    assert_fails(rebind(-1, DENSE(x)), invalid, "spmv has no parameter -1");
    assert_fails(rebind(0, DENSE(x)), OPREG_WRONG_TYPE, "a: it takes a value that holds a csr");
    assert_fails(rebind(1, opreg_value_tensor(NULL)), OPREG_WRONG_TYPE, "x: it takes a value that holds");
    assert_fails(opreg_prepared_bind(prepared, 1, NULL), invalid, "value is NULL");
    b.shape[1] = 9;
    assert_fails(rebind(0, SPARSE(b)), invalid, "it is csr [3, 9], and the call was prepared for csr [3, 4]");
    b = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0});
    opreg_tensor_set(&b.parts[OPREG_CSR_COLUMNS], 0, opreg_scalar_int(-1));
    assert_fails(rebind(0, SPARSE(b)), invalid, "columns[0] is -1");
    assert_fails(opreg_prepared_output(prepared, 1, &(opreg_value){0}), invalid, "spmv has no output 1");
    assert_run_gives("float32[3]{201,0,30}");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(indices_that_may_change_are_checked_in_every_run) {
    opreg_sparse a = example_matrix(CSR, OPREG_INT64, &(matrix_memory){0}), marked = a;
    opreg_tensor x = TENSOR(((float[]){1, 10, 100, 1000}), OPREG_FLOAT32, 4);
    marked.flags = OPREG_CONSTANT;
    assert_ok(opreg_prepare(ctx, op_of("spmv"), VALUES(opreg_value_sparse(_i ? &marked : &a), DENSE(x)), NULL,
                            0, &prepared));
    assert_run_gives("float32[3]{201,0,30}");
    if (_i)
        assert_ok(rebind(0, SPARSE(a)));
    opreg_tensor_set(&a.parts[OPREG_CSR_COLUMNS], 2, opreg_scalar_int(3));
    assert_run_gives("float32[3]{201,0,3000}");
    opreg_tensor_set(&a.parts[OPREG_CSR_COLUMNS], 2, opreg_scalar_int(4));
    assert_fails(opreg_prepared_run(ctx, prepared), OPREG_INVALID_ARGUMENT, "spmv: a: columns[2] is 4");
    opreg_prepared_destroy(prepared);
}
END_TEST

START_TEST(an_output_whose_size_depends_on_the_data_is_made_by_each_run) {
    float data[] = {0, 7, 0};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 3);
    assert_ok(opreg_prepare(ctx, op_of("nonzero"), VALUES(DENSE(x)), NULL, 0, &prepared));
    assert_fails(opreg_prepared_output(prepared, 0, &(opreg_value){0}), OPREG_UNAVAILABLE,
                 "only after a run");
    assert_run_gives("int64[1, 1]{1}");
    opreg_tensor kept = *first_output();
    opreg_tensor_retain(&kept);
    assert_fails(rebind(1, DENSE(kept)), OPREG_INVALID_ARGUMENT, "every run allocates it");
    data[0] = 1;
    assert_run_gives("int64[2, 1]{0,1}");
    x = TENSOR((float[3]){0}, OPREG_FLOAT32, 3);
    assert_ok(rebind(0, DENSE(x)));
    assert_run_gives("int64[0, 1]{}");
    opreg_prepared_destroy(prepared);
    assert_tensor(kept, "int64[1, 1]{1}");
    opreg_tensor_release(&kept);
}
END_TEST

START_TEST(a_run_that_fails_takes_away_such_outputs_and_the_next_brings_them_back) {
    load_kinds();
    float data[] = {1, 2};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2);
    assert_ok(opreg_prepare(ctx, op_of("kinds.outputs"), VALUES(DENSE(x)), NULL, 0, &prepared));
    assert_run_gives("float32[]{3}");
    data[0] = NAN;
    assert_fails(opreg_prepared_run(ctx, prepared), OPREG_FAILED, "x holds a NaN");
    for (int32_t i = 0; i < 5; i++)
        assert_fails(opreg_prepared_output(prepared, i, &(opreg_value){0}), OPREG_UNAVAILABLE,
                     "only after a run");
    data[0] = 5;
    assert_run_gives("float32[]{7}");
    opreg_prepared_destroy(prepared);
}
END_TEST

static int packings, releases;
static bool packing_fails;

static void free_packed(void *state) {
    releases++;
    free(state);
}

/// Keeps a constant x2[0], times 100 so that a result shows whether the state was used.
static opreg_status pack(opreg_context *context, const opreg_tensor *x1, const opreg_tensor *x2,
                         opreg_tensor *out) {
    (void)x1, (void)out;
    ck_assert_ptr_null(context->state);
    packings++;
    double *state = x2->flags & OPREG_CONSTANT ? malloc(sizeof *state) : NULL;
    if (state) {
        *state = 100 * opreg_tensor_get(x2, 0).real;
        opreg_keep(context, state, free_packed);
    }
    return packing_fails ? opreg_fail(context, OPREG_UNAVAILABLE, "no packing today") : OPREG_OK;
}

static opreg_status add_packed(opreg_context *context, const opreg_tensor *x1, const opreg_tensor *x2,
                               opreg_tensor *out) {
    const double *state = context->state;
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        opreg_tensor_set(out, i,
                         opreg_scalar_real(opreg_tensor_get(x1, i).real +
                                           (state ? *state : opreg_tensor_get(x2, i).real)));
    return OPREG_OK;
}

static void make_add_pack(void) {
    static const opreg_kernel kernel =
        OPREG_KERNEL(add, "cpu", OPREG_FLOAT32, add_packed, .prepare = OPREG_HOOK(add, pack));
    assert_ok(opreg_override(registry, "packer", &kernel, 1));
}

START_TEST(state_lasts_until_a_constant_is_rebound) {
    make_add_pack();
    opreg_tensor x = PAIR(1, 2), other = PAIR(3, 4), weights = PAIR(5, 5), newer = PAIR(6, 6),
                 out = PAIR(0, 0);
    weights.flags = newer.flags = OPREG_CONSTANT;
    weights.strides[0] = newer.strides[0] = _i; // With 0, the hook and the kernel get a copy.
    assert_ok(opreg_prepare(ctx, op_of("add"), VALUES(DENSE(x), DENSE(weights)), NULL, 0, &prepared));
    ck_assert_int_eq(packings, 1);
    assert_run_gives("float32[2]{501,502}");
    assert_ok(opreg_ops_add(ctx, &x, &weights, &out));
    assert_tensor(out, "float32[2]{6,7}");
    assert_ok(rebind(0, DENSE(other)));
    assert_run_gives("float32[2]{503,504}");
    ck_assert(packings == 1 && releases == 0);
    assert_ok(rebind(1, DENSE(newer)));
    assert_run_gives("float32[2]{603,604}");
    ck_assert(packings == 2 && releases == 1);
    newer.flags = 0;
    assert_ok(rebind(1, DENSE(newer)));
    assert_run_gives("float32[2]{9,10}");
    assert_ok(rebind(1, DENSE(weights)));
    assert_run_gives("float32[2]{503,504}");
    opreg_prepared_destroy(prepared);
    ck_assert(packings == 4 && releases == 3);
}
END_TEST

START_TEST(a_hook_that_fails_leaves_no_state_and_is_tried_again) {
    make_add_pack();
    opreg_tensor x = PAIR(1, 2);
    x.flags = OPREG_CONSTANT;
    packing_fails = true;
    assert_fails(opreg_prepare(ctx, op_of("add"), VALUES(DENSE(x), DENSE(x)), NULL, 0, &prepared),
                 OPREG_UNAVAILABLE, "add: no packing today");
    ck_assert(!prepared && releases == 1);
    packing_fails = false;
    assert_ok(opreg_prepare(ctx, op_of("add"), VALUES(DENSE(x), DENSE(x)), NULL, 0, &prepared));
    assert_ok(rebind(1, DENSE(x)));
    packing_fails = true;
    assert_fails(opreg_prepared_run(ctx, prepared), OPREG_UNAVAILABLE, "no packing today");
    packing_fails = false;
    assert_run_gives("float32[2]{101,102}");
    opreg_prepared_destroy(prepared);
    ck_assert(packings == 4 && releases == 4);
}
END_TEST

START_TEST(it_keeps_its_kernel_whatever_becomes_of_the_provider) {
    make_add_pack();
    opreg_tensor x = PAIR(1, 2);
    x.flags = OPREG_CONSTANT;
    assert_ok(opreg_prepare(ctx, op_of("add"), VALUES(DENSE(x), DENSE(x)), NULL, 0, &prepared));
    assert_ok(opreg_plugin_enable(registry, "packer", false));
    assert_run_gives("float32[2]{101,102}");
    assert_ok(opreg_context_pin(ctx, "reference"));
    assert_ok(rebind(1, DENSE(x)));
    assert_run_gives("float32[2]{101,102}");
    ck_assert_str_eq(opreg_prepared_provider(prepared), "packer");
    opreg_prepared_destroy(prepared);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, preparing_runs_nothing_and_each_run_reads_the_data_anew);
    tcase_add_test(tests, it_outlives_its_context_and_runs_in_any_of_its_registry);
    tcase_add_test(tests, it_holds_counted_storage_until_it_is_rebound_or_destroyed);
    tcase_add_test(tests, rebinding_may_bring_overlap_and_take_it_away);
    tcase_add_test(tests, outputs_that_are_rebound_to_clash_fail_until_they_are_parted);
    tcase_add_test(tests, lists_are_rebound_whole);
    tcase_add_test(tests, a_refused_rebinding_says_why_and_changes_nothing);
    tcase_add_loop_test(tests, indices_that_may_change_are_checked_in_every_run, 0, 2);
    tcase_add_test(tests, an_output_whose_size_depends_on_the_data_is_made_by_each_run);
    tcase_add_test(tests, a_run_that_fails_takes_away_such_outputs_and_the_next_brings_them_back);
    tcase_add_loop_test(tests, state_lasts_until_a_constant_is_rebound, 0, 2);
    tcase_add_test(tests, a_hook_that_fails_leaves_no_state_and_is_tried_again);
    tcase_add_test(tests, it_keeps_its_kernel_whatever_becomes_of_the_provider);
}
