// Reads constants: numbers, strings, lists, and the names of dtypes and layouts.
#include "declc.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double float16_max = 65504;

opreg_dtype dtype_named(const char *name) {
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        if (strcmp(name, opreg_dtype_name(dtype)) == 0)
            return dtype;
    return OPREG_NO_DTYPE;
}

static opreg_dtypes parse_dtype_word(compiler *c, bool sets_too) {
    static const struct {
        const char *name;
        opreg_dtypes dtypes;
    } sets[] = {
        {"signed", OPREG_DTYPES_SIGNED},     {"unsigned", OPREG_DTYPES_UNSIGNED},
        {"integer", OPREG_DTYPES_INTEGER},   {"index", OPREG_DTYPES_INDEX},
        {"floating", OPREG_DTYPES_FLOATING}, {"complex", OPREG_DTYPES_COMPLEX},
        {"numeric", OPREG_DTYPES_NUMERIC},   {"float8", OPREG_DTYPES_FLOAT8},
        {"all", OPREG_DTYPES_ALL},
    };
    const token *word = expect_kind(c, TOKEN_NAME, "a dtype");
    if (dtype_named(word->text))
        return OPREG_DTYPE_BIT(dtype_named(word->text));
    text_list known = {0};
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        append_text(c, &known, opreg_dtype_name(dtype));
    for (int64_t i = 0; i < OPREG_COUNT(sets); i++) {
        if (token_is(word, sets[i].name) && !sets_too)
            fail_at(c, word,
                    "%s is a set of dtypes; name one, or use a type variable with the clause 'T: %s'",
                    word->text, word->text);
        if (token_is(word, sets[i].name))
            return sets[i].dtypes;
        if (sets_too)
            append_text(c, &known, sets[i].name);
    }
    fail_at(c, word, "unknown dtype '%s'%s", word->text, hint_among(c, word->text, known.items));
}

opreg_dtypes parse_dtype_set(compiler *c) {
    opreg_dtypes dtypes = 0;
    do {
        // The next line has a clause or a declaration, which is not to be taken for a misspelt dtype.
        if (!line_goes_on(c) && c->next->kind == TOKEN_NAME &&
            (token_is(c->next + 1, ":") || token_is(c->next + 1, "(")))
            fail_at(c, c->next - 1, "expected a dtype, such as float32, after this");
        dtypes |= parse_dtype_word(c, true);
    } while (accept(c, ",") || line_goes_on(c));
    return dtypes;
}

opreg_layout parse_layout(compiler *c) {
    const token *word = expect_kind(c, TOKEN_NAME, "a layout, such as NCHW");
    text_list known = {0};
    for (opreg_layout layout = 1; layout < OPREG_LAYOUT_END; layout++) {
        if (token_is(word, opreg_layout_name(layout)))
            return layout;
        append_text(c, &known, opreg_layout_name(layout));
    }
    fail_at(c, word, "unknown layout '%s'%s", word->text, hint_among(c, word->text, known.items));
}

literal parse_number(compiler *c) {
    literal number = {.at = c->next, .tag = OPREG_TAG_REAL};
    const char *sign = accept(c, "-") ? "-" : "";
    if (!token_is(c->next, "inf") && !token_is(c->next, "nan") && c->next->kind != TOKEN_NUMBER)
        fail_expected(c, "a number");
    const token *digits = c->next++;
    const char *text = format_text(c, "%s%s", sign, digits->text);
    number.real = strtod(text, NULL);
    if (digits->kind == TOKEN_NAME)
        return number;
    errno = 0;
    if (!strpbrk(text, ".eE")) {
        number.tag = OPREG_TAG_INT;
        number.integer = strtoll(text, NULL, 10);
    }
    if (errno || isinf(number.real))
        fail_at(c, number.at, "%s does not fit in 64 bits", text);
    return number;
}

static literal parse_typed_number(compiler *c, opreg_kind kind) {
    literal number = parse_number(c);
    bool whole = kind == OPREG_KIND_INT32 || kind == OPREG_KIND_INT64;
    if (whole && number.tag != OPREG_TAG_INT)
        fail_at(c, number.at, "an %s must be a whole number", kind_name(kind));
    double size = isinf(number.real) ? 0 : fabs(number.real);
    if ((kind == OPREG_KIND_INT32 && number.integer != (int32_t)number.integer) ||
        (kind == OPREG_KIND_FLOAT16 && size > float16_max) || (kind == OPREG_KIND_FLOAT32 && size > FLT_MAX))
        fail_at(c, number.at, "%.17g does not fit in %s", number.real, kind_name(kind));
    if (!whole && kind != OPREG_KIND_SCALAR)
        number.tag = OPREG_TAG_REAL;
    return number;
}

static literal parse_item(compiler *c, opreg_kind kind) {
    literal item = {.at = c->next};
    bool is_bool = token_is(c->next, "true") || token_is(c->next, "false");
    if (kind == OPREG_KIND_BOOL || (kind == OPREG_KIND_SCALAR && is_bool)) {
        if (!is_bool)
            fail_expected(c, "true or false");
        item.tag = OPREG_TAG_BOOL;
        item.integer = token_is(c->next++, "true");
    } else if (kind == OPREG_KIND_PLACE && c->next->kind == TOKEN_NAME) {
        item.tag = OPREG_TAG_STRING;
        item.string = c->next++->text;
    } else if (kind == OPREG_KIND_STRING || kind == OPREG_KIND_PLACE) {
        item.tag = OPREG_TAG_STRING;
        item.string = expect_kind(c, TOKEN_STRING, "a string in double quotes")->text;
    } else if (kind == OPREG_KIND_DTYPE) {
        item.tag = OPREG_TAG_DTYPE;
        item.integer = __builtin_ctzll(parse_dtype_word(c, false));
    } else if (kind == OPREG_KIND_LAYOUT) {
        item.tag = OPREG_TAG_LAYOUT;
        item.integer = parse_layout(c);
    } else {
        item = parse_typed_number(c, kind);
    }
    return item;
}

static literal parse_list(compiler *c, opreg_tag tag, opreg_kind kind) {
    literal list = {.at = c->next, .tag = tag};
    expect(c, "[", "to start a list");
    size_t most = 0;
    while (c->next[most].kind != TOKEN_END && !token_is(&c->next[most], "]"))
        most++;
    list.items = allocate(c, most + 1, sizeof *list.items);
    while (!accept(c, "]")) {
        list.items[list.count++] = parse_item(c, kind);
        if (!token_is(c->next, "]"))
            expect(c, ",", "or ']' in a list");
    }
    return list;
}

/// The default of a tensor, whose `dtype` may not be fixed.
static literal parse_element(compiler *c, opreg_dtype dtype) {
    literal item = parse_item(c, dtype == OPREG_BOOL ? OPREG_KIND_BOOL : OPREG_KIND_SCALAR);
    if (!opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        return item;
    bool is_signed = opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED);
    int64_t digits = 8 * opreg_dtype_size(dtype) - is_signed;
    int64_t highest = digits >= 63 ? INT64_MAX : (INT64_C(1) << digits) - 1,
            lowest = is_signed ? -highest - 1 : 0;
    if (item.tag == OPREG_TAG_REAL || item.integer < lowest || item.integer > highest)
        fail_at(c, item.at, "the default must be a whole number that fits in %s", opreg_dtype_name(dtype));
    return item;
}

literal parse_literal(compiler *c, const param *target) {
    switch (target->schema.kind) {
    case OPREG_KIND_TENSOR:
        return parse_element(c, target->schema.dtype);
    case OPREG_KIND_BOOL_LIST:
        return parse_list(c, OPREG_TAG_BOOL_LIST, OPREG_KIND_BOOL);
    case OPREG_KIND_INT32_LIST:
        return parse_list(c, OPREG_TAG_INT_LIST, OPREG_KIND_INT32);
    case OPREG_KIND_INT64_LIST:
    case OPREG_KIND_INT_ARRAY:
        return parse_list(c, OPREG_TAG_INT_LIST, OPREG_KIND_INT64);
    case OPREG_KIND_FLOAT32_LIST:
        return parse_list(c, OPREG_TAG_REAL_LIST, OPREG_KIND_FLOAT32);
    case OPREG_KIND_FLOAT64_LIST:
        return parse_list(c, OPREG_TAG_REAL_LIST, OPREG_KIND_FLOAT64);
    case OPREG_KIND_STRING_LIST:
        return parse_list(c, OPREG_TAG_STRING_LIST, OPREG_KIND_STRING);
    default:
        return parse_item(c, target->schema.kind);
    }
}
