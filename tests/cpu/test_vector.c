// The plain form of the vector layer, which no tier of x86-64 or Arm uses. The kernels' tests cover the
// others.
#define OPREG_VECTOR_PLAIN
#include "support/testing.h"

#include <opreg/kit/vector.h>

#include <math.h>

static void assert_lanes(opreg_vf32 got, opreg_vf32 wanted) {
    ck_assert_mem_eq(&got, &wanted, sizeof got);
}

START_TEST(partial_loads_and_stores_touch_only_their_lanes) {
    const float from[] = {1, 2, 3, 4};
    float to[] = {9, 9, 9, 9};
    opreg_vf32 loaded = opreg_vf32_load_part(from, _i, opreg_vf32_broadcast(-0.0F));
    opreg_vf32_store_part(to, _i, opreg_vf32_load(from));
    for (int lane = 0; lane < OPREG_VF32_LANES; lane++) {
        ck_assert_uint_eq(opreg_float_bits(loaded[lane]), opreg_float_bits(lane < _i ? from[lane] : -0.0F));
        ck_assert_float_eq(to[lane], lane < _i ? from[lane] : 9);
    }
}
END_TEST

START_TEST(arithmetic_works_lane_by_lane) {
    const opreg_vf32 a = {1, -2, 3, 8}, b = {4, -5, 2, NAN};
    const opreg_vf64 c = {1, 7}, d = {2, -3};
    assert_lanes(opreg_vf32_fma(a, a, a), (opreg_vf32){2, 2, 12, 72});
    assert_lanes(opreg_vf32_max(a, b), (opreg_vf32){4, -2, 3, NAN});
    assert_lanes(opreg_vf32_min(a, b), (opreg_vf32){1, -5, 2, NAN});
    assert_lanes(opreg_vf32_scale((opreg_vf32){1, 1.5F, 1, 1}, (opreg_vf32){3, -149, 128, -200}),
                 (opreg_vf32){8, 0x1p-148F, INFINITY, 0});
    ck_assert_uint_eq(opreg_vi32_bits((opreg_vi32)(a > b) | opreg_vf32_is_nan(b)), 0xe);
    ck_assert_uint_eq(opreg_vi64_bits((opreg_vi64)(c > d)), 0x2);
    assert_lanes((opreg_vf32)opreg_vf32_to_int32((opreg_vf32){-2.9F, 0x1p31F, -3e9F, NAN}),
                 (opreg_vf32)(opreg_vi32){-2, INT32_MAX, INT32_MIN, 0});
    ck_assert_float_eq(opreg_vf32_sum(a), 10);
    ck_assert_float_eq(opreg_vf32_largest(a), 8);
    ck_assert_double_eq(opreg_vf64_sum(opreg_vf64_fma(opreg_vf64_max(c, d), opreg_vf64_min(c, d), c)), -11);
}
END_TEST

START_TEST(rounding_keeps_the_sign_and_takes_ties_to_even) {
    const opreg_vf32 a = {-0.5F, 2.5F, 8388607.5F, -INFINITY};
    assert_lanes(opreg_vf32_round(a, OPREG_ROUND_TO_EVEN), (opreg_vf32){-0.0F, 2, 8388608, -INFINITY});
    assert_lanes(opreg_vf32_round(a, OPREG_ROUND_DOWN), (opreg_vf32){-1, 2, 8388607, -INFINITY});
    assert_lanes(opreg_vf32_round(a, OPREG_ROUND_UP), (opreg_vf32){-0.0F, 3, 8388608, -INFINITY});
    assert_lanes(opreg_vf32_round(a, OPREG_ROUND_TO_ZERO), (opreg_vf32){-0.0F, 2, 8388607, -INFINITY});
    assert_lanes(opreg_vf32_sqrt((opreg_vf32){-0.0F, 4, 2.25F, INFINITY}),
                 (opreg_vf32){-0.0F, 2, 1.5F, INFINITY});
}
END_TEST

START_TEST(a_square_is_transposed) {
    opreg_vf32 rows[] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}, {30, 31, 32, 33}};
    opreg_vf32_transpose(rows);
    for (int row = 0; row < OPREG_VF32_LANES; row++)
        assert_lanes(rows[row], (opreg_vf32){0, 10, 20, 30} + (float)row);
}
END_TEST

START_TEST(half_conversions_agree_with_the_scalar_ones) {
    int wrong = 0;
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        const opreg_vu16 bits = {0, 0, (uint16_t)half, 0};
        wrong += opreg_float_bits(opreg_vf32_from_float16(bits)[2]) !=
                 opreg_float_bits(opreg_float16_to_float(bits[2]));
        wrong += opreg_float_bits(opreg_vf32_from_bfloat16(bits)[2]) != half << 16;
        // Ties of either type, and their neighbours.
        opreg_vf32 v = (opreg_vf32)((opreg_vu32){0x1000, 0x3001, 0x8000, 0x7fff} | half << 16);
        for (int lane = 0; lane < OPREG_VF32_LANES; lane++) {
            wrong += opreg_vf32_to_float16(v)[lane] != opreg_float16_from_float(v[lane]);
            wrong += opreg_vf32_to_bfloat16(v)[lane] != opreg_bfloat16_from_float(v[lane]);
        }
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, partial_loads_and_stores_touch_only_their_lanes, 0, OPREG_VF32_LANES + 1);
    tcase_add_test(tests, arithmetic_works_lane_by_lane);
    tcase_add_test(tests, rounding_keeps_the_sign_and_takes_ties_to_even);
    tcase_add_test(tests, a_square_is_transposed);
    tcase_add_test(tests, half_conversions_agree_with_the_scalar_ones);
}
