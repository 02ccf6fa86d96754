// opreg show: an operation's declaration and kernels.
#include "inspect.h"

#include <string.h>

static void write_param(opr_json *json, const opreg_param *param) {
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "name", param->name);
    opr_json_text(json, "type", param->type);
    opr_json_bool(json, "required",
                  !(param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED)));
    opr_json_text(json, "default", param->default_text);
    if (param->choices) {
        opr_json_open(json, "choices", '[');
        for (const char *const *choice = param->choices; *choice; choice++)
            opr_json_text(json, NULL, *choice);
        opr_json_close(json, ']');
    }
    opr_json_close(json, '}');
}

static void write_params(opr_json *json, const char *key, const opreg_param *const *params, int32_t count) {
    opr_json_open(json, key, '[');
    for (int32_t i = 0; i < count; i++)
        write_param(json, params[i]);
    opr_json_close(json, ']');
}

static void write_schema(const opreg_schema *schema, const selection *kernels) {
    opr_json json = {.stream = cli_results()};
    const opreg_param *const *attributes = schema->params + schema->input_count;
    opr_json_open(&json, NULL, '{');
    opr_json_text(&json, "op", schema->signature->op);
    opr_json_text(&json, "family", schema->family);
    opr_json_text(&json, "doc", schema->doc);
    opr_json_text(&json, "declaration", schema->text);
    opr_json_text(&json, "signature", schema->signature->text);
    opr_json_text(&json, "prototype", schema->prototype);
    write_params(&json, "inputs", schema->params, schema->input_count);
    write_params(&json, "attributes", attributes, schema->attribute_count);
    write_params(&json, "outputs", attributes + schema->attribute_count, schema->output_count);
    opr_json_open(&json, "variables", '{');
    for (int32_t i = 0; i < schema->variable_count; i++)
        write_dtypes(&json, schema->variables[i]->name, schema->variables[i]->dtypes);
    opr_json_close(&json, '}');
    opr_json_text(&json, "key", schema->params[schema->dtype_param]->name);
    opr_json_real(&json, "tolerance", schema->tolerance);
    write_kernels(&json, "kernels", kernels);
    opr_json_close(&json, '}');
}

void print_prototype(const opreg_schema *schema) {
    enum { WIDTH = 100 };
    fputs("opreg_status ", stdout);
    for (const char *letter = schema->signature->op; *letter; letter++)
        putchar(*letter == '.' ? '_' : *letter);
    int indent = (int)(strlen("opreg_status _kernel(") + strlen(schema->signature->op));
    int column = indent + (int)strlen("opreg_context *ctx");
    fputs("_kernel(opreg_context *ctx", stdout);
    for (const char *rest = schema->prototype; *rest; rest += strspn(rest, ", ")) {
        int length = (int)strcspn(rest, ",");
        bool fits = column + length + (int)strlen(", );") <= WIDTH;
        printf(",%s%*s%.*s", fits ? "" : "\n", fits ? 1 : indent, "", length, rest);
        column = length + (fits ? column + 2 : indent);
        rest += length;
    }
    puts(");");
}

static int print_schema(const opreg_schema *schema, const selection *kernels) {
    int signature = (int)strcspn(schema->text, "\n");
    if (*schema->doc)
        printf("%s\n\n", schema->doc);
    printf("%s%.*s%s%s\n\n", cli_paint(stdout, CLI_BOLD), signature, schema->text,
           cli_paint(stdout, CLI_PLAIN), schema->text + signature);
    if (schema->prototype) {
        print_prototype(schema);
        putchar('\n');
    }
    if (kernels->count > 0)
        return print_kernels(kernels, 0);
    puts("No loaded plugin has a kernel for it.");
    return EXIT_DONE;
}

static int show(const cli_arguments *arguments, const opreg_registry *registry) {
    const opreg_op *op;
    if (opreg_op_find(registry, arguments->words[0], &op) != OPREG_OK)
        return cli_fail_library();
    selection kernels;
    int status = select_kernels(registry, (filter){.pattern = arguments->words[0]}, &kernels);
    if (status == EXIT_DONE && cli_flag_value(arguments, "--json"))
        write_schema(opreg_op_schema(op), &kernels);
    else if (status == EXIT_DONE)
        status = print_schema(opreg_op_schema(op), &kernels);
    selection_free(&kernels);
    return status;
}

static int run(const cli_arguments *arguments) {
    bool markdown = cli_flag_value(arguments, "--markdown");
    if (!markdown && arguments->word_count == 0)
        return cli_misuse(arguments->command, "show needs more: opreg show OP");
    opreg_registry *registry;
    int status = start_registry(arguments, &registry);
    if (status == EXIT_DONE)
        status = markdown ? print_operations_page(registry, arguments->words[0]) : show(arguments, registry);
    opreg_registry_destroy(registry);
    return status;
}

const cli_command show_command = {
    .name = "show",
    .words = "OP",
    .most_words = 1,
    .summary = "Shows an operation's declaration, its kernels' prototype, and its kernels.",
    .details = "With --markdown it takes a glob of operations, such as 'acme.*', or nothing for all.\n",
    .flags =
        (const cli_flag[]){{"--markdown", NULL, "write a reference page, the same on every machine", false},
                           {"--plugin", "PATH", "a plugin for the page, besides the built-in ones", true},
                           {"--json", NULL, "write JSON", false},
                           {0}},
    .run = run,
};
