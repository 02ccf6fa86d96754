// Makes the powers of ten, and writes numbers with them.
#include "decimal.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

const uint64_t opr_whole_powers[20] = {(uint64_t)1e0,  (uint64_t)1e1,  (uint64_t)1e2,  (uint64_t)1e3,
                                       (uint64_t)1e4,  (uint64_t)1e5,  (uint64_t)1e6,  (uint64_t)1e7,
                                       (uint64_t)1e8,  (uint64_t)1e9,  (uint64_t)1e10, (uint64_t)1e11,
                                       (uint64_t)1e12, (uint64_t)1e13, (uint64_t)1e14, (uint64_t)1e15,
                                       (uint64_t)1e16, (uint64_t)1e17, (uint64_t)1e18, (uint64_t)1e19};

static opr_power table[2 * OPR_GREATEST_POWER + 1];

/// Each step rounds down, by less than 2^-124 of the power.
static void fill_table(void) {
    for (int step = -1; step <= 1; step += 2) {
        opr_uint128 bits = (opr_uint128)1 << 127;
        for (int power = 0, exponent = 0; power * step <= OPR_GREATEST_POWER; power += step) {
            table[OPR_GREATEST_POWER + power] = (opr_power){(uint64_t)(bits >> 64), (uint64_t)bits, exponent};
            bits = step > 0 ? bits / 8 * 5 : bits / 5;
            for (exponent += step > 0 ? 4 : -1; !(bits >> 127); exponent--)
                bits *= 2;
        }
    }
}

const opr_power *opr_powers_of_ten(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return table + OPR_GREATEST_POWER;
}

static int count_digits(uint64_t whole) {
    const int at_least =
        (64 - __builtin_clzll(whole | 1)) * 1233 >> 12; // 1233 / 4096 is just below log10(2).
    return at_least + ((whole | 1) >= opr_whole_powers[at_least]);
}

/// The last `count` digits.
static char *write_digits(char *text, uint64_t whole, int count) {
    char *at = text + count;
    for (; at - text >= 2; whole /= 100) {
        const unsigned pair = (unsigned)(whole % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > text)
        *text = (char)('0' + whole % 10);
    return text + count;
}

char *opr_decimal_write_whole(char *text, uint64_t whole) {
    return write_digits(text, whole, count_digits(whole));
}

/// `digits` times ten to the `exponent`, as "%g" lays it out at this precision.
static char *lay_out(char *text, uint64_t digits, int exponent, int precision) {
    for (; digits % 10000 == 0; digits /= 10000)
        exponent += 4;
    for (; digits % 10 == 0; digits /= 10)
        exponent++;
    const int count = count_digits(digits), leading = exponent + count - 1;
    const bool is_scientific = leading < -4 || leading >= precision;
    if (!is_scientific && exponent >= 0)
        return mempcpy(write_digits(text, digits * opr_whole_powers[exponent], leading + 1), ".0", 2);
    if (!is_scientific && leading < 0)
        return write_digits(mempcpy(text, "0.", 2), digits, -exponent);
    const int before_point = is_scientific ? 1 : leading + 1;
    char *end = write_digits(text + 1, digits, count);
    for (int i = 0; i < before_point; i++)
        text[i] = text[i + 1];
    text[before_point] = '.';
    if (!is_scientific)
        return end;
    const int size = leading < 0 ? -leading : leading;
    return write_digits(mempcpy(end - (count == 1), leading < 0 ? "e-" : "e+", 2), (uint64_t)size,
                        size < 100 ? 2 : 3);
}

char *opr_decimal_write(char *text, double real) {
    *text = '-';
    text += signbit(real) != 0;
    real = fabs(real);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    if (!isnormal(real))
        return bits == 0 ? mempcpy(text, "0.0", 3) : NULL;
    // Scale it to 18 or 19 digits. 78913 / 2^18 is log10(2), closely enough for any double's exponent.
    const int binary = (int)(bits >> 52) - 1023, scale = 17 - (binary * 78913 >> 18);
    const opr_power *powers = opr_powers_of_ten(), *power = &powers[scale];
    const opr_uint128 mantissa = bits << 11 | UINT64_C(1) << 63;
    const opr_uint128 scaled = mantissa * power->high + (mantissa * power->low >> 64);
    const int point = 126 - binary - power->exponent;
    const uint64_t whole = (uint64_t)(scaled >> point);
    const uint32_t fraction = (uint32_t)(scaled >> (point - 32));
    for (int precision = DBL_DIG;; precision++) {
        const int cut = count_digits(whole) - precision;
        const uint64_t unit = opr_whole_powers[cut], rest = whole % unit;
        if ((rest == unit / 2 && fraction == 0) || (rest == unit / 2 - 1 && fraction == UINT32_MAX))
            return NULL;
        const uint64_t digits = whole / unit + (rest >= unit / 2);
        double back = real;
        if (precision < DBL_DECIMAL_DIG && !opr_decimal_to_double(powers, digits, cut - scale, false, &back))
            return NULL;
        if (back == real)
            return lay_out(text, digits, cut - scale, precision);
    }
}
