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
    opr_json json = {.stream = stdout};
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

static int print_schema(const opreg_schema *schema, const selection *kernels) {
    int signature = (int)strcspn(schema->text, "\n");
    if (*schema->doc)
        printf("%s\n\n", schema->doc);
    printf("%s%.*s%s%s\n\n", cli_paint(stdout, CLI_BOLD), signature, schema->text,
           cli_paint(stdout, CLI_PLAIN), schema->text + signature);
    if (kernels->count > 0)
        return print_kernels(kernels, 0);
    puts("No loaded plugin has a kernel for it.");
    return EXIT_DONE;
}

static int run(const cli_arguments *arguments) {
    opreg_registry *registry;
    const opreg_op *op;
    if (opreg_registry_global(NULL, &registry) != OPREG_OK ||
        opreg_op_find(registry, arguments->words[0], &op) != OPREG_OK)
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

const cli_command show_command = {
    .name = "show",
    .words = "OP",
    .fewest_words = 1,
    .most_words = 1,
    .summary = "Shows an operation's declaration and its kernels.",
    .flags = (const cli_flag[]){{"--json", NULL, "write JSON", false}, {0}},
    .run = run,
};
