// Every kind of input and attribute reaches the kernel, whichever way it is called.
#include "kinds.h"
#include "support/matrices.h"
#include "ways.h"

static char seen[1024];
static opreg_tensor text;

static void start(void) {
    load_kinds();
    text = TENSOR(seen, OPREG_UINT8, sizeof seen);
}

/// Asserts that a call succeeds, and what its kernel then says that it was given.
#define assert_sees(call, wanted)                                                                            \
    do {                                                                                                     \
        seen[0] = '\0';                                                                                      \
        assert_ok(call);                                                                                     \
        ck_assert_str_eq(seen, (wanted));                                                                    \
    } while (0)

START_TEST(dense_inputs_arrive_given_or_left_out) {
    start();
    opreg_tensor x = TENSOR(((float[]){1, 2}), OPREG_FLOAT32, 2, 1),
                 ids = TENSOR((int64_t[]){7}, OPREG_INT64, 1);
    opreg_tensor items[] = {TENSOR((float[]){3}, OPREG_FLOAT32, 1), TENSOR(NULL, OPREG_FLOAT32, 0, 2)};
    opreg_tensor bytes = TENSOR(((int8_t[]){-4, 5}), OPREG_INT8, 2);
    opreg_tensor_list many = {items, 2}, perhaps = {&bytes, 1}, none = {0};
    const char *all = "float32[2, 1]{1,2} int64[1]{7} ( float32[1]{3} float32[0, 2]{} ) float32[1]{3} "
                      "float32[2, 1]{1,2} ( int8[2]{-4,5} ) ";
    const char *least =
        "float32[2, 1]{1,2} int64[1]{7} ( float32[1]{3} float32[0, 2]{} ) - float32[]{0.5} ( ) ";
    for (int way = 0; way < WAYS; way++) {
        assert_sees(call_by(way, "kinds.dense",
                            VALUES(DENSE(x), DENSE(ids), DENSE_LIST(many), DENSE(items[0]), DENSE(x),
                                   DENSE_LIST(perhaps)),
                            VALUES(DENSE(text))),
                    all);
        assert_sees(
            call_by(way, "kinds.dense", VALUES(DENSE(x), DENSE(ids), DENSE_LIST(many)), VALUES(DENSE(text))),
            least);
        assert_sees(
            call_by(way, "kinds.dense",
                    VALUES(DENSE(x), DENSE(ids), DENSE_LIST(many), LEFT_OUT, LEFT_OUT, DENSE_LIST(none)),
                    VALUES(DENSE(text))),
            least);
    }
    assert_sees(opreg_ops_kinds_dense(ctx, &x, &ids, many, items, &x, perhaps, &text), all);
    assert_sees(opreg_ops_kinds_dense(ctx, &x, &ids, many, NULL, NULL, none, &text), least);
}
END_TEST

START_TEST(a_default_input_takes_the_dtype_of_its_variable) {
    start();
    opreg_tensor x = TENSOR((uint16_t[]){0x3f80}, OPREG_BFLOAT16, 1), ids = TENSOR(NULL, OPREG_INT64, 0);
    assert_sees(opreg_ops_kinds_dense(ctx, &x, &ids, (opreg_tensor_list){&x, 1}, NULL, NULL,
                                      (opreg_tensor_list){0}, &text),
                "bfloat16[1]{1} int64[0]{} ( bfloat16[1]{1} ) - bfloat16[]{0.5} ( ) ");
}
END_TEST

#define CSR_TEXT "csr[3, 4] float32[3]{1,2,3} int32[3]{0,2,1} int32[4]{0,2,2,3} "
#define COO_TEXT "coo[3, 4] float32[3]{1,2,3} int32[3]{0,2,1} int32[3]{0,0,2} "

START_TEST(a_matrix_arrives_in_each_format) {
    static const char *const wanted[FORMATS] = {
        CSR_TEXT "- ( ) ",
        COO_TEXT "- ( ) ",
        "ell[3, 4] float32[3, 2]{1,2,0,0,3,0} int32[3, 2]{0,2,-1,-1,1,-1} - ( ) ",
        "hybrid[3, 4] float32[3, 1]{1,0,3} int32[3, 1]{0,-1,1} float32[1]{2} int32[1]{2} int32[1]{0} - ( ) ",
        "banded[3, 4] float32[3, 3]{0,0,3,1,0,0,2,0,0} int32[3]{-1,0,2} - ( ) ",
        "rows[3, 4] float32[2, 4]{1,0,2,0,0,3,0,0} int32[2]{0,2} - ( ) "};
    start();
    opreg_sparse a = example_matrix(_i, OPREG_INT32, &(matrix_memory){0});
    for (int way = 0; way < WAYS; way++)
        assert_sees(call_by(way, "kinds.sparse", VALUES(SPARSE(a)), VALUES(DENSE(text))), wanted[_i]);
    assert_sees(opreg_ops_kinds_sparse(ctx, &a, NULL, (opreg_sparse_list){0}, &text), wanted[_i]);
}
END_TEST

START_TEST(optional_matrices_lists_of_them_and_a_plugins_own_format_arrive) {
    start();
    opreg_sparse csr = example_matrix(CSR, OPREG_INT32, &(matrix_memory){0}), both[] = {csr, csr};
    opreg_sparse coo = example_matrix(COO, OPREG_INT32, &(matrix_memory){0});
    opreg_sparse tiles = {"kinds.tiles", .shape = {9, 9},
                          .parts = {csr.parts[0], csr.parts[2], TENSOR((uint8_t[]){200}, OPREG_UINT8, 1)}};
    opreg_sparse_list list = {both, 2};
    const char *wanted = "kinds.tiles[9, 9] float32[3]{1,2,3} int32[4]{0,2,2,3} uint8[1]{200} " COO_TEXT
                         "( " CSR_TEXT CSR_TEXT ") ";
    for (int way = 0; way < WAYS; way++)
        assert_sees(call_by(way, "kinds.sparse", VALUES(SPARSE(tiles), SPARSE(coo), SPARSE_LIST(list)),
                            VALUES(DENSE(text))),
                    wanted);
    assert_sees(opreg_ops_kinds_sparse(ctx, &tiles, &coo, list, &text), wanted);
}
END_TEST

/// 0x3e00 is 1.5, and 0.100000001 is the float32 nearest to 0.1.
static const char every_attribute[] =
    "true -7 9007199254740993 0x3e00 0.100000001 0.1 complex128:2:2-3j bfloat16 NHWC 0 'gelu' [4,5] [1,0,1] "
    "[2147483647,-1] [-9007199254740993] [0.100000001,2] [0.1] ['x','y z'] ";

START_TEST(tagged_attributes_arrive_whether_required_optional_or_defaulted) {
    start();
    static const char *const ops[] = {"kinds.required", "kinds.optional", "kinds.defaults"};
    const opreg_value args[] = {opreg_value_bool(true),
                                opreg_value_int(-7),
                                opreg_value_int(9007199254740993),
                                opreg_value_real(1.5),
                                opreg_value_real(0.1),
                                opreg_value_real(0.1),
                                opreg_value_complex(2, -3),
                                DTYPE(OPREG_BFLOAT16),
                                opreg_value_integer(OPREG_TAG_LAYOUT, OPREG_NHWC),
                                opreg_value_integer(OPREG_TAG_PLACE, OPREG_HOST),
                                opreg_value_string("gelu"),
                                INTS(4, 5),
                                LIST_OF(OPREG_TAG_BOOL_LIST, bool, true, false, true),
                                INTS(INT32_MAX, -1),
                                INTS(-9007199254740993),
                                LIST_OF(OPREG_TAG_REAL_LIST, double, 0.1, 2),
                                LIST_OF(OPREG_TAG_REAL_LIST, double, 0.1),
                                LIST_OF(OPREG_TAG_STRING_LIST, const char *, "x", "y z")};
    for (int op = 0; op < OPREG_COUNT(ops); op++)
        assert_sees(call_by(_i, ops[op], args, OPREG_COUNT(args), VALUES(DENSE(text))), every_attribute);
}
END_TEST

START_TEST(typed_attributes_and_slots_arrive) {
    start();
    const opreg_scalar s = opreg_scalar_complex(2, -3);
    const opreg_int_array sizes = {(int64_t[]){4, 5}, 2, NULL};
    const opreg_bool_list bs = {(bool[]){true, false, true}, 3};
    const opreg_int32_list is = {(int32_t[]){INT32_MAX, -1}, 2};
    const opreg_int64_list ls = {(int64_t[]){-9007199254740993}, 1};
    const opreg_float32_list fs = {(float[]){0.1F, 2}, 2};
    const opreg_float64_list ds = {(double[]){0.1}, 1};
    const opreg_string_list texts = {(const char *[]){"x", "y z"}, 2};
    assert_sees(opreg_ops_kinds_required(ctx, true, -7, 9007199254740993, 0x3e00, 0.1F, 0.1, s,
                                         OPREG_BFLOAT16, OPREG_NHWC, OPREG_HOST, "gelu", sizes, bs, is, ls,
                                         fs, ds, texts, &text),
                every_attribute);
    assert_sees(opreg_ops_kinds_optional(ctx, &(bool){true}, &(int32_t){-7}, &(int64_t){9007199254740993},
                                         &(opreg_float16){0x3e00}, &(float){0.1F}, &(double){0.1}, &s,
                                         OPREG_BFLOAT16, OPREG_NHWC, OPREG_HOST, "gelu", &sizes, &bs, &is,
                                         &ls, &fs, &ds, &texts, &text),
                every_attribute);
    // clang-format off
    const opreg_arg slots[] = {
        {.boolean = true}, {.int32 = -7}, {.int64 = 9007199254740993}, {.float16 = 0x3e00}, {.float32 = 0.1F},
        {.float64 = 0.1}, {&s}, {.int32 = OPREG_BFLOAT16}, {.int32 = OPREG_NHWC}, {.int32 = OPREG_HOST},
        {"gelu"}, {&sizes}, {&bs}, {&is}, {&ls}, {&fs}, {&ds}, {&texts}, {&text}};
    // clang-format on
    assert_sees(opreg_op_invoke(ctx, op_of("kinds.required"), slots), every_attribute);
    assert_sees(opreg_op_invoke(ctx, op_of("kinds.defaults"), slots), every_attribute);
}
END_TEST

START_TEST(optional_attributes_that_are_left_out_arrive_so) {
    start();
    const char *wanted = "- - - - - - - none none -1 - - - - - - - - ";
    for (int way = 0; way < TAGGED_WAYS; way++)
        assert_sees(call_by(way, "kinds.optional", NULL, 0, VALUES(DENSE(text))), wanted);
    assert_sees(opreg_ops_kinds_optional(ctx, NULL, NULL, NULL, NULL, NULL, NULL, NULL, OPREG_NO_DTYPE,
                                         OPREG_NO_LAYOUT, OPREG_NO_DEVICE, NULL, NULL, NULL, NULL, NULL, NULL,
                                         NULL, NULL, &text),
                wanted);
}
END_TEST

#define OTHER_DEFAULTS                                                                                       \
    "int64:3:3+0j int8 NCL 0 'tanh' [] [0] [1,1] [9007199254740993] [nan,2] [0.25] ['a',''] "

START_TEST(attributes_that_are_left_out_take_their_defaults) {
    start();
    for (int way = 0; way < TAGGED_WAYS; way++)
        assert_sees(call_by(way, "kinds.defaults", NULL, 0, VALUES(DENSE(text))),
                    "false -2147483648 -9223372036854775808 0x3400 -inf 1e-05 " OTHER_DEFAULTS);
    // A slot cannot leave out a number whose default is a literal.
    const opreg_arg slots[19] = {[9].int32 = OPREG_NO_DEVICE, [18].pointer = &text};
    assert_sees(opreg_op_invoke(ctx, op_of("kinds.defaults"), slots), "false 0 0 0x0000 0 0 " OTHER_DEFAULTS);
}
END_TEST

START_TEST(tagged_values_are_converted_where_nothing_is_lost) {
    start();
    opreg_tensor sizes = TENSOR(((uint8_t[]){4, 0, 200}), OPREG_UINT8, 2);
    sizes.strides[0] = 2;
    assert_sees(
        call_by(_i, "kinds.optional",
                VALUES(opreg_named("i", opreg_value_integer(OPREG_TAG_UINT, 6)),
                       opreg_named("d", opreg_value_int(3)),
                       opreg_named("s", opreg_value_integer(OPREG_TAG_UINT, -1)),
                       opreg_named("t", opreg_value_string("F32")),
                       opreg_named("y", opreg_value_string("nhwc")),
                       opreg_named("p", opreg_value_string("CPU:0")), opreg_named("sizes", DENSE(sizes)),
                       opreg_named("bs", opreg_value_list(OPREG_TAG_INT_LIST, NULL, 0)),
                       opreg_named("ls", opreg_value_int(8)), opreg_named("fs", INTS(1, 2)),
                       opreg_named("texts", opreg_value_string("one"))),
                VALUES(DENSE(text))),
        "- 6 - - - 3 uint64:-1:1.84467e+19+0j float32 NHWC 0 - [4,200] [] - [8] [1,2] - ['one'] ");
}
END_TEST

START_TEST(computed_defaults_follow_the_arguments_before_them) {
    start();
    opreg_tensor x = TENSOR((double[16]){0}, OPREG_FLOAT64, 2, 8);
    const char *computed = "4 0.5 0x4000 float64 [0,1] 1 ", *from_n = "16 0.25 0x4000 float64 [0,1] 1 ",
               *given = "1 7 0x3c00 int8 [1,0] 0 ";
    for (int way = 0; way < TAGGED_WAYS; way++) {
        assert_sees(call_by(way, "kinds.computed", VALUES(DENSE(x)), VALUES(DENSE(text))), computed);
        assert_sees(
            call_by(way, "kinds.computed", VALUES(DENSE(x), opreg_value_int(16)), VALUES(DENSE(text))),
            from_n);
        assert_sees(call_by(way, "kinds.computed",
                            VALUES(DENSE(x), opreg_value_int(1), opreg_value_real(7), opreg_value_real(1),
                                   DTYPE(OPREG_INT8), INTS(-1, 0), opreg_value_int(-2)),
                            VALUES(DENSE(text))),
                    given);
    }
    const opreg_int64_list axes = {(int64_t[]){-1, 0}, 2};
    assert_sees(opreg_ops_kinds_computed(ctx, &x, NULL, NULL, NULL, OPREG_NO_DTYPE, NULL, -1, &text),
                computed);
    assert_sees(
        opreg_ops_kinds_computed(ctx, &x, &(int32_t){16}, NULL, NULL, OPREG_NO_DTYPE, NULL, -1, &text),
        from_n);
    assert_sees(opreg_ops_kinds_computed(ctx, &x, &(int32_t){1}, &(double){7}, &(opreg_float16){0x3c00},
                                         OPREG_INT8, &axes, -2, &text),
                given);
    ck_assert_int_eq(axes.items[0], -1);
}
END_TEST

START_TEST(a_prepared_call_keeps_copies_of_its_attributes) {
    start();
    char word[] = "abc";
    const char *words[] = {word};
    int64_t numbers[] = {1, 2};
    opreg_tensor sizes = TENSOR(numbers, OPREG_INT64, 2);
    opreg_prepared *prepared;
    assert_ok(opreg_prepare(
        ctx, op_of("kinds.optional"),
        VALUES(opreg_named("i", opreg_value_int(5)), opreg_named("s", opreg_value_real(0.5)),
               opreg_named("kernel", opreg_value_string(word)), opreg_named("sizes", DENSE(sizes)),
               opreg_named("ls", opreg_value_list(OPREG_TAG_INT_LIST, numbers, 2)),
               opreg_named("texts", opreg_value_list(OPREG_TAG_STRING_LIST, words, 1))),
        VALUES(DENSE(text)), &prepared));
    word[0] = 'X';
    words[0] = NULL;
    numbers[0] = 9;
    assert_ok(opreg_call(ctx, "kinds.defaults", NULL, 0, VALUES(DENSE(text)))); // Writes over the scratch.
    opreg_context_trim(ctx);
    assert_sees(opreg_prepared_run(ctx, prepared),
                "- 5 - - - - float64:0:0.5+0j none none -1 'abc' [1,2] - - [1,2] - - ['abc'] ");
    opreg_prepared_destroy(prepared);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, dense_inputs_arrive_given_or_left_out);
    tcase_add_test(tests, a_default_input_takes_the_dtype_of_its_variable);
    tcase_add_loop_test(tests, a_matrix_arrives_in_each_format, 0, FORMATS);
    tcase_add_test(tests, optional_matrices_lists_of_them_and_a_plugins_own_format_arrive);
    tcase_add_loop_test(tests, tagged_attributes_arrive_whether_required_optional_or_defaulted, 0,
                        TAGGED_WAYS);
    tcase_add_test(tests, typed_attributes_and_slots_arrive);
    tcase_add_test(tests, optional_attributes_that_are_left_out_arrive_so);
    tcase_add_test(tests, attributes_that_are_left_out_take_their_defaults);
    tcase_add_loop_test(tests, tagged_values_are_converted_where_nothing_is_lost, 0, TAGGED_WAYS);
    tcase_add_test(tests, computed_defaults_follow_the_arguments_before_them);
    tcase_add_test(tests, a_prepared_call_keeps_copies_of_its_attributes);
}
