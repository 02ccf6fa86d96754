// Makes the context that a subcommand's flags ask for.
#include "cli.h"

#include <string.h>

static opreg_registry *started;

int cli_write_trace(void) {
    return !started || opreg_trace_flush(started) == OPREG_OK ? EXIT_DONE : cli_fail_library();
}

static int open_on(const char *device, const cli_arguments *arguments, opreg_context **ctx) {
    if (opreg_context_create(NULL, ctx) != OPREG_OK)
        return cli_fail_library();
    started = opreg_context_registry(*ctx);
    if ((!device || opreg_context_set_device(*ctx, device) == OPREG_OK) &&
        opreg_context_pin(*ctx, cli_flag_value(arguments, "--provider")) == OPREG_OK)
        return EXIT_DONE;
    opreg_context_destroy(*ctx);
    *ctx = NULL;
    return cli_fail_library();
}

int cli_open_context(const cli_arguments *arguments, opreg_context **ctx) {
    return open_on(cli_flag_value(arguments, "--device"), arguments, ctx);
}

int cli_open_host_context(const cli_arguments *arguments, opreg_context **ctx) {
    return open_on(NULL, arguments, ctx);
}

void cli_note_failed_plugins(opreg_context *ctx) {
    opreg_list *plugins;
    if (opreg_list_plugins(opreg_context_registry(ctx), &plugins) != OPREG_OK)
        return;
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "failed") == 0)
            cli_fail("note: the plugin %s failed to load: %s", plugin->name, plugin->reason);
    }
    opreg_list_destroy(plugins);
}
