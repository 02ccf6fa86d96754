// Attributes of every kind, read from text.
#include "support/testing.h"

#include "tools/formats/literal.h"

#include <math.h>

static opr_arena arena;
static opr_problem problem;

static bool read_as(opreg_kind kind, const char *text, opreg_value *value) {
    opreg_param param = {
        .name = "it", .type = "TYPE", .kind = kind, .flags = OPREG_PARAM_COMPUTED, .default_text = "all"};
    return opr_attribute_read(&param, text, &arena, value, &problem);
}

static opreg_value value_of(opreg_kind kind, const char *text, opreg_tag tag) {
    opreg_value value;
    ck_assert_msg(read_as(kind, text, &value), "%s", problem.text);
    ck_assert_int_eq(value.tag, tag);
    ck_assert_str_eq(value.name, "it");
    return value;
}

START_TEST(a_number_gets_the_tag_of_its_kind) {
    ck_assert_int_eq(value_of(OPREG_KIND_BOOL, "true", OPREG_TAG_BOOL).as.integer, 1);
    ck_assert_int_eq(value_of(OPREG_KIND_BOOL, "0", OPREG_TAG_BOOL).as.integer, 0);
    ck_assert_int_eq(value_of(OPREG_KIND_INT32, "-1e3", OPREG_TAG_INT).as.integer, -1000);
    ck_assert_int_eq(value_of(OPREG_KIND_INT64, "9223372036854775807", OPREG_TAG_INT).as.integer, INT64_MAX);
    ck_assert(value_of(OPREG_KIND_FLOAT16, "2", OPREG_TAG_REAL).as.real == 2);
    ck_assert(value_of(OPREG_KIND_FLOAT32, "-inf", OPREG_TAG_REAL).as.real == -INFINITY);
    ck_assert(value_of(OPREG_KIND_FLOAT64, "0.1", OPREG_TAG_REAL).as.real == 0.1);
}
END_TEST

START_TEST(a_scalar_keeps_the_kind_that_it_is_written_in) {
    ck_assert_int_eq(value_of(OPREG_KIND_SCALAR, "false", OPREG_TAG_BOOL).as.integer, 0);
    ck_assert_int_eq(value_of(OPREG_KIND_SCALAR, "-7", OPREG_TAG_INT).as.integer, -7);
    ck_assert_int_eq(value_of(OPREG_KIND_SCALAR, "18446744073709551615", OPREG_TAG_UINT).as.integer, -1);
    ck_assert(value_of(OPREG_KIND_SCALAR, "2.0", OPREG_TAG_REAL).as.real == 2);
    opreg_value value = value_of(OPREG_KIND_SCALAR, "1-2j", OPREG_TAG_COMPLEX);
    ck_assert(value.as.parts[0] == 1 && value.as.parts[1] == -2);
}
END_TEST

static void assert_list(opreg_value value, int64_t count, const void *items, size_t size) {
    ck_assert_int_eq(value.as.list.count, count);
    ck_assert(count == 0 || memcmp(value.as.list.items, items, (size_t)count * size) == 0);
}

START_TEST(lists_read_and_one_item_is_a_list_of_one) {
    assert_list(value_of(OPREG_KIND_BOOL_LIST, "[true,false]", OPREG_TAG_BOOL_LIST), 2, (bool[]){true, false},
                sizeof(bool));
    assert_list(value_of(OPREG_KIND_INT32_LIST, "(1, -2)", OPREG_TAG_INT_LIST), 2, (int64_t[]){1, -2}, 8);
    assert_list(value_of(OPREG_KIND_INT64_LIST, "-1", OPREG_TAG_INT_LIST), 1, (int64_t[]){-1}, 8);
    assert_list(value_of(OPREG_KIND_INT_ARRAY, "[]", OPREG_TAG_INT_LIST), 0, "", 8);
    assert_list(value_of(OPREG_KIND_FLOAT32_LIST, "[1,0.5]", OPREG_TAG_REAL_LIST), 2, (double[]){1, 0.5}, 8);
    assert_list(value_of(OPREG_KIND_FLOAT64_LIST, "0.1", OPREG_TAG_REAL_LIST), 1, (double[]){0.1}, 8);
    value_of(OPREG_KIND_INT64_LIST, "all", OPREG_TAG_NONE);
}
END_TEST

START_TEST(strings_read_with_or_without_quotes) {
    static const char *const cases[][2] = {
        {"tanh", "tanh"}, {"", ""},         {" a, b] ", " a, b] "},      {"\"a\\\"b\"", "a\"b"},
        {"'a'", "a"},     {"'tis", "'tis"}, {"'a' or 'b'", "'a' or 'b'"}};
    for (int64_t i = 0; i < OPREG_COUNT(cases); i++)
        ck_assert_str_eq(value_of(OPREG_KIND_STRING, cases[i][0], OPREG_TAG_STRING).as.pointer, cases[i][1]);
    ck_assert_str_eq(value_of(OPREG_KIND_LAYOUT, "NHWC", OPREG_TAG_STRING).as.pointer, "NHWC");
    ck_assert_str_eq(value_of(OPREG_KIND_PLACE, "cpu:0", OPREG_TAG_STRING).as.pointer, "cpu:0");
    ck_assert_int_eq(value_of(OPREG_KIND_DTYPE, "BF16", OPREG_TAG_DTYPE).as.integer, OPREG_BFLOAT16);
}
END_TEST

START_TEST(lists_of_strings_read) {
    opreg_value value = value_of(OPREG_KIND_STRING_LIST, "[ a b , \"c,]\", '', d,]", OPREG_TAG_STRING_LIST);
    static const char *const wanted[] = {"a b", "c,]", "", "d"};
    ck_assert_int_eq(value.as.list.count, OPREG_COUNT(wanted));
    for (int64_t i = 0; i < OPREG_COUNT(wanted); i++)
        ck_assert_str_eq(((const char *const *)value.as.list.items)[i], wanted[i]);
    ck_assert_int_eq(value_of(OPREG_KIND_STRING_LIST, "[]", OPREG_TAG_STRING_LIST).as.list.count, 0);
    value = value_of(OPREG_KIND_STRING_LIST, "a,b", OPREG_TAG_STRING_LIST);
    ck_assert_int_eq(value.as.list.count, 1);
    ck_assert_str_eq(*(const char *const *)value.as.list.items, "a,b");
}
END_TEST

START_TEST(what_does_not_suit_the_kind_is_refused) {
    static const struct {
        opreg_kind kind;
        const char *text, *cause;
    } cases[] = {
        {OPREG_KIND_BOOL, "yes", "write true or false"},
        {OPREG_KIND_BOOL, "2", "beyond the range of bool"},
        {OPREG_KIND_INT32, "2147483648", "beyond the range of int32"},
        {OPREG_KIND_INT64, "1.5", "not a whole number"},
        {OPREG_KIND_INT64, "[1]", "one value, not a list"},
        {OPREG_KIND_FLOAT16, "1e5", "beyond the range of float16"},
        {OPREG_KIND_FLOAT64, "1j", "is complex"},
        {OPREG_KIND_FLOAT64, "0,5", "decimal comma"},
        {OPREG_KIND_INT64_LIST, "[[1]]", "not a list of lists"},
        {OPREG_KIND_DTYPE, "flaot32", "float32"},
        {OPREG_KIND_STRING_LIST, "[a,\"b]", "no closing quote\n  [a,\"b]\n     ^"},
        {OPREG_KIND_STRING_LIST, "[a", "has no ']'"},
        {OPREG_KIND_STRING_LIST, "[a,,b]", "a string is missing"},
        {OPREG_KIND_STRING_LIST, "['a' b]", "expected ',' or ']'"},
        {OPREG_KIND_STRING_LIST, "[a]b", "expected the end"},
    };
    for (int64_t i = 0; i < OPREG_COUNT(cases); i++) {
        opreg_value value;
        ck_assert_msg(!read_as(cases[i].kind, cases[i].text, &value), "%s was read", cases[i].text);
        ck_assert_msg(strstr(problem.text, cases[i].cause), "%s: %s", cases[i].text, problem.text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_number_gets_the_tag_of_its_kind);
    tcase_add_test(tests, a_scalar_keeps_the_kind_that_it_is_written_in);
    tcase_add_test(tests, lists_read_and_one_item_is_a_list_of_one);
    tcase_add_test(tests, strings_read_with_or_without_quotes);
    tcase_add_test(tests, lists_of_strings_read);
    tcase_add_test(tests, what_does_not_suit_the_kind_is_refused);
}
