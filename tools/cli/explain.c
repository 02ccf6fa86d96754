// opreg explain: which kernel a call gets, and why.
#include "inspect.h"

#include <inttypes.h>
#include <string.h>

/// The resolver's answer for each dtype that has one.
typedef struct answers {
    const opreg_op *op;
    opreg_list *by_dtype[OPREG_DTYPE_END];
    opreg_list *parameters[OPREG_DTYPE_END]; ///< Of the chosen kernel.
    opreg_dtypes served;
} answers;

static const opreg_kernel_info *chosen_of(const opreg_list *kernels) {
    const opreg_kernel_info *kernel = opreg_list_item(kernels, 0);
    for (int64_t i = 1; !kernel->chosen; i++)
        kernel = opreg_list_item(kernels, i);
    return kernel;
}

static bool same_answer(const opreg_list *a, const opreg_list *b) {
    bool same = opreg_list_count(a) == opreg_list_count(b);
    for (int64_t i = 0; same && i < opreg_list_count(a); i++) {
        const opreg_kernel_info *ours = opreg_list_item(a, i), *theirs = opreg_list_item(b, i);
        same = strcmp(ours->provider, theirs->provider) == 0 && strcmp(ours->reason, theirs->reason) == 0 &&
               ours->priority == theirs->priority && ours->conditional == theirs->conditional &&
               strcmp(ours->file, theirs->file) == 0 && ours->line == theirs->line &&
               ours->tuned == theirs->tuned;
    }
    return same;
}

static bool same_parameters(const opreg_list *a, const opreg_list *b) {
    bool same = opreg_list_count(a) == opreg_list_count(b);
    for (int64_t i = 0; same && i < opreg_list_count(a); i++) {
        const opreg_parameter_info *ours = opreg_list_item(a, i), *theirs = opreg_list_item(b, i);
        same = strcmp(ours->name, theirs->name) == 0 && ours->value == theirs->value &&
               ours->tuned == theirs->tuned;
    }
    return same;
}

static const char *origin(bool tuned) {
    return tuned ? "saved by opreg tune in" : "from your rule in";
}

static void print_settings(const opreg_kernel_info *chosen, const opreg_list *parameters) {
    if (chosen->settings)
        printf("  preference for %s: %s %s\n", chosen->provider, origin(chosen->tuned), chosen->settings);
    for (int64_t i = 0; i < opreg_list_count(parameters); i++) {
        const opreg_parameter_info *parameter = opreg_list_item(parameters, i);
        printf("  launch parameter %s=%" PRId64 ": %s %s\n", parameter->name, parameter->value,
               origin(parameter->tuned), parameter->settings);
    }
}

static int print_answer(const opreg_list *kernels, const opreg_list *parameters, opreg_dtypes dtypes) {
    const opreg_kernel_info *chosen = chosen_of(kernels);
    printf("%s on %s with %s (%s) runs the kernel of %s%s%s%s\n", chosen->op, chosen->device,
           text_of_dtypes(dtypes).text, chosen->format, cli_paint(stdout, CLI_GREEN), chosen->provider,
           cli_paint(stdout, CLI_PLAIN), chosen->conditional ? ", where that accepts the arguments" : "");
    table cells = {.columns = 5};
    table_add(&cells, CLI_PLAIN, "%s", "");
    table_add_headings(&cells, "PROVIDER PRIORITY REASON REGISTERED");
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        table_add(&cells, CLI_GREEN, "%s", kernel->chosen ? "*" : "");
        table_add(&cells, CLI_PLAIN, "%s", kernel->provider);
        table_add(&cells, CLI_PLAIN, "%d", kernel->priority);
        table_add(&cells, CLI_PLAIN, "%s", kernel->reason);
        table_add(&cells, CLI_PLAIN, "%s:%d", kernel->file, kernel->line);
    }
    int status = table_print(&cells, 2);
    print_settings(chosen, parameters);
    return status;
}

/// Dtypes with the same answer share one table.
static int print_answers(const answers *found) {
    int status = EXIT_DONE;
    for (opreg_dtypes rest = found->served; rest && status == EXIT_DONE;) {
        const opreg_list *first = found->by_dtype[__builtin_ctzll(rest)];
        const opreg_list *parameters = found->parameters[__builtin_ctzll(rest)];
        opreg_dtypes alike = 0;
        for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
            if (opreg_dtype_in(dtype, rest) && same_answer(first, found->by_dtype[dtype]) &&
                same_parameters(parameters, found->parameters[dtype]))
                alike |= OPREG_DTYPE_BIT(dtype);
        if (rest != found->served)
            putchar('\n');
        status = print_answer(first, parameters, alike);
        rest &= ~alike;
    }
    return status;
}

static void write_settings(opr_json *json, const opreg_kernel_info *chosen, const opreg_list *parameters) {
    if (chosen->settings) {
        opr_json_open(json, "preference", '{');
        opr_json_text(json, "settings", chosen->settings);
        opr_json_bool(json, "tuned", chosen->tuned);
        opr_json_close(json, '}');
    } else {
        opr_json_raw(json, "preference", "null");
    }
    opr_json_open(json, "parameters", '[');
    for (int64_t i = 0; i < opreg_list_count(parameters); i++) {
        const opreg_parameter_info *parameter = opreg_list_item(parameters, i);
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "name", parameter->name);
        opr_json_int(json, "value", parameter->value);
        opr_json_text(json, "settings", parameter->settings);
        opr_json_bool(json, "tuned", parameter->tuned);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
}

static void write_answer(opr_json *json, const opreg_list *kernels, const opreg_list *parameters) {
    const opreg_kernel_info *chosen = chosen_of(kernels);
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", chosen->op);
    opr_json_text(json, "device", chosen->device);
    opr_json_text(json, "dtype", opreg_dtype_name(chosen->dtype));
    opr_json_text(json, "format", chosen->format);
    opr_json_text(json, "provider", chosen->provider);
    write_settings(json, chosen, parameters);
    opr_json_open(json, "candidates", '[');
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "provider", kernel->provider);
        opr_json_int(json, "priority", kernel->priority);
        opr_json_bool(json, "chosen", kernel->chosen);
        opr_json_bool(json, "preferred", kernel->preferred);
        opr_json_bool(json, "conditional", kernel->conditional);
        opr_json_text(json, "reason", kernel->reason);
        opr_json_text(json, "file", kernel->file);
        opr_json_int(json, "line", kernel->line);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}

static void write_answers(const answers *found) {
    opr_json json = {.stream = cli_results()};
    opr_json_open(&json, NULL, '[');
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        if (found->by_dtype[dtype])
            write_answer(&json, found->by_dtype[dtype], found->parameters[dtype]);
    opr_json_close(&json, ']');
}

/// The dtype to report a miss for, where none was asked for and none is served.
static opreg_dtype typical_dtype(const opreg_schema *schema) {
    const opreg_param *key = schema->params[schema->dtype_param];
    opreg_dtypes declared = key->variable >= 0 ? schema->variables[key->variable]->dtypes : key->dtypes;
    if (key->dtype)
        return key->dtype;
    return !declared || opreg_dtype_in(OPREG_FLOAT32, declared) ? OPREG_FLOAT32 : __builtin_ctzll(declared);
}

static int ask(opreg_context *ctx, opreg_dtype only, const char *format, answers *found) {
    for (opreg_dtype dtype = 1; !only && dtype < OPREG_DTYPE_END; dtype++)
        if (opreg_explain(ctx, found->op, dtype, format, &found->by_dtype[dtype]) == OPREG_OK)
            found->served |= OPREG_DTYPE_BIT(dtype);
    if (found->served)
        return EXIT_DONE;
    only = only ? only : typical_dtype(opreg_op_schema(found->op));
    if (opreg_explain(ctx, found->op, only, format, &found->by_dtype[only]) != OPREG_OK)
        return cli_fail_library();
    found->served = OPREG_DTYPE_BIT(only);
    return EXIT_DONE;
}

static int ask_parameters(const opreg_context *ctx, answers *found) {
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        if (found->by_dtype[dtype] && opreg_list_parameters(ctx, chosen_of(found->by_dtype[dtype]),
                                                            &found->parameters[dtype]) != OPREG_OK)
            return cli_fail_library();
    return EXIT_DONE;
}

static int run(const cli_arguments *arguments) {
    opreg_dtype dtype;
    opreg_context *ctx;
    if (cli_flag_dtype(arguments, &dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (cli_open_context(arguments, &ctx) != EXIT_DONE)
        return EXIT_FAILED;
    answers found = {0};
    int status = opreg_op_find(opreg_context_registry(ctx), arguments->words[0], &found.op) == OPREG_OK
                     ? ask(ctx, dtype, cli_flag_value(arguments, "--format"), &found)
                     : cli_fail_library();
    if (status == EXIT_DONE)
        status = ask_parameters(ctx, &found);
    if (status == EXIT_DONE && cli_flag_value(arguments, "--json"))
        write_answers(&found);
    else if (status == EXIT_DONE)
        status = print_answers(&found);
    if (found.served) // A miss names them itself.
        cli_name_failed_plugins(opreg_context_registry(ctx), "note: ");
    for (opreg_dtype each = 1; each < OPREG_DTYPE_END; each++) {
        opreg_list_destroy(found.by_dtype[each]);
        opreg_list_destroy(found.parameters[each]);
    }
    opreg_context_destroy(ctx);
    return status;
}

const cli_command explain_command = {
    .name = "explain",
    .words = "OP",
    .fewest_words = 1,
    .most_words = 1,
    .summary = "Shows which kernel a call gets, and why.",
    .details = "Where no kernel holds the key, it fails with the message that a call would get.\n",
    .flags = (const cli_flag[]){{"--device", "D", "the device; cpu by default", false},
                                {"--dtype", "T", "the dtype; by default, each that has a kernel", false},
                                {"--format", "F",
                                 "the sparse input's format; by default, the first that is declared", false},
                                {"--provider", "P", "as if this provider were pinned", false},
                                {"--json", NULL, "write JSON", false},
                                {0}},
    .run = run,
};
