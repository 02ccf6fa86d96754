// Decides whether a result is close enough to the right one, by the rules of `opreg check`.
#ifndef OPREG_KIT_CLOSE_H
#define OPREG_KIT_CLOSE_H

#include <opreg/kit/element.h>

#include <float.h>
#include <math.h>

/// What a floating-point dtype, or each part of a complex one, can hold.
typedef struct opreg_float_limits {
    double epsilon; ///< The gap between 1 and the next number.
    double least_normal, largest;
} opreg_float_limits;

/// All zeros for bool and the integers.
static inline opreg_float_limits opreg_dtype_limits(opreg_dtype dtype) {
    static const opreg_float_limits limits[] = {
        {0, 0, 0},
        {0x1p-10, 0x1p-14, 65504},
        {0x1p-7, 0x1p-126, 0x1.fep127},
        {FLT_EPSILON, FLT_MIN, FLT_MAX},
        {DBL_EPSILON, DBL_MIN, DBL_MAX},
        {0x1p-3, 0x1p-6, 448},
        {0x1p-2, 0x1p-14, 57344},
    };
    opreg_dtype real = opreg_dtype_real(dtype);
    if (opreg_dtype_in(real, OPREG_DTYPES_FLOATING))
        return limits[1 + real - OPREG_FLOAT16];
    return limits[opreg_dtype_in(real, OPREG_DTYPES_FLOAT8) ? 5 + real - OPREG_FLOAT8_E4M3FN : 0];
}

typedef struct opreg_closeness {
    double tolerance;  ///< In epsilons of the type computed in; 0 for exact.
    bool signed_zeros; ///< 0 does not match -0.
    /// For complex products, where the formula decides which part overflows or which zero is negative: all
    /// numbers that are not finite match each other, and so do all zeros.
    bool complex_products;
} opreg_closeness;

/// The most that rounding to a type with these limits can have moved a number that became `value`.
static inline double opreg_rounding_error(opreg_float_limits limits, double value) {
    int exponent;
    (void)frexp(isfinite(value) ? fmax(fabs(value), limits.least_normal) : limits.largest, &exponent);
    return ldexp(limits.epsilon, exponent - 2);
}

/// The modulus, less any part that is not finite.
static inline double opreg_finite_size(opreg_scalar value) {
    double real = isfinite(value.real) ? fabs(value.real) : 0;
    return value.imag != 0 && isfinite(value.imag) ? hypot(real, value.imag) : real;
}

/// How far `got` may be from `expected`: tolerance x epsilon x scale. Types narrower than float32 are
/// computed in float32, and then rounded. `scale` is opreg_finite_size(expected), or for a sum the sum of its
/// terms' sizes. It counts as no less than the least normal number, and no more than the largest.
static inline double opreg_allowed_error(double tolerance, opreg_scalar got, opreg_scalar expected,
                                         double scale) {
    opreg_float_limits stored = opreg_dtype_limits(expected.dtype);
    if (tolerance == 0 || stored.epsilon == 0)
        return 0;
    bool narrow = stored.epsilon > FLT_EPSILON;
    opreg_float_limits computed = narrow ? opreg_dtype_limits(OPREG_FLOAT32) : stored;
    double allowed = tolerance * computed.epsilon * fmin(fmax(scale, computed.least_normal), stored.largest);
    if (narrow)
        allowed += opreg_rounding_error(stored, got.real) + opreg_rounding_error(stored, expected.real);
    return allowed;
}

/// The distance between two real numbers: 0 between NaNs, and infinite where no tolerance can make them
/// match.
static inline double opreg_part_error(double got, double expected, bool signed_zeros) {
    if (isnan(got) || isnan(expected))
        return isnan(got) && isnan(expected) ? 0 : INFINITY;
    if (got == expected)
        return signed_zeros && !signbit(got) != !signbit(expected) ? INFINITY : 0;
    return fabs(got - expected);
}

/// The distance between two elements of one dtype; infinite where no tolerance can make them match.
static inline double opreg_error(opreg_closeness rule, opreg_scalar got, opreg_scalar expected) {
    if (opreg_scalar_is_integer(expected))
        return got.integer == expected.integer ? 0 : INFINITY;
    if (!opreg_dtype_in(expected.dtype, OPREG_DTYPES_COMPLEX))
        return opreg_part_error(got.real, expected.real, rule.signed_zeros);
    if (rule.complex_products && !(isfinite(expected.real) && isfinite(expected.imag)))
        return isfinite(got.real) && isfinite(got.imag) ? INFINITY : 0;
    bool signed_zeros = rule.signed_zeros && !rule.complex_products;
    return hypot(opreg_part_error(got.real, expected.real, signed_zeros),
                 opreg_part_error(got.imag, expected.imag, signed_zeros));
}

/// Whether `got` may stand for `expected`. Both are as opreg_element_get gives them, and `scale` is as for
/// opreg_allowed_error.
static inline bool opreg_close(opreg_closeness rule, opreg_scalar got, opreg_scalar expected, double scale) {
    return opreg_error(rule, got, expected) <= opreg_allowed_error(rule.tolerance, got, expected, scale);
}

#endif
