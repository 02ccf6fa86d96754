// The stock shape rules, with a host that only records failures and lends memory.
#include <opreg/kit/shape.h>

#include "support/testing.h"

static char failure[1024];

static opreg_status record_failure(opreg_context *context, opreg_status status, const char *message) {
    (void)context;
    (void)snprintf(failure, sizeof failure, "%s", message);
    return status;
}

static void *lend_dirty_memory(opreg_context *context, int64_t count, int64_t size) {
    static opreg_sparse memory[2];
    (void)context;
    return count * size <= (int64_t)sizeof memory ? memset(memory, 0xff, sizeof memory) : NULL;
}

static const opreg_host host = {.fail = record_failure, .scratch = lend_dirty_memory};
static opreg_context context = {.host = &host};

#define SHAPE(...) TENSOR(NULL, OPREG_FLOAT32, __VA_ARGS__)

static void assert_shape(const opreg_tensor *tensor, const char *wanted) {
    opreg_shape_string got = opreg_shape_text(tensor);
    ck_assert_str_eq(got.text, wanted);
}

START_TEST(the_text_of_the_longest_shape_is_whole) {
    opreg_tensor x = {0};
    assert_shape(&x, "[]");
    for (; x.rank < OPREG_MAX_RANK; x.rank++)
        x.shape[x.rank] = INT64_MIN;
    opreg_shape_string got = opreg_shape_text(&x);
    ck_assert_uint_eq(strlen(got.text), 16 * strlen("-9223372036854775808, "));
    ck_assert_str_eq(strrchr(got.text, ','), ", -9223372036854775808]");
}
END_TEST

static const char *const names[] = {"a", "b", "c"};

static void assert_broadcast(opreg_tensor a, opreg_tensor b, const char *wanted) {
    const opreg_tensor *inputs[] = {&a, NULL, &b, &a};
    for (int first = 0; first < 2; first++) {
        opreg_tensor out = {0};
        assert_ok(opreg_shape_broadcast(&context, 3, names, inputs + first, 0, &out));
        assert_shape(&out, wanted);
    }
}

START_TEST(shapes_broadcast_from_the_last_axis_in_either_order) {
    assert_broadcast(SHAPE(8, 1, 6, 1), SHAPE(7, 1, 5), "[8, 7, 6, 5]");
    assert_broadcast(SHAPE(2, 3), (opreg_tensor){0}, "[2, 3]");
    assert_broadcast(SHAPE(1, 0), SHAPE(4, 1, 1), "[4, 1, 0]");
}
END_TEST

START_TEST(shapes_that_do_not_broadcast_are_named_with_the_axis) {
    opreg_tensor out = {0}, a = SHAPE(1, 3), b = SHAPE(2, 3), c = SHAPE(5, 0, 3);
    const opreg_tensor *inputs[] = {&a, &b, &c};
    ck_assert_int_eq(opreg_shape_broadcast(&context, 3, names, inputs, 1, &out), OPREG_INVALID_ARGUMENT);
    ck_assert_str_eq(
        failure, "b has shape [2, 3] and c has [5, 0, 3], which do not broadcast: axis -2 has sizes 2 and 0");
    assert_ok(opreg_shape_broadcast(&context, 3, names, inputs, 2, &out));
    assert_shape(&out, "[5]");
}
END_TEST

START_TEST(reduced_axes_are_dropped_or_kept_as_1) {
    opreg_tensor x = SHAPE(2, 0, 4, 5), out = SHAPE(9);
    uint32_t axes = opreg_axes_mask((opreg_int64_list){(int64_t[]){3, 1}, 2});
    opreg_shape_reduce(&x, axes, false, &out);
    assert_shape(&out, "[2, 4]");
    opreg_shape_reduce(&x, axes, true, &out);
    assert_shape(&out, "[2, 1, 4, 1]");
    opreg_shape_reduce(&(opreg_tensor){0}, 1, true, &out);
    assert_shape(&out, "[]");
    opreg_shape_like(&x, &out);
    assert_shape(&out, "[2, 0, 4, 5]");
}
END_TEST

START_TEST(a_list_starts_with_rank_0_or_reports_the_lack_of_memory) {
    opreg_tensor_list list = {0};
    opreg_sparse_list sparse = {0};
    assert_ok(opreg_shape_list(&context, 2, &list));
    ck_assert(list.count == 2 && list.items[0].rank == 0 && list.items[1].rank == 0);
    ck_assert_int_eq(opreg_shape_list(&context, 1000, &list), OPREG_OUT_OF_MEMORY);
    assert_ok(opreg_shape_sparse_list(&context, 2, &sparse));
    ck_assert_int_eq(sparse.count, 2);
    ck_assert_int_eq(opreg_shape_sparse_list(&context, 1000, &sparse), OPREG_OUT_OF_MEMORY);
}
END_TEST

START_TEST(dim_counts_from_either_end_and_is_nan_for_what_is_no_axis) {
    const int64_t shape[] = {2, 3, 5};
    ck_assert_double_eq(opreg_shape_dim(3, shape, 2), 5);
    ck_assert_double_eq(opreg_shape_dim(3, shape, -3), 2);
    const double others[] = {3, -4, 0.5, -0.5, 1e300, NAN};
    for (int64_t i = 0; i < OPREG_COUNT(others); i++)
        ck_assert_double_nan(opreg_shape_dim(3, shape, others[i]));
    ck_assert_double_nan(opreg_shape_dim(0, shape, 0));
}
END_TEST

START_TEST(a_size_is_a_whole_number_that_a_double_holds_exactly) {
    int64_t size = -1;
    assert_ok(opreg_shape_size(&context, 0x1p53, "n", &size));
    ck_assert_int_eq(size, INT64_C(1) << 53);
    const double others[] = {-1, 0x1p54, INFINITY, NAN, 2.5};
    for (int64_t i = 0; i < OPREG_COUNT(others); i++)
        ck_assert_int_eq(opreg_shape_size(&context, others[i], "n / 2", &size), OPREG_INVALID_ARGUMENT);
    ck_assert_str_eq(failure, "the output size n / 2 is 2.5 here, and must be a whole number from 0 to 2^53");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_text_of_the_longest_shape_is_whole);
    tcase_add_test(tests, shapes_broadcast_from_the_last_axis_in_either_order);
    tcase_add_test(tests, shapes_that_do_not_broadcast_are_named_with_the_axis);
    tcase_add_test(tests, reduced_axes_are_dropped_or_kept_as_1);
    tcase_add_test(tests, a_list_starts_with_rank_0_or_reports_the_lack_of_memory);
    tcase_add_test(tests, dim_counts_from_either_end_and_is_nan_for_what_is_no_axis);
    tcase_add_test(tests, a_size_is_a_whole_number_that_a_double_holds_exactly);
}
