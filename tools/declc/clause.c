// Reads the clauses under a signature, and checks that together they make a whole declaration.
#include "declc.h"

#include <math.h>
#include <string.h>

static void parse_range(compiler *c, param *p) {
    literal low = parse_number(c);
    if (token_is(c->next, ","))
        fail_at(c, c->next, "write a decimal point, not a comma, and '..' between the ends of a range");
    expect(c, "..", "between the ends of a range");
    p->schema.low = low.real;
    p->schema.high = parse_number(c).real;
    p->schema.flags |= OPREG_PARAM_RANGE;
    if (!(p->schema.low <= p->schema.high))
        fail_at(c, low.at, "this range is empty; put its lower end first");
}

static void parse_axis_check(compiler *c, const operation *op, param *p) {
    const token *word = c->next++;
    bool many = token_is(word, "axes");
    if (p->schema.kind != (many ? OPREG_KIND_INT64_LIST : OPREG_KIND_INT32))
        fail_at(c, word, "axis(...) is for an int32 and axes(...) for an int64[], but %s is %s",
                p->schema.name, p->schema.type);
    expect(c, "(", "and an input");
    p->schema.axis_of = parse_param_name(c, op);
    const param *input = &op->params[p->schema.axis_of];
    if (input->role != ROLE_INPUT || (input->schema.flags & OPREG_PARAM_OPTIONAL))
        fail_at(c, c->next - 1, "axes are those of an input that is not optional");
    if (input->schema.flags & OPREG_PARAM_DENSE_TOO)
        fail_at(c, c->next - 1, "axes are those of an input that is always dense, or always sparse");
    expect(c, ")", "after the input");
}

static bool is_choice(const param *p, const char *text) {
    for (int64_t i = 0; i < p->choices.count; i++)
        if (strcmp(p->choices.items[i], text) == 0)
            return true;
    return p->choices.count == 0;
}

static bool satisfies(const param *p, const literal *value) {
    switch (value->tag) {
    case OPREG_TAG_INT:
    case OPREG_TAG_REAL:
        return !(p->schema.flags & OPREG_PARAM_RANGE) ||
               (value->real >= p->schema.low && value->real <= p->schema.high);
    case OPREG_TAG_STRING:
        return is_choice(p, value->string);
    case OPREG_TAG_LAYOUT:
        return is_choice(p, opreg_layout_name((opreg_layout)value->integer));
    case OPREG_TAG_DTYPE:
        return opreg_dtype_in((opreg_dtype)value->integer, p->schema.dtypes);
    default:
        return true;
    }
}

static void check_default(compiler *c, const param *p) {
    const literal *value = &p->default_value;
    bool valid = satisfies(p, value);
    for (int64_t i = 0; i < value->count; i++)
        valid = valid && satisfies(p, &value->items[i]);
    if (!valid)
        fail_at(c, value->at, "the default of %s breaks its 'valid' clause", p->schema.name);
}

static bool may_hold_indices(const operation *op, const param *p) {
    const opreg_dtypes dtypes =
        p->schema.variable >= 0 ? op->variables[p->schema.variable].dtypes : OPREG_DTYPE_BIT(p->schema.dtype);
    return p->role == ROLE_INPUT && p->schema.kind == OPREG_KIND_TENSOR && dtypes &&
           !(dtypes & ~OPREG_DTYPES_INDEX);
}

static void parse_index_range(compiler *c, const operation *op, param *p) {
    p->index_range[0] = parse_quantity(c, op);
    expect(c, "..", "between the ends of a range");
    p->index_range[1] = parse_quantity(c, op);
}

static void parse_valid(compiler *c, operation *op) {
    const token *name = c->next;
    param *p = &op->params[parse_param_name(c, op)];
    opreg_kind kind = p->schema.kind;
    const bool indices = may_hold_indices(op, p);
    if ((p->role != ROLE_ATTRIBUTE && !indices) || kind == OPREG_KIND_BOOL || kind == OPREG_KIND_BOOL_LIST ||
        kind == OPREG_KIND_PLACE)
        fail_at(c, name,
                "'valid' is for numbers, strings, dtypes, layouts and indices; check %s with 'require'",
                name->text);
    if (p->has_valid)
        fail_at(c, name, "%s has a 'valid' clause already", name->text);
    p->has_valid = true;
    expect(c, ":", "after the attribute");
    if (indices) {
        parse_index_range(c, op, p);
    } else if (token_is(c->next, "axis") || token_is(c->next, "axes")) {
        parse_axis_check(c, op, p);
    } else if (kind == OPREG_KIND_DTYPE) {
        p->schema.dtypes = parse_dtype_set(c);
    } else if (kind == OPREG_KIND_STRING || kind == OPREG_KIND_STRING_LIST || kind == OPREG_KIND_LAYOUT) {
        do
            append_choice(c, p,
                          kind == OPREG_KIND_LAYOUT
                              ? opreg_layout_name(parse_layout(c))
                              : expect_kind(c, TOKEN_STRING, "a string in double quotes")->text);
        while (accept(c, ",") || line_goes_on(c));
    } else {
        parse_range(c, p);
    }
    check_default(c, p);
}

static void parse_sample(compiler *c, operation *op) {
    const token *name = c->next;
    param *p = &op->params[parse_param_name(c, op)];
    if (p->role != ROLE_INPUT)
        fail_at(c, name, "'sample' is for inputs; give an attribute a 'valid' clause");
    if (p->schema.flags & (OPREG_PARAM_RANGE | OPREG_PARAM_DEFINITE))
        fail_at(c, name, "%s has a 'sample' clause already", name->text);
    expect(c, ":", "after the input");
    if (accept(c, "definite")) {
        if (p->schema.kind != OPREG_KIND_SPARSE || (p->schema.flags & OPREG_PARAM_DENSE_TOO))
            fail_at(c, name, "'definite' is for one sparse matrix, but %s is %s", name->text, p->schema.type);
        p->schema.flags |= OPREG_PARAM_DEFINITE;
        return;
    }
    parse_range(c, p);
    if (isinf(p->schema.low) || isinf(p->schema.high))
        fail_at(c, name, "values cannot be drawn from an infinite range");
    if (line_goes_on(c) && accept(c, "whole"))
        p->schema.flags |= OPREG_PARAM_WHOLE;
    if (line_goes_on(c) && accept(c, "finite"))
        p->schema.flags |= OPREG_PARAM_FINITE;
}

static void parse_require(compiler *c, operation *op) {
    expect(c, ":", "after 'require'");
    const char *condition = parse_condition(c, op);
    const token *message = expect_kind(c, TOKEN_STRING, "the message, in double quotes, for when this fails");
    append_text(c, &op->checks,
                format_text(c,
                            "if (!%s)\n        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, \"%%s\", %s);",
                            condition, c_string(c, message->text)));
}

static void parse_inplace(compiler *c, operation *op) {
    expect(c, ":", "after 'inplace'");
    const param *output = &op->params[op->count - op->counts[ROLE_OUTPUT]];
    do {
        param *p = &op->params[parse_param_name(c, op)];
        if (p->role != ROLE_INPUT || p->schema.kind != OPREG_KIND_TENSOR ||
            output->schema.kind != OPREG_KIND_TENSOR)
            fail_at(c, c->next - 1, "only a dense input and a dense first output can be the same tensor");
        p->schema.flags |= OPREG_PARAM_IN_PLACE;
    } while (accept(c, ",") || line_goes_on(c));
}

static void parse_subtracted(compiler *c, operation *op) {
    do {
        expect(c, "-", "before the scalar whose terms are subtracted");
        param *p = &op->params[parse_param_name(c, op)];
        if (p->schema.kind != OPREG_KIND_SCALAR)
            fail_at(c, c->next - 1, "%s is no scalar", p->schema.name);
        p->schema.flags |= OPREG_PARAM_SUBTRACTED;
    } while (accept(c, ","));
}

static double parse_epsilons(compiler *c) {
    expect(c, ":", "after 'tolerance'");
    literal number = parse_number(c);
    if (token_is(c->next, ","))
        fail_at(c, c->next, "write a decimal point, not a comma");
    if (!(number.real >= 0) || isinf(number.real))
        fail_at(c, number.at, "a tolerance is a finite number of epsilons, 0 or more");
    return number.real;
}

static void parse_uncompared(compiler *c, operation *op) {
    const token *name = c->next;
    param *p = &op->params[parse_param_name(c, op)];
    if (p->role != ROLE_OUTPUT || op->count - op->counts[ROLE_OUTPUT] == p - op->params)
        fail_at(c, name, "only an output after the first may have any value");
    expect(c, ":", "after the output");
    expect(c, "any", "as the tolerance of one output");
    p->schema.flags |= OPREG_PARAM_UNCOMPARED;
}

static void parse_tolerance(compiler *c, operation *op) {
    const token *word = c->next - 1;
    if (c->next->kind == TOKEN_NAME && !token_is(c->next, "complex")) {
        parse_uncompared(c, op);
        return;
    }
    const bool for_complex = accept(c, "complex");
    if (for_complex ? op->complex_tolerance > 0 : op->has_tolerance)
        fail_at(c, word, "%s has a tolerance already", op->name);
    if (for_complex) {
        op->complex_tolerance = parse_epsilons(c);
        if (op->complex_tolerance == 0)
            fail_at(c, word, "'tolerance complex' must be above 0");
        return;
    }
    op->has_tolerance = true;
    op->tolerance = parse_epsilons(c);
    if (line_goes_on(c) && accept(c, "of")) {
        if (accept(c, "largest"))
            op->flags |= OPREG_SCHEMA_NORMWISE;
        else
            expect(c, "magnitude", "or 'largest' after 'of'");
        op->flags |= OPREG_SCHEMA_ACCUMULATES;
        if (line_goes_on(c) && accept(c, "with"))
            parse_subtracted(c, op);
    }
}

static void parse_flops(compiler *c, operation *op) {
    const token *word = c->next - 1;
    bool for_complex = accept(c, "complex");
    const char **code = for_complex ? &op->complex_flops : &op->flops;
    if (*code)
        fail_at(c, word, "%s has this 'flops' clause already", op->name);
    if (for_complex && !op->flops)
        fail_at(c, word, "'flops complex' needs a plain 'flops' clause above it");
    expect(c, ":", for_complex ? "after 'flops complex'" : "or 'complex:' after 'flops'");
    *code = parse_late_quantity(c, op);
}

static void parse_cost(compiler *c, operation *op) {
    if (op->cost)
        fail_at(c, c->next - 1, "%s has a cost already", op->name);
    expect(c, ":", "after 'cost'");
    const literal number = parse_number(c);
    if (number.tag != OPREG_TAG_INT || number.integer < 1 || number.integer > INT32_MAX)
        fail_at(c, number.at, "a cost is a whole number of nanoseconds, from 1 to %d", INT32_MAX);
    op->cost = (int32_t)number.integer;
}

static bool can_be_key(const param *p) {
    if (p->role == ROLE_INPUT)
        return p->schema.variable >= 0 || !(p->schema.flags & OPREG_PARAM_OPTIONAL);
    return p->schema.kind == OPREG_KIND_DTYPE && !(p->schema.flags & OPREG_PARAM_OPTIONAL);
}

static void parse_key(compiler *c, operation *op) {
    if (op->dtype_param >= 0)
        fail_at(c, c->next - 1, "%s has a key already", op->name);
    expect(c, ":", "after 'key'");
    op->dtype_param = parse_param_name(c, op);
    if (!can_be_key(&op->params[op->dtype_param]))
        fail_at(c, c->next - 1, "the key is an input or a dtype attribute that always has a dtype");
}

static void parse_variable_clause(compiler *c, variable *declared) {
    const token *name = c->next++;
    if (declared->dtypes)
        fail_at(c, name, "the dtypes of %s are given twice", name->text);
    expect(c, ":", "after the type variable");
    declared->dtypes = parse_dtype_set(c);
    if (declared->is_index && (declared->dtypes & ~OPREG_DTYPES_INDEX))
        fail_at(c, name, "%s is the type of indices, which are int32 or int64", name->text);
}

void parse_clause(compiler *c, operation *op) {
    static const struct {
        const char *word;
        void (*parse)(compiler *c, operation *op);
    } clauses[] = {
        {"shape", parse_shape_clause},  {"valid", parse_valid},
        {"require", parse_require},     {"inplace", parse_inplace},
        {"tolerance", parse_tolerance}, {"sample", parse_sample},
        {"case", parse_case_clause},    {"key", parse_key},
        {"flops", parse_flops},         {"cost", parse_cost},
    };
    const token *word = c->next;
    if (word->kind != TOKEN_NAME)
        fail_expected(c, "a clause, such as 'shape:', or the next declaration");
    if (find_variable(op, word->text) >= 0) {
        parse_variable_clause(c, &op->variables[find_variable(op, word->text)]);
        return;
    }
    text_list known = {0};
    for (int64_t i = 0; i < OPREG_COUNT(clauses); i++) {
        if (accept(c, clauses[i].word)) {
            clauses[i].parse(c, op);
            return;
        }
        append_text(c, &known, clauses[i].word);
    }
    for (int32_t i = 0; i < op->variable_count; i++)
        append_text(c, &known, op->variables[i].at->text);
    fail_at(c, word, "'%s' is no clause, and no type variable of %s%s", word->text, op->name,
            hint_among(c, word->text, known.items));
}

static void choose_key(compiler *c, operation *op) {
    for (int32_t i = op->counts[ROLE_INPUT] - 1; i >= 0; i--)
        if (op->params[i].schema.index_variable >= 0)
            op->format_param = i;
    for (int32_t i = 0; op->dtype_param < 0 && i < op->counts[ROLE_INPUT]; i++)
        if (op->params[i].schema.variable >= 0)
            op->dtype_param = i;
    for (int32_t i = 0; op->dtype_param < 0 && i < op->count; i++)
        if (can_be_key(&op->params[i]))
            op->dtype_param = i;
    // With nothing else to go by, the first output's fixed dtype is the key.
    int32_t output = op->count - op->counts[ROLE_OUTPUT];
    if (op->dtype_param < 0 && !op->params[output].schema.dtype)
        fail_at(c, op->at, "nothing gives %s a dtype to choose its kernel by", op->name);
    if (op->dtype_param < 0)
        op->dtype_param = output;
}

void finish_operation(compiler *c, operation *op) {
    for (int32_t i = 0; i < op->variable_count; i++) {
        const token *name = op->variables[i].at;
        if (!op->variables[i].dtypes)
            fail_at(c, name, "%s has no dtypes; add a clause such as '%s: %s'", name->text, name->text,
                    op->variables[i].is_index ? "index" : "floating");
    }
    for (const param *p = op->params; p < op->params + op->count; p++) {
        if (p->role == ROLE_OUTPUT && !p->has_shape)
            fail_at(c, p->at, "%s has no shape; add a clause such as 'shape: like(x)'", p->schema.name);
        if (p->schema.kind == OPREG_KIND_INT64_LIST && (p->schema.flags & OPREG_PARAM_COMPUTED) &&
            p->schema.axis_of < 0)
            fail_at(c, p->at, "say whose axes 'all' means, with a clause such as 'valid %s: axes(x)'",
                    p->schema.name);
    }
    if (op->checks.count > 0)
        op->flags &= ~(uint32_t)OPREG_SCHEMA_ELEMENTWISE;
    choose_key(c, op);
}
