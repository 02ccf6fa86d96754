// Reads the plain lines of a Matrix Market file, eight digits at a time.
#include "mtx_scan.h"

#include "decimal.h"
#include "number.h"

#include <endian.h>

/// The least text that is worth a thread.
enum { STRETCH_BYTES = 1 << 15 };

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/// Eight letters, the first in the low byte, with each digit turned into its value.
static inline uint64_t load_letters(const char *at) {
    uint64_t word;
    _Static_assert(OPR_SOURCE_PADDING >= sizeof word, "a word may start at the end of the text");
    memcpy(&word, at, sizeof word);
    return le64toh(word) ^ EACH_BYTE('0');
}

/// Its lowest bit is the top one of the first letter that is no digit.
static inline uint64_t other_letters(uint64_t word) {
    return ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
}

/// Joins eight digits into pairs, and the pairs into a number.
static inline uint64_t join_digits(uint64_t word) {
    const uint64_t pairs = word * 10 + (word >> 8), two = 0x000000ff000000ff;
    return ((pairs & two) * (UINT64_C(1000000) << 32 | 100) +
            (pairs >> 16 & two) * (UINT64_C(10000) << 32 | 1)) >>
           32;
}

static inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

// Each take_ function returns the end of what it read, or NULL.

/// Appends any digits to `whole`, if that stays below 10^19. It takes seven at a time, so that a double's 15
/// to 21 digits take the same branches.
static inline const char *take_digits(const char *at, uint64_t *whole) {
    uint64_t word;
    for (; !other_letters(word = load_letters(at)); at += 7) {
        if (*whole >= 1000000000000)
            return NULL;
        *whole = *whole * 10000000 + join_digits(word << 8);
    }
    const unsigned bit = (unsigned)__builtin_ctzll(other_letters(word)), count = bit / 8;
    if (*whole >= opr_whole_powers[19 - count])
        return NULL;
    *whole = *whole * opr_whole_powers[count] + join_digits(word << 8 << (63 - bit));
    return at + count;
}

static inline const char *take_whole(const char *at, uint64_t *whole) {
    const uint64_t word = load_letters(at), others = other_letters(word);
    *whole = 0;
    if (!others)
        return take_digits(at, whole);
    const unsigned bit = (unsigned)__builtin_ctzll(others);
    *whole = join_digits(word << 8 << (63 - bit));
    return bit > 7 ? at + bit / 8 : NULL;
}

/// Of up to three digits, after its letter. A fourth makes the line end badly.
static inline const char *take_exponent(const char *at, int64_t *exponent) {
    const int64_t negative = *at == '-';
    at += negative | (*at == '+');
    if (!is_digit(*at))
        return NULL;
    int64_t size = *at++ - '0';
    for (int digit = 1; digit < 3 && is_digit(*at); digit++)
        size = 10 * size + (*at++ - '0');
    *exponent += (size ^ -negative) + negative;
    return at;
}

static inline const char *take_integer(const char *at, bool is_signed, uint64_t *bits) {
    const uint64_t negative = is_signed & (*at == '-');
    uint64_t magnitude;
    at = take_whole(at + negative, &magnitude);
    *bits = (magnitude ^ (0 - negative)) + negative;
    return is_signed && magnitude > INT64_MAX ? NULL : at;
}

/// Of up to 19 significant digits.
static inline const char *take_magnitude(const char *at, const opr_power *powers, double *real) {
    const char *start = at;
    uint64_t digits = 0;
    int64_t exponent = 0;
    if (is_digit(at[0]) && at[1] == '.')
        digits = (uint64_t)(*at++ - '0');
    else
        at = take_digits(at, &digits);
    if (at && *at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, &digits);
        exponent = at ? fraction - at : 0;
        start++;
    }
    if (!at || at == start)
        return NULL;
    if ((*at | 0x21) == 'e') // Or Fortran's D.
        at = take_exponent(at + 1, &exponent);
    return opr_decimal_to_double(powers, digits, exponent, false, real) ? at : NULL;
}

static inline const char *take_real(const char *at, const opr_power *powers, uint64_t *bits) {
    uint64_t negative = *at == '-';
    double real;
    const char *end = take_magnitude(at + negative, powers, &real);
    if (!end) {
        opreg_scalar number;
        end = opr_number_read(at, &number);
        real = number.real;
        negative = 0;
    }
    memcpy(bits, &real, sizeof real);
    *bits |= negative << 63;
    return end;
}

static inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline const char *skip_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

/// The blanks after a number that ends at `at`, or after the last one, the end of the line.
static inline const char *take_gap(const char *at, bool is_last) {
    if (!at)
        return NULL;
    if (!is_last)
        return is_blank(*at) ? skip_blanks(at + 1) : NULL;
    if (*at == '\n')
        return at + 1;
    at = skip_blanks(at);
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

typedef struct stretch {
    const char *next, *end;
    int64_t first; ///< Its first entry.
    int64_t lines, taken;
} stretch;

typedef struct scanner {
    const opr_matrix *matrix;
    opr_mtx_line line;
    int64_t end; ///< Of the entries that may be written.
    stretch stretches[OPREG_ENTRIES_MOST_PARTS];
} scanner;

/// Inlined for each of the usual lines.
__attribute__((always_inline)) static inline void scan_as(int indices, int values, const scanner *s,
                                                          stretch *own) {
    const opreg_entries entries = s->matrix->entries;
    const uint64_t rows = (uint64_t)s->matrix->shape[0], columns = (uint64_t)s->matrix->shape[1];
    const bool is_whole = opreg_dtype_in(s->matrix->dtype, OPREG_DTYPES_INTEGER);
    const bool is_signed = s->matrix->dtype == OPREG_INT64, avoids_diagonal = s->line.avoids_diagonal;
    const opr_power *powers = opr_powers_of_ten();
    const int64_t end = own->lines < s->end - own->first ? own->first + own->lines : s->end;
    const char *next = own->next;
    int64_t entry = own->first;
    for (; entry < end; entry++) {
        const char *at = skip_blanks(next);
        uint64_t row = 1, column = 1, *value = opreg_entries_value(&entries, entry);
        if (indices > 0)
            at = take_gap(take_whole(at, &row), indices + values == 1);
        if (indices > 1 && at)
            at = take_gap(take_whole(at, &column), values == 0);
        if (values > 0 && at)
            at = take_gap(is_whole ? take_integer(at, is_signed, value) : take_real(at, powers, value),
                          values == 1);
        if (values > 1 && at)
            at = take_gap(take_real(at, powers, value + 1), true);
        if (!at || row - 1 >= rows || column - 1 >= columns || (avoids_diagonal && row == column))
            break;
        opreg_entries_place(&entries, entry, (int64_t)row - 1, (int64_t)column - 1);
        next = at;
    }
    own->next = next;
    own->taken = entry - own->first;
}

__attribute__((flatten)) static void scan_stretch(void *argument, int64_t part) {
    scanner *s = argument;
    if (s->line.indices == 2 && s->line.values == 0)
        scan_as(2, 0, s, &s->stretches[part]);
    else if (s->line.indices == 2 && s->line.values == 1)
        scan_as(2, 1, s, &s->stretches[part]);
    else
        scan_as(s->line.indices, s->line.values, s, &s->stretches[part]);
}

static void count_lines(void *argument, int64_t part) {
    enum { BLOCK = 240 }; // A byte holds its count, so the loop is vectorised with bytes.
    stretch *own = &((scanner *)argument)->stretches[part];
    const char *at = own->next;
    int64_t lines = 0;
    for (; own->end - at >= BLOCK; at += BLOCK) {
        uint8_t found = 0;
        for (int i = 0; i < BLOCK; i++)
            found += at[i] == '\n';
        lines += found;
    }
    for (; at < own->end; at++)
        lines += *at == '\n';
    own->lines = lines;
}

/// Cuts the text between lines. If all of them are plain, their number tells where each stretch's entries go.
static void cut_stretches(const opr_source *source, int64_t parts, scanner *s) {
    const char *next = source->next;
    for (int64_t part = 0; part < parts; part++) {
        const char *near = next + (source->end - next) / (parts - part);
        const char *newline = memchr(near, '\n', (size_t)(source->end - near));
        s->stretches[part] = (stretch){.next = next, .end = newline ? newline + 1 : source->end};
        next = s->stretches[part].end;
    }
    opreg_entries_share(s->matrix->ctx, parts, count_lines, s);
    for (int64_t part = 0, first = s->matrix->entries.count; part < parts; part++) {
        s->stretches[part].first = first;
        first += s->stretches[part].lines;
    }
}

void opr_mtx_scan(opr_source *source, opr_mtx_line line, int64_t most, bool shares, opr_matrix *matrix) {
    const int64_t grains = (source->end - source->next) / STRETCH_BYTES * OPREG_ENTRIES_GRAIN;
    const int64_t parts = shares ? opreg_entries_parts(matrix->ctx, grains) : 1;
    scanner s; // Not zeroed, since a file with no plain line gets here for each.
    s.matrix = matrix;
    s.line = line;
    s.end = matrix->entries.count + most;
    s.stretches[0] = (stretch){.next = source->next, .first = matrix->entries.count, .lines = most};
    if (parts > 1)
        cut_stretches(source, parts, &s);
    opreg_entries_share(matrix->ctx, parts, scan_stretch, &s);
    for (const stretch *each = s.stretches; each < s.stretches + parts; each++) {
        source->next += each->next - source->next;
        source->line += each->taken;
        matrix->entries.count += each->taken;
        if (each->next != each->end)
            break;
    }
}
