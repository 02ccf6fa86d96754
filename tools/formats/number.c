// Reads and writes one number as text.
#include "number.h"

#include "decimal.h"

#include <opreg/kit/element.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/// Rounding to a double can depend on 768 significant digits, and on whether any that is not 0 follows.
enum { DECIDING_DIGITS = 768, EXPONENT_LIMIT = 100000000, HALF_DIGITS = 3 };

static const double least_normal_half = 0x1p-14;

/// Below this, a whole number of a narrow dtype is written with all its digits.
static const double whole_in_full = 1e8;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// The end of `word`, given in lower case, if `text` starts with it in any case.
static const char *skip_word(const char *text, const char *word) {
    for (; *word; text++, word++)
        if ((*text | 0x20) != *word)
            return NULL;
    return text;
}

static const char *read_special(const char *text, double *real) {
    const char *end = skip_word(text, "nan");
    *real = end ? NAN : INFINITY;
    if (!end)
        end = skip_word(text, "infinity");
    return end ? end : skip_word(text, "inf");
}

/// The digits from `text` to `end`, less their point, times ten to the `exponent`. strtod is given no point,
/// which is all that a locale could change.
static double round_digits(const char *text, const char *end, int64_t exponent) {
    char plain[DECIDING_DIGITS + 32] = "0";
    size_t used = 1;
    for (; text < end; text++) {
        if (*text == '.' || (*text == '0' && used == 1))
            continue;
        if (used <= DECIDING_DIGITS + 1) {
            plain[used++] = *text;
            continue;
        }
        exponent++;
        if (*text != '0')
            plain[used - 1] = '1';
    }
    snprintf(plain + used, sizeof plain - used, "e%" PRId64, exponent);
    return strtod(plain, NULL);
}

/// Adds the exponent at `text`, if there is one, and returns its end.
static const char *read_exponent(const char *text, int64_t *exponent) {
    if ((*text | 0x20) != 'e' && (*text | 0x20) != 'd')
        return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*at))
        return text;
    int64_t size = 0;
    for (; is_digit(*at); at++)
        size = size < EXPONENT_LIMIT ? 10 * size + (*at - '0') : size;
    *exponent += text[1] == '-' ? -size : size;
    return at;
}

static const char *read_magnitude(const char *text, opreg_scalar *number) {
    const char *at = text, *point = NULL;
    uint64_t digits = 0, longer;
    int64_t left_out = 0; // The digits that `digits` has no room for.
    for (; is_digit(*at) || (*at == '.' && !point); at++) {
        if (*at == '.')
            point = at;
        else if (left_out || __builtin_mul_overflow(digits, 10, &longer) ||
                 __builtin_add_overflow(longer, *at - '0', &longer))
            left_out++;
        else
            digits = longer;
    }
    if (at - text == (point != NULL))
        return read_special(text, &number->real);
    int64_t exponent = point ? point + 1 - at : 0;
    const char *end = read_exponent(at, &exponent);
    if (!point && end == at && !left_out)
        *number = (opreg_scalar){OPREG_UINT64, (int64_t)digits, (double)digits, 0};
    else if (!opr_decimal_to_double(opr_powers_of_ten(), digits, exponent + left_out, left_out,
                                    &number->real))
        number->real = round_digits(text, at, exponent);
    return end;
}

const char *opr_number_read(const char *text, opreg_scalar *number) {
    bool negative = *text == '-';
    *number = opreg_scalar_real(0);
    const char *end = read_magnitude(text + (negative || *text == '+'), number);
    uint64_t magnitude = (uint64_t)number->integer;
    if (negative)
        number->real = -number->real;
    if (number->dtype == OPREG_UINT64 && magnitude <= (uint64_t)INT64_MAX + negative) {
        number->dtype = OPREG_INT64;
        number->integer = (int64_t)(negative ? 0 - magnitude : magnitude);
    } else if (negative) {
        *number = opreg_scalar_real(number->real);
    }
    return end;
}

opreg_scalar opr_number_convert(opreg_scalar number, opreg_dtype dtype) {
    union {
        uint16_t half;
        uint32_t word;
        uint64_t wide;
        float singles[2];
        double doubles[2];
    } element = {.doubles = {0, 0}};
    opreg_element_set(dtype, &element, 0, number);
    return opreg_element_get(dtype, &element, 0);
}

/// The real part, exactly: on the machines that opreg runs on, a long double holds any 64-bit integer.
static long double exact_real(opreg_scalar number) {
    _Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold 64-bit integers");
    if (!opreg_scalar_is_integer(number))
        return number.real;
    return number.dtype == OPREG_UINT64 ? (long double)(uint64_t)number.integer : (long double)number.integer;
}

static bool same_part(long double a, long double b) {
    return a == b || (isnan(a) && isnan(b));
}

bool opr_number_is_held(opreg_scalar number, opreg_dtype dtype) {
    opreg_scalar held = opr_number_convert(number, dtype);
    return same_part(exact_real(number), exact_real(held)) && same_part(number.imag, held.imag);
}

/// Writes `real` with a point, whatever the locale puts there.
static void write_digits(char *text, size_t room, int digits, double real) {
    snprintf(text, room, "%.*g", digits, real);
    char *point = text + strspn(text, "-0123456789");
    if (*point == 'e')
        return;
    const char *fraction = *point ? point + strcspn(point, "0123456789") : "0";
    memmove(point + 1, fraction, strlen(fraction) + 1);
    *point = '.';
}

static void write_real(char *text, size_t room, double real, opreg_dtype dtype) {
    char *end = dtype == OPREG_FLOAT64 ? opr_decimal_write(text, real) : NULL;
    if (end) {
        *end = '\0';
        return;
    }
    if (!isfinite(real)) {
        snprintf(text, room, "%s%s", real < 0 ? "-" : "", isnan(real) ? "nan" : "inf");
        return;
    }
    int narrow_digits = dtype == OPREG_FLOAT32 ? FLT_DIG : HALF_DIGITS;
    int fewest = dtype == OPREG_FLOAT64 ? DBL_DIG : narrow_digits;
    if (fabs(real) < (dtype == OPREG_FLOAT64   ? DBL_MIN
                      : dtype == OPREG_FLOAT32 ? FLT_MIN
                                               : least_normal_half))
        fewest = 1; // A subnormal holds fewer digits than its type promises.
    opreg_scalar back;
    for (int digits = fewest;; digits++) {
        write_digits(text, room, digits, real);
        opr_number_read(text, &back);
        if (digits == DBL_DECIMAL_DIG || opr_number_convert(back, dtype).real == real)
            break;
    }
    if (dtype != OPREG_FLOAT64 && strstr(text, "e+")) // 1024 in float16 is 1024.0, not 1.024e+03.
        write_digits(text, room, DBL_DIG, fabs(real) < whole_in_full ? real : back.real);
}

opr_number_string opr_number_text(opreg_scalar number) {
    opr_number_string string = {""};
    char *text = string.text;
    const size_t room = sizeof string.text / 2 - 2; // For each part.
    if (number.dtype == OPREG_BOOL)
        snprintf(text, room, "%s", number.integer ? "true" : "false");
    else if (number.dtype == OPREG_UINT64)
        snprintf(text, room, "%" PRIu64, (uint64_t)number.integer);
    else if (opreg_scalar_is_integer(number))
        snprintf(text, room, "%" PRId64, number.integer);
    else
        write_real(text, room, number.real, opreg_dtype_real(number.dtype));
    if (opreg_dtype_in(number.dtype, OPREG_DTYPES_COMPLEX)) {
        text += strlen(text);
        *text++ = signbit(number.imag) && !isnan(number.imag) ? '-' : '+';
        write_real(text, room, fabs(number.imag), opreg_dtype_real(number.dtype));
        memcpy(text + strlen(text), "j", sizeof "j");
    }
    return string;
}
