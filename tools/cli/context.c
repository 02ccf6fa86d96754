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

opreg_status cli_open_pinned_context(const char *device, const char *provider, opreg_context **ctx) {
    OPREG_TRY(opreg_context_create(NULL, ctx));
    opreg_context_set_fallback(*ctx, false);
    OPREG_TRY(opreg_context_set_device(*ctx, device));
    return opreg_context_pin(*ctx, provider);
}

bool cli_is_of_type(const char *device, const char *type) {
    size_t length = strcspn(device, ":");
    return strlen(type) == length && strncasecmp(device, type, length) == 0;
}

int cli_name_failed_plugins(const opreg_registry *registry, const char *lead) {
    opreg_list *plugins;
    if (opreg_list_plugins(registry, &plugins) != OPREG_OK)
        return cli_fail_library();
    int status = EXIT_DONE;
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "failed") == 0)
            status = cli_fail("%sthe plugin %s failed to load: %s", lead, plugin->name, plugin->reason);
    }
    opreg_list_destroy(plugins);
    return status;
}
