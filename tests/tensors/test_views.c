// Views: reshape, permute, slice and broadcast.
#include "support/describe.h"

static int32_t numbers[48];

/// Every element is its own position in memory.
static opreg_tensor counting(int32_t rank, const int64_t *shape) {
    for (int32_t i = 0; i < OPREG_COUNT(numbers); i++)
        numbers[i] = i;
    return opreg_tensor_wrap(numbers, OPREG_INT32, rank, shape);
}

#define SIZES(...) (int32_t) OPREG_COUNT(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

START_TEST(slices_are_pythons) {
    static const struct {
        int64_t start, stop, step;
        const char *wanted;
    } cases[] = {
        {1, 4, 1, "int32[3]{1,2,3}"},
        {0, 5, 2, "int32[3]{0,2,4}"},
        {-2, 99, 1, "int32[2]{3,4}"},
        {-99, -3, 1, "int32[2]{0,1}"},
        {3, 3, 1, "int32[0]{}"},
        {4, 1, 1, "int32[0]{}"},
        {1, 4, -1, "int32[0]{}"},
        {4, 1, -2, "int32[2]{4,2}"},
        {3, -1, -1, "int32[0]{}"},
        {-99, -100, -1, "int32[0]{}"},
        {INT64_MAX, INT64_MIN, -1, "int32[5]{4,3,2,1,0}"},
        {INT64_MIN, INT64_MAX, INT64_MAX, "int32[1]{0}"},
        {INT64_MAX, INT64_MIN, INT64_MIN, "int32[1]{4}"},
    };
    opreg_tensor x = counting(SIZES(5)), view;
    for (int i = 0; i < OPREG_COUNT(cases); i++) {
        assert_ok(opreg_tensor_slice(&x, 0, cases[i].start, cases[i].stop, cases[i].step, &view));
        assert_tensor(view, cases[i].wanted);
        ck_assert_ptr_eq(view.memory, numbers);
    }
}
END_TEST

START_TEST(views_of_views_compose) {
    opreg_tensor x = counting(SIZES(24));
    assert_ok(opreg_tensor_reshape(&x, SIZES(2, -1, 4), &x));
    assert_ok(opreg_tensor_permute(&x, (int32_t[]){-1, 0, 1}, &x));
    assert_ok(opreg_tensor_slice(&x, -1, 2, INT64_MIN, -2, &x));
    assert_ok(opreg_tensor_slice(&x, 0, 1, 2, 1, &x));
    assert_tensor(x, "int32[1, 2, 2]{9,1,21,13}");
    assert_ok(opreg_tensor_broadcast(&x, SIZES(1, 2, 2, 2), &x));
    assert_tensor(x, "int32[1, 2, 2, 2]{9,1,21,13,9,1,21,13}");
    assert_ok(opreg_tensor_reshape(&x, SIZES(2, 1, 2, 2), &x));
    assert_tensor(x, "int32[2, 1, 2, 2]{9,1,21,13,9,1,21,13}");
}
END_TEST

START_TEST(tensors_without_axes_or_elements_have_views_too) {
    opreg_tensor single = counting(0, NULL), empty = counting(SIZES(3, 0)), view;
    assert_ok(opreg_tensor_permute(&single, NULL, &view));
    assert_ok(opreg_tensor_reshape(&view, SIZES(1, -1), &view));
    assert_tensor(view, "int32[1, 1]{0}");
    assert_ok(opreg_tensor_reshape(&view, 0, NULL, &view));
    assert_ok(opreg_tensor_broadcast(&view, SIZES(2, 0), &view));
    assert_tensor(view, "int32[2, 0]{}");
    assert_ok(opreg_tensor_reshape(&empty, SIZES(-1, 7), &view));
    assert_tensor(view, "int32[0, 7]{}");
    assert_ok(opreg_tensor_slice(&empty, 1, INT64_MAX, INT64_MIN, -1, &view));
    assert_tensor(view, "int32[3, 0]{}");
}
END_TEST

/// Whether any strides walk the elements of `x`, in order, in the shape [a, b, c].
static bool has_view(const opreg_tensor *x, int64_t b, int64_t c) {
    int64_t count = opreg_tensor_count(x), first = opreg_tensor_get(x, 0).integer, steps[] = {b * c, c, 1};
    for (int axis = 0; axis < 3; axis++)
        steps[axis] = opreg_tensor_get(x, steps[axis] % count).integer - first;
    for (int64_t i = 0; i < count; i++)
        if (opreg_tensor_get(x, i).integer !=
            first + i / (b * c) * steps[0] + i / c % b * steps[1] + i % c * steps[2])
            return false;
    return true;
}

/// Reshapes `x` to every shape of three axes. Returns how many are views.
static int reshape_every_way(const opreg_tensor *x) {
    int64_t count = opreg_tensor_count(x);
    int views = 0;
    for (int64_t b = 1; b <= count; b++) {
        for (int64_t c = 1; b * c <= count; c++) {
            if (count % (b * c) != 0)
                continue;
            opreg_tensor view;
            bool made = opreg_tensor_reshape(x, SIZES(-1, b, c), &view) == OPREG_OK, same = true;
            for (int64_t i = 0; made && i < count; i++)
                same = same && opreg_tensor_get(&view, i).integer == opreg_tensor_get(x, i).integer;
            ck_assert(same && made == has_view(x, b, c));
            views += made;
        }
    }
    return views;
}

START_TEST(reshape_gives_a_view_exactly_where_one_exists) {
    static const int32_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    static const int64_t steps[] = {1, 2, -1, 9};
    for (int n = 0; n < 6 * 4 * 4 * 4; n++) {
        opreg_tensor x = counting(SIZES(2, 4, 6));
        for (int32_t axis = 0; axis < 3; axis++) {
            int64_t step = steps[n >> 2 * axis & 3];
            assert_ok(
                opreg_tensor_slice(&x, axis, step > 0 ? 0 : -1, step > 0 ? INT64_MAX : INT64_MIN, step, &x));
        }
        assert_ok(opreg_tensor_permute(&x, orders[n / 64], &x));
        ck_assert_int_gt(reshape_every_way(&x), 0); // Its own shape is among them.
    }
}
END_TEST

static void count_release(void *count) {
    ++*(int *)count;
}

START_TEST(each_view_holds_a_count_and_keeps_the_flags) {
    int released = 0;
    opreg_tensor x = counting(SIZES(2, 3)), views[4];
    x.flags = OPREG_READ_ONLY;
    assert_ok(opreg_tensor_adopt(&x, count_release, &released));
    assert_ok(opreg_tensor_reshape(&x, SIZES(6), &views[0]));
    assert_ok(opreg_tensor_permute(&x, (int32_t[]){1, 0}, &views[1]));
    assert_ok(opreg_tensor_slice(&x, 0, 0, 0, 1, &views[2]));
    assert_ok(opreg_tensor_broadcast(&x, SIZES(2, 2, 3), &views[3]));
    assert_ok(opreg_tensor_reshape(&x, SIZES(3, 2), &x)); // In place, it takes no other count.
    assert_fails(opreg_tensor_reshape(&x, SIZES(5), &views[0]), OPREG_INVALID_ARGUMENT, "cannot reshape");
    opreg_tensor_release(&x);
    for (int i = 0; i < 4; i++) {
        ck_assert(released == 0 && views[i].flags == OPREG_READ_ONLY);
        opreg_tensor_release(&views[i]);
    }
    ck_assert_int_eq(released, 1);
}
END_TEST

START_TEST(a_view_that_cannot_be_is_refused_and_changes_nothing) {
    const opreg_status invalid = OPREG_INVALID_ARGUMENT;
    opreg_tensor x = counting(SIZES(2, 3)), blank = {0}, empty = counting(SIZES(0));
    assert_ok(opreg_tensor_permute(&x, (int32_t[]){1, 0}, &x));
    assert_fails(
        opreg_tensor_reshape(&x, SIZES(6), &x), invalid,
        "cannot reshape [3, 2] to [6]: the strides [1, 3] allow no such view; copy the tensor first");
    assert_fails(opreg_tensor_reshape(&x, SIZES(4, -1), &x), invalid, "that shape does not hold 6 elements");
    assert_fails(opreg_tensor_reshape(&x, SIZES(-1, -1), &x), invalid,
                 "to [-1, -1]: only one size may be -1");
    assert_fails(opreg_tensor_reshape(&x, SIZES(-1, -2), &x), invalid,
                 "to [-1, -2]: only one size may be -1, and no other");
    assert_fails(opreg_tensor_reshape(&empty, SIZES(0, -1), &x), invalid, "-1 could be any size");
    assert_fails(opreg_tensor_reshape(&x, SIZES(INT64_MAX, INT64_MAX, 6), &x), invalid, "too large to count");
    assert_fails(opreg_tensor_reshape(&x, 17, (int64_t[17]){0}, &x), invalid, "cannot reshape to rank 17");
    assert_fails(opreg_tensor_reshape(&x, 1, NULL, &x), invalid, "the shape is NULL");
    assert_fails(opreg_tensor_permute(&x, (int32_t[]){1, -1}, &x), invalid, "axis 1 is named twice");
    assert_fails(opreg_tensor_permute(&x, (int32_t[]){0, 2}, &x), invalid,
                 "cannot permute [3, 2]: it has no axis 2");
    assert_fails(opreg_tensor_permute(&x, NULL, &x), invalid, "axes is NULL");
    assert_fails(opreg_tensor_slice(&x, -3, 0, 1, 1, &x), invalid, "it has no axis -3");
    assert_fails(opreg_tensor_slice(&x, 0, 0, 1, 0, &x), invalid, "a step of 0");
    assert_fails(opreg_tensor_slice(NULL, 0, 0, 1, 1, &x), invalid, "the tensor is NULL");
    assert_fails(opreg_tensor_slice(&x, 0, 0, 1, 1, NULL), invalid, "the view is NULL");
    assert_fails(opreg_tensor_slice(&blank, 0, 0, 1, 1, &x), OPREG_WRONG_TYPE, "is the descriptor blank");
    assert_fails(opreg_tensor_broadcast(&x, SIZES(6, 2), &x), invalid,
                 "only a size of 1 can change, and axis 0 has 3");
    assert_fails(opreg_tensor_broadcast(&x, SIZES(2), &x), invalid, "that has fewer axes");
    assert_fails(opreg_tensor_broadcast(&x, SIZES(INT64_MAX, 3, 2), &x), invalid, "too large to count");
    assert_tensor(x, "int32[3, 2]{0,3,1,4,2,5}");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, slices_are_pythons);
    tcase_add_test(tests, views_of_views_compose);
    tcase_add_test(tests, tensors_without_axes_or_elements_have_views_too);
    tcase_add_test(tests, reshape_gives_a_view_exactly_where_one_exists);
    tcase_add_test(tests, each_view_holds_a_count_and_keeps_the_flags);
    tcase_add_test(tests, a_view_that_cannot_be_is_refused_and_changes_nothing);
}
