// Reads numbers and nested lists of them, and makes tensors of them.
#include "literal.h"

#include "dense.h"
#include "number.h"

#include <opreg/kit/element.h>
#include <opreg/opreg.h>

#include <inttypes.h>
#include <math.h>

/// How much of a long literal is shown on each side of a mistake.
enum { SHOWN_BYTES = 40 };

static const char spaces[] = " \t\r\n";
static const char after_item[] = " \t\r\n,;])";

typedef struct parser {
    const char *at;
    opr_literal *literal;
    bool has_rank;
    opr_problem *problem;
} parser;

bool opr_literal_mark(const char *text, const char *place, opr_problem *problem) {
    const char *start = place - text > SHOWN_BYTES ? place - SHOWN_BYTES : text;
    const char *end = place + strnlen(place, SHOWN_BYTES), *cut = start > text ? "..." : "";
    char shown[2 * SHOWN_BYTES + 1] = "";
    int column = (int)strlen(cut);
    for (const char *at = start; at < end; at++) {
        shown[at - start] = (char)((unsigned char)*at < ' ' ? ' ' : *at);
        column += at < place && (*at & 0xc0) != 0x80;
    }
    return opr_refuse(problem, "%s\n  %s%s%s\n  %*s^", problem->text, cut, shown, *end ? "..." : "", column,
                      "");
}

#define refuse_at(p, place, ...)                                                                             \
    (opr_problem_set((p)->problem, __VA_ARGS__), opr_literal_mark((p)->literal->text, (place), (p)->problem))

static const char *read_bool(const char *text, opreg_scalar *number) {
    static const char *const words[] = {"false", "true", "False", "True", "FALSE", "TRUE"};
    for (int64_t i = 0; i < OPREG_COUNT(words); i++) {
        if (strncmp(text, words[i], strlen(words[i])) == 0) {
            *number = (opreg_scalar){OPREG_BOOL, i % 2, (double)(i % 2), 0};
            return text + strlen(words[i]);
        }
    }
    return NULL;
}

static bool is_imaginary_unit(char letter) {
    return (letter | 0x20) == 'j' || letter == 'i';
}

/// Reads `1`, `2j` or `1+2j`, and returns the end or NULL.
static const char *read_complex(const char *text, opreg_scalar *number) {
    const char *end = opr_number_read(text, number);
    if (end && is_imaginary_unit(*end)) {
        *number = opreg_scalar_complex(0, number->real);
        return end + 1;
    }
    if (!end || (*end != '+' && *end != '-'))
        return end;
    opreg_scalar imag;
    end = opr_number_read(end, &imag);
    *number = opreg_scalar_complex(number->real, imag.real);
    return end && is_imaginary_unit(*end) ? end + 1 : NULL;
}

/// Whether the number's text has fewer of the word "inf" than the number has infinite parts.
static bool has_overflowed(opreg_scalar number, const char *text, const char *end) {
    int infinities = (isinf(number.real) != 0) + (isinf(number.imag) != 0);
    for (; text < end; text++)
        infinities -= (*text | 0x20) == 'f';
    return infinities > 0;
}

static bool read_number(parser *p) {
    opr_literal *literal = p->literal;
    opreg_scalar *number = &literal->numbers[literal->count];
    const char *start = p->at, *end = read_bool(start, number);
    if (!end)
        end = read_complex(start, number);
    size_t length = strcspn(start, after_item);
    if (length == 0)
        return refuse_at(p, start, "a number is missing here");
    if (end != start + length)
        return refuse_at(p, start,
                         "'%s' is not a number; numbers look like -3, 2.5e-1, 1+2j, nan, inf or true",
                         opr_excerpt(start, length).text);
    if (has_overflowed(*number, start, end))
        return refuse_at(p, start, "%s is beyond the range of float64", opr_excerpt(start, length).text);
    if (!opreg_scalar_is_integer(*number) && literal->kind != OPREG_COMPLEX128)
        literal->kind = number->dtype;
    literal->places[literal->count++] = start;
    p->at = end;
    return true;
}

/// The first number, or empty list, sets how deep all of them are.
static bool check_rank(parser *p, int32_t rank, const char *place) {
    if (p->has_rank && p->literal->rank != rank)
        return refuse_at(p, place, "lists are nested %d deep here, but %d deep before", rank,
                         p->literal->rank);
    p->has_rank = true;
    p->literal->rank = rank;
    return true;
}

static bool read_item(parser *p, int32_t depth);

static bool read_list(parser *p, int32_t depth) {
    const char *start = p->at++;
    char closer = *start == '[' ? ']' : ')';
    if (depth == OPREG_MAX_RANK)
        return refuse_at(p, start, "a tensor has at most %d axes", OPREG_MAX_RANK);
    int64_t count = 0, *size = &p->literal->shape[depth];
    for (p->at += strspn(p->at, spaces); *p->at != closer; count++) {
        if (!*p->at)
            return refuse_at(p, start, "this list has no '%c'; quote a literal that has spaces", closer);
        if (!read_item(p, depth + 1))
            return false;
        if (*p->at == ',')
            p->at += 1 + strspn(p->at + 1, spaces);
        else if (*p->at && *p->at != closer)
            return refuse_at(p, p->at, "expected ',' or '%c'", closer);
    }
    p->at++;
    if (*size >= 0 && *size != count)
        return refuse_at(p, start, "this list has length %" PRId64 ", but the one before it has %" PRId64,
                         count, *size);
    *size = count;
    return count > 0 || check_rank(p, depth + 1, start);
}

/// Takes the spaces after the item too.
static bool read_item(parser *p, int32_t depth) {
    const char *start = p->at;
    bool read =
        *start == '[' || *start == '(' ? read_list(p, depth) : read_number(p) && check_rank(p, depth, start);
    p->at += strspn(p->at, spaces);
    return read;
}

bool opr_literal_read(const char *text, opr_arena *arena, opr_literal *literal, opr_problem *problem) {
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += *at == ',';
    *literal = (opr_literal){.text = text,
                             .numbers = opr_arena_array(arena, most, sizeof *literal->numbers),
                             .places = opr_arena_array(arena, most, sizeof *literal->places),
                             .kind = OPREG_INT64};
    if (!literal->numbers || !literal->places)
        return opr_refuse(problem, "out of memory");
    for (int32_t axis = 0; axis < OPREG_MAX_RANK; axis++)
        literal->shape[axis] = -1;
    parser p = {text + strspn(text, spaces), literal, false, problem};
    if (!read_item(&p, 0))
        return false;
    if (*p.at == ',' && literal->rank == 0)
        return refuse_at(&p, p.at,
                         "a decimal comma is not read: write 1.5 for a number, or [1,5] for a list");
    return !*p.at || refuse_at(&p, p.at, "expected the end of the literal");
}

/// Why `dtype` cannot stand for the number, or NULL.
static const char *objection(opreg_scalar number, opreg_dtype dtype) {
    if (number.imag != 0 && !opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))
        return "is complex, so cannot be";
    opreg_scalar held = opr_number_convert(number, dtype);
    if (!opreg_scalar_is_integer(held)) {
        bool lost = (!isnan(number.real) && isnan(held.real)) ||
                    (isfinite(number.real) && isinf(held.real)) ||
                    (isfinite(number.imag) && isinf(held.imag));
        return lost ? "is beyond the range of" : NULL;
    }
    if (number.real != floor(number.real))
        return "is not a whole number, so cannot be";
    if (!opr_number_is_held(number, dtype))
        return "is beyond the range of";
    bool may_be_rounded = !opreg_scalar_is_integer(number) && fabs(number.real) >= 0x1p53;
    return may_be_rounded ? "is not exact, or is beyond the range of" : NULL;
}

bool opr_literal_check(const opr_literal *literal, opreg_dtype dtype, opr_problem *problem) {
    for (int64_t i = 0; i < literal->count; i++) {
        const char *reason = objection(literal->numbers[i], dtype);
        if (!reason)
            continue;
        opr_problem_set(problem, "%s %s %s", opr_number_text(literal->numbers[i]).text, reason,
                        opreg_dtype_name(dtype));
        return literal->text && opr_literal_mark(literal->text, literal->places[i], problem);
    }
    return true;
}

bool opr_literal_to_tensor(const opr_literal *literal, opreg_dtype dtype, opreg_tensor *tensor,
                           opr_problem *problem) {
    *tensor = opreg_tensor_wrap(NULL, dtype, literal->rank, literal->shape);
    if (!opr_literal_check(literal, dtype, problem) || !opr_dense_allocate(tensor, problem))
        return false;
    for (int64_t i = 0; i < literal->count; i++) {
        opreg_scalar number = literal->numbers[i];
        bool is_zero = number.dtype == OPREG_INT64 && number.integer == 0; // Keeps the sign of -0.
        opreg_element_set(dtype, tensor->memory, i, is_zero ? opreg_scalar_real(number.real) : number);
    }
    return true;
}
