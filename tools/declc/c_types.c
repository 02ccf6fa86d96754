// How each kind of argument, and each constant, is written in C.
#include "declc.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_STRING_LITERAL = 4095 }; // That C11 makes every compiler take; -Wpedantic warns of more.

typedef enum passing {
    BY_POINTER, ///< The argument is the slot's pointer.
    BY_STRUCT,  ///< A struct by value, to which the slot points.
    BY_NUMBER,  ///< A value in the slot, or a pointer where it may be left out.
    BY_ID,      ///< A value in the slot, with a value of its own for being left out.
} passing;

static const struct {
    const char *name, *type, *member;
    passing passing;
} kinds[OPREG_KIND_END] = {
    [OPREG_KIND_TENSOR] = {"tensor", "opreg_tensor", "pointer", BY_POINTER},
    [OPREG_KIND_SPARSE] = {"sparse", "opreg_sparse", "pointer", BY_POINTER},
    [OPREG_KIND_TENSOR_LIST] = {"tensor[]", "opreg_tensor_list", "pointer", BY_STRUCT},
    [OPREG_KIND_SPARSE_LIST] = {"sparse[]", "opreg_sparse_list", "pointer", BY_STRUCT},
    [OPREG_KIND_BOOL] = {"bool", "bool", "boolean", BY_NUMBER},
    [OPREG_KIND_INT32] = {"int32", "int32_t", "int32", BY_NUMBER},
    [OPREG_KIND_INT64] = {"int64", "int64_t", "int64", BY_NUMBER},
    [OPREG_KIND_FLOAT16] = {"float16", "opreg_float16", "float16", BY_NUMBER},
    [OPREG_KIND_FLOAT32] = {"float32", "float", "float32", BY_NUMBER},
    [OPREG_KIND_FLOAT64] = {"float64", "double", "float64", BY_NUMBER},
    [OPREG_KIND_SCALAR] = {"scalar", "opreg_scalar", "pointer", BY_STRUCT},
    [OPREG_KIND_DTYPE] = {"dtype", "opreg_dtype", "int32", BY_ID},
    [OPREG_KIND_LAYOUT] = {"layout", "opreg_layout", "int32", BY_ID},
    [OPREG_KIND_PLACE] = {"place", "opreg_device", "int32", BY_ID},
    [OPREG_KIND_STRING] = {"string", "char", "pointer", BY_POINTER},
    [OPREG_KIND_INT_ARRAY] = {"intarray", "opreg_int64_list", "pointer", BY_STRUCT},
    [OPREG_KIND_BOOL_LIST] = {"bool[]", "opreg_bool_list", "pointer", BY_STRUCT},
    [OPREG_KIND_INT32_LIST] = {"int32[]", "opreg_int32_list", "pointer", BY_STRUCT},
    [OPREG_KIND_INT64_LIST] = {"int64[]", "opreg_int64_list", "pointer", BY_STRUCT},
    [OPREG_KIND_FLOAT32_LIST] = {"float32[]", "opreg_float32_list", "pointer", BY_STRUCT},
    [OPREG_KIND_FLOAT64_LIST] = {"float64[]", "opreg_float64_list", "pointer", BY_STRUCT},
    [OPREG_KIND_STRING_LIST] = {"string[]", "opreg_string_list", "pointer", BY_STRUCT},
};

const char *kind_name(opreg_kind kind) {
    return kinds[kind].name;
}

bool kind_is_number(opreg_kind kind) {
    return kinds[kind].passing == BY_NUMBER;
}

/// How `p` is passed, where `absent` holds the flags that let it be left out on this side of the call.
static passing passing_of(const param *p, uint32_t absent) {
    passing usual = kinds[p->schema.kind].passing;
    if (p->role == ROLE_OUTPUT || (p->role == ROLE_ATTRIBUTE && usual != BY_ID && (p->schema.flags & absent)))
        return BY_POINTER;
    return usual;
}

static passing kernel_passing(const param *p) {
    return passing_of(p, OPREG_PARAM_OPTIONAL);
}

static passing caller_passing(const param *p) {
    return passing_of(p, OPREG_PARAM_OPTIONAL | OPREG_PARAM_COMPUTED);
}

static const char *type_text(compiler *c, const param *p, const char *type, passing how) {
    if (how != BY_POINTER)
        return format_text(c, "%s ", type);
    return format_text(c, "%s%s *", p->role == ROLE_OUTPUT ? "" : "const ", type);
}

const char *kernel_type(compiler *c, const param *p) {
    return type_text(c, p, kinds[p->schema.kind].type, kernel_passing(p));
}

/// Whether a parameter so named could clash with a keyword, a usual macro, a type or the context.
static bool is_reserved(compiler *c, const char *name) {
    static const char words[] =
        " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl complex "
        "concept const const_cast consteval constexpr constinit continue ctx decltype default delete do "
        "double dynamic_cast else enum errno explicit export extern false float for friend goto if inline "
        "int linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
        "protected public register reinterpret_cast requires restrict return short signed sizeof static "
        "static_assert static_cast stderr stdin stdout struct switch template this thread_local throw "
        "true try typedef typeid typename typeof union unix unsigned using virtual void volatile while "
        "xor xor_eq ";
    const char *underscore = strrchr(name, '_');
    // A name that ends in an underscore gets another, and so stays apart from those that got their first.
    if (underscore && (!underscore[1] || strcmp(underscore, "_t") == 0))
        return true;
    return !islower((unsigned char)*name) || strncmp(name, "opreg_", strlen("opreg_")) == 0 ||
           strstr(words, format_text(c, " %s ", name));
}

const char *kernel_parameters(compiler *c, const operation *op) {
    const char *text = "";
    for (const param *p = op->params; p < op->params + op->count; p++)
        text = format_text(c, "%s%s%s%s%s", text, *text ? ", " : "", kernel_type(c, p), p->schema.name,
                           is_reserved(c, p->schema.name) ? "_" : "");
    return text;
}

const char *caller_type(compiler *c, const param *p) {
    const char *type =
        p->schema.kind == OPREG_KIND_INT_ARRAY ? "opreg_int_array" : kinds[p->schema.kind].type;
    return type_text(c, p, type, caller_passing(p));
}

const char *unpacked(compiler *c, const operation *op, int32_t index) {
    const param *p = &op->params[index];
    switch (kernel_passing(p)) {
    case BY_POINTER:
        return format_text(c, "((%s)args[%d].pointer)", kernel_type(c, p), index);
    case BY_STRUCT:
        return format_text(c, "(*(const %s *)args[%d].pointer)", kinds[p->schema.kind].type, index);
    default:
        return format_text(c, "args[%d].%s", index, kinds[p->schema.kind].member);
    }
}

const char *packed(compiler *c, const operation *op, int32_t index) {
    const param *p = &op->params[index];
    passing how = caller_passing(p);
    return format_text(c, "args[%d].%s = %s%s_;", index,
                       how == BY_POINTER ? "pointer" : kinds[p->schema.kind].member,
                       how == BY_STRUCT ? "&" : "", p->schema.name);
}

/// The text as an array of characters, which may be of any length.
static const char *c_characters(compiler *c, const char *text) {
    const char head[] = "(const char[]){", tail[] = "0}";
    char *array = allocate(c, sizeof head + strlen(text) * sizeof "'\\377'," + sizeof tail, 1),
         *end = stpcpy(array, head);
    for (; *text; text++)
        end += snprintf(end, sizeof "'\\377',", "'\\%03o',", (unsigned char)*text);
    memcpy(end, tail, sizeof tail);
    return array;
}

const char *c_string(compiler *c, const char *text) {
    if (!text)
        return "NULL";
    if (strlen(text) > LONGEST_STRING_LITERAL)
        return c_characters(c, text);
    char *quoted = allocate(c, 4 * strlen(text) + 3, 1), *end = quoted;
    *end++ = '"';
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter == '\n')
            end = stpcpy(end, "\\n");
        else if (*letter < ' ' || *letter > '~')
            end += snprintf(end, 5, "\\%03o", *letter);
        else // A question mark could start a trigraph.
            end += snprintf(end, 3, "%s%c", strchr("\"\\?", *letter) ? "\\" : "", *letter);
    }
    *end = '"';
    return quoted;
}

const char *c_double(compiler *c, double value) {
    if (isnan(value))
        return "NAN";
    if (isinf(value))
        return value < 0 ? "-INFINITY" : "INFINITY";
    const char *text = format_text(c, "%.17g", value);
    return strpbrk(text, ".e") ? text : format_text(c, "%s.0", text);
}
