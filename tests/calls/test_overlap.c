// Strides that a kernel does not take, and outputs that share memory with inputs or with each other.
#include "support/describe.h"
#include "ways.h"

static opreg_tensor given_x, given_out;
static int64_t given_flat;

/// Negates with whatever strides it gets, one element after another.
static opreg_status negate(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    given_x = *x;
    given_out = *out;
    given_flat = context->flat;
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        opreg_tensor_set(out, i, opreg_scalar_real(-opreg_tensor_get(x, i).real));
    return opreg_tensor_get(out, 0).real == -99 ? OPREG_FAILED : OPREG_OK;
}

static void make_exp_negate(uint32_t flags) {
    const opreg_kernel kernel = OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, negate, .flags = flags);
    assert_ok(opreg_override(registry, "test", &kernel, 1));
}

static opreg_tensor transposed(opreg_tensor matrix) {
    assert_ok(opreg_tensor_permute(&matrix, (int32_t[]){1, 0}, &matrix));
    return matrix;
}

START_TEST(a_kernel_without_strides_gets_contiguous_copies) {
    make_exp_negate(0);
    float results[7] = {[6] = 9};
    opreg_tensor x = transposed(TENSOR(((float[]){1, 2, 3, 4, 5, 6}), OPREG_FLOAT32, 3, 2));
    opreg_tensor memory = TENSOR(results, OPREG_FLOAT32, 7), out = TENSOR(results, OPREG_FLOAT32, 2, 3);
    assert_ok(opreg_tensor_slice(&out, 1, INT64_MAX, INT64_MIN, -1, &out));
    const opreg_tensor x_before = x, out_before = out;
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    ck_assert(opreg_tensor_is_contiguous(&given_x) && opreg_tensor_is_contiguous(&given_out));
    ck_assert_int_eq(given_flat, 6);
    assert_tensor(memory, "float32[7]{-5,-3,-1,-6,-4,-2,9}");
    ck_assert_mem_eq(&x, &x_before, sizeof x);
    ck_assert_mem_eq(&out, &out_before, sizeof out);
}
END_TEST

START_TEST(copies_are_right_for_elements_of_every_size) {
    load_kinds();
    static const opreg_dtype dtypes[] = {OPREG_INT8, OPREG_INT16, OPREG_INT32, OPREG_INT64};
    opreg_tensor x = TENSOR(NULL, OPREG_FLOAT32, 0), ids = TENSOR(NULL, OPREG_INT64, 0), text = {0};
    opreg_tensor items[] = {TENSOR((int64_t[4]){0}, dtypes[_i], 2, 2), {0}};
    for (int i = 0; i < 4; i++)
        opreg_tensor_set(items, i, opreg_scalar_int(-i));
    assert_ok(opreg_tensor_slice(items, 0, 1, 2, 1, &items[1]));
    assert_ok(opreg_tensor_broadcast(&items[1], 2, (int64_t[]){2, 2}, &items[1]));
    items[0] = transposed(items[0]);
    opreg_tensor_list one = {&x, 1}, views = {items, 2};
    assert_ok(
        opreg_call(ctx, "kinds.dense",
                   VALUES(DENSE(x), DENSE(ids), DENSE_LIST(one), opreg_named("perhaps", DENSE_LIST(views))),
                   VALUES(DENSE(text))));
    ck_assert(strstr(text.memory, "[2, 2]{0,-2,-1,-3} int") && strstr(text.memory, "[2, 2]{-2,-3,-2,-3} )"));
    ck_assert_int_eq(items[1].strides[0], 0);
    opreg_tensor_release(&text);
}
END_TEST

START_TEST(a_strided_kernel_gets_the_callers_memory) {
    make_exp_negate(OPREG_STRIDED);
    opreg_tensor x = transposed(TENSOR(((float[]){1, 2, 3, 4}), OPREG_FLOAT32, 2, 2));
    opreg_tensor out = transposed(TENSOR((float[4]){0}, OPREG_FLOAT32, 2, 2));
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(out))));
    ck_assert(given_x.memory == x.memory && given_out.memory == out.memory && given_flat == 0);
    assert_tensor(out, "float32[2, 2]{-1,-3,-2,-4}");
}
END_TEST

START_TEST(an_output_that_is_its_input_works_in_place) {
    make_exp_negate(OPREG_STRIDED);
    opreg_tensor x = TENSOR(((float[]){1, 2, 3, 4}), OPREG_FLOAT32, 2, 2), turned = transposed(x);
    assert_ok(call_by(_i, "exp", VALUES(DENSE(x)), VALUES(DENSE(x))));
    ck_assert(given_x.memory == x.memory && given_out.memory == x.memory && given_flat == 4);
    assert_tensor(x, "float32[2, 2]{-1,-2,-3,-4}");
    assert_ok(call_by(_i, "exp", VALUES(DENSE(turned)), VALUES(DENSE(turned))));
    ck_assert_ptr_eq(given_out.memory, x.memory);
    assert_tensor(x, "float32[2, 2]{1,2,3,4}");
}
END_TEST

START_TEST(an_output_that_was_written_elsewhere_is_unchanged_by_a_failure) {
    make_exp_negate(OPREG_STRIDED);
    float data[] = {99, 1, 2};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2), out = TENSOR(data + 1, OPREG_FLOAT32, 2);
    assert_refused(OPREG_FAILED, "exp: failed", "exp", VALUES(DENSE(x)), VALUES(DENSE(out)));
    assert_tensor(out, "float32[2]{1,2}");
}
END_TEST

enum { CELLS = 12, LENGTH = 4 };

/// The views of LENGTH elements among CELLS, by number: each start with each step from -2 to 2.
static bool nth_view(int32_t *cells, int number, opreg_tensor *view) {
    int64_t start = number / 5, step = number % 5 - 2, last = start + (LENGTH - 1) * step;
    *view = TENSOR(cells, OPREG_INT32, LENGTH);
    view->offset = start * (int64_t)sizeof *cells;
    view->strides[0] = step;
    return last >= 0 && last < CELLS;
}

static int64_t cell_of(const opreg_tensor *view, int i) {
    return view->offset / (int64_t)sizeof(int32_t) + i * view->strides[0];
}

START_TEST(any_three_views_of_one_array_give_the_right_answer_or_an_error) {
    const opreg_op *subtract = op_of("subtract");
    int32_t cells[CELLS], wanted[CELLS];
    int calls = 0;
    assert_ok(opreg_context_pin(ctx, _i == 2 ? "reference" : NULL));
    for (int n = 0; n < 125 * CELLS * CELLS * CELLS; n++) {
        opreg_tensor a, b, out;
        if (!nth_view(cells, n % (5 * CELLS), &a) || !nth_view(cells, n / (5 * CELLS) % (5 * CELLS), &b) ||
            !nth_view(cells, n / (25 * CELLS * CELLS), &out))
            continue;
        for (int i = 0; i < CELLS; i++)
            cells[i] = wanted[i] = 1 << i;
        for (int i = 0; out.strides[0] != 0 && i < LENGTH; i++)
            wanted[cell_of(&out, i)] = cells[cell_of(&a, i)] - cells[cell_of(&b, i)];
        opreg_prepared *prepared = NULL;
        opreg_status status =
            _i == 1 ? opreg_prepare(ctx, subtract, VALUES(DENSE(a), DENSE(b)), VALUES(DENSE(out)), &prepared)
                    : opreg_ops_subtract(ctx, &a, &b, &out);
        if (prepared)
            status = opreg_prepared_run(ctx, prepared);
        opreg_prepared_destroy(prepared);
        if (status != (out.strides[0] ? OPREG_OK : OPREG_INVALID_ARGUMENT) ||
            memcmp(cells, wanted, sizeof cells) != 0)
            ck_abort_msg("case %d gave '%s', or other cells", n, opreg_status_name(status));
        calls++;
    }
    ck_assert_int_eq(calls, 42 * 42 * 42); // 12 + 2 * 9 + 2 * 6 views.
}
END_TEST

START_TEST(an_operation_that_cannot_work_in_place_still_gives_the_right_answer) {
    opreg_tensor a = TENSOR(((float[]){1, 2, 3, 4}), OPREG_FLOAT32, 2, 2), turned = transposed(a);
    assert_ok(call_by(_i, "matmul", VALUES(DENSE(a), DENSE(a)), VALUES(DENSE(a))));
    assert_tensor(a, "float32[2, 2]{7,10,15,22}");
    assert_ok(call_by(_i, "copy", VALUES(DENSE(turned)), VALUES(DENSE(a))));
    assert_tensor(a, "float32[2, 2]{7,15,10,22}");
    opreg_tensor row = TENSOR(a.memory, OPREG_FLOAT32, 2);
    assert_ok(call_by(_i, "subtract", VALUES(DENSE(a), DENSE(row)), VALUES(DENSE(a))));
    assert_tensor(a, "float32[2, 2]{0,0,3,7}");
}
END_TEST

START_TEST(an_output_may_overlap_an_input_of_another_dtype) {
    int64_t memory[3];
    opreg_tensor narrow = TENSOR(memcpy(memory, (int8_t[]){1, -2, 3}, 3), OPREG_INT8, 3);
    opreg_tensor wide = TENSOR(memory, OPREG_INT64, 3);
    assert_ok(call_by(_i, "astype", VALUES(DENSE(narrow), DTYPE(OPREG_INT64)), VALUES(DENSE(wide))));
    assert_tensor(wide, "int64[3]{1,-2,3}");
}
END_TEST

START_TEST(a_comparison_may_write_anywhere_near_its_inputs) {
    enum { COUNT = 4, BYTES = COUNT * sizeof(int32_t), ROOM = 4 * BYTES };
    for (int start = 0; start + COUNT <= ROOM; start++) {
        int32_t memory[4 * COUNT] = {[COUNT] = 1, 5, -2, 7, 2, 5, -3, 8};
        opreg_tensor x1 = TENSOR(memory + COUNT, OPREG_INT32, COUNT),
                     x2 = TENSOR(&memory[COUNT + COUNT], OPREG_INT32, COUNT),
                     out = TENSOR((char *)memory + start, OPREG_BOOL, COUNT);
        assert_ok(call_by(_i, "less", VALUES(DENSE(x1), DENSE(x2)), VALUES(DENSE(out))));
        ck_assert_mem_eq(out.memory, ((bool[]){true, false, false, true}), COUNT);
    }
}
END_TEST

START_TEST(a_real_part_may_be_written_anywhere_near_its_number) {
    for (int start = 0; start < 10; start++) {
        double memory[12] = {[3] = 1, 2, 3, 4, 5, 6};
        opreg_tensor x = TENSOR(memory + 3, OPREG_COMPLEX128, 3),
                     out = TENSOR(memory + start, OPREG_FLOAT64, 3);
        assert_ok(call_by(_i, "real", VALUES(DENSE(x)), VALUES(DENSE(out))));
        assert_tensor(out, "float64[3]{1,3,5}");
    }
}
END_TEST

START_TEST(an_output_of_another_dtype_is_checked_like_any) {
    double memory[4] = {0};
    opreg_tensor x = TENSOR((double[4]){0}, OPREG_COMPLEX128, 2), out = TENSOR(memory, OPREG_COMPLEX128, 2);
    assert_refused(OPREG_WRONG_TYPE, "abs: out", "abs", VALUES(DENSE(x)), VALUES(DENSE(out)));
    assert_refused(OPREG_WRONG_TYPE, "equal: out", "equal", VALUES(DENSE(x), DENSE(x)), VALUES(DENSE(out)));
    out = TENSOR((char *)memory + 1, OPREG_FLOAT64, 2);
    assert_refused(OPREG_INVALID_ARGUMENT, "abs: out", "abs", VALUES(DENSE(x)), VALUES(DENSE(out)));
    out = TENSOR(memory, OPREG_BOOL, 3);
    assert_refused(OPREG_INVALID_ARGUMENT, "isnan: out", "isnan", VALUES(DENSE(x)), VALUES(DENSE(out)));
    out = TENSOR(memory, OPREG_BOOL, 2);
    out.flags = OPREG_READ_ONLY;
    assert_refused(OPREG_INVALID_ARGUMENT, "isnan: out: it is read-only", "isnan", VALUES(DENSE(x)),
                   VALUES(DENSE(out)));
}
END_TEST

START_TEST(lists_may_overlap_what_is_on_the_other_side) {
    int32_t data[] = {1, 2, 3, 4, 5};
    opreg_tensor whole = TENSOR(data, OPREG_INT32, 5);
    opreg_tensor_list swapped = {
        (opreg_tensor[]){TENSOR(data + 3, OPREG_INT32, 2), TENSOR(data, OPREG_INT32, 3)}, 2};
    assert_ok(call_by(_i, "concat", VALUES(DENSE_LIST(swapped)), VALUES(DENSE(whole))));
    assert_tensor(whole, "int32[5]{4,5,1,2,3}");
    assert_ok(call_by(_i, "split", VALUES(DENSE(whole), INTS(2, 3)), VALUES(DENSE_LIST(swapped))));
    assert_tensor(whole, "int32[5]{1,2,3,4,5}");
    ck_assert_ptr_eq(swapped.items[0].memory, data + 3);
}
END_TEST

START_TEST(an_output_may_overlap_a_part_of_a_matrix) {
    opreg_sparse a = {"csr", .shape = {2, 2},
                      .parts = {TENSOR(((float[]){2, 3, 4}), OPREG_FLOAT32, 3),
                                TENSOR(((int32_t[]){1, 0, 1}), OPREG_INT32, 3),
                                TENSOR(((int32_t[]){0, 1, 3}), OPREG_INT32, 3)}};
    opreg_tensor x = TENSOR(((float[]){1, 10}), OPREG_FLOAT32, 2);
    opreg_tensor out = TENSOR((int32_t *)a.parts[OPREG_CSR_COLUMNS].memory + 1, OPREG_FLOAT32, 2);
    assert_ok(call_by(_i, "spmv", VALUES(SPARSE(a), DENSE(x)), VALUES(DENSE(out))));
    assert_tensor(out, "float32[2]{20,43}");
}
END_TEST

START_TEST(outputs_may_lie_among_each_other_and_over_their_input) {
    load_kinds();
    double data[] = {1, 2, 3, 4, 5, 6};
    opreg_tensor x = TENSOR(data, OPREG_COMPLEX128, 3), memory = TENSOR(data, OPREG_FLOAT64, 6), re, im;
    assert_ok(opreg_tensor_slice(&x, 0, INT64_MAX, INT64_MIN, -1, &x));
    assert_ok(opreg_tensor_slice(&memory, 0, 1, 6, 2, &re));
    assert_ok(opreg_tensor_slice(&memory, 0, 0, 6, 2, &im));
    assert_ok(call_by(_i, "kinds.parts", VALUES(DENSE(x)), VALUES(DENSE(re), DENSE(im))));
    assert_tensor(memory, "float64[6]{6,5,4,3,2,1}");
}
END_TEST

START_TEST(outputs_that_share_an_element_are_refused) {
    load_kinds();
    float data[8] = {0};
    opreg_tensor x = TENSOR(((float[]){1, 2, 3, 4}), OPREG_COMPLEX64, 2), blank = {0};
    opreg_tensor re = TENSOR(data, OPREG_FLOAT32, 2), im = TENSOR(data + 1, OPREG_FLOAT32, 2);
    assert_refused(OPREG_INVALID_ARGUMENT, "kinds.parts: im: it shares memory with another output",
                   "kinds.parts", VALUES(DENSE(x)), VALUES(DENSE(re), DENSE(im)));
    assert_refused(OPREG_INVALID_ARGUMENT, "im: it is the same descriptor as re", "kinds.parts",
                   VALUES(DENSE(x)), VALUES(DENSE(blank), DENSE(blank)));
    re.strides[0] = 2;
    im.strides[0] = 0;
    assert_refused(OPREG_INVALID_ARGUMENT, "im: some of its elements share memory", "kinds.parts",
                   VALUES(DENSE(x)), VALUES(DENSE(re), DENSE(im)));
    assert_blank(data);
}
END_TEST

START_TEST(one_clash_among_many_shuffled_outputs_is_found) {
    enum { PIECES = 101 };
    static opreg_tensor items[PIECES];
    int64_t sizes[PIECES], source[PIECES], target[PIECES];
    for (int i = 0; i < PIECES; i++) {
        sizes[i] = 1;
        source[i] = i;
        items[i] = TENSOR(&target[i * 37 % PIECES], OPREG_INT64, 1);
    }
    opreg_tensor x = TENSOR(source, OPREG_INT64, PIECES);
    opreg_tensor_list pieces = {items, PIECES};
    const opreg_int_array all = {sizes, PIECES, NULL};
    assert_ok(opreg_ops_split(ctx, &x, all, 0, &pieces));
    ck_assert(target[37] == 1 && target[PIECES - 37] == PIECES - 1);
    for (int i = 0; i < PIECES; i++) {
        void *own = items[i].memory;
        items[i].memory = items[(i + 50) % PIECES].memory;
        assert_fails(opreg_ops_split(ctx, &x, all, 0, &pieces), OPREG_INVALID_ARGUMENT, "it shares memory");
        items[i].memory = own;
    }
}
END_TEST

START_TEST(an_output_whose_own_elements_meet_is_refused_and_no_other) {
    int32_t data[9] = {0};
    opreg_tensor x = TENSOR(((int32_t[]){1, 2, 3, 4, 5, 6}), OPREG_INT32, 3, 2),
                 out = TENSOR(data, OPREG_INT32, 3, 2);
    out.strides[0] = 1; // A sliding window.
    assert_refused(OPREG_INVALID_ARGUMENT, "copy: out: some of its elements share memory", "copy",
                   VALUES(DENSE(x)), VALUES(DENSE(out)));
    out.strides[0] = 2;
    out.strides[1] = 3;
    assert_ok(opreg_ops_copy(ctx, &x, &out));
    opreg_tensor memory = TENSOR(data, OPREG_INT32, 9);
    assert_tensor(memory, "int32[9]{1,0,3,2,5,4,0,6,0}");
}
END_TEST

START_TEST(a_read_only_tensor_is_an_input_only) {
    opreg_tensor x = TENSOR((float[]){0}, OPREG_FLOAT32, 1), out = TENSOR((float[]){5}, OPREG_FLOAT32, 1);
    x.flags = OPREG_READ_ONLY;
    assert_refused(OPREG_INVALID_ARGUMENT, "exp: out: it is read-only", "exp", VALUES(DENSE(out)),
                   VALUES(DENSE(x)));
    assert_ok(opreg_ops_exp(ctx, &x, &out));
    assert_tensor(out, "float32[1]{1}");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_kernel_without_strides_gets_contiguous_copies, 0, WAYS);
    tcase_add_loop_test(tests, copies_are_right_for_elements_of_every_size, 0, 4);
    tcase_add_loop_test(tests, a_strided_kernel_gets_the_callers_memory, 0, WAYS);
    tcase_add_loop_test(tests, an_output_that_is_its_input_works_in_place, 0, WAYS);
    tcase_add_test(tests, an_output_that_was_written_elsewhere_is_unchanged_by_a_failure);
    tcase_add_loop_test(tests, any_three_views_of_one_array_give_the_right_answer_or_an_error, 0, 3);
    tcase_add_loop_test(tests, an_operation_that_cannot_work_in_place_still_gives_the_right_answer, 0, WAYS);
    tcase_add_loop_test(tests, an_output_may_overlap_an_input_of_another_dtype, 0, WAYS);
    tcase_add_loop_test(tests, a_comparison_may_write_anywhere_near_its_inputs, 0, WAYS);
    tcase_add_loop_test(tests, a_real_part_may_be_written_anywhere_near_its_number, 0, WAYS);
    tcase_add_test(tests, an_output_of_another_dtype_is_checked_like_any);
    tcase_add_loop_test(tests, lists_may_overlap_what_is_on_the_other_side, 0, WAYS);
    tcase_add_loop_test(tests, an_output_may_overlap_a_part_of_a_matrix, 0, WAYS);
    tcase_add_loop_test(tests, outputs_may_lie_among_each_other_and_over_their_input, 0, WAYS);
    tcase_add_test(tests, outputs_that_share_an_element_are_refused);
    tcase_add_test(tests, one_clash_among_many_shuffled_outputs_is_found);
    tcase_add_test(tests, an_output_whose_own_elements_meet_is_refused_and_no_other);
    tcase_add_test(tests, a_read_only_tensor_is_an_input_only);
}
