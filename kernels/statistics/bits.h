// The ground rule of the statistical functions, and a double's bits.
//
// They use only operations that IEEE 754 rounds in one way, and no compiler may fuse two of them. So every
// device gives the same bits.
// @provides same_bits EPSILON LEAST_NORMAL LARGEST ENDLESS NOT_A_NUMBER ROUTINE

#if !HAS_FLOAT64
#error the statistical functions need float64, which this device lacks
#endif
#ifndef ROUTINE
#define ROUTINE FUNCTION
#endif
#ifdef NO_CONTRACTION
NO_CONTRACTION
#endif

#define same_bits 1
#define EPSILON 0x1p-52
#define LEAST_NORMAL 0x1p-1022
#define LARGEST 0x1.fffffffffffffp1023
#define ENDLESS ((double)INFINITY)
#define NOT_A_NUMBER ((double)NAN)

// @provides bits_of double_of
// @depends same_bits

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

FUNCTION uint64_t bits_of(double x) {
    double_bits both;
    both.value = x;
    return both.bits;
}

FUNCTION double double_of(uint64_t bits) {
    double_bits both;
    both.bits = bits;
    return both.value;
}

// @provides one_of
// @depends bits_of

/// is_first ? first : second, which no compiler turns into a branch. For conditions that cannot be predicted.
FUNCTION double one_of(bool is_first, double first, double second) {
    return double_of(bits_of(second) ^ ((bits_of(first) ^ bits_of(second)) & (0 - (uint64_t)is_first)));
}

// Powers of two. Exponents are doubles, since not every vector unit converts 64-bit integers.
// @provides nearest_small two_to times_two_to
// @depends bits_of

/// Adding this leaves a number below 2^51 whole, and in the low bits.
#define ROUNDER 0x1.8p52

/// The nearest whole number, for |x| below 2^51.
FUNCTION double nearest_small(double x) {
    return (x + ROUNDER) - ROUNDER;
}

/// For a whole k from -1022 to 1023.
FUNCTION double two_to(double k) {
    return double_of(bits_of(k + (ROUNDER + 1023)) << 52);
}

/// For a whole k from -2044 to 2046.
FUNCTION double times_two_to(double x, double k) {
    const double first = nearest_small(k * 0.5);
    return x * two_to(first) * two_to(k - first);
}

// @provides own_ldexp
// @depends times_two_to

/// x 2^k for any whole k.
FUNCTION double own_ldexp(double x, double k) {
    const double most = 1100, bounded = k < -2 * most ? -2 * most : k > 2 * most ? 2 * most : k;
    const double last = bounded < -most ? -most : bounded > most ? most : bounded;
    return times_two_to(times_two_to(x, bounded - last), last);
}

// @provides split_from split_double
// @depends LEAST_NORMAL bits_of

/// x = mantissa 2^exponent.
typedef struct split_double {
    double mantissa, exponent;
} split_double;

/// For a positive finite x. The mantissa is from `least` up to twice that, where `least` is from 1 / 2 to 1.
FUNCTION split_double split_from(double x, double least) {
    const bool is_tiny = x < LEAST_NORMAL;
    const uint64_t bits = bits_of(is_tiny ? x * 0x1p54 : x) + (bits_of(1) - bits_of(least));
    const split_double parts = {double_of((bits & (((uint64_t)1 << 52) - 1)) + bits_of(least)),
                                double_of(bits >> 52 | bits_of(0x1p52)) - (0x1p52 + (is_tiny ? 1077 : 1023))};
    return parts;
}

// @provides is_fractional
// @depends same_bits

/// Whether x is too far from a whole number to count as one, by R's rule.
FUNCTION bool is_fractional(double x) {
    return fabs(x - rint(x)) > 1e-7 * (fabs(x) > 1 ? fabs(x) : 1);
}
