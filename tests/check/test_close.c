// kit/close.h, on the numbers either side of each limit.
#include "support/testing.h"

#include <opreg/kit/close.h>

static opreg_scalar number(opreg_dtype dtype, double real, double imag) {
    return (opreg_scalar){dtype, 0, real, imag};
}

static bool is_close(opreg_dtype dtype, double tolerance, double got, double expected) {
    return opreg_close((opreg_closeness){tolerance, false, false}, number(dtype, got, 0),
                       number(dtype, expected, 0), opreg_finite_size(number(dtype, expected, 0)));
}

START_TEST(the_tolerance_is_in_epsilons_of_the_expected_value) {
    ck_assert(is_close(OPREG_FLOAT32, 2, 1024 + 2 * 0x1p-13, 1024));
    ck_assert(!is_close(OPREG_FLOAT32, 2, 1024 + 3 * 0x1p-13, 1024));
    ck_assert(is_close(OPREG_FLOAT64, 2, -1 - 2 * 0x1p-52, -1));
    ck_assert(!is_close(OPREG_FLOAT64, 2, -1 - 3 * 0x1p-52, -1));
}
END_TEST

START_TEST(a_tolerance_of_zero_is_exact_in_every_dtype) {
    ck_assert(is_close(OPREG_FLOAT16, 0, 1, 1));
    ck_assert(!is_close(OPREG_FLOAT16, 0, 1 + 0x1p-10, 1));
    ck_assert(!is_close(OPREG_FLOAT64, 0, 0x1p-1074, 0));
}
END_TEST

START_TEST(integers_are_exact_whatever_the_tolerance) {
    opreg_closeness rule = {1e30, false, false};
    ck_assert(opreg_close(rule, opreg_scalar_int(INT64_MAX), opreg_scalar_int(INT64_MAX), 1e19));
    ck_assert(!opreg_close(rule, opreg_scalar_int(INT64_MAX - 1), opreg_scalar_int(INT64_MAX), 1e19));
}
END_TEST

START_TEST(a_half_type_may_be_one_step_off_but_not_two) {
    ck_assert(is_close(OPREG_FLOAT16, 16, 1.5 + 0x1p-10, 1.5));
    ck_assert(!is_close(OPREG_FLOAT16, 16, 1.5 + 0x1p-9, 1.5));
    ck_assert(is_close(OPREG_BFLOAT16, 16, 1 - 0x1p-8, 1));
    ck_assert(!is_close(OPREG_BFLOAT16, 16, 1 - 0x1p-7, 1));
    ck_assert(is_close(OPREG_FLOAT16, 16, 0x1p-24, 0));
    ck_assert(!is_close(OPREG_FLOAT16, 16, 0x1p-23, 0));
}
END_TEST

START_TEST(among_subnormals_an_epsilon_is_one_step) {
    ck_assert(is_close(OPREG_FLOAT32, 2, 0, 2 * 0x1p-149));
    ck_assert(!is_close(OPREG_FLOAT32, 2, 0, 3 * 0x1p-149));
    ck_assert(is_close(OPREG_FLOAT64, 2, 0, 2 * 0x1p-1074));
    ck_assert(!is_close(OPREG_FLOAT64, 2, 0, 3 * 0x1p-1074));
}
END_TEST

START_TEST(nan_and_infinities_match_only_themselves) {
    ck_assert(is_close(OPREG_FLOAT32, 0, -NAN, NAN));
    ck_assert(is_close(OPREG_FLOAT32, 0, INFINITY, INFINITY));
    ck_assert(!is_close(OPREG_FLOAT32, 1e6, NAN, 1));
    ck_assert(!is_close(OPREG_FLOAT32, 1e6, INFINITY, NAN));
    ck_assert(!is_close(OPREG_FLOAT32, 1e6, -INFINITY, INFINITY));
    ck_assert(!is_close(OPREG_FLOAT32, 1e6, FLT_MAX, INFINITY));
    ck_assert(!is_close(OPREG_FLOAT64, 1e6, INFINITY, DBL_MAX));
    ck_assert(!is_close(OPREG_FLOAT16, 1e6, INFINITY, 65504));
}
END_TEST

START_TEST(the_sign_of_zero_matters_only_on_request) {
    opreg_scalar plus = number(OPREG_FLOAT32, 0, 0), minus = number(OPREG_FLOAT32, -0.0, 0);
    ck_assert(opreg_close((opreg_closeness){0, false, false}, plus, minus, 0));
    ck_assert(!opreg_close((opreg_closeness){2, true, false}, plus, minus, 0));
    ck_assert(opreg_close((opreg_closeness){2, true, false}, minus, minus, 0));
}
END_TEST

START_TEST(a_sum_is_judged_by_its_terms_even_where_they_overflow) {
    opreg_closeness rule = {8, false, false};
    opreg_scalar zero = number(OPREG_FLOAT32, 0, 0);
    ck_assert(opreg_close(rule, number(OPREG_FLOAT32, 0x1p-10, 0), zero, 1024));
    ck_assert(!opreg_close(rule, number(OPREG_FLOAT32, 0x1p-9, 0), zero, 1024));
    ck_assert(!opreg_close(rule, number(OPREG_FLOAT16, 1, 0), number(OPREG_FLOAT16, 0, 0), INFINITY));
}
END_TEST

START_TEST(complex_numbers_are_close_by_their_modulus) {
    opreg_closeness rule = {2, true, false};
    opreg_scalar expected = number(OPREG_COMPLEX64, 1, 0x1p-40);
    ck_assert(opreg_close(rule, number(OPREG_COMPLEX64, 1, 0x1p-23), expected, opreg_finite_size(expected)));
    ck_assert(!opreg_close(rule, number(OPREG_COMPLEX64, 1, 0x1p-21), expected, opreg_finite_size(expected)));
    ck_assert_double_eq(opreg_finite_size(number(OPREG_COMPLEX64, -3, 4)), 5);
    ck_assert_double_eq(opreg_finite_size(number(OPREG_COMPLEX64, INFINITY, -4)), 4);
}
END_TEST

START_TEST(only_complex_products_may_differ_in_how_they_are_not_finite) {
    opreg_scalar got = number(OPREG_COMPLEX64, NAN, NAN), expected = number(OPREG_COMPLEX64, INFINITY, 0);
    ck_assert(!opreg_close((opreg_closeness){2, true, false}, got, expected, 0));
    ck_assert(opreg_close((opreg_closeness){2, true, true}, got, expected, 0));
    ck_assert(!opreg_close((opreg_closeness){2, true, true}, number(OPREG_COMPLEX64, 1, 0), expected, 0));
    ck_assert(!opreg_close((opreg_closeness){2, true, true}, got, number(OPREG_COMPLEX64, 1, 0), 1));
}
END_TEST

static float decode(opreg_dtype dtype, uint16_t bits) {
    if (opreg_dtype_size(dtype) == 2)
        return dtype == OPREG_FLOAT16 ? opreg_float16_to_float(bits) : opreg_bfloat16_to_float(bits);
    return dtype == OPREG_FLOAT8_E5M2 ? opreg_float8_e5m2_to_float((uint8_t)bits)
                                      : opreg_float8_e4m3fn_to_float((uint8_t)bits);
}

START_TEST(the_limits_are_those_of_each_dtype) {
    const opreg_dtype dtypes[] = {OPREG_FLOAT16, OPREG_BFLOAT16, OPREG_FLOAT8_E4M3FN, OPREG_FLOAT8_E5M2};
    // The encodings of the number after 1, of the least normal number and of the largest.
    const uint16_t bits[][3] = {
        {0x3c01, 0x0400, 0x7bff}, {0x3f81, 0x0080, 0x7f7f}, {0x39, 0x08, 0x7e}, {0x3d, 0x04, 0x7b}};
    opreg_float_limits limits = opreg_dtype_limits(dtypes[_i]);
    ck_assert_double_eq(1 + limits.epsilon, decode(dtypes[_i], bits[_i][0]));
    ck_assert_double_eq(limits.least_normal, decode(dtypes[_i], bits[_i][1]));
    ck_assert_double_eq(limits.largest, decode(dtypes[_i], bits[_i][2]));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_tolerance_is_in_epsilons_of_the_expected_value);
    tcase_add_test(tests, a_tolerance_of_zero_is_exact_in_every_dtype);
    tcase_add_test(tests, integers_are_exact_whatever_the_tolerance);
    tcase_add_test(tests, a_half_type_may_be_one_step_off_but_not_two);
    tcase_add_test(tests, among_subnormals_an_epsilon_is_one_step);
    tcase_add_test(tests, nan_and_infinities_match_only_themselves);
    tcase_add_test(tests, the_sign_of_zero_matters_only_on_request);
    tcase_add_test(tests, a_sum_is_judged_by_its_terms_even_where_they_overflow);
    tcase_add_test(tests, complex_numbers_are_close_by_their_modulus);
    tcase_add_test(tests, only_complex_products_may_differ_in_how_they_are_not_finite);
    tcase_add_loop_test(tests, the_limits_are_those_of_each_dtype, 0, 4);
}
