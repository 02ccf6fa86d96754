// Derives a new project's texts from an operation that exists.
#include "project.h"

#include <string.h>

extern const char new_kernels[];

char *new_c_name(new_project *project, const char *op) {
    char *name = new_text(project, "%s", op);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return name;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/// A caller and a kernel differ over an int array, and over a default that a caller may leave to be computed.
static const char *forwarded(new_project *project, const opreg_param *param, const char *name) {
    const bool has_own_absence = param->kind == OPREG_KIND_DTYPE || param->kind == OPREG_KIND_LAYOUT ||
                                 param->kind == OPREG_KIND_PLACE;
    const char *address = (param->flags & OPREG_PARAM_COMPUTED) && !has_own_absence ? "&" : "";
    if (param->kind != OPREG_KIND_INT_ARRAY)
        return new_text(project, "%s%s", address, name);
    if (param->flags & OPREG_PARAM_OPTIONAL)
        return new_text(project, "%s ? &(opreg_int_array){%s->items, %s->count, NULL} : NULL", name, name,
                        name);
    return new_text(project, "%s(opreg_int_array){%s.items, %s.count, NULL}", address, name, name);
}

const char *new_forwarded_arguments(new_project *project, const opreg_schema *schema) {
    const char *text = "", *end = schema->prototype;
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count + schema->output_count; i++) {
        const char *name = end += strcspn(end, ",");
        while (name > schema->prototype && name[-1] != ' ' && name[-1] != '*')
            name--;
        text = new_text(
            project, "%s%s%s", text, i ? ", " : "",
            forwarded(project, schema->params[i], new_text(project, "%.*s", (int)(end - name), name)));
        end += *end != '\0';
    }
    return text;
}

/// Where the line ends that closes every bracket which is opened from `at` on.
static const char *end_of_clause(const char *at) {
    int depth = 0;
    for (bool quoted = false; *at && (*at != '\n' || depth > 0); at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return at;
}

static bool is_shape_clause(const char *clause) {
    clause += strspn(clause, " \t");
    return starts_with(clause, "shape") && strchr(" \t:", clause[strlen("shape")]);
}

/// Whether a shape clause names a function in the C of the plugin that declares the operation.
static bool has_rule_in_c(const char *text) {
    static const char *const stock[] = {"[", "like(", "broadcast(", "reduce(", "as "};
    for (const char *clause = text; *clause; clause = end_of_clause(clause), clause += *clause != '\0') {
        const char *rule = is_shape_clause(clause) ? strchr(clause, ':') : NULL;
        bool is_stock = !rule;
        for (int64_t i = 0; rule && i < OPREG_COUNT(stock); i++)
            is_stock = is_stock || starts_with(rule + strspn(rule, ": \t"), stock[i]);
        if (!is_stock)
            return true;
    }
    return false;
}

static const char *borrowed_rule(new_project *project, const opreg_schema *schema) {
    const char *names = "";
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count; i++)
        names = new_text(project, "%s%s%s", names, i ? ", " : "", schema->params[i]->name);
    return new_text(project, "    shape: as %s(%s)\n", schema->signature->op, names);
}

const char *new_declaration_like(new_project *project, const opreg_schema *schema, const char *op) {
    const char *text = "";
    for (const char *line = schema->doc; *line;) {
        const int length = (int)strcspn(line, "\n");
        text = new_text(project, "%s/// %.*s\n", text, length, line);
        line += length + (line[length] != '\0');
    }
    text = new_text(project, "%s%s", text, op);
    const char *rule = has_rule_in_c(schema->text) ? borrowed_rule(project, schema) : NULL;
    for (const char *clause = schema->text + strlen(schema->signature->op), *end; *clause;
         clause = end + (*end != '\0')) {
        end = end_of_clause(clause);
        if (rule && is_shape_clause(clause)) {
            text = new_text(project, "%s%s", text, rule);
            rule = "";
        } else {
            text = new_text(project, "%s%.*s\n", text, (int)(end - clause), clause);
        }
    }
    return text;
}

const char *new_formats_field(new_project *project, const opreg_schema *schema) {
    const char *const *formats =
        schema->format_param < 0 ? NULL : schema->params[schema->format_param]->choices;
    if (!formats || !formats[1])
        return "";
    const char *text = *formats;
    while (*++formats)
        text = new_text(project, "%s %s", text, *formats);
    return new_text(project, ".format = \"%s\", ", text);
}

const char *new_portable_like(new_project *project, const char *like, const char *op) {
    const char *tag = new_text(project, "// @kernel %s ", like), *position = new_kernels, *source = NULL;
    for (new_pair file; !source && new_next_embedded(&position, &file);)
        source = strstr(file.text, tag) ? file.text : NULL;
    if (!source || strstr(source, "// @variants many") || strstr(source, "// @only devices"))
        return NULL;
    const char *text = "";
    for (const char *line = source; *line;) {
        const int length = (int)strcspn(line, "\n");
        if (starts_with(line, tag))
            text = new_text(project, "%s// @kernel %s %.*s\n", text, op, length - (int)strlen(tag),
                            line + strlen(tag));
        else if (starts_with(line, "// @provides "))
            text = new_text(project, "%s// @provides %s\n", text, new_c_name(project, op));
        else if (!starts_with(line, "// @kernel "))
            text = new_text(project, "%s%.*s\n", text, length, line);
        line += length + (line[length] != '\0');
    }
    return text;
}
