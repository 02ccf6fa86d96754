// opreg show --markdown: the reference page of operations.
#include "inspect.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/// With the anchor that renderers give the operation's heading.
static void print_link(const char *op) {
    printf("[`%s`](#", op);
    for (; *op; op++)
        if (*op != '.')
            putchar(tolower((unsigned char)*op));
    putchar(')');
}

static const char *family_of(const opreg_schema *schema) {
    return schema->family ? schema->family : "";
}

static int compare_families(const void *left, const void *right) {
    const opreg_schema *a = *(const opreg_schema *const *)left, *b = *(const opreg_schema *const *)right;
    int order = strcmp(family_of(a), family_of(b));
    return order ? order : strcmp(a->signature->op, b->signature->op);
}

static void print_contents(const opreg_schema *const *schemas, int64_t count) {
    fputs("| Family | Operations |\n|---|---|\n", stdout);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(family_of(schemas[i - 1]), family_of(schemas[i])) != 0)
            printf("%s| %s | ", i ? " |\n" : "", family_of(schemas[i]));
        else
            fputs(", ", stdout);
        print_link(schemas[i]->signature->op);
    }
    puts(" |");
}

/// The signature, which may have several lines, ends with its second pair of parentheses.
static const char *signature_end(const char *text) {
    bool in_quotes = false;
    for (int depth = 0, pairs = 0; *text && pairs < 2; text++) {
        if (in_quotes && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            in_quotes = !in_quotes;
        else if (!in_quotes && (*text == '(' || *text == ')'))
            pairs += (depth += *text == '(' ? 1 : -1) == 0;
    }
    return text;
}

/// Whether it is a clause that only the checks and the benchmarks read.
static bool is_for_tools(const char *clause) {
    return strncmp(clause, "case:", 5) == 0 || strncmp(clause, "sample ", 7) == 0 ||
           strncmp(clause, "flops:", 6) == 0 || strncmp(clause, "flops ", 6) == 0;
}

static void print_declaration(const char *text) {
    const char *line = signature_end(text);
    printf("\n```text\n%.*s", (int)(line - text), text);
    for (bool hidden = false; *line;) {
        int length = 1 + (int)strcspn(line + 1, "\n");
        const char *start = line + strspn(line, "\n ");
        bool begins_clause = start[strcspn(start, ":=\"\n")] == ':';
        hidden = begins_clause ? is_for_tools(start) : hidden;
        if (!hidden)
            printf("%.*s", length, line);
        line += length;
    }
    puts("\n```");
}

static void print_dtypes(opreg_dtypes dtypes) {
    const char *separator = "";
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++) {
        if (opreg_dtype_in(dtype, dtypes)) {
            printf("%s%s", separator, opreg_dtype_name(dtype));
            separator = ", ";
        }
    }
}

static void print_arguments(const opreg_schema *schema) {
    int32_t first_output = schema->input_count + schema->attribute_count;
    puts("\n| Argument | Role | Type | Default |\n|---|---|---|---|");
    for (int32_t i = 0; i < first_output + schema->output_count; i++) {
        const opreg_param *param = schema->params[i];
        printf("| `%s` | %s | ", param->name,
               i < schema->input_count ? "input"
               : i < first_output      ? "attribute"
                                       : "output");
        markdown_code_cell(param->type);
        fputs(" | ", stdout);
        if (param->default_text)
            markdown_code_cell(param->default_text);
        else if (i < first_output)
            fputs(param->flags & OPREG_PARAM_OPTIONAL ? "optional" : "required", stdout);
        puts(" |");
    }
    for (int32_t i = 0; i < schema->variable_count; i++) {
        if (islower((unsigned char)*schema->variables[i]->name)) // The fixed dtype of some indices.
            continue;
        printf("%s- `%s` is one of ", i ? "" : "\n", schema->variables[i]->name);
        print_dtypes(schema->variables[i]->dtypes);
        puts(".");
    }
}

static void print_operation(const opreg_schema *schema) {
    printf("\n## `%s`\n", schema->signature->op);
    if (schema->doc && *schema->doc) {
        putchar('\n');
        markdown_prose(schema->doc);
        putchar('\n');
    }
    if (schema->text)
        print_declaration(schema->text);
    print_arguments(schema);
    if (schema->prototype) {
        printf("\nA kernel is chosen by the dtype of `%s`, and has this form:\n\n```c\n",
               schema->params[schema->dtype_param]->name);
        print_prototype(schema);
        puts("```");
    }
}

int print_operations_page(const opreg_registry *registry, const char *pattern) {
    opreg_list *all;
    if (opreg_list_operations(registry, &all) != OPREG_OK)
        return cli_fail_library();
    const opreg_schema **schemas = calloc((size_t)opreg_list_count(all) + 1, sizeof(opreg_schema *));
    int64_t count = 0;
    for (int64_t i = 0; schemas && i < opreg_list_count(all); i++) {
        const opreg_schema *schema = opreg_list_item(all, i);
        if (!pattern || fnmatch(pattern, schema->signature->op, 0) == 0)
            schemas[count++] = schema;
    }
    opreg_list_destroy(all);
    if (!schemas)
        return cli_fail("out of memory");
    if (count > 0) {
        qsort(schemas, (size_t)count, sizeof(opreg_schema *), compare_families);
        puts("# Operations\n\n`opreg show --markdown` writes this page from the declarations.\n");
        print_contents(schemas, count);
    }
    for (int64_t i = 0; i < count; i++)
        print_operation(schemas[i]);
    free(schemas);
    return count > 0 ? EXIT_DONE : refuse_empty_page("operation");
}
