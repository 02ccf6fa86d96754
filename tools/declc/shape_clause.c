// Turns a `shape` clause into C statements.
#include "declc.h"

#include "base/spelling.h"

#include <string.h>

/// The arguments that a clause names, by index.
typedef struct param_list {
    int32_t items[OPREG_MAX_PARAMS];
    int32_t count;
} param_list;

static param_list parse_subjects(compiler *c, operation *op) {
    param_list outputs = {0};
    const token *at = c->next;
    if (token_is(at, ":"))
        for (int32_t i = op->count - op->counts[ROLE_OUTPUT]; i < op->count; i++)
            outputs.items[outputs.count++] = i;
    else
        outputs.items[outputs.count++] = parse_param_name(c, op);
    for (int32_t i = 0; i < outputs.count; i++) {
        param *p = &op->params[outputs.items[i]];
        if (p->role != ROLE_OUTPUT)
            fail_at(c, at, "%s is not an output", p->schema.name);
        if (p->has_shape)
            fail_at(c, at, "%s has a shape already", p->schema.name);
        p->has_shape = true;
    }
    expect(c, ":", "before the rule");
    return outputs;
}

static param_list parse_rule_arguments(compiler *c, const operation *op) {
    param_list arguments = {0};
    expect(c, "(", "and the rule's arguments");
    while (!accept(c, ")")) {
        int32_t index = parse_param_name(c, op);
        if (op->params[index].role == ROLE_OUTPUT)
            fail_at(c, c->next - 1, "a rule's arguments are inputs and attributes");
        if (arguments.count == OPREG_MAX_PARAMS)
            fail_at(c, c->next - 1, "a rule has at most %d arguments", OPREG_MAX_PARAMS);
        arguments.items[arguments.count++] = index;
        if (!token_is(c->next, ")"))
            expect(c, ",", "or ')' after an argument");
    }
    return arguments;
}

/// Whether the argument is of `kind`, and always there.
static bool is_plain(const operation *op, int32_t index, opreg_kind kind) {
    return op->params[index].schema.kind == kind &&
           !(op->params[index].schema.flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DENSE_TOO));
}

static void add_sizes(compiler *c, operation *op, int32_t output) {
    const token *at = c->next++;
    const char *out = unpacked(c, op, output);
    opreg_kind kind = op->params[output].schema.kind;
    int rank = 0;
    for (; !accept(c, "]"); rank++) {
        const token *first = c->next;
        if (rank == OPREG_MAX_RANK)
            fail_at(c, first, "a tensor has at most %d axes", OPREG_MAX_RANK);
        if (accept(c, "?")) {
            append_text(c, &op->shapes, format_text(c, "%s->shape[%d] = -1;", out, rank));
        } else {
            const char *size = parse_quantity(c, op);
            append_text(c, &op->shapes,
                        format_text(c, "OPREG_TRY(opreg_shape_size(ctx, %s, %s, &%s->shape[%d]));", size,
                                    c_string(c, source_since(c, first)), out, rank));
        }
        if (!token_is(c->next, "]"))
            expect(c, ",", "or ']' after a size");
    }
    if (kind == OPREG_KIND_TENSOR)
        append_text(c, &op->shapes, format_text(c, "%s->rank = %d;", out, rank));
    else if (kind != OPREG_KIND_SPARSE)
        fail_at(c, at, "the shapes of a list need a rule written in C");
    else if (rank != 2)
        fail_at(c, at, "a sparse tensor has two sizes");
}

static void note_if_elementwise(operation *op, const param_list *arguments) {
    if (op->counts[ROLE_OUTPUT] != 1)
        return;
    for (int32_t input = 0; input < op->counts[ROLE_INPUT]; input++) {
        bool named = false;
        for (int32_t i = 0; i < arguments->count; i++)
            named = named || arguments->items[i] == input;
        if (!named)
            return;
    }
    op->flags |= OPREG_SCHEMA_ELEMENTWISE;
}

static void add_like(compiler *c, operation *op, const token *at, const param_list *arguments,
                     int32_t output) {
    opreg_kind kind = op->params[output].schema.kind;
    if (arguments->count != 1 || kind > OPREG_KIND_SPARSE || !is_plain(op, arguments->items[0], kind))
        fail_at(c, at, "like takes one input that is not optional, dense or sparse as the output is");
    const char *in = unpacked(c, op, arguments->items[0]), *out = unpacked(c, op, output);
    if (kind == OPREG_KIND_TENSOR) {
        append_text(c, &op->shapes, format_text(c, "opreg_shape_like(%s, %s);", in, out));
        note_if_elementwise(op, arguments);
        return;
    }
    for (int axis = 0; axis < 2; axis++)
        append_text(c, &op->shapes, format_text(c, "%s->shape[%d] = %s->shape[%d];", out, axis, in, axis));
}

static void add_broadcast(compiler *c, operation *op, const token *at, const param_list *arguments,
                          int32_t output) {
    bool dense = arguments->count > 0 && is_plain(op, output, OPREG_KIND_TENSOR);
    const char *names = "", *inputs = "";
    for (int32_t i = 0; i < arguments->count; i++) {
        const opreg_param *input = &op->params[arguments->items[i]].schema;
        dense = dense && input->kind == OPREG_KIND_TENSOR;
        names = format_text(c, "%s%s\"%s\"", names, i ? ", " : "", input->name);
        inputs = format_text(c, "%s%s%s", inputs, i ? ", " : "", unpacked(c, op, arguments->items[i]));
    }
    if (!dense)
        fail_at(c, at, "broadcast takes dense inputs, and gives the shape of a dense output");
    append_text(
        c, &op->shapes,
        format_text(c,
                    "{ static const char *const names[] = {%s}; const opreg_tensor *const inputs[] = {%s}; "
                    "OPREG_TRY(opreg_shape_broadcast(ctx, %d, names, inputs, 0, %s)); }",
                    names, inputs, arguments->count, unpacked(c, op, output)));
    note_if_elementwise(op, arguments);
}

static void add_reduce(compiler *c, operation *op, const token *at, const param_list *arguments,
                       int32_t output) {
    const int32_t *index = arguments->items;
    bool many = is_plain(op, index[1], OPREG_KIND_INT64_LIST);
    if (arguments->count != 3 || !is_plain(op, index[0], OPREG_KIND_TENSOR) ||
        !(many || is_plain(op, index[1], OPREG_KIND_INT32)) || !is_plain(op, index[2], OPREG_KIND_BOOL) ||
        !is_plain(op, output, OPREG_KIND_TENSOR))
        fail_at(c, at, "reduce takes a dense input, its axis or axes, and a bool, none of them optional");
    if (op->params[index[1]].schema.axis_of != index[0])
        fail_at(c, at, "reduce needs the clause 'valid %s: %s(%s)' above it",
                op->params[index[1]].schema.name, many ? "axes" : "axis", op->params[index[0]].schema.name);
    append_text(c, &op->shapes,
                format_text(c, "opreg_shape_reduce(%s, %s(%s), %s, %s);", unpacked(c, op, index[0]),
                            many ? "opreg_axes_mask" : "1U << ", unpacked(c, op, index[1]),
                            unpacked(c, op, index[2]), unpacked(c, op, output)));
}

/// Any other name is a rule in C, so a slip in a stock rule's name would show only as an error of the linker.
static void refuse_near_stock_rule(compiler *c, const token *at) {
    opr_nearest nearest = {.wanted = at->text};
    opr_nearest_offer(&nearest, "like");
    opr_nearest_offer(&nearest, "broadcast");
    opr_nearest_offer(&nearest, "reduce");
    if (nearest.count > 0 && nearest.distance <= 1)
        fail_at(c, at, "unknown rule '%s'%s A rule in C needs a name less like it", at->text,
                opr_nearest_hint(&nearest));
}

static void add_c_rule(compiler *c, operation *op, const token *at, const param_list *arguments,
                       const param_list *outputs) {
    if (strchr(at->text, '.'))
        fail_at(c, at, "the name of a rule is part of a C name, so it has no dot");
    refuse_near_stock_rule(c, at);
    const char *parameters = "opreg_context *", *values = "ctx";
    for (int32_t i = 0; i < arguments->count + outputs->count; i++) {
        int32_t index = i < arguments->count ? arguments->items[i] : outputs->items[i - arguments->count];
        parameters = format_text(c, "%s, %s", parameters, kernel_type(c, &op->params[index]));
        values = format_text(c, "%s, %s", values, unpacked(c, op, index));
    }
    append_text(c, &op->shapes, format_text(c, "OPREG_TRY(opreg_rule_%s(%s));", at->text, values));
    rule **place = &c->rules;
    while (*place && !token_is((*place)->at, at->text))
        place = &(*place)->next;
    if (!*place) {
        *place = allocate(c, 1, sizeof **place);
        **place = (rule){.at = at, .parameters = parameters};
    } else if (strcmp((*place)->parameters, parameters) != 0) {
        fail_at(c, at, "the rule %s is used with other kinds of arguments at %s", at->text,
                place_of(c, (*place)->at));
    }
}

/// The other operation may be another plugin's, so the host finds it, and checks that the arguments fit it.
static void add_borrowed_rule(compiler *c, operation *op, const param_list *outputs) {
    const token *name = c->next++;
    if (token_is(name, op->name))
        fail_at(c, name, "an operation cannot borrow its own rule");
    param_list arguments = parse_rule_arguments(c, op);
    const char *indices = "";
    for (int32_t i = 0; i < arguments.count + outputs->count; i++)
        indices = format_text(c, "%s%d, ", indices,
                              i < arguments.count ? arguments.items[i] : outputs->items[i - arguments.count]);
    append_text(
        c, &op->shapes,
        format_text(c, "OPREG_TRY(ctx->host->infer_as(ctx, own, args, \"%s\", (const int32_t[]){%s}, %d));",
                    name->text, indices, arguments.count + outputs->count));
}

void parse_shape_clause(compiler *c, operation *op) {
    param_list outputs = parse_subjects(c, op);
    if (token_is(c->next, "[")) {
        const token *sizes = c->next;
        for (int32_t i = 0; i < outputs.count; i++) {
            c->next = sizes;
            add_sizes(c, op, outputs.items[i]);
        }
        return;
    }
    const token *name = expect_kind(c, TOKEN_NAME, "a rule, such as like(x), or sizes in brackets");
    if (token_is(name, "as") && c->next->kind == TOKEN_NAME) {
        add_borrowed_rule(c, op, &outputs);
        return;
    }
    param_list arguments = parse_rule_arguments(c, op);
    for (int32_t i = 0; i < outputs.count; i++) {
        if (token_is(name, "like"))
            add_like(c, op, name, &arguments, outputs.items[i]);
        else if (token_is(name, "broadcast"))
            add_broadcast(c, op, name, &arguments, outputs.items[i]);
        else if (token_is(name, "reduce"))
            add_reduce(c, op, name, &arguments, outputs.items[i]);
        else if (i == 0)
            add_c_rule(c, op, name, &arguments, &outputs);
    }
}
