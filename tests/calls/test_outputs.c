// Outputs of every kind: blank, supplied, inferred, and after a failure.
#include "kinds.h"

#include "every_output.h"
#include "support/describe.h"

static void assert_results(const every_output *all, const char *diagonal_format) {
    assert_tensor(all->total, "int64[]{7}");
    assert_tensor(all->positives, "int32[2]{4,5}");
    ck_assert_int_eq(all->singles.count, 3);
    assert_tensor(all->singles.items[0], "int32[]{4}");
    assert_tensor(all->singles.items[1], "int32[]{-2}");
    assert_tensor(all->singles.items[2], "int32[]{5}");
    ck_assert_str_eq(all->diagonal.format, diagonal_format);
    ck_assert(all->diagonal.shape[0] == 3 && all->diagonal.shape[1] == 3);
    assert_tensor(all->diagonal.parts[0], "int32[3]{4,-2,5}");
    assert_tensor(all->diagonal.parts[1], "int64[3]{0,1,2}");
    assert_tensor(all->diagonal.parts[2],
                  diagonal_format[1] == 's' ? "int64[4]{0,1,2,3}" : "int64[3]{0,1,2}");
    ck_assert_int_eq(all->blocks.count, 3);
    ck_assert_str_eq(all->blocks.items[2].format, "coo");
    assert_tensor(all->blocks.items[2].parts[0], "int32[1]{5}");
}

#define VECTOR(...) TENSOR(((int32_t[]){__VA_ARGS__}), OPREG_INT32, 3)

START_TEST(blank_outputs_are_allocated) {
    load_kinds();
    opreg_tensor x = VECTOR(4, -2, 5);
    every_output all = {0};
    assert_ok(_i == WAYS ? opreg_ops_kinds_outputs(ctx, &x, NULL, &all.total, &all.positives, &all.singles,
                                                   &all.diagonal, &all.blocks)
                         : call_by(_i, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_results(&all, "csr");
    ck_assert(all.positives.storage && all.positives.flags == 0 && all.diagonal.parts[1].flags == 0);
    ck_assert_uint_eq((uintptr_t)opreg_tensor_data(&all.positives) % OPREG_ALIGNMENT, 0);
    release_every_output(&all);
    assert_blank(all);
}
END_TEST

START_TEST(supplied_outputs_are_written_where_they_are) {
    load_kinds();
    opreg_tensor other = VECTOR(1, 1, 0), x = VECTOR(4, -2, 5);
    every_output all = {0};
    assert_ok(opreg_call(ctx, "kinds.outputs", VALUES(DENSE(other)), EVERY_OUTPUT(all)));
    every_output before = all;
    assert_ok(call_by(_i, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_results(&before, "csr");
    ck_assert_mem_eq(&all, &before, sizeof all);
    release_every_output(&all);
}
END_TEST

START_TEST(a_blank_matrix_may_name_its_format) {
    load_kinds();
    opreg_tensor x = VECTOR(4, -2, 5);
    every_output all = {.diagonal.format = "ell"};
    assert_refused(OPREG_WRONG_TYPE, "diagonal: its format is ell, and must be one of csr, coo",
                   "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all));
    all.diagonal.format = "coo";
    assert_ok(call_by(_i, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_results(&all, "coo");
    release_every_output(&all);
}
END_TEST

START_TEST(a_list_may_have_blank_items_among_supplied_ones) {
    opreg_tensor x = VECTOR(4, -2, 5), items[] = {{0}, TENSOR((int32_t[3]){0}, OPREG_INT32, 2)};
    items[1].strides[0] = 2;
    opreg_tensor_list pieces = {items, 2};
    assert_ok(call_by(_i, "split", VALUES(DENSE(x), INTS(1, 2)), VALUES(DENSE_LIST(pieces))));
    assert_tensor(items[0], "int32[1]{4}");
    assert_tensor(items[1], "int32[2]{-2,5}");
    ck_assert(pieces.items == items && items[0].storage && !items[1].storage && items[1].strides[0] == 2);
    opreg_tensor_release(&items[0]);
}
END_TEST

START_TEST(outputs_may_be_empty) {
    load_kinds();
    opreg_tensor x = TENSOR(NULL, OPREG_FLOAT32, 0), index = TENSOR(NULL, OPREG_INT32, 0);
    every_output all = {0};
    assert_ok(call_by(_i, "kinds.outputs", VALUES(DENSE(x), DENSE(index)), EVERY_OUTPUT(all)));
    assert_tensor(all.total, "float32[]{0}");
    assert_tensor(all.positives, "float32[0]{}");
    assert_tensor(all.diagonal.parts[OPREG_CSR_STARTS], "int32[1]{0}");
    ck_assert(all.singles.count == 0 && all.blocks.count == 0);
    release_every_output(&all);
}
END_TEST

START_TEST(blank_outputs_stay_blank_when_the_kernel_fails) {
    load_kinds();
    opreg_tensor x = TENSOR(((float[]){1, NAN}), OPREG_FLOAT32, 2);
    every_output all = {0};
    assert_refused(OPREG_FAILED, "kinds.outputs: x holds a NaN", "kinds.outputs", VALUES(DENSE(x)),
                   EVERY_OUTPUT(all));
    assert_blank(all);
}
END_TEST

START_TEST(a_supplied_output_must_have_the_size_that_the_data_gives) {
    load_kinds();
    opreg_tensor x = VECTOR(4, -2, 5), spare[2] = {{0}};
    every_output all = {.positives = VECTOR(0, 0, 0)};
    assert_refused(OPREG_INVALID_ARGUMENT,
                   "the result is int32[2], and the output that was supplied is int32[3]", "kinds.outputs",
                   VALUES(DENSE(x)), EVERY_OUTPUT(all));
    assert_tensor(all.positives, "int32[3]{0,0,0}");
    all = (every_output){.singles = {spare, 2}};
    assert_refused(OPREG_INVALID_ARGUMENT, "singles: it has 2 items, and the result has 3", "kinds.outputs",
                   VALUES(DENSE(x)), EVERY_OUTPUT(all));
    assert_blank(all.total);
}
END_TEST

START_TEST(an_output_that_is_half_blank_is_refused) {
    load_kinds();
    opreg_tensor x = VECTOR(4, -2, 5);
    every_output all = {.total.memory = &x};
    assert_refused(OPREG_INVALID_ARGUMENT, "total: it has memory but no dtype", "kinds.outputs",
                   VALUES(DENSE(x)), EVERY_OUTPUT(all));
    all = (every_output){.diagonal.parts[OPREG_CSR_STARTS] = TENSOR((int64_t[4]){0}, OPREG_INT64, 4)};
    assert_refused(OPREG_INVALID_ARGUMENT, "diagonal: its values are blank, but part 2 has memory",
                   "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all));
}
END_TEST

START_TEST(a_matrix_that_is_written_is_no_longer_marked_valid) {
    load_kinds();
    opreg_tensor x = VECTOR(4, -2, 5);
    every_output all = {0};
    assert_ok(opreg_call(ctx, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_ok(opreg_sparse_validate(&all.diagonal));
    assert_ok(call_by(_i, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    ck_assert_uint_eq(all.diagonal.flags, 0);
    all.diagonal.parts[OPREG_CSR_STARTS].flags = OPREG_READ_ONLY;
    assert_refused(OPREG_INVALID_ARGUMENT, "diagonal: it is read-only", "kinds.outputs", VALUES(DENSE(x)),
                   EVERY_OUTPUT(all));
    release_every_output(&all);
}
END_TEST

/// Its `user` is the dtype and the two sizes to allocate, or NULL for nothing.
static opreg_status careless_nonzero(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    const int64_t *wish = opreg_user_data(context);
    (void)x;
    return wish ? opreg_allocate_output(context, (opreg_dtype)wish[0], 2, wish + 1, out) : OPREG_OK;
}

START_TEST(a_kernel_must_allocate_what_is_declared) {
    static int64_t wrong_dtype[] = {OPREG_INT32, 2, 1}, wrong_size[] = {OPREG_INT64, 2, 5};
    static const struct {
        void *wish;
        const char *words;
    } cases[] = {
        {NULL, "nonzero: out: the kernel of careless did not call opreg_allocate_output"},
        {wrong_dtype, "the kernel allocates int32[2, 1] for an output that is declared int64[-1, 1]"},
        {wrong_size, "the kernel allocates int64[2, 5] for an output that is declared int64[-1, 1]"}};
    const opreg_kernel kernel =
        OPREG_KERNEL(nonzero, "cpu", OPREG_INT32, careless_nonzero, .user = cases[_i].wish);
    assert_ok(opreg_override(registry, "careless", &kernel, 1));
    opreg_tensor x = VECTOR(4, 0, 5), out = {0};
    assert_refused(OPREG_FAILED, cases[_i].words, "nonzero", VALUES(DENSE(x)), VALUES(DENSE(out)));
    assert_blank(out);
}
END_TEST

static opreg_status forgets_a_part(opreg_context *context, const opreg_tensor *x, const opreg_tensor *index,
                                   opreg_tensor *total, opreg_tensor *positives, opreg_tensor_list *singles,
                                   opreg_sparse *diagonal, opreg_sparse_list *blocks) {
    OPREG_TRY(opreg_ops_kinds_outputs(context, x, index, total, positives, singles, diagonal, blocks));
    if (opreg_tensor_get(x, 0).integer == 0)
        context->host->release(&diagonal->parts[OPREG_CSR_STARTS]);
    return OPREG_OK;
}

START_TEST(a_kernel_may_pass_on_its_blank_outputs_but_a_matrix_must_be_whole) {
    static const opreg_kernel kernel = OPREG_KERNEL(kinds_outputs, "cpu", OPREG_INT32, forgets_a_part);
    load_kinds();
    assert_ok(opreg_override(registry, "careless", &kernel, 1));
    opreg_tensor x = VECTOR(4, -2, 5), zeros = VECTOR(0, 0, 0);
    every_output all = {0};
    assert_ok(call_by(_i, "kinds.outputs", VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_results(&all, "csr");
    release_every_output(&all);
    assert_fails(
        call_by(_i, "kinds.outputs", VALUES(DENSE(zeros)), EVERY_OUTPUT(all)), OPREG_FAILED,
        "diagonal: the kernel of careless left it malformed: the part that holds its row starts is blank");
    assert_blank(all);
}
END_TEST

START_TEST(inference_gives_dtypes_and_shapes_without_memory) {
    load_kinds();
    opreg_tensor x = TENSOR(NULL, OPREG_INT32, 3);
    every_output all = {0};
    assert_ok(opreg_op_infer(ctx, op_of("kinds.outputs"), VALUES(DENSE(x)), EVERY_OUTPUT(all)));
    assert_tensor(all.total, "int64[]");
    assert_tensor(all.positives, "int32[-1]");
    ck_assert(all.singles.count == 3 && all.blocks.count == 3 && all.positives.flags == 0);
    assert_tensor(all.singles.items[2], "int32[]");
    ck_assert(strcmp(all.diagonal.format, "csr") == 0 && all.diagonal.shape[1] == 3);
    ck_assert(all.diagonal.parts[0].dtype == OPREG_INT32 && all.diagonal.parts[1].dtype == OPREG_INT64);
    release_every_output(&all);
}
END_TEST

START_TEST(an_inferred_output_feeds_the_next_inference_and_with_memory_a_call) {
    opreg_tensor a = TENSOR(NULL, OPREG_INT8, 5, 1, 1000000, 7), b = TENSOR(NULL, OPREG_INT8, 2, 7, 3000000);
    opreg_tensor product = {0}, sum = {0};
    assert_ok(opreg_op_infer(ctx, op_of("matmul"), VALUES(DENSE(a), DENSE(b)), VALUES(DENSE(product))));
    assert_tensor(product, "int8[5, 2, 1000000, 3000000]");
    assert_ok(opreg_op_infer(ctx, op_of("sum"), VALUES(DENSE(product), INTS(0, -1, -2)), VALUES(DENSE(sum))));
    assert_tensor(sum, "int64[2]");
    opreg_tensor x = TENSOR(((int64_t[]){1, 2}), OPREG_INT64, 2);
    sum.memory = (int64_t[2]){0};
    assert_ok(opreg_ops_add(ctx, &x, &x, &sum));
    assert_tensor(sum, "int64[2]{2,4}");
}
END_TEST

static opreg_status integer_exp(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    return opreg_fail(context, OPREG_FAILED, "inference runs no kernel");
}

START_TEST(inference_checks_as_a_call_does) {
    opreg_tensor x = TENSOR(NULL, OPREG_INT32, 2, 3), wrong = TENSOR(NULL, OPREG_INT32, 2, 2), out = {0};
    assert_fails(opreg_op_infer(ctx, op_of("matmul"), VALUES(DENSE(x), DENSE(x)), VALUES(DENSE(out))),
                 OPREG_INVALID_ARGUMENT, "the inner sizes differ");
    assert_fails(opreg_op_infer(ctx, op_of("copy"), VALUES(DENSE(x)), VALUES(DENSE(wrong))),
                 OPREG_INVALID_ARGUMENT, "its shape is [2, 2], and the result's is [2, 3]");
    assert_fails(opreg_op_infer(ctx, op_of("exp"), VALUES(DENSE(x)), VALUES(DENSE(out))), OPREG_NO_KERNEL,
                 "no kernel for exp on cpu with int32");
    opreg_sparse a = {"acme.blocks", .shape = {2, 2}, .parts = {TENSOR(NULL, OPREG_FLOAT32, 1), x}};
    opreg_tensor vector = TENSOR(NULL, OPREG_FLOAT32, 2);
    assert_fails(opreg_op_infer(ctx, op_of("spmv"), VALUES(SPARSE(a), DENSE(vector)), VALUES(DENSE(out))),
                 OPREG_NO_KERNEL, "in the format acme.blocks");
    assert_blank(out);
    static const opreg_kernel kernel = OPREG_KERNEL(exp, "cpu", OPREG_INT32, integer_exp);
    assert_ok(opreg_override(registry, "more", &kernel, 1));
    assert_ok(opreg_op_infer(ctx, op_of("exp"), VALUES(DENSE(x)), VALUES(DENSE(out))));
    assert_tensor(out, "int32[2, 3]");
}
END_TEST

START_TEST(inference_of_a_declared_dtype_needs_no_kernel) {
    assert_ok(opreg_plugin_enable(registry, "cpu", false));
    assert_ok(opreg_plugin_enable(registry, "reference", false));
    opreg_tensor x = TENSOR(NULL, OPREG_FLOAT32, 4), out = {0};
    assert_ok(opreg_op_infer(ctx, op_of("astype"), VALUES(DENSE(x), DTYPE(OPREG_BOOL)), VALUES(DENSE(out))));
    assert_tensor(out, "bool[4]");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, blank_outputs_are_allocated, 0, WAYS + 1);
    tcase_add_loop_test(tests, supplied_outputs_are_written_where_they_are, 0, WAYS);
    tcase_add_loop_test(tests, a_blank_matrix_may_name_its_format, 0, WAYS);
    tcase_add_loop_test(tests, a_list_may_have_blank_items_among_supplied_ones, 0, WAYS);
    tcase_add_loop_test(tests, outputs_may_be_empty, 0, WAYS);
    tcase_add_test(tests, blank_outputs_stay_blank_when_the_kernel_fails);
    tcase_add_test(tests, a_supplied_output_must_have_the_size_that_the_data_gives);
    tcase_add_test(tests, an_output_that_is_half_blank_is_refused);
    tcase_add_loop_test(tests, a_matrix_that_is_written_is_no_longer_marked_valid, 0, WAYS);
    tcase_add_loop_test(tests, a_kernel_must_allocate_what_is_declared, 0, 3);
    tcase_add_loop_test(tests, a_kernel_may_pass_on_its_blank_outputs_but_a_matrix_must_be_whole, 0, WAYS);
    tcase_add_test(tests, inference_gives_dtypes_and_shapes_without_memory);
    tcase_add_test(tests, an_inferred_output_feeds_the_next_inference_and_with_memory_a_call);
    tcase_add_test(tests, inference_checks_as_a_call_does);
    tcase_add_test(tests, inference_of_a_declared_dtype_needs_no_kernel);
}
