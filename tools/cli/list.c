// opreg list: the kernels that are registered.
#include "inspect.h"

#include <string.h>

/// A type of device has one column, that of its first device. Gives the length of its name, or 0 for any
/// other.
static int heads_column(const opreg_device_info *device) {
    const size_t length = strcspn(device->name, ":");
    return !device->name[length] || strcmp(device->name + length, ":0") == 0 ? (int)length : 0;
}

static void add_matrix_row(table *cells, const opreg_list *devices, const opreg_kernel_info *const *first,
                           const opreg_kernel_info *const *end) {
    table_add(cells, CLI_PLAIN, "%s", (*first)->op);
    for (int64_t column = 0; column < opreg_list_count(devices); column++) {
        const opreg_device_info *device = opreg_list_item(devices, column);
        const int length = heads_column(device);
        if (length == 0)
            continue;
        opreg_dtypes dtypes = 0;
        for (const opreg_kernel_info *const *kernel = first; kernel < end; kernel++)
            if (strncmp((*kernel)->device, device->name, (size_t)length) == 0 && !(*kernel)->device[length])
                dtypes |= OPREG_DTYPE_BIT((*kernel)->dtype);
        table_add(cells, CLI_PLAIN, "%s", text_of_dtypes(dtypes).text);
    }
}

static int print_matrix(const opreg_registry *registry, const selection *kernels) {
    opreg_list *devices;
    if (opreg_list_devices(registry, &devices) != OPREG_OK)
        return cli_fail_library();
    table cells = {.columns = 1};
    for (int64_t i = 0; i < opreg_list_count(devices); i++)
        cells.columns += heads_column(opreg_list_item(devices, i)) > 0;
    table_add_headings(&cells, "OPERATION");
    for (int64_t i = 0; i < opreg_list_count(devices); i++) {
        const opreg_device_info *device = opreg_list_item(devices, i);
        const int length = heads_column(device);
        if (length > 0 && device->reason)
            table_add(&cells, CLI_BOLD, "%.*s (%s)", length, device->name, device->status);
        else if (length > 0)
            table_add(&cells, CLI_BOLD, "%.*s", length, device->name);
    }
    for (int64_t first = 0, end = 0; first < kernels->count; first = end) {
        while (end < kernels->count && strcmp(kernels->items[end]->op, kernels->items[first]->op) == 0)
            end++;
        add_matrix_row(&cells, devices, kernels->items + first, kernels->items + end);
    }
    opreg_list_destroy(devices);
    return table_print(&cells, 0);
}

/// An empty list is no failure, but its likely cause goes to stderr.
static void explain_emptiness(const opreg_registry *registry, const char *pattern) {
    const opreg_op *op;
    if (pattern && !strpbrk(pattern, "*?[") && opreg_op_find(registry, pattern, &op) != OPREG_OK)
        cli_fail_library();
    else
        cli_fail("no kernel matches");
}

static void mention_failures(const opreg_registry *registry) {
    opreg_list *plugins = NULL;
    if (opreg_list_plugins(registry, &plugins) != OPREG_OK)
        return;
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "failed") == 0)
            cli_fail("the plugin %s failed to load: %s", plugin->name, plugin->reason);
    }
    opreg_list_destroy(plugins);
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

static int run(const cli_arguments *arguments) {
    filter wanted = {arguments->words[0], cli_flag_value(arguments, "--device"),
                     cli_flag_value(arguments, "--provider"), OPREG_NO_DTYPE};
    opreg_registry *registry;
    if (cli_flag_dtype(arguments, &wanted.dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (opreg_registry_global(NULL, &registry) != OPREG_OK)
        return cli_fail_library();
    if (check_names(registry, wanted) != EXIT_DONE)
        return EXIT_FAILED;
    selection kernels;
    int status = select_kernels(registry, wanted, &kernels);
    if (status == EXIT_DONE && cli_flag_value(arguments, "--json"))
        write_kernels(&(opr_json){.stream = stdout}, NULL, &kernels);
    else if (status == EXIT_DONE && kernels.count > 0)
        status = cli_flag_value(arguments, "--matrix") ? print_matrix(registry, &kernels)
                                                       : print_kernels(&kernels, 0);
    if (status == EXIT_DONE && kernels.count == 0)
        explain_emptiness(registry, wanted.pattern);
    else
        mention_failures(registry);
    selection_free(&kernels);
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
        (const cli_flag[]){{"--device", "D", "only those for this type of device", false},
                           {"--dtype", "T", "only those for this dtype", false},
                           {"--provider", "P", "only this plugin's", false},
                           {"--matrix", NULL, "a table of operations by device, with their dtypes", false},
                           {"--json", NULL, "write JSON, with one item for each dtype", false},
                           {0}},
    .run = run,
};
