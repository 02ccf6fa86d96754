// Translates the expressions of defaults, sizes and requirements into C.
#include "declc.h"

#include <string.h>

enum { MOST_TOKENS = 400 }; // Bounds the depth of recursion, here and in the C compiler.

typedef struct reader {
    compiler *c;
    const operation *op;
    const token *first;
    bool sees_outputs;
} reader;

typedef struct term {
    const token *at;
    const char *code;
    bool is_condition;
} term;

/// Binary operators, from the loosest. `not` stands between `and` and the comparisons.
enum { LEVEL_OR, LEVEL_AND, LEVEL_COMPARE, LEVEL_ADD, LEVEL_MULTIPLY, LEVEL_UNARY };

static const struct {
    const char *word, *code;
    int level;
} operators[] = {
    {"or", "||", LEVEL_OR},      {"and", "&&", LEVEL_AND},    {"==", "==", LEVEL_COMPARE},
    {"!=", NULL, LEVEL_COMPARE}, {"<", "<", LEVEL_COMPARE},   {"<=", "<=", LEVEL_COMPARE},
    {">", ">", LEVEL_COMPARE},   {">=", ">=", LEVEL_COMPARE}, {"+", "+", LEVEL_ADD},
    {"-", "-", LEVEL_ADD},       {"*", "*", LEVEL_MULTIPLY},  {"/", "/", LEVEL_MULTIPLY},
};

static term parse_level(const reader *r, int level);

static const char *code_of(const reader *r, term operand, bool condition) {
    if (operand.is_condition != condition)
        fail_at(r->c, operand.at, "%s",
                condition ? "this is a number, where a condition is wanted; compare it with something"
                          : "this is a condition, where a number is wanted");
    return operand.code;
}

/// `code`, or `otherwise` where the argument at `index` was left out.
static const char *guarded(const reader *r, int32_t index, const char *code, const char *otherwise) {
    if (!(r->op->params[index].schema.flags & OPREG_PARAM_OPTIONAL))
        return code;
    return format_text(r->c, "(args[%d].pointer ? %s : %s)", index, code, otherwise);
}

static int32_t parse_argument(const reader *r) {
    int32_t index = parse_param_name(r->c, r->op);
    if (r->op->params[index].role == ROLE_OUTPUT && !r->sees_outputs)
        fail_at(r->c, r->c->next - 1, "an expression uses inputs and attributes, not outputs");
    return index;
}

static term parse_attribute(const reader *r) {
    const token *at = r->c->next;
    int32_t index = parse_argument(r);
    const opreg_param *schema = &r->op->params[index].schema;
    const char *value = format_text(r->c, "(%s%s)", schema->flags & OPREG_PARAM_OPTIONAL ? "*" : "",
                                    unpacked(r->c, r->op, index));
    if (schema->kind == OPREG_KIND_BOOL)
        return (term){at, guarded(r, index, value, "false"), true};
    if (schema->kind == OPREG_KIND_SCALAR)
        value = format_text(r->c, "%s.real", value);
    else if (schema->kind == OPREG_KIND_FLOAT16)
        value = format_text(r->c, "opreg_float16_to_float%s", value);
    else if (!kind_is_number(schema->kind))
        fail_at(r->c, at, "%s is not a number; use it with rank, size, dim, count or given", at->text);
    return (term){at, guarded(r, index, format_text(r->c, "(double)%s", value), "NAN"), false};
}

static const char *parse_measure(const reader *r, const token *function) {
    compiler *c = r->c;
    int32_t index = parse_argument(r);
    opreg_kind kind = r->op->params[index].schema.kind;
    if (kind != OPREG_KIND_TENSOR && kind != OPREG_KIND_SPARSE)
        fail_at(c, c->next - 1, "%s takes a tensor", function->text);
    const char *tensor = unpacked(c, r->op, index);
    const char *rank = kind == OPREG_KIND_SPARSE ? "2" : format_text(c, "%s->rank", tensor), *code;
    const char *shape = format_text(c, "%s->shape", tensor);
    const bool is_either = r->op->params[index].schema.flags & OPREG_PARAM_DENSE_TOO;
    if (is_either) {
        rank = format_text(c, "opreg_sparse_rank(%s)", tensor);
        shape = format_text(c, "opreg_sparse_shape(%s)", tensor);
    }
    if (token_is(function, "rank")) {
        code = format_text(c, "(double)%s", rank);
    } else if (token_is(function, "dim")) {
        expect(c, ",", "and an axis");
        code = format_text(c, "opreg_shape_dim(%s, %s, %s)", rank, shape,
                           code_of(r, parse_level(r, LEVEL_OR), false));
    } else if (r->op->params[index].role == ROLE_OUTPUT || is_either) {
        code = format_text(c, "opreg_shape_count(%s, %s)", rank, shape);
    } else if (kind == OPREG_KIND_SPARSE) {
        code = format_text(c, "((double)%s->shape[0] * (double)%s->shape[1])", tensor, tensor);
    } else {
        code = format_text(c, "(double)opreg_tensor_count(%s)", tensor);
    }
    return guarded(r, index, code, "NAN");
}

static const char *parse_stored(const reader *r) {
    int32_t index = parse_argument(r);
    const param *p = &r->op->params[index];
    if (p->schema.kind != OPREG_KIND_SPARSE || p->role != ROLE_INPUT)
        fail_at(r->c, r->c->next - 1, "stored takes a sparse input");
    return guarded(r, index, format_text(r->c, "opreg_shape_stored(%s)", unpacked(r->c, r->op, index)),
                   "NAN");
}

static const char *parse_count(const reader *r) {
    int32_t index = parse_argument(r);
    const param *p = &r->op->params[index];
    if (p->schema.kind != OPREG_KIND_TENSOR_LIST && p->schema.kind != OPREG_KIND_SPARSE_LIST &&
        p->schema.kind < OPREG_KIND_INT_ARRAY)
        fail_at(r->c, r->c->next - 1, "count takes a list");
    bool is_pointer =
        p->role == ROLE_OUTPUT || (p->role == ROLE_ATTRIBUTE && (p->schema.flags & OPREG_PARAM_OPTIONAL));
    return guarded(
        r, index,
        format_text(r->c, "(double)%s%scount", unpacked(r->c, r->op, index), is_pointer ? "->" : "."), "NAN");
}

static const char *parse_given(const reader *r) {
    int32_t index = parse_argument(r);
    const opreg_param *schema = &r->op->params[index].schema;
    if (!(schema->flags & OPREG_PARAM_OPTIONAL))
        fail_at(r->c, r->c->next - 1, "%s is not optional, so it is always given", schema->name);
    const char *test = "!= NULL";
    if (schema->kind == OPREG_KIND_TENSOR_LIST || schema->kind == OPREG_KIND_SPARSE_LIST)
        test = ".count > 0";
    else if (schema->kind == OPREG_KIND_DTYPE || schema->kind == OPREG_KIND_LAYOUT)
        test = "!= 0";
    else if (schema->kind == OPREG_KIND_PLACE)
        test = "!= OPREG_NO_DEVICE";
    return format_text(r->c, "(%s %s)", unpacked(r->c, r->op, index), test);
}

static term parse_function(const reader *r) {
    static const char *const names[] = {"rank", "size",  "dim",  "count", "stored", "given",
                                        "sqrt", "floor", "ceil", "min",   "max",    NULL};
    compiler *c = r->c;
    const token *name = c->next;
    term result = {name, NULL, token_is(name, "given")};
    c->next += 2;
    if (token_is(name, "rank") || token_is(name, "size") || token_is(name, "dim")) {
        result.code = parse_measure(r, name);
    } else if (token_is(name, "count")) {
        result.code = parse_count(r);
    } else if (token_is(name, "stored")) {
        result.code = parse_stored(r);
    } else if (token_is(name, "given")) {
        result.code = parse_given(r);
    } else if (token_is(name, "sqrt") || token_is(name, "floor") || token_is(name, "ceil")) {
        result.code = format_text(c, "%s(%s)", name->text, code_of(r, parse_level(r, LEVEL_OR), false));
    } else if (token_is(name, "min") || token_is(name, "max")) {
        const char *left = code_of(r, parse_level(r, LEVEL_OR), false);
        expect(c, ",", "and a second number");
        result.code =
            format_text(c, "f%s(%s, %s)", name->text, left, code_of(r, parse_level(r, LEVEL_OR), false));
    } else {
        fail_at(c, name, "unknown function '%s'%s", name->text, hint_among(c, name->text, names));
    }
    expect(c, ")", "after the function's arguments");
    return result;
}

static term parse_unary(const reader *r) {
    compiler *c = r->c;
    const token *at = c->next;
    if (accept(c, "-"))
        return (term){at, format_text(c, "(-%s)", code_of(r, parse_level(r, LEVEL_UNARY), false)), false};
    if (accept(c, "(")) {
        term inner = parse_level(r, LEVEL_OR);
        expect(c, ")", "to close the bracket");
        return inner;
    }
    if (at->kind == TOKEN_NUMBER || token_is(at, "inf"))
        return (term){at, c_double(c, parse_number(c).real), false};
    if (at->kind != TOKEN_NAME)
        fail_expected(c, "a number, an attribute or a function");
    return token_is(at + 1, "(") ? parse_function(r) : parse_attribute(r);
}

static int64_t accept_operator(compiler *c, int level) {
    for (int64_t i = 0; i < OPREG_COUNT(operators); i++)
        if (operators[i].level == level && accept(c, operators[i].word))
            return i;
    return -1;
}

static term parse_level(const reader *r, int level) {
    compiler *c = r->c;
    const token *at = c->next;
    if (at - r->first > MOST_TOKENS)
        fail_at(c, at, "an expression has at most %d words and signs; write a rule in C", MOST_TOKENS);
    if (level == LEVEL_UNARY)
        return parse_unary(r);
    if (level == LEVEL_COMPARE && accept(c, "not"))
        return (term){at, format_text(c, "(!%s)", code_of(r, parse_level(r, level), true)), true};
    term left = parse_level(r, level + 1);
    if (level == LEVEL_COMPARE && token_is(c->next, "="))
        fail_at(c, c->next, "write '==' to compare");
    for (int64_t found; (found = accept_operator(c, level)) >= 0;) {
        if (level == LEVEL_COMPARE && left.is_condition)
            fail_at(c, c->next - 1, "only numbers are compared; join conditions with 'and', 'or' and 'not'");
        const char *a = code_of(r, left, level < LEVEL_COMPARE);
        const char *b = code_of(r, parse_level(r, level + 1), level < LEVEL_COMPARE);
        // C's != is true of NaN, and here no comparison is.
        left.code = operators[found].code ? format_text(c, "(%s %s %s)", a, operators[found].code, b)
                                          : format_text(c, "islessgreater(%s, %s)", a, b);
        left.is_condition = level <= LEVEL_COMPARE;
    }
    return left;
}

const char *parse_quantity(compiler *c, const operation *op) {
    reader r = {c, op, c->next, false};
    return code_of(&r, parse_level(&r, LEVEL_OR), false);
}

const char *parse_late_quantity(compiler *c, const operation *op) {
    reader r = {c, op, c->next, true};
    return code_of(&r, parse_level(&r, LEVEL_OR), false);
}

const char *parse_condition(compiler *c, const operation *op) {
    reader r = {c, op, c->next, false};
    return code_of(&r, parse_level(&r, LEVEL_OR), true);
}
