// opreg plugins: what was found, and what became of it.
#include "inspect.h"
#include "probe.h"

#include <inttypes.h>
#include <string.h>

int print_plugins(const opreg_list *plugins, int indent) {
    table cells = {.columns = 5};
    table_add_headings(&cells, "PLUGIN STATUS OPERATIONS KERNELS PATH");
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        cli_colour trouble = strcmp(plugin->status, "failed") == 0 ? CLI_RED : CLI_YELLOW;
        table_add(&cells, CLI_PLAIN, "%s", plugin->name);
        table_add(&cells, plugin->reason ? trouble : CLI_GREEN, "%s", plugin->status);
        table_add(&cells, CLI_PLAIN, "%" PRId64, plugin->operation_count);
        table_add(&cells, CLI_PLAIN, "%" PRId64, plugin->kernel_count);
        table_add(&cells, CLI_PLAIN, "%s", plugin->path ? plugin->path : "-");
    }
    int status = table_print(&cells, indent);
    const char *gap = "\n";
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (plugin->reason) {
            printf("%s%*s%s is %s: %s\n", gap, indent, "", plugin->name,
                   strcmp(plugin->status, "failed") == 0 ? "not loaded" : plugin->status, plugin->reason);
            gap = "";
        }
    }
    return status;
}

void write_plugins(opr_json *json, const char *key, const opreg_list *plugins) {
    opr_json_open(json, key, '[');
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "name", plugin->name);
        opr_json_text(json, "path", plugin->path);
        opr_json_text(json, "status", plugin->status);
        opr_json_text(json, "reason", plugin->reason);
        if (plugin->remedy)
            opr_json_text(json, "remedy", plugin->remedy);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
}

static int run(const cli_arguments *arguments) {
    opreg_registry *registry;
    opreg_list *plugins;
    if (probe_start_registry(NULL, &registry) != OPREG_OK ||
        opreg_list_plugins(registry, &plugins) != OPREG_OK)
        return cli_fail_library();
    int status = EXIT_DONE;
    if (cli_flag_value(arguments, "--json"))
        write_plugins(&(opr_json){.stream = cli_results()}, NULL, plugins);
    else
        status = print_plugins(plugins, 0);
    opreg_list_destroy(plugins);
    return status;
}

const cli_command plugins_command = {
    .name = "plugins",
    .words = "",
    .summary = "Lists the plugins that were found, and why any is not loaded.",
    .details = "Each is tried in a child process first, so one that crashes or hangs is listed as failed.\n",
    .flags = (const cli_flag[]){{"--json", NULL, "write JSON", false}, {0}},
    .run = run,
};
