// Reads the value of an attribute, of whatever kind it is declared with.
#include "literal.h"

#include <opreg/kit/element.h>
#include <opreg/opreg.h>

static const char spaces[] = " \t\r\n";

/// For the kinds that are made of numbers: the dtype that holds an item, and the tag of the value.
static const struct {
    opreg_dtype dtype;
    opreg_tag tag;
} numeric_kinds[OPREG_KIND_END] = {
    [OPREG_KIND_BOOL] = {OPREG_BOOL, OPREG_TAG_BOOL},
    [OPREG_KIND_INT32] = {OPREG_INT32, OPREG_TAG_INT},
    [OPREG_KIND_INT64] = {OPREG_INT64, OPREG_TAG_INT},
    [OPREG_KIND_FLOAT16] = {OPREG_FLOAT16, OPREG_TAG_REAL},
    [OPREG_KIND_FLOAT32] = {OPREG_FLOAT32, OPREG_TAG_REAL},
    [OPREG_KIND_FLOAT64] = {OPREG_FLOAT64, OPREG_TAG_REAL},
    [OPREG_KIND_SCALAR] = {OPREG_COMPLEX128, OPREG_TAG_COMPLEX},
    [OPREG_KIND_INT_ARRAY] = {OPREG_INT64, OPREG_TAG_INT_LIST},
    [OPREG_KIND_BOOL_LIST] = {OPREG_BOOL, OPREG_TAG_BOOL_LIST},
    [OPREG_KIND_INT32_LIST] = {OPREG_INT32, OPREG_TAG_INT_LIST},
    [OPREG_KIND_INT64_LIST] = {OPREG_INT64, OPREG_TAG_INT_LIST},
    [OPREG_KIND_FLOAT32_LIST] = {OPREG_FLOAT32, OPREG_TAG_REAL_LIST},
    [OPREG_KIND_FLOAT64_LIST] = {OPREG_FLOAT64, OPREG_TAG_REAL_LIST},
};

bool opr_attribute_is_numeric(opreg_kind kind) {
    return kind >= 0 && kind < OPREG_KIND_END && numeric_kinds[kind].dtype != OPREG_NO_DTYPE;
}

static opreg_value scalar_value(opreg_scalar number) {
    if (number.dtype == OPREG_BOOL)
        return opreg_value_bool(number.integer != 0);
    if (opreg_scalar_is_integer(number))
        return opreg_value_integer(number.dtype == OPREG_UINT64 ? OPREG_TAG_UINT : OPREG_TAG_INT,
                                   number.integer);
    bool is_complex = opreg_dtype_in(number.dtype, OPREG_DTYPES_COMPLEX);
    return is_complex ? opreg_value_complex(number.real, number.imag) : opreg_value_real(number.real);
}

static opreg_value single_value(opreg_tag tag, opreg_scalar number) {
    if (tag == OPREG_TAG_COMPLEX)
        return scalar_value(number);
    if (tag == OPREG_TAG_REAL)
        return opreg_value_real(number.real);
    return opreg_value_integer(tag, (int64_t)opreg_scalar_to_integer(number, OPREG_INT64));
}

static bool numeric_value(const opreg_param *param, const opr_literal *literal, opr_arena *arena,
                          opreg_value *value, opr_problem *problem) {
    opreg_tag tag = numeric_kinds[param->kind].tag;
    bool is_list = tag >= OPREG_TAG_BOOL_LIST;
    if (literal->rank > is_list)
        return opr_refuse(problem, "an attribute of type %s is %s", param->type,
                          is_list ? "one list, not a list of lists" : "one value, not a list");
    if (!opr_literal_check(literal, numeric_kinds[param->kind].dtype, problem))
        return false;
    if (!is_list) {
        *value = single_value(tag, literal->numbers[0]);
        return true;
    }
    opreg_dtype wide = tag == OPREG_TAG_INT_LIST ? OPREG_INT64 : OPREG_FLOAT64;
    opreg_dtype dtype = tag == OPREG_TAG_BOOL_LIST ? OPREG_BOOL : wide;
    void *items = opr_arena_array(arena, (size_t)literal->count, (size_t)opreg_dtype_size(dtype));
    if (!items)
        return opr_refuse(problem, "out of memory");
    for (int64_t i = 0; i < literal->count; i++)
        opreg_element_set(dtype, items, i, literal->numbers[i]);
    *value = opreg_value_list(tag, items, literal->count);
    return true;
}

bool opr_attribute_of_tensor(const opreg_param *param, const opreg_tensor *tensor, opr_arena *arena,
                             opreg_value *value, opr_problem *problem) {
    opr_literal literal = {.rank = tensor->rank, .count = tensor->rank > 1 ? 0 : opreg_tensor_count(tensor)};
    literal.numbers = opr_arena_array(arena, (size_t)literal.count, sizeof *literal.numbers);
    if (!literal.numbers)
        return opr_refuse(problem, "out of memory");
    for (int64_t i = 0; i < literal.count; i++)
        literal.numbers[i] = opreg_tensor_get(tensor, i);
    bool read = numeric_value(param, &literal, arena, value, problem);
    value->name = param->name;
    return read;
}

/// Copies the string at `*at` to `out`, and moves past both. It is in quotes, where a backslash keeps the
/// next character, or ends before one of `ends`. Returns false where the closing quote is missing.
static bool take_string(const char **at, const char *ends, char **out) {
    const char *text = *at;
    if (*text != '"' && *text != '\'') {
        size_t length = strcspn(text, ends);
        *at += length;
        while (*ends && length > 0 && strchr(spaces, text[length - 1]))
            length--;
        *out = (char *)mempcpy(*out, text, length) + 1;
        return true;
    }
    for (char quote = *text++; *text != quote; text++) {
        text += *text == '\\' && text[1];
        if (!*text)
            return false;
        *(*out)++ = *text;
    }
    ++*out;
    *at = text + 1;
    return true;
}

/// Text that is not wholly one quoted string is taken as it is.
static const char *read_string(const char *text, opr_arena *arena) {
    char *string = opr_arena_array(arena, strlen(text) + 1, 1), *end = string;
    const char *at = text;
    return !string || (take_string(&at, "", &end) && !*at) ? string : opr_arena_text(arena, text);
}

static bool refuse_at(const char *text, const char *place, const char *reason, opr_problem *problem) {
    opr_problem_set(problem, "%s", reason);
    return opr_literal_mark(text, place, problem);
}

static bool read_strings(const char *text, opr_arena *arena, opreg_value *value, opr_problem *problem) {
    const char **items = opr_arena_array(arena, strlen(text) + 1, sizeof *items);
    char *out = opr_arena_array(arena, strlen(text) + 1, 1);
    if (!items || !out)
        return opr_refuse(problem, "out of memory");
    *value = opreg_value_list(OPREG_TAG_STRING_LIST, items, *text != '[');
    if (*text != '[') {
        items[0] = read_string(text, arena);
        return items[0] || opr_refuse(problem, "out of memory");
    }
    const char *at = text + 1 + strspn(text + 1, spaces);
    while (*at != ']') {
        if (!*at)
            return refuse_at(text, text, "this list has no ']'; quote a literal that has spaces", problem);
        items[value->as.list.count++] = out;
        if (*at == ',')
            return refuse_at(text, at, "a string is missing here; an empty one is \"\"", problem);
        if (!take_string(&at, ",]", &out))
            return refuse_at(text, at, "this string has no closing quote", problem);
        at += strspn(at, spaces);
        if (*at == ',')
            at += 1 + strspn(at + 1, spaces);
        else if (*at && *at != ']')
            return refuse_at(text, at, "expected ',' or ']'", problem);
    }
    at += 1 + strspn(at + 1, spaces);
    return !*at || refuse_at(text, at, "expected the end of the literal", problem);
}

static bool read_value(const opreg_param *param, const char *text, opr_arena *arena, opreg_value *value,
                       opr_problem *problem) {
    if ((param->flags & OPREG_PARAM_COMPUTED) && param->default_text &&
        strcmp(text, param->default_text) == 0)
        return true;
    if (opr_attribute_is_numeric(param->kind)) {
        opr_literal literal;
        if (opr_literal_read(text, arena, &literal, problem))
            return numeric_value(param, &literal, arena, value, problem);
        if (param->kind == OPREG_KIND_BOOL)
            opr_problem_set(problem, "'%s' is not a bool; write true or false",
                            opr_excerpt(text, strlen(text)).text);
        return false;
    }
    if (param->kind == OPREG_KIND_STRING_LIST)
        return read_strings(text, arena, value, problem);
    const char *string = read_string(text, arena);
    if (!string)
        return opr_refuse(problem, "out of memory");
    opreg_dtype dtype = OPREG_NO_DTYPE;
    if (param->kind == OPREG_KIND_DTYPE && opreg_dtype_parse(string, &dtype) != OPREG_OK)
        return opr_refuse(problem, "%s", opreg_last_error());
    *value = dtype ? opreg_value_integer(OPREG_TAG_DTYPE, dtype) : opreg_value_string(string);
    return true;
}

bool opr_attribute_read(const opreg_param *param, const char *text, opr_arena *arena, opreg_value *value,
                        opr_problem *problem) {
    *value = (opreg_value){.tag = OPREG_TAG_NONE};
    bool read = read_value(param, text, arena, value, problem);
    value->name = param->name;
    return read;
}
