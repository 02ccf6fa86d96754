// Goes between doubles and decimal digits by multiplying with an approximate power of ten, and declines the
// few numbers for which that cannot prove the rounding (Lemire, "Number parsing at a gigabyte per second",
// 2021).
#ifndef OPREG_FORMATS_DECIMAL_H
#define OPREG_FORMATS_DECIMAL_H

#include <opreg/status.h>

#include <string.h>

__extension__ typedef unsigned __int128 opr_uint128;

/// `high.low` times 2^(exponent - 63), where the top bit of `high` is set. It falls short of its power of ten
/// by less than 2^-115 of it.
typedef struct opr_power {
    uint64_t high, low;
    int32_t exponent;
} opr_power;

enum { OPR_GREATEST_POWER = 345 };

/// Indexed from -OPR_GREATEST_POWER to OPR_GREATEST_POWER.
const opr_power *opr_powers_of_ten(void);

/// From 10^0 to 10^19.
extern const uint64_t opr_whole_powers[20];

/// The double nearest to `digits` times ten to the `exponent`. If `is_cut`, further digits were left out,
/// after at least 19 significant ones. Returns false near a tie, and for a subnormal or infinite result.
static inline bool opr_decimal_to_double(const opr_power *powers, uint64_t digits, int64_t exponent,
                                         bool is_cut, double *real) {
    *real = 0;
    if (digits == 0 || exponent < -OPR_GREATEST_POWER || exponent > OPR_GREATEST_POWER)
        return digits == 0;
    const int shift = __builtin_clzll(digits);
    const uint64_t product = (uint64_t)((opr_uint128)(digits << shift) * powers[exponent].high >> 64);
    const uint64_t top = product >> 63, full = product + (product & (top - 1)); // Its top bit is set.
    const uint64_t shortfall = 2 * (3 + (is_cut ? UINT64_C(1) << shift : 0));   // More than `full` lacks.
    const uint64_t half = 1 << 10, rest = full % (2 * half);
    const uint64_t below_exponent = (uint64_t)(powers[exponent].exponent + 63 + 1022 - shift) + top;
    if (half - rest < shortfall || below_exponent > 2045)
        return false;
    const uint64_t bits =
        (below_exponent << 52) + (full >> 11) + (rest >> 10); // The top bit adds 1 to the exponent.
    memcpy(real, &bits, sizeof bits);
    return true;
}

// These write no NUL, and return the end of the text.

char *opr_decimal_write_whole(char *text, uint64_t whole);

/// The first of printf's "%.15g", "%.16g" and "%.17g" that reads back as `real`, with ".0" after a whole
/// number: at most 24 letters. Returns NULL near a tie, and for a subnormal, an infinity or NaN.
char *opr_decimal_write(char *text, double real);

#endif
