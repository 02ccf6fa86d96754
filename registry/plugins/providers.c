// The application's hand on providers: linked-in plugins, overrides and switches.
#include "base/spelling.h"
#include "registry/plugins/loader.h"

opreg_status opreg_plugin_add(opreg_registry *registry, opreg_plugin_entry_function *entry) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(entry);
    opreg_plugin *plugin = opr_plugin_create(registry, "unnamed", NULL);
    return plugin ? opr_plugin_settle(&plugin, opr_plugin_enter(plugin, entry)) : opr_no_memory();
}

opreg_status opreg_override(opreg_registry *registry, const char *name, const opreg_kernel *kernels,
                            int64_t count) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(name);
    opreg_plugin *plugin = opr_plugin_create(registry, name, NULL);
    if (!plugin)
        return opr_no_memory();
    plugin->is_override = plugin->replaces = true;
    opreg_status status =
        opr_host_introduce(plugin, &(opreg_plugin_header){sizeof(opreg_plugin_header), OPREG_ABI, name});
    if (status == OPREG_OK)
        status = opr_host_add_kernels(plugin, kernels, count);
    return opr_plugin_settle(&plugin, status);
}

void opr_error_append_absent_plugins(const opreg_registry *registry) {
    opr_lock(registry);
    for (const opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        if (plugin->state == OPR_FAILED)
            opr_error_append("\n  the plugin %s failed to load: %s", plugin->name, plugin->reason);
        else if (plugin->state == OPR_DISABLED || plugin->state == OPR_SKIPPED)
            opr_error_append("\n  the plugin %s is disabled: %s", plugin->name, plugin->reason);
    }
    opr_unlock(registry);
}

/// Gives the record of that name which is nearest to being loaded. The caller holds the lock.
static opreg_status find_record(const opreg_registry *registry, const char *what, const char *name,
                                opreg_plugin **found) {
    opr_nearest nearest = {.wanted = name};
    *found = NULL;
    for (opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        if (plugin->state == OPR_FORGOTTEN || plugin->state == OPR_SUPERSEDED)
            continue;
        if (strcmp(plugin->name, name) != 0)
            opr_nearest_offer(&nearest, plugin->name);
        else if (!*found || plugin->state < (*found)->state)
            *found = plugin;
    }
    if (!*found)
        return opr_fail(OPREG_NOT_FOUND, "unknown %s '%s'%s", what, name,
                        nearest.count ? opr_nearest_hint(&nearest) : "; see: opreg plugins");
    if ((*found)->state == OPR_FAILED)
        return opr_fail(OPREG_UNAVAILABLE, "the plugin %s failed to load: %s", name, (*found)->reason);
    return OPREG_OK;
}

opreg_status opr_provider_find(const opreg_registry *registry, const char *name, const char **found) {
    opreg_plugin *plugin;
    opr_lock(registry);
    opreg_status status = find_record(registry, "provider", name, &plugin);
    if (status == OPREG_OK && plugin->state != OPR_LOADED)
        status = opr_fail(OPREG_UNAVAILABLE, "the plugin %s is disabled: %s", name, plugin->reason);
    if (status == OPREG_OK)
        *found = plugin->name;
    opr_unlock(registry);
    // A file that failed before it gave its name is on record under the file's.
    if (status == OPREG_NOT_FOUND)
        opr_error_append_absent_plugins(registry);
    return status;
}

static const opr_service *best_service(const opr_service *first, const char *name, int32_t version) {
    const opr_service *best = NULL;
    for (const opr_service *each = first; each; each = each->next) {
        if (each->plugin->state != OPR_LOADED || each->version < version || strcmp(each->name, name) != 0)
            continue;
        if (!best || each->version > best->version ||
            (each->version == best->version && strcmp(each->plugin->name, best->plugin->name) < 0))
            best = each;
    }
    return best;
}

/// A search that may have missed both a plugin and its replacement sees one more admission.
const void *opr_service_find(const opreg_registry *registry, const char *name, int32_t version) {
    for (;;) {
        const uint64_t admissions = registry->admissions;
        const opr_service *best = best_service(registry->services, name, version);
        if (admissions == registry->admissions)
            return best ? best->table : NULL;
    }
}

static opreg_status switch_plugin(opreg_plugin *plugin, bool enabled) {
    opr_plugin_state before = plugin->state;
    const char *reason = plugin->reason;
    if (before == OPR_SKIPPED || enabled == (before == OPR_LOADED))
        return OPREG_OK;
    opreg_status status = enabled ? opr_plugin_check_declarers(plugin, NULL) : OPREG_OK;
    if (status != OPREG_OK)
        return opr_blame(status, "cannot enable the plugin %s: ", plugin->name);
    opr_plugin_set_state(plugin, enabled ? OPR_LOADED : OPR_DISABLED,
                         enabled ? NULL : "the program switched it off");
    status = opr_publish(plugin->registry);
    if (status != OPREG_OK)
        opr_plugin_set_state(plugin, before, reason);
    return status;
}

opreg_status opreg_plugin_enable(opreg_registry *registry, const char *name, bool enabled) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(name);
    opreg_plugin *plugin;
    opr_lock(registry);
    opreg_status status = find_record(registry, "plugin", name, &plugin);
    if (status == OPREG_OK)
        status = switch_plugin(plugin, enabled);
    const bool needs_loading =
        enabled && plugin && plugin->path &&
        (plugin->state == OPR_SKIPPED || (plugin->state == OPR_FAILED && plugin->starved));
    opr_unlock(registry);
    return needs_loading ? opreg_plugin_load(registry, plugin->path) : status;
}
