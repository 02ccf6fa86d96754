// Writes the headers: one for kernels and callers, and one for the plugin that declares the operations.
#include "declc.h"

#include <inttypes.h>
#include <string.h>

/// What of `p` decides the C types and the memory that a kernel touches. Names, lists of dtypes and formats,
/// and the values of defaults are left out, since they may change without harm to a kernel that is built.
static const char *signature_of_param(compiler *c, const param *p) {
    const opreg_param *schema = &p->schema;
    const char *text = kind_name(schema->kind);
    if (p->role != ROLE_ATTRIBUTE) {
        const char *element = schema->dtype ? opreg_dtype_name(schema->dtype) : "";
        if (schema->variable >= 0)
            element = format_text(c, "T%d", schema->variable);
        if (schema->flags & (OPREG_PARAM_WIDEN | OPREG_PARAM_REAL))
            element = format_text(c, "%s(%s)", schema->flags & OPREG_PARAM_WIDEN ? "widen" : "real", element);
        if (schema->dtype_attribute >= 0)
            element = format_text(c, "#%d%s%s", schema->dtype_attribute, *element ? " or " : "", element);
        if (schema->index_variable >= 0)
            element = format_text(c, "%s, T%d", element, schema->index_variable);
        text = format_text(c, "%s<%s>", text, element);
    }
    if (schema->flags & OPREG_PARAM_OPTIONAL)
        return format_text(c, "%s?", text);
    return schema->flags & OPREG_PARAM_COMPUTED ? format_text(c, "%s = computed", text) : text;
}

static const char *signature_text(compiler *c, const operation *op) {
    const char *roles[3] = {"", "", ""};
    for (const param *p = op->params; p < op->params + op->count; p++)
        roles[p->role] =
            format_text(c, "%s%s%s", roles[p->role], *roles[p->role] ? ", " : "", signature_of_param(c, p));
    return format_text(c, "(%s%s%s) -> (%s)", roles[ROLE_INPUT], *roles[ROLE_ATTRIBUTE] ? "; " : "",
                       roles[ROLE_ATTRIBUTE], roles[ROLE_OUTPUT]);
}

/// 64-bit FNV-1a.
static uint64_t hash_of(const char *text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static opreg_dtypes key_dtypes(const operation *op) {
    const opreg_param *key = &op->params[op->dtype_param].schema;
    if (key->kind == OPREG_KIND_DTYPE)
        return key->dtypes ? key->dtypes : OPREG_DTYPES_ALL;
    return key->variable >= 0 ? op->variables[key->variable].dtypes : OPREG_DTYPE_BIT(key->dtype);
}

static void emit_doc(const operation *op, FILE *out) {
    for (const char *line = op->doc; *line;) {
        int length = (int)strcspn(line, "\n");
        // A backslash, or its trigraph, would join the next line to the comment.
        bool joins = length > 0 && strchr("\\/", line[length - 1]);
        fprintf(out, "/// %.*s%s\n", length, line, joins ? " ." : "");
        line += length + (line[length] == '\n');
    }
}

/// Every parameter's name ends in an underscore, and so is no keyword, macro or name of ours.
static void emit_parameters(compiler *c, const operation *op, const char *(*type)(compiler *, const param *),
                            FILE *out) {
    fputs("(opreg_context *ctx", out);
    for (const param *p = op->params; p < op->params + op->count; p++)
        fprintf(out, ",\n    %s%s_", type(c, p), p->schema.name);
    fputs(")", out);
}

static void emit_operation(compiler *c, const operation *op, FILE *out) {
    const char *name = op->c_name, *signature = signature_text(c, op);
    const bool is_either =
        op->format_param >= 0 && (op->params[op->format_param].schema.flags & OPREG_PARAM_DENSE_TOO);
    fprintf(out, "\n// %s\n\n#define OPREG_DTYPES_OF_%s UINT64_C(0x%" PRIx64 ")\n\n", op->name, name,
            key_dtypes(op));

    if (op->cost)
        fprintf(out, "#define OPREG_COST_OF_%s %d\n\n", name, op->cost);
    fprintf(out, "typedef opreg_status opreg_prototype_%s", name);
    emit_parameters(c, op, kernel_type, out);

    fprintf(out,
            ";\n\nstatic inline opreg_status opreg_unpack_%s(opreg_context *ctx, const opreg_arg *args, "
            "opreg_function kernel) {\n    return ((opreg_prototype_%s *)kernel)(ctx",
            name, name);
    for (int32_t i = 0; i < op->count; i++)
        fprintf(out, ",\n        %s", unpacked(c, op, i));

    fprintf(out,
            ");\n}\n\nstatic const opreg_signature opreg_signature_%s = {\n    sizeof(opreg_signature), %d, "
            "UINT64_C(0x%016" PRIx64 "), \"%s\",\n    %s, \"%s\", opreg_unpack_%s};\n\n",
            name, is_either ? OPREG_SIGNATURE_DENSE_OR_SPARSE : 0,
            hash_of(format_text(c, "%s%s", op->name, signature)), op->name, c_string(c, signature),
            op->format_param < 0 ? "dense" : op->params[op->format_param].choices.items[0], name);

    emit_doc(op, out);
    fprintf(out, "OPREG_MUST_USE static inline opreg_status opreg_ops_%s", name);
    emit_parameters(c, op, caller_type, out);
    fprintf(out, " {\n    opreg_arg args[%d];\n", op->count);
    for (int32_t i = 0; i < op->count; i++)
        fprintf(out, "    %s\n", packed(c, op, i));
    fprintf(out, "    return ctx->host->invoke(ctx, &opreg_signature_%s, args);\n}\n", name);
}

void emit_header(compiler *c, FILE *out) {
    fprintf(out,
            "// Kernel prototypes and typed callers. Written by opreg-declc: edit the declarations instead.\n"
            "#ifndef OPREG_GENERATED_%s_H\n#define OPREG_GENERATED_%s_H\n\n#include <opreg/plugin.h>\n",
            c->name, c->name);
    for (const operation *op = c->operations; op; op = op->next)
        emit_operation(c, op, out);
    fputs("\n#endif\n", out);
}

void emit_rules_header(compiler *c, FILE *out) {
    fprintf(out,
            "// For the plugin that declares these operations. Written by opreg-declc.\n"
            "#ifndef OPREG_RULES_%s_H\n#define OPREG_RULES_%s_H\n\n#include <opreg/kit/shape.h>\n\n"
            "/// Declares the operations. The plugin's entry calls it.\n"
            "OPREG_EXTERN opreg_status opreg_declare_%s(const opreg_host *host, opreg_plugin *plugin);\n\n",
            c->name, c->name, c->name);
    // The linker sees the plugin's name in each rule's, so plugins that are linked together may share names.
    for (const rule *each = c->rules; each; each = each->next)
        fprintf(out, "#define opreg_rule_%s opreg_%s_rule_%s\nOPREG_EXTERN opreg_status opreg_rule_%s(%s);\n",
                each->at->text, c->name, each->at->text, each->at->text, each->parameters);
    fputs("\n#endif\n", out);
}
