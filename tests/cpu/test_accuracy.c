// The errors that docs/cpu.md states, and conversions at the edges of every dtype.
#include "fixtures.h"

#include <opreg/kit/close.h>

/// The error of `got` in units in the last place of `exact` in `dtype`.
static double ulps(opreg_dtype dtype, double got, long double exact) {
    opreg_float_limits limits = opreg_dtype_limits(dtype);
    if (isinf(got))
        return exact > limits.largest ? 0 : INFINITY;
    int exponent = exact < limits.least_normal ? ilogb(limits.least_normal) : ilogbl(exact);
    return (double)(fabsl(got - exact) / ldexpl(limits.epsilon, exponent));
}

static double worst_exp(opreg_dtype dtype, double low, double high) {
    opreg_tensor x = filled(NEW_TENSOR(dtype, 200000), low, high), out = {0};
    assert_ok(opreg_ops_exp(ctx, &x, &out));
    double worst = 0;
    for (int64_t i = 0; i < x.shape[0]; i++) {
        double error = ulps(dtype, opreg_tensor_get(&out, i).real, expl(opreg_tensor_get(&x, i).real));
        worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
    }
    opreg_tensor_release(&x);
    opreg_tensor_release(&out);
    return worst;
}

START_TEST(exp_is_within_its_stated_error_from_underflow_to_overflow) {
    use_tier(_i, 2);
    const double stated = 1;
    ck_assert_double_le(worst_exp(OPREG_FLOAT32, -110, 95), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT32, -104, -87), stated); // Subnormal results.
    ck_assert_double_le(worst_exp(OPREG_FLOAT32, -1, 1), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT32, -87, -85), stated); // Where the short way ends.
    ck_assert_double_le(worst_exp(OPREG_FLOAT32, 85, 87), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT64, -708, -706), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT64, 706, 708), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT64, -750, 715), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT64, -746, -708), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT64, -1, 1), stated);
    ck_assert_double_le(worst_exp(OPREG_FLOAT16, -20, 12), 0.501);
    ck_assert_double_le(worst_exp(OPREG_BFLOAT16, -100, 90), 0.501);
}
END_TEST

START_TEST(exp_has_the_special_values_of_the_standard) {
    use_tier(_i, 1);
    const double x[] = {0, -0.0, -INFINITY, INFINITY, -1e300, 1e300, 5e-324, NAN};
    const double wanted[] = {1, 1, 0, INFINITY, 0, INFINITY, 1, NAN};
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_FLOAT64; dtype++) {
        opreg_tensor values = NEW_TENSOR(dtype, OPREG_COUNT(x));
        for (int64_t i = 0; i < OPREG_COUNT(x); i++)
            opreg_tensor_set(&values, i, opreg_scalar_real(x[i]));
        assert_ok(opreg_ops_exp(ctx, &values, &values));
        for (int64_t i = 0; i < OPREG_COUNT(x); i++)
            ck_assert_double_eq(opreg_part_error(opreg_tensor_get(&values, i).real, wanted[i], true), 0);
        opreg_tensor_release(&values);
    }
}
END_TEST

/// Equal terms make rounding errors pile up: added in sequence, these sums would be off by a percent.
START_TEST(long_sums_are_accurate_along_every_axis) {
    enum { LENGTH = 1 << 20 };
    static const struct {
        int64_t shape[3], strides[3], axes[2];
    } cases[] = {
        {{3, 1, LENGTH}, {LENGTH, 1, 1}, {1, 2}}, {{LENGTH, 1, 3}, {3, 1, 1}, {0, 1}},
        {{LENGTH / 4, 3, 4}, {12, 4, 1}, {0, 2}}, {{LENGTH / 2, 2, 2}, {6, 2, 1}, {0, 1}},
        {{1, 1, LENGTH}, {1, 1, 3}, {1, 2}},      {{1024, 1024, 1}, {0, 0, 0}, {0, 1}},
    };
    opreg_tensor tenths = filled(NEW_TENSOR(OPREG_FLOAT32, 1, 3, LENGTH), 0.1, 0.1);
    for (int32_t threads = 1; threads <= 3; threads += 2) {
        use_tier(_i, threads);
        for (int64_t i = 0; i < OPREG_COUNT(cases); i++) {
            opreg_tensor x = tenths, out = {0};
            memcpy(x.shape, cases[i].shape, sizeof cases[i].shape);
            memcpy(x.strides, cases[i].strides, sizeof cases[i].strides);
            assert_ok(opreg_ops_sum(ctx, &x, &(opreg_int64_list){cases[i].axes, 2}, false, &out));
            for (int64_t j = 0; j < out.shape[0]; j++)
                ck_assert_double_le(
                    ulps(OPREG_FLOAT32, opreg_tensor_get(&out, j).real, 0.1F * (long double)LENGTH), 4);
            opreg_tensor_release(&out);
        }
    }
    opreg_tensor_release(&tenths);
}
END_TEST

/// Whole numbers, so that the sums are exact in any order.
START_TEST(the_rows_of_a_large_matrix_are_each_summed_whole) {
    enum { ROWS = 203, LENGTH = 1451 };
    use_tier(_i, 1);
    for (const opreg_dtype *dtype = (opreg_dtype[]){OPREG_FLOAT32, OPREG_FLOAT64, OPREG_COMPLEX64, 0}; *dtype;
         dtype++) {
        opreg_tensor x = NEW_TENSOR(*dtype, ROWS, LENGTH), out = {0};
        double wanted[ROWS] = {0};
        for (int64_t i = 0; i < ROWS * LENGTH; i++) {
            double term = (double)random_below(1000);
            opreg_tensor_set(&x, i, opreg_scalar_real(term));
            wanted[i / LENGTH] += term;
        }
        assert_ok(opreg_ops_sum(ctx, &x, &(opreg_int64_list){(int64_t[]){1}, 1}, false, &out));
        for (int64_t row = 0; row < ROWS; row++) {
            ck_assert_double_eq(opreg_tensor_get(&out, row).real, wanted[row]);
            ck_assert_double_eq(opreg_tensor_get(&out, row).imag, 0);
        }
        opreg_tensor_release(&x);
        opreg_tensor_release(&out);
    }
}
END_TEST

START_TEST(half_types_accumulate_in_float32) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_BFLOAT16; dtype++) {
        // In a half type the ones would vanish beside the first term, which the last one then cancels.
        opreg_tensor x = filled(NEW_TENSOR(dtype, 130, 130), 1, 1), out = NEW_TENSOR(dtype, 130);
        opreg_tensor_set(&x, 0, opreg_scalar_real(32768));
        opreg_tensor_set(&x, 129, opreg_scalar_real(-32768));
        opreg_tensor_set(&x, 129 * 130, opreg_scalar_real(-32768));
        for (int64_t axis = 0; axis < 2; axis++) {
            assert_ok(opreg_ops_sum(ctx, &x, &(opreg_int64_list){&axis, 1}, false, &out));
            ck_assert_double_eq(opreg_tensor_get(&out, 0).real, 128);
        }
        opreg_tensor_release(&x);
        opreg_tensor_release(&out);
    }
}
END_TEST

START_TEST(softmax_of_a_long_line_is_accurate_along_either_axis) {
    enum { LENGTH = 1 << 19 };
    use_tier(_i, 1);
    for (int32_t axis = 0; axis < 2; axis++) {
        opreg_tensor x = filled(NEW_TENSOR(OPREG_FLOAT32, axis ? 2 : LENGTH, axis ? LENGTH : 2), -1, -1);
        opreg_tensor_set(&x, 0, opreg_scalar_real(0));
        assert_ok(opreg_ops_softmax(ctx, &x, axis, OPREG_NO_DTYPE, &x));
        ck_assert_double_le(
            ulps(OPREG_FLOAT32, opreg_tensor_get(&x, 0).real, 1 / (1 + (LENGTH - 1) * expl(-1))), 4);
        opreg_tensor_release(&x);
    }
}
END_TEST

/// Every value of a dtype of up to 16 bits. For a wider one, numbers at and beside the places where a
/// narrower dtype saturates or has a tie, which a conversion that rounds twice gets wrong.
static opreg_tensor hard_values(opreg_dtype dtype) {
    static const int digits[] = {0, 3, 4, 8, 11, 24, 53};
    int64_t size = opreg_dtype_size(dtype), count = 0;
    opreg_tensor x = NEW_TENSOR(dtype, 1 << 16);
    if (size <= 2) {
        for (int64_t i = 0; i < x.shape[0] * size / 2; i++)
            ((uint16_t *)opreg_tensor_data(&x))[i] = dtype == OPREG_BOOL ? i & 0x101 : (uint16_t)i;
        x.shape[0] = size == 1 ? 512 : x.shape[0];
        return x;
    }
    bool is_integer = opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER);
    for (int power = is_integer ? 0 : -152; power <= (is_integer ? 63 : 129); power++) {
        for (int64_t variant = 0; variant < 6 * OPREG_COUNT(digits); variant++) {
            int sign = variant % 2 ? -1 : 1, nudge = (int)(variant / 2 % 3) - 1, below = digits[variant / 6];
            double tie = ldexp(1, power) + ldexp(1, power - below), step = opreg_dtype_limits(dtype).epsilon;
            uint64_t whole = is_integer ? (1ULL << power) + (1ULL << power >> below) + (uint64_t)nudge : 0;
            opreg_tensor_set(&x, count++,
                             is_integer ? opreg_scalar_int((int64_t)((uint64_t)sign * whole))
                                        : opreg_scalar_real(sign * (tie + ldexp(nudge * step, power))));
        }
    }
    opreg_tensor_set(&x, count++, opreg_scalar_real(NAN));
    opreg_tensor_set(&x, count++, opreg_scalar_complex(-0.0, 1));
    opreg_tensor_set(&x, count++, opreg_scalar_real(-INFINITY));
    x.shape[0] = count;
    return x;
}

static void assert_converts_as_reference(const opreg_tensor *x, opreg_dtype to) {
    opreg_tensor wanted = {0}, got = {0};
    assert_ok(opreg_context_pin(ctx, "reference"));
    assert_ok(opreg_ops_astype(ctx, x, to, &wanted));
    assert_ok(opreg_context_pin(ctx, "cpu"));
    assert_ok(opreg_ops_astype(ctx, x, to, &got));
    for (int64_t i = 0; i < x->shape[0]; i++) {
        opreg_scalar a = opreg_tensor_get(&got, i), b = opreg_tensor_get(&wanted, i);
        if (opreg_error((opreg_closeness){.signed_zeros = true}, a, b) != 0)
            ck_abort_msg("%s %a to %s gives %a, not %a", opreg_dtype_name(x->dtype),
                         opreg_tensor_get(x, i).real, opreg_dtype_name(to), a.real, b.real);
    }
    opreg_tensor_release(&wanted);
    opreg_tensor_release(&got);
}

START_TEST(every_pair_of_dtypes_converts_with_one_rounding) {
    use_tier(_i, 1);
    for (opreg_dtype from = OPREG_BOOL; from < OPREG_DTYPE_END; from++) {
        opreg_tensor x = hard_values(from);
        for (opreg_dtype to = OPREG_BOOL; to < OPREG_DTYPE_END; to++)
            if (!opreg_dtype_in(from, OPREG_DTYPES_COMPLEX) ||
                opreg_dtype_in(to, OPREG_DTYPES_COMPLEX | OPREG_DTYPE_BIT(OPREG_BOOL)))
                assert_converts_as_reference(&x, to);
        opreg_tensor_release(&x);
    }
}
END_TEST

/// Rounding the bits of such a NaN as if it were a number would give zero or infinity.
START_TEST(nan_with_any_payload_converts_to_nan_at_every_place) {
    enum { LENGTH = 150 };
    static const uint32_t nans[] = {0x7f800001, 0x7fffffff, 0xffff8000};
    use_tier(_i, 1);
    for (int64_t variant = 0; variant < 2 * OPREG_COUNT(nans) * LENGTH; variant++) {
        int64_t place = variant / 2 % LENGTH, wrong = 0;
        opreg_tensor x = filled(NEW_TENSOR(OPREG_FLOAT32, LENGTH), 3, 3), out = {0};
        memcpy((float *)opreg_tensor_data(&x) + place, &nans[variant / 2 / LENGTH], sizeof *nans);
        assert_ok(opreg_ops_astype(ctx, &x, variant % 2 ? OPREG_FLOAT16 : OPREG_BFLOAT16, &out));
        for (int64_t i = 0; i < LENGTH; i++)
            wrong +=
                i == place ? !isnan(opreg_tensor_get(&out, i).real) : opreg_tensor_get(&out, i).real != 3;
        ck_assert_int_eq(wrong, 0);
        opreg_tensor_release(&x);
        opreg_tensor_release(&out);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, nan_with_any_payload_converts_to_nan_at_every_place, 0, tier_count());
    tcase_add_loop_test(tests, exp_is_within_its_stated_error_from_underflow_to_overflow, 0, tier_count());
    tcase_add_loop_test(tests, exp_has_the_special_values_of_the_standard, 0, tier_count());
    tcase_add_loop_test(tests, long_sums_are_accurate_along_every_axis, 0, tier_count());
    tcase_add_loop_test(tests, the_rows_of_a_large_matrix_are_each_summed_whole, 0, tier_count());
    tcase_add_loop_test(tests, half_types_accumulate_in_float32, 0, tier_count());
    tcase_add_loop_test(tests, softmax_of_a_long_line_is_accurate_along_either_axis, 0, tier_count());
    tcase_add_loop_test(tests, every_pair_of_dtypes_converts_with_one_rounding, 0, tier_count());
}
