// Writes the schemas as constant data, with their checks and shape rules.
//
// Names carry the operation's number, not its name, so that no two can collide.
#include "declc.h"

#include <inttypes.h>

static const char *c_int64(compiler *c, int64_t value) {
    return value == INT64_MIN ? "INT64_MIN" : format_text(c, "INT64_C(%" PRId64 ")", value);
}

static const char *c_constant(compiler *c, const literal *value) {
    if (value->tag == OPREG_TAG_REAL)
        return c_double(c, value->real);
    return value->tag == OPREG_TAG_STRING ? c_string(c, value->string) : c_int64(c, value->integer);
}

static void emit_default(compiler *c, const literal *value, FILE *out) {
    static const char *const item_types[] = {[OPREG_TAG_BOOL_LIST] = "bool const",
                                             [OPREG_TAG_INT_LIST] = "int64_t const",
                                             [OPREG_TAG_REAL_LIST] = "double const",
                                             [OPREG_TAG_STRING_LIST] = "const char *const"};
    fprintf(out, "    .default_value = {.tag = %d", value->tag);
    if (value->tag < OPREG_TAG_BOOL_LIST) {
        const char *member = value->tag == OPREG_TAG_STRING ? "pointer" : "integer";
        fprintf(out, ", .as.%s = %s", value->tag == OPREG_TAG_REAL ? "real" : member, c_constant(c, value));
    } else if (value->count > 0) {
        fprintf(out, ", .as.list = {(%s[]){", item_types[value->tag]);
        for (int64_t i = 0; i < value->count; i++)
            fprintf(out, "%s, ", c_constant(c, &value->items[i]));
        fprintf(out, "}, %" PRId64 "}", value->count);
    }
    fputs("},\n", out);
}

/// Writes an array of the texts and a last NULL.
static void emit_texts(compiler *c, const char *field, const text_list *texts, FILE *out) {
    if (texts->count == 0)
        return;
    fprintf(out, "    .%s = (const char *const[]){", field);
    for (int64_t i = 0; i < texts->count; i++)
        fprintf(out, "%s, ", c_string(c, texts->items[i]));
    fputs("NULL},\n", out);
}

static void emit_param(compiler *c, const param *p, const char *id, FILE *out) {
    const opreg_param *schema = &p->schema;
    if (p->compute)
        fprintf(out,
                "static double compute_%s(const opreg_arg *args) {\n    (void)args;\n    return %s;\n}\n", id,
                p->compute);
    if (p->index_range[0])
        fprintf(out,
                "static void index_range_%s(const opreg_arg *args, double range[2]) {\n    (void)args;\n"
                "    range[0] = %s;\n    range[1] = %s;\n}\n",
                id, p->index_range[0], p->index_range[1]);
    fprintf(out,
            "static const opreg_param param_%s = {\n    .struct_size = sizeof(opreg_param), .flags = %u, "
            ".name = \"%s\", .type = %s,\n    .kind = %d, .dtype = %d, .variable = %d, .index_variable = %d, "
            ".dtype_attribute = %d, .axis_of = %d,\n    .dtypes = 0x%" PRIx64
            ", .low = %s, .high = %s, .default_text = %s,\n",
            id, schema->flags, schema->name, c_string(c, schema->type), schema->kind, schema->dtype,
            schema->variable, schema->index_variable, schema->dtype_attribute, schema->axis_of,
            schema->dtypes, c_double(c, schema->low), c_double(c, schema->high),
            c_string(c, schema->default_text));
    emit_texts(c, "choices", &p->choices, out);
    if (schema->flags & OPREG_PARAM_DEFAULT)
        emit_default(c, &p->default_value, out);
    if (p->compute)
        fprintf(out, "    .compute = compute_%s,\n", id);
    if (p->index_range[0])
        fprintf(out, "    .index_range = index_range_%s,\n", id);
    fputs("};\n", out);
}

static void emit_infer(const operation *op, int number, FILE *out) {
    fprintf(out,
            "static const opreg_schema schema_%d;\n"
            "static opreg_status infer_%d(opreg_context *ctx, const opreg_arg *args) {\n"
            "    const opreg_schema *own = &schema_%d;\n    (void)ctx, (void)own;\n",
            number, number, number);
    for (int64_t i = 0; i < op->checks.count; i++)
        fprintf(out, "    %s\n", op->checks.items[i]);
    for (int64_t i = 0; i < op->shapes.count; i++)
        fprintf(out, "    %s\n", op->shapes.items[i]);
    fputs("    return OPREG_OK;\n}\n", out);
}

static void emit_flops(const operation *op, int number, FILE *out) {
    fprintf(
        out,
        "static double flops_%d(const opreg_arg *args, opreg_dtype dtype) {\n    (void)args, (void)dtype;\n",
        number);
    if (op->complex_flops)
        fprintf(out, "    if (opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))\n        return %s;\n",
                op->complex_flops);
    fprintf(out, "    return %s;\n}\n", op->flops);
}

/// Writes an array of pointers to `count` objects of the operation.
static void emit_pointers(const char *type, int number, int32_t count, FILE *out) {
    if (count == 0)
        return;
    fprintf(out, "    .%ss = (const opreg_%s *const[]){", type, type);
    for (int32_t i = 0; i < count; i++)
        fprintf(out, "&%s_%d_%d, ", type, number, i);
    fputs("},\n", out);
}

static void emit_schema(compiler *c, const operation *op, int number, FILE *out) {
    fprintf(out, "\n// %s\n\n", op->name);
    for (int32_t i = 0; i < op->count; i++)
        emit_param(c, &op->params[i], format_text(c, "%d_%d", number, i), out);
    for (int32_t i = 0; i < op->variable_count; i++)
        fprintf(out,
                "static const opreg_variable variable_%d_%d = {sizeof(opreg_variable), 0, \"%s\", 0x%" PRIx64
                "};\n",
                number, i, op->variables[i].at->text, op->variables[i].dtypes);
    emit_infer(op, number, out);
    if (op->flops)
        emit_flops(op, number, out);
    int32_t arguments = op->count - op->counts[ROLE_OUTPUT];
    fprintf(out,
            "static const opreg_schema schema_%d = {\n    .struct_size = sizeof(opreg_schema), .flags = %u, "
            ".signature = &opreg_signature_%s,\n    .doc = %s,\n    .text = %s,\n    .family = %s,\n"
            "    .input_count = %d, .attribute_count = %d, .output_count = %d, .variable_count = %d,\n"
            "    .dtype_param = %d, .format_param = %d, .infer = infer_%d, .tolerance = %s, "
            ".case_count = %" PRId64 ",\n",
            number, op->flags, op->c_name, c_string(c, op->doc), c_string(c, op->text),
            c_string(c, op->at->file->family), op->counts[ROLE_INPUT], op->counts[ROLE_ATTRIBUTE],
            op->counts[ROLE_OUTPUT], op->variable_count, op->dtype_param, op->format_param, number,
            c_double(c, op->tolerance), arguments ? op->cases.count / arguments : 0);
    fprintf(out, "    .prototype = %s,\n", c_string(c, kernel_parameters(c, op)));
    fprintf(out, "    .complex_tolerance = %s,\n", c_double(c, op->complex_tolerance));
    if (op->cost)
        fprintf(out, "    .cost = %d,\n", op->cost);
    if (op->flops)
        fprintf(out, "    .flops = flops_%d,\n", number);
    emit_pointers("param", number, op->count, out);
    emit_pointers("variable", number, op->variable_count, out);
    emit_texts(c, "cases", &op->cases, out);
    fputs("};\n", out);
}

void emit_schemas(compiler *c, FILE *out) {
    fprintf(out,
            "// Schemas. Written by opreg-declc: edit the declarations instead.\n"
            "#include \"%s.h\"\n#include \"%s_rules.h\"\n\n#include <opreg/kit/half.h>\n",
            c->name, c->name);
    int count = 0;
    for (const operation *op = c->operations; op; op = op->next)
        emit_schema(c, op, count++, out);
    fprintf(out,
            "\nopreg_status opreg_declare_%s(const opreg_host *host, opreg_plugin *plugin) {\n"
            "    static const opreg_schema *const schemas[] = {\n",
            c->name);
    for (int i = 0; i < count; i++)
        fprintf(out, "        &schema_%d,\n", i);
    fputs("    };\n    return host->add_operations(plugin, schemas, OPREG_COUNT(schemas));\n}\n", out);
}
