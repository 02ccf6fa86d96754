// Reads a `case` clause into one text for each argument, which `opreg check` fills with sizes.
#include "declc.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_SIZE = 1 << 20 };

/// A sum of whole numbers and names of sizes.
static void skip_size(compiler *c) {
    do {
        const token *at = c->next;
        if (at->kind == TOKEN_NAME && islower((unsigned char)at->text[0]) && !strchr(at->text, '.')) {
            c->next++;
            continue;
        }
        if (at->kind != TOKEN_NUMBER)
            fail_expected(c, "a size: a whole number or a lower-case name");
        literal size = parse_number(c);
        if (size.tag != OPREG_TAG_INT || size.integer > LARGEST_SIZE)
            fail_at(c, at, "a size in a case is a whole number up to %d", LARGEST_SIZE);
    } while (accept(c, "+"));
}

static int skip_sizes(compiler *c) {
    int count = 0;
    expect(c, "[", "to start the sizes");
    for (; !accept(c, "]"); count++) {
        skip_size(c);
        if (!token_is(c->next, "]"))
            expect(c, ",", "or ']' after a size");
    }
    return count;
}

static void skip_shape(compiler *c, const param *p) {
    const token *at = c->next;
    int rank = skip_sizes(c);
    if (p->schema.index_variable >= 0 && !(p->schema.flags & OPREG_PARAM_DENSE_TOO) && rank != 2)
        fail_at(c, at, "a sparse tensor has two sizes");
    if (rank > OPREG_MAX_RANK)
        fail_at(c, at, "a tensor has at most %d axes", OPREG_MAX_RANK);
}

/// Whether the value that comes next names a size.
static bool sizes_follow(const compiler *c) {
    bool list = token_is(c->next, "[");
    for (const token *at = c->next; at->kind != TOKEN_END; at++) {
        if (at->kind == TOKEN_NAME || token_is(at, "+"))
            return at == c->next || list || !at->starts_line;
        if (token_is(at, list ? "]" : ",") || (!list && at > c->next && at->starts_line))
            break;
    }
    return false;
}

/// For a scalar, longer names are kept for constants such as inf.
static bool is_one_letter(const token *at) {
    return at->kind == TOKEN_NAME && strlen(at->text) == 1;
}

static void skip_value(compiler *c, const param *p) {
    opreg_kind kind = p->schema.kind;
    if (kind == OPREG_KIND_TENSOR || kind == OPREG_KIND_SPARSE) {
        skip_shape(c, p);
    } else if (p->role == ROLE_INPUT) {
        expect(c, "(", "around the shapes of a list");
        do
            skip_shape(c, p);
        while (accept(c, ","));
        expect(c, ")", "or ',' after a shape");
    } else if ((kind == OPREG_KIND_INT32 || kind == OPREG_KIND_INT64 ||
                (kind == OPREG_KIND_SCALAR && is_one_letter(c->next))) &&
               sizes_follow(c)) {
        skip_size(c);
    } else if ((kind == OPREG_KIND_INT_ARRAY || kind == OPREG_KIND_INT32_LIST ||
                kind == OPREG_KIND_INT64_LIST) &&
               sizes_follow(c)) {
        skip_sizes(c);
    } else {
        parse_literal(c, p);
    }
}

/// The tokens since `first`, with nothing between them.
static const char *joined_since(compiler *c, const token *first) {
    char *text = allocate(c, (size_t)(c->next[-1].end - first->start) + 1, 1), *end = text;
    for (const token *at = first; at < c->next; at++)
        end = mempcpy(end, at->start, (size_t)(at->end - at->start));
    return text;
}

void parse_case_clause(compiler *c, operation *op) {
    const token *clause = c->next - 1;
    const char *values[OPREG_MAX_PARAMS] = {0};
    expect(c, ":", "after 'case'");
    do {
        const token *name = c->next;
        int32_t index = parse_param_name(c, op);
        if (op->params[index].role == ROLE_OUTPUT || values[index])
            fail_at(c, name, "a case gives each input and attribute once, and no output");
        expect(c, "=", "after the argument");
        const token *first = c->next;
        skip_value(c, &op->params[index]);
        values[index] = joined_since(c, first);
    } while (accept(c, ","));
    for (int32_t i = 0; i < op->count - op->counts[ROLE_OUTPUT]; i++) {
        const param *p = &op->params[i];
        if (!values[i] && p->role == ROLE_INPUT &&
            !(p->schema.flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT)))
            fail_at(c, clause, "this case gives no shape for %s", p->schema.name);
        append_text(c, &op->cases, values[i]);
    }
}
