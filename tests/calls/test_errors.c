// A call that is wrong is refused alike in every way of calling, with its cause and its place.
#include "support/describe.h"
#include "support/matrices.h"
#include "ways.h"

static float elements[3][12];
static opreg_tensor x, y, out, blank;

/// Makes x, y and out such that add(x, y) -> out is right.
static void start(void) {
    load_kinds();
    x = TENSOR(elements[0], OPREG_FLOAT32, 2, 3);
    y = TENSOR(elements[1], OPREG_FLOAT32, 2, 3);
    out = TENSOR(elements[2], OPREG_FLOAT32, 2, 3);
}

#define ADD "add", VALUES(DENSE(x), DENSE(y)), VALUES(DENSE(out))
#define TO_BLANK VALUES(DENSE(blank))
#define CHECKED(name, value) "kinds.checked", VALUES(DENSE(x), opreg_named(name, value)), TO_BLANK
#define OPTIONAL(name, value) "kinds.optional", VALUES(opreg_named(name, value)), TO_BLANK

START_TEST(an_unknown_name_gets_a_suggestion) {
    start();
    assert_refused(OPREG_NOT_FOUND, "softmax", "sofmax", VALUES(DENSE(x)), TO_BLANK);
    ck_assert_ptr_nonnull(strstr(opreg_last_error(), "'sofmax'"));
    assert_refused(OPREG_NOT_FOUND, "opreg list", "qqqqqqqq", VALUES(DENSE(x)), TO_BLANK);
}
END_TEST

START_TEST(a_missing_kernel_names_the_key_and_what_exists) {
    start();
    x.dtype = out.dtype = OPREG_INT32;
    assert_refused(OPREG_NO_KERNEL,
                   "no kernel for softmax on cpu with int32\n"
                   "  on cpu, softmax takes float16, bfloat16, float32, float64\n"
                   "  convert the input with astype, or see: opreg explain softmax --device cpu",
                   "softmax", VALUES(DENSE(x)), TO_BLANK);
    assert_refused(OPREG_NO_KERNEL, "no kernel for exp on cpu with int32", "exp", VALUES(DENSE(x)),
                   VALUES(DENSE(out)));
    opreg_sparse a = example_matrix(COO, OPREG_INT32, &(matrix_memory){0});
    y = TENSOR(elements[1], OPREG_FLOAT32, 4);
    a.format = "acme.coo";
    assert_refused(OPREG_NO_KERNEL,
                   "float32 in the format acme.coo\n  there are kernels for the formats banded, coo, csr",
                   "spmv", VALUES(SPARSE(a), DENSE(y)), TO_BLANK);
    assert_blank(blank);
}
END_TEST

START_TEST(wrong_shapes_are_named_with_the_arguments) {
    start();
    y = TENSOR(elements[1], OPREG_FLOAT32, 2, 2);
    assert_refused(OPREG_INVALID_ARGUMENT,
                   "add: x1 has shape [2, 3] and x2 has [2, 2], which do not broadcast: axis -1 has sizes 3 "
                   "and 2\n  called with x1: float32[2, 3], x2: float32[2, 2]",
                   ADD);
    assert_refused(OPREG_INVALID_ARGUMENT, "x1 has 3 columns and x2 has 2 rows", "matmul",
                   VALUES(DENSE(x), DENSE(y)), TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "x must have count elements or more",
                   CHECKED("count", opreg_value_int(7)));
    y = x;
    out = TENSOR(elements[2], OPREG_FLOAT32, 3, 2);
    assert_refused(OPREG_INVALID_ARGUMENT, "add: out: its shape is [3, 2], and the result's is [2, 3]", ADD);
    out = TENSOR(elements[2], OPREG_FLOAT32, 1, 2, 3);
    assert_refused(OPREG_INVALID_ARGUMENT, "out: its shape is [1, 2, 3]", ADD);
}
END_TEST

START_TEST(a_message_shows_a_large_integer_exactly) {
    start();
    opreg_tensor_list pieces = {0};
    assert_refused(OPREG_INVALID_ARGUMENT, "sizes = [9007199254740993, 1], axis = 0", "split",
                   VALUES(DENSE(x), INTS(9007199254740993, 1)), VALUES(DENSE_LIST(pieces)));
}
END_TEST

START_TEST(dtypes_are_not_promoted) {
    start();
    y.dtype = OPREG_INT32;
    assert_refused(OPREG_WRONG_TYPE, "add: x2: it is int32, and must be float32 like x1", ADD);
    opreg_tensor_list both = {(opreg_tensor[]){x, y}, 2}, one = {&x, 1};
    assert_refused(OPREG_WRONG_TYPE, "concat: xs[1]: it is int32, and must be float32 like xs[0]", "concat",
                   VALUES(DENSE_LIST(both)), TO_BLANK);
    assert_refused(OPREG_WRONG_TYPE, "ids: it is int32, and must be int64", "kinds.dense",
                   VALUES(DENSE(x), DENSE(y), DENSE_LIST(one)), TO_BLANK);
    y = TENSOR(NULL, OPREG_INT64, 0);
    assert_refused(
        OPREG_WRONG_TYPE, "perhaps[0]: it is float32, and must be one of int8, int16", "kinds.dense",
        VALUES(DENSE(x), DENSE(y), DENSE_LIST(one), opreg_named("perhaps", DENSE_LIST(one))), TO_BLANK);
    y = x;
    out.dtype = OPREG_INT32;
    assert_refused(OPREG_WRONG_TYPE, "add: out: its dtype is int32, and the result's float32", ADD);
}
END_TEST

START_TEST(attributes_are_held_to_their_declaration) {
    start();
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    assert_refused(invalid, "kinds.checked: count: it must be at least 1, not 0",
                   CHECKED("count", opreg_value_int(0)));
    assert_refused(invalid, "rate: it must be from 0 to 0.1, not 0.5",
                   CHECKED("rate", opreg_value_real(0.5)));
    assert_refused(invalid, "rate: it must be from 0 to 0.1, not nan",
                   CHECKED("rate", opreg_value_real(NAN)));
    assert_refused(invalid, "steps: item 1: it must be from 1 to 9, not 10", CHECKED("steps", INTS(9, 10)));
    assert_refused(invalid, "mode: it is 'liner', and must be one of nearest, linear; did you mean",
                   CHECKED("mode", opreg_value_string("liner")));
    assert_refused(invalid, "order: it is 'NLC', and must be one of NCHW, NHWC",
                   CHECKED("order", opreg_value_integer(OPREG_TAG_LAYOUT, OPREG_NLC)));
    assert_refused(invalid, "order: 99 is not the number of a layout",
                   CHECKED("order", opreg_value_integer(OPREG_TAG_LAYOUT, 99)));
    assert_refused(OPREG_WRONG_TYPE, "t: it is int8, and must be one of float16,",
                   CHECKED("t", DTYPE(OPREG_INT8)));
    assert_refused(OPREG_WRONG_TYPE, "t: -3 is not the number of a dtype", CHECKED("t", DTYPE(-3)));
    assert_refused(OPREG_WRONG_TYPE, "fill: it is complex, and the tensors are float32",
                   CHECKED("fill", opreg_value_complex(1, 1)));
    x.dtype = OPREG_INT32;
    assert_refused(OPREG_WRONG_TYPE, "fill: it is 0.5, and must be whole for int32",
                   CHECKED("fill", opreg_value_real(0.5)));
    // The bounds themselves are within, in the attribute's own precision.
    assert_ok(opreg_call(ctx, CHECKED("rate", opreg_value_real(0.1))));
    ck_assert_str_eq(blank.memory, "1 0.1 int64:0:0+0j 'nearest' NCHW float32 - ");
    opreg_tensor_release(&blank);
}
END_TEST

START_TEST(axes_must_exist_and_differ) {
    start();
    assert_refused(OPREG_INVALID_ARGUMENT, "softmax: axis: x has rank 2, so an axis is from -2 to 1, not 2",
                   "softmax", VALUES(DENSE(x), opreg_value_int(2)), TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "not -9223372036854775808", "sum",
                   VALUES(DENSE(x), INTS(INT64_MIN)), TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "sum: axis: x has rank 2, so 1 and -1 both name axis 1", "sum",
                   VALUES(DENSE(x), INTS(1, -1)), TO_BLANK);
    assert_refused_tagged(OPREG_INVALID_ARGUMENT, "n: its default, dim(x, -1) / 2, is 1.5 here",
                          "kinds.computed", VALUES(DENSE(x)), TO_BLANK);
}
END_TEST

START_TEST(a_value_of_another_kind_is_refused) {
    start();
    const opreg_status type = OPREG_WRONG_TYPE, invalid = OPREG_INVALID_ARGUMENT;
    assert_refused_tagged(type, "add: x2: it takes a dense tensor, not a real number", "add",
                          VALUES(DENSE(x), opreg_value_real(1)), TO_BLANK);
    assert_refused_tagged(type, "xs: it takes a list of dense tensors, not a dense tensor", "concat",
                          VALUES(DENSE(x)), TO_BLANK);
    assert_refused_tagged(type, "out: it takes a list of dense tensors", "split", VALUES(DENSE(x), INTS(2)),
                          TO_BLANK);
    assert_refused_tagged(type, "log: it takes a bool, not an integer", OPTIONAL("log", opreg_value_int(1)));
    assert_refused_tagged(type, "i: it takes an integer, not a real number",
                          OPTIONAL("i", opreg_value_real(1)));
    assert_refused_tagged(type, "d: it takes a real number, not a complex number",
                          OPTIONAL("d", opreg_value_complex(1, 0)));
    assert_refused_tagged(type, "s: it takes a number, not a string", OPTIONAL("s", opreg_value_string("1")));
    assert_refused_tagged(type, "kernel: it takes a string, not a value with an unknown tag",
                          OPTIONAL("kernel", opreg_value_integer(99, 0)));
    assert_refused_tagged(type, "ls: item 0: it takes an integer",
                          OPTIONAL("ls", LIST_OF(OPREG_TAG_REAL_LIST, double, 1)));
    assert_refused_tagged(type, "sizes: it takes a vector of integers, not float32 of rank 2",
                          OPTIONAL("sizes", DENSE(x)));
    assert_refused_tagged(invalid, "i: 2147483648 does not fit in int32",
                          OPTIONAL("i", opreg_value_int(2147483648)));
    assert_refused_tagged(invalid, "is: item 1: -2147483649 does not fit",
                          OPTIONAL("is", INTS(0, -2147483649)));
    assert_refused_tagged(invalid, "l: 18446744073709551615 does not fit in int64",
                          OPTIONAL("l", opreg_value_integer(OPREG_TAG_UINT, -1)));
    assert_refused_tagged(invalid, "h: 70000 does not fit in float16",
                          OPTIONAL("h", opreg_value_real(70000)));
    assert_refused_tagged(invalid, "f: 1e+39 does not fit in float32", OPTIONAL("f", opreg_value_real(1e39)));
    assert_refused_tagged(invalid, "y: unknown layout 'NHWCC'; did you mean",
                          OPTIONAL("y", opreg_value_string("NHWCC")));
    assert_refused_tagged(OPREG_NOT_FOUND, "t: unknown dtype 'flaot32'; did you mean",
                          OPTIONAL("t", opreg_value_string("flaot32")));
    assert_refused_tagged(OPREG_NOT_FOUND, "p: unknown device 'cpuu'",
                          OPTIONAL("p", opreg_value_string("cpuu")));
    assert_refused_tagged(OPREG_NOT_FOUND, "p: 999 is not the number of a device",
                          OPTIONAL("p", opreg_value_integer(OPREG_TAG_PLACE, 999)));
}
END_TEST

START_TEST(a_missing_argument_is_named_with_the_declaration) {
    start();
    assert_refused(OPREG_INVALID_ARGUMENT,
                   "add: the input x2 is missing\n  it is declared add(x1: tensor<T>, x2: tensor<T>) -> "
                   "(out: tensor<T>)",
                   "add", VALUES(DENSE(x)), VALUES(DENSE(out)));
    assert_refused(OPREG_INVALID_ARGUMENT, "astype: the attribute dtype is missing\n  it is declared astype(",
                   "astype", VALUES(DENSE(x)), TO_BLANK);
    for (int way = 0; way < WAYS; way++)
        if (way != PREPARED)
            assert_fails(call_by(way, "exp", VALUES(DENSE(x)), NULL, 0), OPREG_INVALID_ARGUMENT,
                         "exp: the output out is missing");
}
END_TEST

START_TEST(values_that_match_no_parameter_are_refused) {
    static const int ways[] = {BY_POSITION, BY_HANDLE, PREPARED};
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    int way = ways[_i];
    start();
    assert_fails(call_by(way, "exp", VALUES(DENSE(x), DENSE(y)), TO_BLANK), invalid,
                 "exp: too many inputs and attributes: 2, where it takes 1\n  it is declared exp(");
    assert_fails(call_by(way, "exp", VALUES(DENSE(x)), VALUES(DENSE(y), DENSE(out))), invalid,
                 "too many outputs: 2");
    assert_fails(
        call_by(way, "sum", VALUES(DENSE(x), opreg_named("keepdim", opreg_value_bool(true))), TO_BLANK),
        invalid, "sum: it has no input or attribute 'keepdim'; did you mean");
    assert_fails(call_by(way, "exp", VALUES(DENSE(x)), VALUES(opreg_named("x", DENSE(out)))), invalid,
                 "it has no output 'x'");
    assert_fails(call_by(way, "add", VALUES(DENSE(x), opreg_named("x1", DENSE(y))), TO_BLANK), invalid,
                 "x1 is given twice");
    assert_fails(call_by(way, "add", VALUES(opreg_named("x1", DENSE(x)), DENSE(y)), TO_BLANK), invalid,
                 "a value without a name comes after 'x1'");
    assert_fails(call_by(way, "add", NULL, 2, VALUES(DENSE(out))), invalid,
                 "the inputs and attributes are NULL");
    assert_fails(call_by(way, "exp", VALUES(DENSE(x)), NULL, 1), invalid, "the outputs are NULL");
    assert_fails(call_by(way, "exp", &(opreg_value){0}, -1, TO_BLANK), invalid, "their count is negative");
}
END_TEST

START_TEST(null_arguments_are_refused) {
    start();
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    const opreg_op *exp = op_of("exp");
    const opreg_value in = DENSE(x), to = DENSE(out), null = opreg_value_tensor(NULL);
    const opreg_arg slots[] = {{&x}, {&out}};
    opreg_prepared *prepared;
    assert_fails(opreg_call(NULL, "exp", &in, 1, &to, 1), invalid, "the context is NULL");
    assert_fails(opreg_call(ctx, NULL, &in, 1, &to, 1), invalid, "name is NULL");
    assert_fails(opreg_op_call(NULL, exp, &in, 1, &to, 1), invalid, "the context is NULL");
    assert_fails(opreg_op_call(ctx, NULL, &in, 1, &to, 1), invalid, "the operation is NULL");
    assert_fails(opreg_op_invoke(NULL, exp, slots), invalid, "the context is NULL");
    assert_fails(opreg_op_invoke(ctx, NULL, slots), invalid, "the operation is NULL");
    assert_fails(opreg_op_invoke(ctx, exp, NULL), invalid, "exp: the arguments are NULL");
    assert_fails(opreg_op_infer(NULL, exp, &in, 1, &to, 1), invalid, "the context is NULL");
    assert_fails(opreg_prepare(ctx, NULL, &in, 1, &to, 1, &prepared), invalid, "the operation is NULL");
    ck_assert_ptr_null(prepared);
    assert_fails(opreg_prepare(ctx, exp, &in, 1, &to, 1, NULL), invalid, "prepared is NULL");
    assert_fails(opreg_prepared_run(ctx, NULL), invalid, "prepared is NULL");
    assert_fails(opreg_ops_exp(ctx, NULL, &out), invalid, "the input x is missing");
    assert_fails(opreg_ops_exp(ctx, &x, NULL), invalid, "the output out is missing");
    assert_refused_tagged(invalid, "exp: x: it is tagged as a dense tensor, but is NULL", "exp", &null, 1,
                          &to, 1);
    assert_refused_tagged(invalid, "exp: out: it is tagged as a dense tensor, but is NULL", "exp", &in, 1,
                          &null, 1);
    assert_refused_tagged(invalid, "texts: item 1: it is tagged as a string, but is NULL",
                          OPTIONAL("texts", LIST_OF(OPREG_TAG_STRING_LIST, const char *, "a", NULL)));
    assert_refused_tagged(invalid, "t: it is tagged as a string, but is NULL",
                          OPTIONAL("t", opreg_value_string(NULL)));
    assert_refused_tagged(invalid, "sizes: it is tagged as a dense tensor, but is NULL",
                          OPTIONAL("sizes", null));
    assert_refused(invalid, "steps: its items are NULL",
                   CHECKED("steps", opreg_value_list(OPREG_TAG_INT_LIST, NULL, 2)));
}
END_TEST

START_TEST(a_handle_of_another_registry_is_refused) {
    start();
    opreg_registry *other;
    const opreg_op *theirs;
    opreg_prepared *prepared;
    assert_ok(opreg_registry_create(NULL, &other));
    assert_ok(opreg_op_find(other, "exp", &theirs));
    const char *words = "exp was found in another registry than the context's";
    assert_fails(opreg_op_call(ctx, theirs, VALUES(DENSE(x)), VALUES(DENSE(out))), OPREG_INVALID_ARGUMENT,
                 words);
    assert_fails(opreg_op_invoke(ctx, theirs, (opreg_arg[]){{&x}, {&out}}), OPREG_INVALID_ARGUMENT, words);
    assert_fails(opreg_prepare(ctx, theirs, VALUES(DENSE(x)), NULL, 0, &prepared), OPREG_INVALID_ARGUMENT,
                 words);
    opreg_registry_destroy(other);
}
END_TEST

START_TEST(a_typed_call_built_for_another_signature_is_refused) {
    start();
    opreg_signature old = opreg_signature_exp;
    old.hash++;
    old.text = "(tensor<T0>; bool) -> (tensor<T0>)";
    assert_ok(opreg_ops_exp(ctx, &x, &out));
    assert_fails(ctx->host->invoke(ctx, &old, (opreg_arg[]){{&x}, {.boolean = true}, {&out}}),
                 OPREG_INCOMPATIBLE, "built for exp(tensor<T0>; bool)");
}
END_TEST

START_TEST(a_bad_descriptor_is_refused_in_any_place) {
    static const char *const places[] = {"add: x1: ", "add: x2: ", "add: out: "};
    const struct {
        opreg_tensor tensor;
        opreg_status status;
        const char *words;
    } cases[] = {
        {{99, 2, .memory = elements, .shape = {2, 3}, .strides = {3, 1}},
         OPREG_WRONG_TYPE,
         "99 is not the number of a dtype"},
        {{-1, 2, .memory = elements, .shape = {2, 3}, .strides = {3, 1}},
         OPREG_WRONG_TYPE,
         "-1 is not the number of a dtype"},
        {{OPREG_FLOAT32, 17, .memory = elements},
         OPREG_INVALID_ARGUMENT,
         "its rank is 17, and must be from 0 to 16"},
        {{OPREG_FLOAT32, -1, .memory = elements}, OPREG_INVALID_ARGUMENT, "its rank is -1"},
        {TENSOR(elements, OPREG_FLOAT32, -2, -3), OPREG_INVALID_ARGUMENT,
         "its shape [-2, -3] has a negative size"},
        {TENSOR(elements, OPREG_FLOAT32, INT64_C(1) << 32, INT64_C(1) << 32), OPREG_INVALID_ARGUMENT,
         "its shape [4294967296, 4294967296] is too large"},
        {TENSOR(elements, OPREG_FLOAT32, INT64_C(1) << 62), OPREG_INVALID_ARGUMENT,
         "its shape [4611686018427387904] is too large"},
        {{OPREG_FLOAT32, 2, .memory = elements, .shape = {2, 3}, .strides = {INT64_MIN, 1}},
         OPREG_INVALID_ARGUMENT,
         "its strides [-9223372036854775808, 1] reach further"},
        {TENSOR(NULL, OPREG_FLOAT32, 2, 3), OPREG_INVALID_ARGUMENT, "it has elements but no memory"},
        {{OPREG_FLOAT32, 2, .memory = elements, .offset = 2, .shape = {2, 3}, .strides = {3, 1}},
         OPREG_INVALID_ARGUMENT,
         "its memory is not aligned to the 4 bytes"},
        {{OPREG_FLOAT32, 2, 3, .memory = elements, .shape = {2, 3}, .strides = {3, 1}},
         OPREG_INVALID_ARGUMENT,
         "it is on device 3"},
    };
    start();
    opreg_tensor *const tensors[] = {&x, &y, &out};
    for (int i = 0; i < OPREG_COUNT(cases); i++) {
        char words[200];
        // The last round spoils all three alike, as the shortest path wants them.
        for (int place = 0; place < 3; place++)
            if (place == _i || _i == 3)
                *tensors[place] = cases[i].tensor;
        (void)snprintf(words, sizeof words, "%s%s", places[_i % 3], cases[i].words);
        assert_refused(cases[i].status, words, ADD);
    }
}
END_TEST

START_TEST(a_released_input_or_a_bad_list_is_refused) {
    start();
    opreg_tensor_list empty = {&x, 0}, null = {NULL, 2}, negative = {&x, -1};
    assert_refused(OPREG_INVALID_ARGUMENT, "concat: xs: the list is empty", "concat",
                   VALUES(DENSE_LIST(empty)), TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "xs: its items are NULL", "concat", VALUES(DENSE_LIST(null)),
                   TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "count is negative", "concat", VALUES(DENSE_LIST(negative)),
                   TO_BLANK);
    opreg_tensor_release(&x);
    assert_refused(OPREG_WRONG_TYPE, "add: x1: it has no dtype: is the descriptor blank, or released?", ADD);
}
END_TEST

START_TEST(a_result_too_large_to_count_is_refused) {
    start();
    assert_ok(opreg_tensor_broadcast(&x, 4, (int64_t[]){INT64_C(1) << 40, 1, 2, 3}, &x));
    assert_ok(opreg_tensor_broadcast(&y, 4, (int64_t[]){1, INT64_C(1) << 40, 2, 3}, &y));
    assert_refused(OPREG_INVALID_ARGUMENT,
                   "add: out: its shape [1099511627776, 1099511627776, 2, 3] is too large", "add",
                   VALUES(DENSE(x), DENSE(y)), TO_BLANK);
    assert_blank(blank);
}
END_TEST

START_TEST(sparse_inputs_are_checked_unless_they_are_marked) {
    start();
    opreg_sparse a = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0}), none = {0};
    opreg_sparse wide = example_matrix(COO, OPREG_INT64, &(matrix_memory){0});
    assert_refused(OPREG_WRONG_TYPE, "maybe: its format is csr, and must be one of coo, ell", "kinds.sparse",
                   VALUES(SPARSE(a), SPARSE(a)), TO_BLANK);
    assert_refused(OPREG_WRONG_TYPE, "maybe: its indices are int64, and must be int32 like a", "kinds.sparse",
                   VALUES(SPARSE(a), SPARSE(wide)), TO_BLANK);
    assert_refused(OPREG_INVALID_ARGUMENT, "a: it has no format", "kinds.sparse", VALUES(SPARSE(none)),
                   TO_BLANK);
    opreg_tensor_set(&a.parts[OPREG_CSR_COLUMNS], 1, opreg_scalar_int(4));
    assert_refused(OPREG_INVALID_ARGUMENT, "kinds.sparse: a: columns[1] is 4, and must be from 0 to 3",
                   "kinds.sparse", VALUES(SPARSE(a)), TO_BLANK);
    a.flags = OPREG_VALIDATED;
    assert_ok(opreg_call(ctx, "kinds.sparse", VALUES(SPARSE(a)), TO_BLANK));
    opreg_tensor_release(&blank);
    a.shape[0] = 4;
    assert_refused(OPREG_INVALID_ARGUMENT, "row starts have shape [4], and must have [5]", "kinds.sparse",
                   VALUES(SPARSE(a)), TO_BLANK);
}
END_TEST

static opreg_status fails_with_words(opreg_context *context, const opreg_tensor *in, opreg_tensor *to) {
    (void)to;
    return opreg_fail(context, OPREG_UNAVAILABLE, "%d axes are too many today", in->rank);
}

static opreg_status fails_silently(opreg_context *context, const opreg_tensor *in, opreg_tensor *to) {
    (void)context, (void)in, (void)to;
    return OPREG_OUT_OF_MEMORY;
}

START_TEST(a_kernels_failure_names_the_call_and_the_kernel) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, fails_with_words),
                                           OPREG_KERNEL(copy, "cpu", OPREG_FLOAT32, fails_silently)};
    start();
    assert_ok(opreg_override(registry, "moody", kernels, OPREG_COUNT(kernels)));
    const opreg_value to = _i ? DENSE(blank) : DENSE(out);
    assert_refused(OPREG_UNAVAILABLE,
                   "exp: 2 axes are too many today\n  called with x: float32[2, 3]\n"
                   "  in the kernel of moody, registered at " __FILE__,
                   "exp", VALUES(DENSE(x)), &to, 1);
    assert_refused(OPREG_OUT_OF_MEMORY, "copy: out of memory\n  called with", "copy", VALUES(DENSE(x)), &to,
                   1);
    assert_blank(blank);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_unknown_name_gets_a_suggestion);
    tcase_add_test(tests, a_missing_kernel_names_the_key_and_what_exists);
    tcase_add_test(tests, wrong_shapes_are_named_with_the_arguments);
    tcase_add_test(tests, a_message_shows_a_large_integer_exactly);
    tcase_add_test(tests, dtypes_are_not_promoted);
    tcase_add_test(tests, attributes_are_held_to_their_declaration);
    tcase_add_test(tests, axes_must_exist_and_differ);
    tcase_add_test(tests, a_value_of_another_kind_is_refused);
    tcase_add_test(tests, a_missing_argument_is_named_with_the_declaration);
    tcase_add_loop_test(tests, values_that_match_no_parameter_are_refused, 0, 3);
    tcase_add_test(tests, null_arguments_are_refused);
    tcase_add_test(tests, a_handle_of_another_registry_is_refused);
    tcase_add_test(tests, a_typed_call_built_for_another_signature_is_refused);
    tcase_add_loop_test(tests, a_bad_descriptor_is_refused_in_any_place, 0, 4);
    tcase_add_test(tests, a_released_input_or_a_bad_list_is_refused);
    tcase_add_test(tests, a_result_too_large_to_count_is_refused);
    tcase_add_test(tests, sparse_inputs_are_checked_unless_they_are_marked);
    tcase_add_loop_test(tests, a_kernels_failure_names_the_call_and_the_kernel, 0, 2);
}
