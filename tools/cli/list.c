// opreg list: the kernels that are registered.
#include "inspect.h"

#include <string.h>

/// An empty list is no failure, but its likely cause goes to stderr.
static void explain_emptiness(const opreg_registry *registry, const char *pattern) {
    const opreg_op *op;
    if (pattern && !strpbrk(pattern, "*?[") && opreg_op_find(registry, pattern, &op) != OPREG_OK) {
        cli_fail_library();
        return;
    }
    cli_fail("no kernel matches");
    cli_name_failed_plugins(registry, "");
}

/// The kernels of a device that is unavailable can be listed.
static int check_names(opreg_registry *registry, filter wanted) {
    opreg_device device;
    opreg_status status = wanted.device ? opreg_device_find(registry, wanted.device, &device) : OPREG_OK;
    if (status != OPREG_OK && status != OPREG_UNAVAILABLE)
        return cli_fail_library();
    opreg_context *ctx;
    status = opreg_context_create(registry, &ctx);
    if (status == OPREG_OK)
        status = opreg_context_pin(ctx, wanted.provider);
    opreg_context_destroy(ctx);
    return status == OPREG_OK ? EXIT_DONE : cli_fail_library();
}

static int list_kernels(const cli_arguments *arguments, opreg_registry *registry, filter wanted) {
    if (check_names(registry, wanted) != EXIT_DONE)
        return EXIT_FAILED;
    bool markdown = cli_flag_value(arguments, "--markdown");
    selection kernels;
    int status = select_kernels(registry, wanted, &kernels);
    if (status == EXIT_DONE && cli_flag_value(arguments, "--json"))
        write_kernels(&(opr_json){.stream = cli_results()}, NULL, &kernels);
    else if (status == EXIT_DONE && kernels.count > 0)
        status = cli_flag_value(arguments, "--matrix")
                     ? print_matrix(registry, &kernels, wanted.device, markdown)
                     : print_kernels(&kernels, 0);
    else if (status == EXIT_DONE && markdown)
        status = refuse_empty_page("kernel");
    if (status == EXIT_DONE && kernels.count == 0)
        explain_emptiness(registry, wanted.pattern);
    else
        cli_name_failed_plugins(registry, "");
    selection_free(&kernels);
    return status;
}

static int run(const cli_arguments *arguments) {
    filter wanted = {arguments->words[0], cli_flag_value(arguments, "--device"),
                     cli_flag_value(arguments, "--provider"), OPREG_NO_DTYPE};
    if (cli_flag_dtype(arguments, &wanted.dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (cli_flag_value(arguments, "--markdown") && !cli_flag_value(arguments, "--matrix"))
        return cli_misuse(arguments->command, "--markdown needs --matrix");
    opreg_registry *registry;
    int status = start_registry(arguments, &registry);
    if (status == EXIT_DONE)
        status = list_kernels(arguments, registry, wanted);
    opreg_registry_destroy(registry);
    return status;
}

const cli_command list_command = {
    .name = "list",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Lists the kernels that are registered.",
    .details =
        "PATTERN is a glob of operations, such as 's*'. Within one key, the kernel that runs comes first.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "only those for this type of device", false},
            {"--dtype", "T", "only those for this dtype", false},
            {"--provider", "P", "only this plugin's", false},
            {"--matrix", NULL, "a table of operations by device, with their dtypes", false},
            {"--markdown", NULL, "write that table as a page, the same on every machine", false},
            {"--plugin", "PATH", "a plugin for the page, besides the built-in ones", true},
            {"--json", NULL, "write JSON, with one item for each dtype", false},
            {0}},
    .run = run,
};
