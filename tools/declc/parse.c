// Reads declarations: the name, the arguments with their types and defaults, and then the clauses.
#include "declc.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63, MOST_CHOICES = 256, MOST_OPERATIONS = 10000 };

static const char *const formats[] = {"csr",  "coo",         "ell",   "hybrid", "banded",
                                      "rows", "partitioned", "dense", NULL};

int32_t find_param(const operation *op, const char *name) {
    for (int32_t i = 0; i < op->count; i++)
        if (strcmp(op->params[i].schema.name, name) == 0)
            return i;
    return -1;
}

int32_t find_variable(const operation *op, const char *name) {
    for (int32_t i = 0; i < op->variable_count; i++)
        if (token_is(op->variables[i].at, name))
            return i;
    return -1;
}

int32_t parse_param_name(compiler *c, const operation *op) {
    const token *name = expect_kind(c, TOKEN_NAME, "the name of an argument");
    int32_t index = find_param(op, name->text);
    if (index >= 0)
        return index;
    text_list known = {0};
    for (int32_t i = 0; i < op->count; i++)
        append_text(c, &known, op->params[i].schema.name);
    fail_at(c, name, "%s has no argument '%s' before this place%s", op->name, name->text,
            hint_among(c, name->text, known.items));
}

void append_choice(compiler *c, param *p, const char *text) {
    if (p->choices.count == MOST_CHOICES)
        fail_at(c, c->next - 1, "an argument has at most %d choices", MOST_CHOICES);
    append_text(c, &p->choices, text);
}

static int32_t add_variable(compiler *c, operation *op, const token *name) {
    if (op->variable_count == OPREG_MAX_VARIABLES)
        fail_at(c, name, "an operation has at most %d type variables", OPREG_MAX_VARIABLES);
    op->variables[op->variable_count].at = name;
    return op->variable_count++;
}

static int32_t parse_variable(compiler *c, operation *op, const param *p) {
    const token *name = expect_kind(c, TOKEN_NAME, "a type variable, such as T");
    int32_t index = find_variable(op, name->text);
    if (index >= 0)
        return index;
    if (!isupper((unsigned char)name->text[0]))
        fail_at(c, name, "a type variable starts with a capital letter, and '%s' does not", name->text);
    if (p->role != ROLE_INPUT)
        fail_at(c, name, "no input has the type variable %s, so nothing would decide it", name->text);
    return add_variable(c, op, name);
}

/// Reads what stands first between a tensor's angle brackets.
static void parse_element_type(compiler *c, operation *op, param *p) {
    opreg_param *schema = &p->schema;
    int32_t attribute = c->next->kind == TOKEN_NAME ? find_param(op, c->next->text) : -1;
    if (p->role == ROLE_OUTPUT && attribute >= 0 && op->params[attribute].schema.kind == OPREG_KIND_DTYPE) {
        schema->dtype_attribute = attribute;
        const token *name = c->next++;
        if (!(op->params[attribute].schema.flags & OPREG_PARAM_OPTIONAL))
            return;
        if (!accept(c, "or"))
            fail_at(c, name, "%s is optional, so write '%s or T'", name->text, name->text);
    }
    if (p->role == ROLE_OUTPUT && (token_is(c->next, "widen") || token_is(c->next, "real"))) {
        schema->flags |= token_is(c->next++, "widen") ? OPREG_PARAM_WIDEN : OPREG_PARAM_REAL;
        expect(c, "(", "before the type variable");
        schema->variable = parse_variable(c, op, p);
        expect(c, ")", "after the type variable");
    } else if (c->next->kind == TOKEN_NAME && islower((unsigned char)c->next->text[0])) {
        param like = {.schema.kind = OPREG_KIND_DTYPE};
        schema->dtype = (opreg_dtype)parse_literal(c, &like).integer;
    } else {
        schema->variable = parse_variable(c, op, p);
    }
}

static void parse_formats(compiler *c, param *p) {
    do {
        const token *name = expect_kind(c, TOKEN_NAME, "a type, such as tensor<T> or csr<T, I>");
        if (token_is(name, "tensor"))
            fail_at(c, name, "'|' joins formats; write 'dense' for that of a tensor");
        for (int64_t i = 0; i < p->choices.count; i++)
            if (token_is(name, p->choices.items[i]))
                fail_at(c, name, "the format %s is named twice", name->text);
        bool known = strchr(name->text, '.') != NULL;
        text_list names = {0};
        append_text(c, &names, "tensor");
        for (const char *const *format = formats; *format; format++) {
            known = known || token_is(name, *format);
            append_text(c, &names, *format);
        }
        if (!known)
            fail_at(c, name, "'%s' is no kind of tensor%s%s", name->text,
                    hint_among(c, name->text, names.items),
                    p->role == ROLE_INPUT ? " (attributes come after a ';')" : "");
        if (token_is(name, "dense") &&
            (p->role != ROLE_INPUT || (p->choices.count == 0 && !token_is(c->next, "|"))))
            fail_at(c, name, "'dense' is one of an input's several formats; by itself, write 'tensor'");
        p->schema.flags |= token_is(name, "dense") ? OPREG_PARAM_DENSE_TOO : 0;
        append_choice(c, p, name->text);
    } while (accept(c, "|"));
}

/// A fixed dtype is a variable of that name, which has no other.
static int32_t parse_index_type(compiler *c, operation *op, const param *p) {
    if (!token_is(c->next, "int32") && !token_is(c->next, "int64"))
        return parse_variable(c, op, p);
    const token *name = c->next++;
    int32_t index = find_variable(op, name->text);
    if (index < 0)
        index = add_variable(c, op, name);
    op->variables[index].dtypes = OPREG_DTYPE_BIT(dtype_named(name->text));
    return index;
}

static void close_angle_bracket(compiler *c, const char *where) {
    if (token_is(c->next, ">="))
        fail_at(c, c->next, "put a space between '>' and '='");
    expect(c, ">", where);
}

static void parse_tensor_type(compiler *c, operation *op, param *p) {
    bool dense = token_is(c->next, "tensor") && !token_is(c->next + 1, "|") && accept(c, "tensor");
    if (!dense)
        parse_formats(c, p);
    expect(c, "<", "before the dtype");
    parse_element_type(c, op, p);
    if (!dense) {
        expect(c, ",", "and the type variable of the indices");
        p->schema.index_variable = parse_index_type(c, op, p);
        op->variables[p->schema.index_variable].is_index = true;
    }
    close_angle_bracket(c, "after the dtype");
    p->schema.kind = dense ? OPREG_KIND_TENSOR : OPREG_KIND_SPARSE;
    if (!accept(c, "["))
        return;
    if (p->schema.flags & OPREG_PARAM_DENSE_TOO)
        fail_at(c, c->next - 1, "the tensors of a list are dense or sparse, never either");
    expect(c, "]", "to make a list");
    p->schema.kind = dense ? OPREG_KIND_TENSOR_LIST : OPREG_KIND_SPARSE_LIST;
}

static void parse_attribute_type(compiler *c, operation *op, param *p) {
    const token *word = expect_kind(c, TOKEN_NAME, "an attribute's type, such as int64");
    const char *name = word->text;
    if (accept(c, "[")) {
        expect(c, "]", "to make a list");
        name = format_text(c, "%s[]", name);
    }
    text_list known = {0};
    for (opreg_kind kind = OPREG_KIND_BOOL; kind < OPREG_KIND_END; kind++) {
        append_text(c, &known, kind_name(kind));
        if (strcmp(name, kind_name(kind)) != 0)
            continue;
        p->schema.kind = kind;
        if (kind == OPREG_KIND_SCALAR && accept(c, "<")) {
            p->schema.variable = parse_variable(c, op, p);
            close_angle_bracket(c, "after the type variable");
        }
        return;
    }
    if (token_is(word, "tensor"))
        fail_at(c, word, "tensors are inputs, which come before the ';'");
    fail_at(c, word, "'%s' is no type of attribute%s", name, hint_among(c, name, known.items));
}

/// Whether a number's default is one constant, and not an expression.
static bool constant_follows(const compiler *c) {
    const token *at = c->next + token_is(c->next, "-");
    bool constant = at->kind == TOKEN_NUMBER || at->kind == TOKEN_STRING || token_is(at, "inf") ||
                    token_is(at, "nan") || token_is(at, "true") || token_is(at, "false");
    return constant && !token_is(at + 1, "+") && !token_is(at + 1, "-") && !token_is(at + 1, "*") &&
           !token_is(at + 1, "/");
}

static void parse_default(compiler *c, operation *op, param *p) {
    opreg_param *schema = &p->schema;
    const token *first = c->next;
    if (schema->kind < OPREG_KIND_BOOL && schema->kind != OPREG_KIND_TENSOR)
        fail_at(c, first, "a list or a sparse tensor has no default; make it optional with '?'");
    if (kind_is_number(schema->kind) && schema->kind != OPREG_KIND_BOOL && !constant_follows(c)) {
        p->compute = parse_quantity(c, op);
        schema->flags |= OPREG_PARAM_COMPUTED;
    } else if (schema->kind == OPREG_KIND_DTYPE && isupper((unsigned char)first->text[0])) {
        schema->variable = parse_variable(c, op, p);
        schema->flags |= OPREG_PARAM_COMPUTED;
    } else if (schema->kind == OPREG_KIND_INT64_LIST && accept(c, "all")) {
        schema->flags |= OPREG_PARAM_COMPUTED;
    } else {
        p->default_value = parse_literal(c, p);
        schema->flags |= OPREG_PARAM_DEFAULT;
    }
    schema->default_text = source_since(c, first);
}

static void parse_param(compiler *c, operation *op, param_role role) {
    const token *name = expect_kind(c, TOKEN_NAME, "the name of an argument");
    if (strchr(name->text, '.') || !isalpha((unsigned char)name->text[0]) ||
        strlen(name->text) > LONGEST_NAME)
        fail_at(c, name, "an argument's name is a letter and up to %d more letters, digits and underscores",
                LONGEST_NAME - 1);
    if (find_param(op, name->text) >= 0)
        fail_at(c, name, "%s has two arguments called %s", op->name, name->text);
    if (op->count == OPREG_MAX_PARAMS)
        fail_at(c, name, "an operation has at most %d arguments", OPREG_MAX_PARAMS);
    param *p = &op->params[op->count];
    *p = (param){.at = name, .role = role};
    p->schema = (opreg_param){
        .name = name->text, .variable = -1, .index_variable = -1, .dtype_attribute = -1, .axis_of = -1};
    expect(c, ":", "and a type after the argument's name");
    const token *type = c->next;
    if (role == ROLE_ATTRIBUTE)
        parse_attribute_type(c, op, p);
    else
        parse_tensor_type(c, op, p);
    if (role == ROLE_OUTPUT && (token_is(c->next, "?") || token_is(c->next, "=")))
        fail_at(c, c->next, "an output is never optional, and has no default");
    if (accept(c, "?"))
        p->schema.flags |= OPREG_PARAM_OPTIONAL;
    p->schema.type = source_since(c, type);
    if (token_is(c->next, "=") && (p->schema.flags & OPREG_PARAM_OPTIONAL))
        fail_at(c, c->next, "an argument is optional or has a default, not both");
    if (accept(c, "="))
        parse_default(c, op, p);
    op->count++;
    op->counts[role]++;
}

static void parse_params(compiler *c, operation *op, param_role role) {
    while (!token_is(c->next, ")") && !token_is(c->next, ";")) {
        parse_param(c, op, role);
        if (!accept(c, ","))
            return;
        if (c->next->kind == TOKEN_NUMBER && c->next[-2].kind == TOKEN_NUMBER)
            fail_at(c, c->next - 1, "write a decimal point, not a comma");
    }
}

static void name_operation(compiler *c, operation *op) {
    op->at = expect_kind(c, TOKEN_NAME, "the name of an operation");
    op->name = op->at->text;
    if (strlen(op->name) > LONGEST_NAME)
        fail_at(c, op->at, "an operation's name has at most %d characters", LONGEST_NAME);
    if (!c->builtin && !strchr(op->name, '.'))
        fail_at(c, op->at, "bare names are kept for built-in operations; call this one %s.%s", c->name,
                op->name);
    char *c_name = allocate(c, strlen(op->name) + 1, 1);
    for (size_t i = 0; op->name[i]; i++)
        c_name[i] = (char)(op->name[i] == '.' ? '_' : op->name[i]);
    op->c_name = c_name;
    for (const operation *other = c->operations; other; other = other->next)
        if (strcmp(other->c_name, c_name) == 0)
            fail_at(c, op->at, "%s is declared already, as %s at %s", op->name, other->name,
                    place_of(c, other->at));
}

static const char *parse_doc(compiler *c) {
    size_t length = 0;
    for (const token *line = c->next; line->kind == TOKEN_DOC; line++)
        length += strlen(line->text) + 1;
    char *doc = allocate(c, length + 1, 1), *end = doc;
    for (; c->next->kind == TOKEN_DOC; c->next++)
        end = stpcpy(end == doc ? end : stpcpy(end, "\n"), c->next->text);
    return doc;
}

/// Documentation that is not above a declaration ends nothing, and so is reported where it stands.
static bool declaration_ends(const token *at) {
    if (at->kind == TOKEN_END)
        return true;
    while (at->kind == TOKEN_DOC)
        at++;
    return at->kind != TOKEN_END && token_is(at + 1, "(");
}

static void parse_operation(compiler *c) {
    operation *op = allocate(c, 1, sizeof *op);
    op->dtype_param = op->format_param = -1;
    op->doc = parse_doc(c);
    name_operation(c, op);
    if (++c->operation_count > MOST_OPERATIONS)
        fail_at(c, op->at, "one name has at most %d operations; compile the rest under another",
                MOST_OPERATIONS);
    expect(c, "(", "after the operation's name");
    parse_params(c, op, ROLE_INPUT);
    if (accept(c, ";"))
        parse_params(c, op, ROLE_ATTRIBUTE);
    expect(c, ")", "or ',' after an argument");
    expect(c, "->", "and the outputs");
    expect(c, "(", "before the outputs");
    parse_params(c, op, ROLE_OUTPUT);
    if (op->counts[ROLE_OUTPUT] == 0)
        fail_at(c, c->next, "an operation has at least one output");
    expect(c, ")", "or ',' after an output");
    for (;;) {
        if (line_goes_on(c))
            fail_expected(c, "the end of the line");
        if (declaration_ends(c->next))
            break;
        parse_clause(c, op);
    }
    op->text = source_since(c, op->at);
    finish_operation(c, op);
    *(c->last ? &c->last->next : &c->operations) = op;
    c->last = op;
}

void parse_file(compiler *c, const source_file *file) {
    c->next = read_tokens(c, file);
    while (c->next->kind != TOKEN_END)
        parse_operation(c);
}
