// The narrow floating-point types, against their definition: every code, and every boundary between two.
#include "support/testing.h"

#include <opreg/kit/half.h>

#include <float.h>
#include <math.h>

typedef struct narrow_format {
    opreg_dtype dtype;
    int mantissa, bias;
    uint32_t sign, largest; ///< The sign's bit, and the code of the largest finite number.
    bool has_infinity;
} narrow_format;

static const narrow_format formats[] = {
    {OPREG_FLOAT16, 10, 15, 0x8000, 0x7bff, true},
    {OPREG_BFLOAT16, 7, 127, 0x8000, 0x7f7f, true},
    {OPREG_FLOAT8_E5M2, 2, 15, 0x80, 0x7b, true},
    {OPREG_FLOAT8_E4M3FN, 3, 7, 0x80, 0x7e, false},
};

/// What the code of a positive number would mean if the exponents went on for ever.
static double unbounded_value(const narrow_format *format, uint32_t code) {
    int exponent = (int)(code >> format->mantissa);
    double fraction = ldexp(code % (1U << format->mantissa), -format->mantissa);
    return exponent ? ldexp(1 + fraction, exponent - format->bias) : ldexp(fraction, 1 - format->bias);
}

static double value_of(const narrow_format *format, uint32_t code) {
    uint32_t magnitude = code & ~format->sign;
    double value = unbounded_value(format, magnitude);
    if (magnitude > format->largest)
        value = format->has_infinity && magnitude == format->largest + 1 ? INFINITY : NAN;
    return code & format->sign ? -value : value;
}

static float widened(const narrow_format *format, uint32_t code) {
    switch (format->dtype) {
    case OPREG_FLOAT16:
        return opreg_float16_to_float((uint16_t)code);
    case OPREG_BFLOAT16:
        return opreg_bfloat16_to_float((uint16_t)code);
    case OPREG_FLOAT8_E5M2:
        return opreg_float8_e5m2_to_float((uint8_t)code);
    default:
        return opreg_float8_e4m3fn_to_float((uint8_t)code);
    }
}

static uint32_t narrowed(const narrow_format *format, float value) {
    switch (format->dtype) {
    case OPREG_FLOAT16:
        return opreg_float16_from_float(value);
    case OPREG_BFLOAT16:
        return opreg_bfloat16_from_float(value);
    case OPREG_FLOAT8_E5M2:
        return opreg_float8_e5m2_from_float(value);
    default:
        return opreg_float8_e4m3fn_from_float(value);
    }
}

/// Check writes to a file for each assertion that passes, which is too slow here.
static void expect_code(const narrow_format *format, float value, uint32_t code) {
    if (narrowed(format, value) != code || narrowed(format, -value) != (code | format->sign))
        ck_abort_msg("%a gives the %s 0x%x, not 0x%x", value, opreg_dtype_name(format->dtype),
                     narrowed(format, value), code);
}

static double midpoint_above(const narrow_format *format, uint32_t code) {
    return (unbounded_value(format, code) + unbounded_value(format, code + 1)) / 2;
}

START_TEST(every_code_widens_to_its_value) {
    const narrow_format *format = &formats[_i];
    for (uint32_t code = 0; code < 2 * format->sign; code++) {
        double got = widened(format, code), wanted = value_of(format, code);
        if (isnan(wanted) ? !isnan(got) : got != wanted || !signbit(got) != !signbit(wanted))
            ck_abort_msg("the %s 0x%x gives %a, not %a", opreg_dtype_name(format->dtype), code, got, wanted);
    }
}
END_TEST

START_TEST(floats_narrow_to_the_nearest_code_and_ties_to_the_even_one) {
    const narrow_format *format = &formats[_i];
    for (uint32_t code = 0; code <= format->largest; code++) {
        float exact = (float)unbounded_value(format, code), tie = (float)midpoint_above(format, code);
        expect_code(format, exact, code);
        expect_code(format, nextafterf(exact, 0), code);
        expect_code(format, nextafterf(exact, INFINITY), code);
        expect_code(format, nextafterf(tie, 0), code);
        expect_code(format, tie, code + code % 2);
        expect_code(format, nextafterf(tie, INFINITY), code + 1);
    }
}
END_TEST

START_TEST(floats_between_the_boundaries_and_beyond_the_largest_narrow_likewise) {
    const narrow_format *format = &formats[_i];
    const uint32_t step = 251, infinity = 0x7f800000; // With a step of 1 this tries every float.
    uint32_t code = 0;
    double tie = midpoint_above(format, code);
    for (uint32_t bits = 0; bits < infinity; bits += step) {
        float value = opreg_float_from_bits(bits);
        while (code <= format->largest && (value > tie || (value == tie && code % 2)))
            tie = midpoint_above(format, ++code);
        expect_code(format, value, code);
    }
    ck_assert_uint_eq(code, format->largest + 1);
    expect_code(format, FLT_MAX, code);
    expect_code(format, INFINITY, code);
}
END_TEST

START_TEST(a_nan_stays_one_wherever_its_payload_is) {
    const narrow_format *format = &formats[_i];
    for (uint32_t payload = 1; payload < 1U << 23; payload *= 2) {
        ck_assert_double_nan(value_of(format, narrowed(format, opreg_float_from_bits(0x7f800000 | payload))));
        ck_assert_double_nan(value_of(format, narrowed(format, opreg_float_from_bits(0xffffffff - payload))));
    }
    ck_assert_double_nan(value_of(format, narrowed(format, opreg_float_from_bits(0x7fffffff))));
    ck_assert_double_nan(value_of(format, narrowed(format, opreg_round_to_odd(NAN))));
}
END_TEST

START_TEST(doubles_rounded_to_odd_narrow_as_if_rounded_once) {
    const narrow_format *format = &formats[_i];
    for (uint32_t code = 0; code <= format->largest; code++) {
        double tie = midpoint_above(format, code);
        double values[] = {nextafter(tie, 0), tie, nextafter(tie, INFINITY)};
        uint32_t codes[] = {code, code + code % 2, code + 1};
        for (int i = 0; i < 3; i++) {
            expect_code(format, opreg_round_to_odd(values[i]), codes[i]);
            expect_code(format, -opreg_round_to_odd(-values[i]), codes[i]);
        }
    }
    expect_code(format, opreg_round_to_odd(DBL_MAX), format->largest + 1);
    expect_code(format, opreg_round_to_odd(INFINITY), format->largest + 1);
    expect_code(format, opreg_round_to_odd(DBL_MIN), 0);
    expect_code(format, -opreg_round_to_odd(-DBL_MIN), 0);
}
END_TEST

void add_tests(TCase *tests) {
    int count = (int)OPREG_COUNT(formats);
    tcase_add_loop_test(tests, every_code_widens_to_its_value, 0, count);
    tcase_add_loop_test(tests, floats_narrow_to_the_nearest_code_and_ties_to_the_even_one, 0, count);
    tcase_add_loop_test(tests, floats_between_the_boundaries_and_beyond_the_largest_narrow_likewise, 0,
                        count);
    tcase_add_loop_test(tests, a_nan_stays_one_wherever_its_payload_is, 0, count);
    tcase_add_loop_test(tests, doubles_rounded_to_odd_narrow_as_if_rounded_once, 0, count);
}
