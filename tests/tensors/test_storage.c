// Creating, adopting, counting and releasing tensors, and the names of dtypes.
#include "support/allocations.h"
#include "support/describe.h"

#include <pthread.h>

START_TEST(a_new_tensor_is_aligned_contiguous_and_its_callers_to_free) {
    for (opreg_dtype dtype = OPREG_BOOL; dtype < OPREG_DTYPE_END; dtype++) {
        opreg_tensor x;
        memset(&x, 0xff, sizeof x);
        assert_ok(opreg_tensor_create(dtype, 3, (int64_t[]){2, 3, _i ? 1 << 18 : 5}, &x));
        ck_assert(x.dtype == dtype && x.rank == 3 && x.device == OPREG_HOST && x.flags == 0 && x.storage);
        ck_assert(x.strides[0] == 3 * x.shape[2] && x.strides[1] == x.shape[2] && x.strides[2] == 1);
        ck_assert_uint_eq((uintptr_t)opreg_tensor_data(&x) % 64, 0);
        memset(opreg_tensor_data(&x), 0, (size_t)(6 * x.shape[2] * opreg_dtype_size(dtype)));
        long live = live_allocations;
        opreg_tensor_release(&x);
        long freed = live - live_allocations;
        ck_assert_int_eq(freed, 1);
        assert_blank(x);
    }
}
END_TEST

START_TEST(a_tensor_may_have_no_axes_no_elements_or_sixteen_axes) {
    opreg_tensor x;
    assert_ok(opreg_tensor_create(OPREG_FLOAT64, 0, NULL, &x));
    *(double *)opreg_tensor_data(&x) = 2.5;
    assert_tensor(x, "float64[]{2.5}");
    opreg_tensor_release(&x);
    assert_ok(opreg_tensor_create(OPREG_INT8, 2, (int64_t[]){INT64_MAX, 0}, &x));
    assert_tensor(x, "int8[9223372036854775807, 0]{}");
    opreg_tensor_release(&x);
    assert_ok(
        opreg_tensor_create(OPREG_INT8, 16, (int64_t[]){2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}, &x));
    ck_assert(opreg_tensor_count(&x) == 65536 && x.strides[0] == 32768);
    opreg_tensor_release(&x);
}
END_TEST

START_TEST(a_tensor_that_cannot_be_created_is_left_blank) {
    static const struct {
        opreg_dtype dtype;
        int32_t rank;
        int64_t shape[17];
        opreg_status status;
        const char *words;
    } cases[] = {
        {OPREG_NO_DTYPE, 1, {1}, OPREG_WRONG_TYPE, "cannot create the tensor: it has no dtype"},
        {OPREG_DTYPE_END, 1, {1}, OPREG_WRONG_TYPE, "is not the number of a dtype"},
        {OPREG_INT8, 17, {1}, OPREG_INVALID_ARGUMENT, "its rank is 17"},
        {OPREG_INT8, INT32_MIN, {1}, OPREG_INVALID_ARGUMENT, "its rank is -2147483648"},
        {OPREG_INT8, 2, {2, -1}, OPREG_INVALID_ARGUMENT, "its shape [2, -1] has a negative size"},
        {OPREG_INT16, 1, {INT64_C(1) << 62}, OPREG_INVALID_ARGUMENT, "too large to count"},
        {OPREG_INT8,
         3,
         {INT64_C(1) << 32, 0, INT64_C(1) << 32},
         OPREG_INVALID_ARGUMENT,
         "too large to count"},
        {OPREG_INT8, 1, {INT64_MAX}, OPREG_OUT_OF_MEMORY, "takes 9223372036854775807 bytes"},
    };
    opreg_tensor x;
    for (int i = 0; i < OPREG_COUNT(cases); i++) {
        memset(&x, 0xff, sizeof x);
        assert_fails(opreg_tensor_create(cases[i].dtype, cases[i].rank, cases[i].shape, &x), cases[i].status,
                     cases[i].words);
        assert_blank(x);
    }
    memset(&x, 0xff, sizeof x);
    assert_fails(opreg_tensor_create(OPREG_INT8, 1, NULL, &x), OPREG_INVALID_ARGUMENT, "shape is NULL");
    assert_blank(x);
    assert_fails(opreg_tensor_create(OPREG_INT8, 0, NULL, NULL), OPREG_INVALID_ARGUMENT, "tensor is NULL");
}
END_TEST

static void count_release(void *count) {
    ++*(atomic_int *)count;
}

START_TEST(adopted_memory_is_released_once_after_its_last_use) {
    atomic_int released = 0;
    float data[] = {1, 2};
    opreg_tensor x = TENSOR(data, OPREG_FLOAT32, 2);
    assert_ok(opreg_tensor_adopt(&x, count_release, &released));
    assert_fails(opreg_tensor_adopt(&x, count_release, &released), OPREG_INVALID_ARGUMENT,
                 "has counted storage already");
    opreg_tensor copy = x;
    opreg_tensor_retain(&copy);
    opreg_tensor_release(&x);
    opreg_tensor_release(&x); // It is blank now.
    ck_assert(released == 0 && copy.memory == data);
    opreg_tensor_release(&copy);
    ck_assert_int_eq(released, 1);
}
END_TEST

START_TEST(memory_that_is_not_adopted_is_never_released) {
    atomic_int released = 0;
    opreg_tensor x = TENSOR(NULL, OPREG_FLOAT32, 2);
    assert_fails(opreg_tensor_adopt(&x, count_release, &released), OPREG_INVALID_ARGUMENT,
                 "cannot adopt the tensor: it has elements but no memory");
    opreg_tensor_retain(&x);
    opreg_tensor_release(&x);
    ck_assert_int_eq(released, 0);
    x = TENSOR((float[]){1}, OPREG_FLOAT32, 1);
    assert_ok(opreg_tensor_adopt(&x, NULL, NULL));
    opreg_tensor_release(&x);
    assert_blank(x);
}
END_TEST

static void *retain_and_release(void *tensor) {
    for (int round = 0; round < 200000; round++) {
        opreg_tensor copy = *(const opreg_tensor *)tensor;
        opreg_tensor_retain(&copy);
        opreg_tensor_release(&copy);
    }
    return NULL;
}

START_TEST(threads_share_one_count) {
    atomic_int released = 0;
    pthread_t threads[4];
    opreg_tensor x = TENSOR((float[]){1}, OPREG_FLOAT32, 1);
    assert_ok(opreg_tensor_adopt(&x, count_release, &released));
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, retain_and_release, &x), 0);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert_int_eq(released, 0);
    opreg_tensor_release(&x);
    ck_assert_int_eq(released, 1);
}
END_TEST

START_TEST(a_result_outlives_its_registry) {
    opreg_registry *brief;
    opreg_context *context;
    opreg_tensor x = TENSOR(((float[]){1, 2}), OPREG_FLOAT32, 2), sum = {0};
    assert_ok(opreg_registry_create(NULL, &brief));
    assert_ok(opreg_context_create(brief, &context));
    assert_ok(opreg_ops_add(context, &x, &x, &sum));
    opreg_context_destroy(context);
    opreg_registry_destroy(brief);
    assert_tensor(sum, "float32[2]{2,4}");
    opreg_tensor_release(&sum);
}
END_TEST

START_TEST(dtypes_are_read_in_any_case_and_by_short_names) {
    static const struct {
        const char *name;
        opreg_dtype dtype;
    } names[] = {{"bool", OPREG_BOOL},       {"Float32", OPREG_FLOAT32},
                 {"f32", OPREG_FLOAT32},     {"BF16", OPREG_BFLOAT16},
                 {"i64", OPREG_INT64},       {"u8", OPREG_UINT8},
                 {"c128", OPREG_COMPLEX128}, {"float8_e5m2", OPREG_FLOAT8_E5M2}};
    opreg_dtype dtype;
    for (int i = 0; i < OPREG_COUNT(names); i++) {
        assert_ok(opreg_dtype_parse(names[i].name, &dtype));
        ck_assert_int_eq(dtype, names[i].dtype);
    }
    assert_fails(opreg_dtype_parse("none", &dtype), OPREG_NOT_FOUND, "the dtypes are bool, int8");
    assert_fails(opreg_dtype_parse("bflaot16", &dtype), OPREG_NOT_FOUND, "did you mean");
    assert_fails(opreg_dtype_parse(NULL, &dtype), OPREG_INVALID_ARGUMENT, "name is NULL");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_new_tensor_is_aligned_contiguous_and_its_callers_to_free, 0, 2);
    tcase_add_test(tests, a_tensor_may_have_no_axes_no_elements_or_sixteen_axes);
    tcase_add_test(tests, a_tensor_that_cannot_be_created_is_left_blank);
    tcase_add_test(tests, adopted_memory_is_released_once_after_its_last_use);
    tcase_add_test(tests, memory_that_is_not_adopted_is_never_released);
    tcase_add_test(tests, threads_share_one_count);
    tcase_add_test(tests, a_result_outlives_its_registry);
    tcase_add_test(tests, dtypes_are_read_in_any_case_and_by_short_names);
}
