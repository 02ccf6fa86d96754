// Starts and frees registries.
#include "registry/registry.h"

#include "registry/plugins/loader.h"
#include "registry/process.h"
#include "registry/trace.h"

#include <stdlib.h>

static _Atomic(opreg_registry *) global;

const char *opreg_version(void) {
    return OPREG_VERSION;
}

static void free_registry(opreg_registry *registry) {
    opr_process_remove(registry);
    opr_trace_close(registry->trace);
    for (opreg_plugin *plugin = registry->plugins, *next; plugin; plugin = next) {
        next = plugin->next;
        opr_plugin_free(plugin);
    }
    opr_arena_free(&registry->settings.arena);
    opr_arena_free(&registry->arena);
    pthread_mutex_destroy(&registry->lock);
    free(registry);
}

static opreg_status fill(opreg_registry *registry, const opreg_options *options, bool is_global) {
    if (!opr_table_init(&registry->operations, &registry->arena) ||
        !opr_table_init(&registry->devices, &registry->arena) ||
        !opr_device_intern(registry, OPR_HOST_DEVICE))
        return opr_no_memory();
    OPREG_TRY(opr_settings_gather(&registry->settings, options, is_global));
    registry->opens_no_driver = options->flags & OPREG_NO_DEVICES;
    registry->preferences = registry->settings.rules;
    if (registry->settings.trace)
        OPREG_TRY(opr_trace_open(registry->settings.trace, &registry->trace));
    OPREG_TRY(opr_load_all(registry, options));
    OPREG_TRY(opr_publish(registry));
    return opr_note_unmatched(registry);
}

static opreg_status start(const opreg_options *given, bool is_global, opreg_registry **result) {
    opreg_options options = {0};
    if (given && given->struct_size < offsetof(opreg_options, plugin_paths))
        return opr_fail(OPREG_INVALID_ARGUMENT, "set the options' struct_size to sizeof(opreg_options)");
    if (given)
        memcpy(&options, given, given->struct_size < sizeof options ? given->struct_size : sizeof options);
    opreg_registry *registry = calloc(1, sizeof *registry);
    if (!registry)
        return opr_no_memory();
    pthread_mutex_init(&registry->lock, NULL);
    opr_process_add(registry);
    opreg_status status = fill(registry, &options, is_global);
    if (status != OPREG_OK) {
        free_registry(registry);
        return status;
    }
    *result = registry;
    return OPREG_OK;
}

opreg_status opreg_registry_create(const opreg_options *options, opreg_registry **registry) {
    OPR_REQUIRE(registry);
    *registry = NULL;
    return start(options, false, registry);
}

opreg_status opreg_registry_global(const opreg_options *options, opreg_registry **registry) {
    OPR_REQUIRE(registry);
    *registry = global;
    if (*registry && !options)
        return OPREG_OK;
    opreg_status status = OPREG_OK;
    opr_process_take(OPR_STARTING);
    *registry = global;
    if (!*registry)
        status = start(options, true, registry);
    else if (options)
        status = opr_fail(OPREG_CONFLICT, "the global registry has started, so these options come too late");
    global = *registry;
    opr_process_drop(OPR_STARTING);
    return status;
}

void opreg_registry_destroy(opreg_registry *registry) {
    if (registry && registry != global)
        free_registry(registry);
}
