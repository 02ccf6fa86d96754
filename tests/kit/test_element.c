// Reading, writing and converting single elements.
#include "support/testing.h"

#include <opreg/kit/element.h>

#include <math.h>
#include <stdlib.h>

enum { FILLER = 0xa5, SLOTS = 3, LARGEST_SIZE = 16 };

/// `value` after it has been stored as `dtype`. It must leave its neighbours alone.
static opreg_scalar stored(opreg_dtype dtype, opreg_scalar value) {
    uint8_t *bytes = malloc((size_t)SLOTS * LARGEST_SIZE);
    ck_assert_ptr_nonnull(bytes);
    memset(bytes, FILLER, (size_t)SLOTS * LARGEST_SIZE);
    opreg_element_set(dtype, bytes, 1, value);
    int64_t size = opreg_dtype_size(dtype), spoilt = 0;
    for (int64_t i = 0; i < size; i++)
        spoilt += bytes[i] != FILLER || bytes[2 * size + i] != FILLER;
    opreg_scalar result = opreg_element_get(dtype, bytes, 1);
    free(bytes);
    ck_assert_int_eq(spoilt, 0);
    return result;
}

static opreg_scalar unsigned_scalar(uint64_t bits) {
    return (opreg_scalar){.dtype = OPREG_UINT64, .integer = (int64_t)bits};
}

START_TEST(every_dtype_holds_0_and_1_in_its_own_bytes) {
    for (int number = 0; number <= 1; number++) {
        opreg_scalar from_integer = stored(_i, opreg_scalar_int(number)),
                     from_real = stored(_i, opreg_scalar_real(number));
        ck_assert(from_integer.dtype == _i && from_integer.real == number && from_integer.imag == 0);
        ck_assert(from_real.dtype == _i && from_real.real == number && from_real.imag == 0);
    }
}
END_TEST

START_TEST(elements_are_read_exactly_and_from_either_side) {
    const int8_t small[] = {-128, 0};
    const uint64_t large[] = {UINT64_MAX};
    const uint16_t bits[] = {0xc100};
    const float pairs[] = {1, 2, 3, -4};
    const uint8_t flags[] = {2};
    ck_assert_int_eq(opreg_element_get(OPREG_INT8, small + 1, -1).integer, -128);
    ck_assert_int_eq(opreg_element_get(OPREG_UINT8, small, 0).integer, 128);
    ck_assert_double_eq(opreg_element_get(OPREG_UINT64, large, 0).real, 0x1p64);
    ck_assert_double_eq(opreg_element_get(OPREG_INT64, large, 0).real, -1);
    ck_assert_double_eq(opreg_element_get(OPREG_FLOAT16, bits, 0).real, -2.5);
    ck_assert_double_eq(opreg_element_get(OPREG_BFLOAT16, bits, 0).real, -8);
    ck_assert_double_eq(opreg_element_get(OPREG_COMPLEX64, pairs, 1).imag, -4);
    ck_assert_int_eq(opreg_element_get(OPREG_BOOL, flags, 0).integer, 1);
}
END_TEST

static const struct {
    opreg_dtype dtype;
    int64_t lowest;
    uint64_t highest;
} ranges[] = {
    {OPREG_INT8, INT8_MIN, INT8_MAX},    {OPREG_INT16, INT16_MIN, INT16_MAX},
    {OPREG_INT32, INT32_MIN, INT32_MAX}, {OPREG_INT64, INT64_MIN, INT64_MAX},
    {OPREG_UINT8, 0, UINT8_MAX},         {OPREG_UINT16, 0, UINT16_MAX},
    {OPREG_UINT32, 0, UINT32_MAX},       {OPREG_UINT64, 0, UINT64_MAX},
};

static int64_t truncated(opreg_dtype dtype, double value) {
    return stored(dtype, opreg_scalar_real(value)).integer;
}

START_TEST(a_real_becomes_an_integer_towards_zero_and_saturates) {
    opreg_dtype dtype = ranges[_i].dtype;
    int64_t lowest = ranges[_i].lowest, highest = (int64_t)ranges[_i].highest;
    double limit = (double)ranges[_i].highest + 1, below = nextafter(limit, 0);
    ck_assert_int_eq(truncated(dtype, 2.9), 2);
    ck_assert_int_eq(truncated(dtype, -2.9), lowest ? -2 : 0);
    ck_assert_int_eq(truncated(dtype, -0.9), 0);
    ck_assert_int_eq(truncated(dtype, NAN), 0);
    ck_assert_int_eq(truncated(dtype, below), (int64_t)(uint64_t)below);
    ck_assert_int_eq(truncated(dtype, limit), highest);
    ck_assert_int_eq(truncated(dtype, INFINITY), highest);
    ck_assert_int_eq(truncated(dtype, -below), lowest ? -(int64_t)below : 0);
    ck_assert_int_eq(truncated(dtype, -limit), lowest);
    ck_assert_int_eq(truncated(dtype, -2 * limit), lowest);
    ck_assert_int_eq(truncated(dtype, -INFINITY), lowest);
}
END_TEST

START_TEST(integers_wrap) {
    opreg_dtype dtype = ranges[_i].dtype;
    ck_assert_int_eq(stored(dtype, unsigned_scalar(ranges[_i].highest + 1)).integer, ranges[_i].lowest);
    ck_assert_uint_eq((uint64_t)stored(dtype, unsigned_scalar((uint64_t)ranges[_i].lowest - 1)).integer,
                      ranges[_i].highest);
}
END_TEST

START_TEST(a_number_just_past_a_tie_is_rounded_once) {
    // A first rounding, to double or to float, would land on the tie, which then goes down.
    const int64_t base = INT64_C(1) << 62;
    ck_assert_double_eq(stored(OPREG_FLOAT32, opreg_scalar_int(base + (base >> 24) + 1)).real, 0x1.000002p62);
    ck_assert_double_eq(stored(OPREG_FLOAT32, opreg_scalar_int(base + (base >> 24))).real, 0x1p62);
    ck_assert_double_eq(stored(OPREG_COMPLEX64, opreg_scalar_int(-base - (base >> 24) - 1)).real,
                        -0x1.000002p62);
    ck_assert_double_eq(stored(OPREG_BFLOAT16, opreg_scalar_int(base + (base >> 8) + 1)).real, 0x1.02p62);
    ck_assert_double_eq(stored(OPREG_FLOAT64, opreg_scalar_int(base + 1)).real, 0x1p62);
    ck_assert_double_eq(stored(OPREG_FLOAT16, opreg_scalar_real(1 + 0x1p-11 + 0x1p-50)).real, 1 + 0x1p-10);
    ck_assert_double_eq(stored(OPREG_FLOAT8_E4M3FN, opreg_scalar_real(1.0625 + 0x1p-50)).real, 1.125);
    ck_assert_double_eq(stored(OPREG_FLOAT8_E5M2, opreg_scalar_real(1.125 + 0x1p-50)).real, 1.25);
}
END_TEST

START_TEST(the_extreme_integers_become_floats) {
    ck_assert_double_eq(stored(OPREG_FLOAT32, opreg_scalar_int(INT64_MIN)).real, -0x1p63);
    ck_assert_double_eq(stored(OPREG_FLOAT32, unsigned_scalar(UINT64_MAX)).real, 0x1p64);
    ck_assert_double_eq(stored(OPREG_FLOAT64, unsigned_scalar(UINT64_MAX)).real, 0x1p64);
    ck_assert(stored(OPREG_FLOAT16, opreg_scalar_int(INT64_MIN)).real == -INFINITY);
}
END_TEST

START_TEST(whatever_is_not_zero_is_true) {
    ck_assert_int_eq(stored(OPREG_BOOL, opreg_scalar_int(256)).integer, 1);
    ck_assert_int_eq(stored(OPREG_BOOL, opreg_scalar_real(5e-324)).integer, 1);
    ck_assert_int_eq(stored(OPREG_BOOL, opreg_scalar_real(NAN)).integer, 1);
    ck_assert_int_eq(stored(OPREG_BOOL, opreg_scalar_complex(0, 1)).integer, 1);
    ck_assert_int_eq(stored(OPREG_BOOL, opreg_scalar_real(-0.0)).integer, 0);
}
END_TEST

START_TEST(positions_are_row_major_whatever_the_strides) {
    int32_t data[] = {0, 1, 2, 3, 4, 5};
    opreg_tensor view = TENSOR(data, OPREG_INT32, 3, 2); // A [2, 3] matrix, transposed and upside down.
    view.offset = 2 * sizeof *data;
    view.strides[0] = -1;
    view.strides[1] = 3;
    const int64_t wanted[] = {2, 5, 1, 4, 0, 3};
    for (int64_t i = 0; i < 6; i++)
        ck_assert_int_eq(opreg_tensor_get(&view, i).integer, wanted[i]);
    opreg_tensor_set(&view, 3, opreg_scalar_int(9));
    ck_assert_mem_eq(data, ((int32_t[]){0, 1, 2, 3, 9, 5}), sizeof data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_dtype_holds_0_and_1_in_its_own_bytes, OPREG_BOOL, OPREG_DTYPE_END);
    tcase_add_test(tests, elements_are_read_exactly_and_from_either_side);
    tcase_add_loop_test(tests, a_real_becomes_an_integer_towards_zero_and_saturates, 0,
                        (int)OPREG_COUNT(ranges));
    tcase_add_loop_test(tests, integers_wrap, 0, (int)OPREG_COUNT(ranges));
    tcase_add_test(tests, a_number_just_past_a_tie_is_rounded_once);
    tcase_add_test(tests, the_extreme_integers_become_floats);
    tcase_add_test(tests, whatever_is_not_zero_is_true);
    tcase_add_test(tests, positions_are_row_major_whatever_the_strides);
}
