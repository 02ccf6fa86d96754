// Finds devices by name. The host is built in; other types are known from backends, and from kernels that
// name them.
#include "base/spelling.h"
#include "registry/registry.h"

#include <stdlib.h>

enum { NAME_BYTES = 64 };

/// Copies the type of device that `name` begins with, in lower case. Returns what follows it.
static const char *take_type(const char *name, char type[NAME_BYTES]) {
    size_t length = 0;
    for (; *name && *name != ':' && length < NAME_BYTES - 1; name++)
        type[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    type[length] = '\0';
    return name;
}

opr_device *opr_device_intern(opreg_registry *registry, const char *name) {
    char type[NAME_BYTES];
    take_type(name, type);
    opr_device *device = (opr_device *)opr_table_find(&registry->devices, type);
    if (device)
        return device;
    device = opr_arena_array(&registry->arena, 1, sizeof *device);
    if (!device)
        return NULL;
    device->entry.name = opr_arena_text(&registry->arena, type);
    device->id = (opreg_device)registry->devices.count;
    return device->entry.name && opr_table_add(&registry->devices, &registry->arena, &device->entry) ? device
                                                                                                     : NULL;
}

bool opr_device_is_known(const opreg_registry *registry, const opr_device *device) {
    if (device->id == OPREG_HOST)
        return true;
    for (const opr_provision *each = device->provisions; each; each = each->next_in_device)
        if (opr_plugin_is_present(each->backend.plugin))
            return true;
    for (const opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next)
        for (const opr_kernel *each = plugin->kernels; each && opr_plugin_is_present(plugin);
             each = each->next_in_plugin)
            if (each->device == device)
                return true;
    return false;
}

/// The host is found without the lock.
static const opr_device *find_known(const opreg_registry *registry, const char *type) {
    const opr_device *device = (const opr_device *)opr_table_find(&registry->devices, type);
    if (!device || device->id == OPREG_HOST)
        return device;
    opr_lock(registry);
    bool known = opr_device_is_known(registry, device);
    opr_unlock(registry);
    return known ? device : NULL;
}

opr_provision *opr_device_provision(const opr_device *device) {
    opr_provision *each = device->provisions;
    while (each && each->backend.plugin->state != OPR_LOADED)
        each = each->next_in_device;
    return each;
}

const opr_backend *opr_device_backend(const opreg_registry *registry, const opr_device *device) {
    opr_provision *each = opr_device_provision(device);
    return each ? opr_backend_enumerate(&each->backend, device->id, registry->settings.device_cache_bytes)
                : NULL;
}

void opr_devices_enumerate(const opreg_registry *registry) {
    size_t position = 0;
    for (const opr_entry *entry; (entry = opr_table_next(&registry->devices, &position));)
        opr_device_backend(registry, (const opr_device *)entry);
}

const char *opr_device_obstacle(const opreg_registry *registry, const opr_device *device) {
    if (device->id == OPREG_HOST)
        return NULL;
    const opr_backend *backend = opr_device_backend(registry, device);
    if (!backend)
        return device->provisions ? "its plugin is disabled"
                                  : "kernels name it, but no loaded plugin provides the device";
    return backend->count > 0 ? NULL : backend->reason.text;
}

static opreg_status refuse_unknown(const opreg_registry *registry, const char *name, const char *type) {
    opr_nearest nearest = {.wanted = type};
    size_t position = 0;
    for (const opr_entry *entry; (entry = opr_table_next(&registry->devices, &position));)
        if (find_known(registry, entry->name))
            opr_nearest_offer(&nearest, entry->name);
    opr_error_set("unknown device '%s'%s", name,
                  nearest.count ? opr_nearest_hint(&nearest) : "; see: opreg devices");
    opr_error_append_absent_plugins(registry);
    return OPREG_NOT_FOUND;
}

static opreg_status refuse_number(const char *name, const char *type, int32_t count) {
    if (count == 1)
        return opr_fail(OPREG_NOT_FOUND, "there is no device %s: the only one of that type is %s:0", name,
                        type);
    return opr_fail(OPREG_NOT_FOUND, "there is no device %s: those of that type are %s:0 to %s:%d", name,
                    type, type, count - 1);
}

opreg_status opr_device_find(const opreg_registry *registry, const char *name, const opr_backend **backend,
                             opr_instance **instance) {
    char type[NAME_BYTES];
    const char *rest = take_type(name, type);
    const opr_device *found = find_known(registry, type);
    if (!found)
        return refuse_unknown(registry, name, type);
    if (*rest && (*rest != ':' || !rest[1] || rest[1 + strspn(rest + 1, "0123456789")]))
        return opr_fail(OPREG_INVALID_ARGUMENT, "'%s' is no device: write %s, or %s:0 with a device's number",
                        name, type, type);
    const opr_backend *serving = opr_device_backend(registry, found);
    if (found->id != OPREG_HOST && (!serving || serving->count == 0)) {
        opreg_status status = serving ? serving->status : OPREG_UNAVAILABLE;
        const char *obstacle = serving ? serving->reason.text : opr_device_obstacle(registry, found);
        return opr_fail(status, "the device %s is %s: %s", type, opreg_status_name(status),
                        obstacle ? obstacle : "its plugin is being replaced");
    }
    unsigned long long index = *rest ? strtoull(rest + 1, NULL, 10) : 0;
    int32_t count = serving ? serving->count : 1;
    if (index >= (unsigned long long)count && serving && serving->status != OPREG_OK)
        return opr_fail(OPREG_UNAVAILABLE, "the device %s is unavailable: looking for %s:%d failed: %s", name,
                        type, count, serving->reason.text);
    if (index >= (unsigned long long)count)
        return refuse_number(name, type, count);
    *backend = serving;
    *instance = serving ? serving->instances[index] : NULL;
    return OPREG_OK;
}

opreg_status opreg_device_find(const opreg_registry *registry, const char *name, opreg_device *device) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(name);
    OPR_REQUIRE(device);
    const opr_backend *backend = NULL;
    opr_instance *instance = NULL;
    OPREG_TRY(opr_device_find(registry, name, &backend, &instance));
    *device = instance ? instance->id : OPREG_HOST;
    return OPREG_OK;
}

bool opr_device_exists(const opreg_registry *registry, opreg_device id) {
    size_t position = 0;
    for (const opr_entry *entry; id > 0 && (entry = opr_table_next(&registry->devices, &position));) {
        const opr_device *type = (const opr_device *)entry;
        const opr_backend *backend =
            type->id == opr_device_type(id) ? opr_device_backend(registry, type) : NULL;
        if (backend)
            return id >> OPR_TYPE_BITS < backend->count;
    }
    return id == OPREG_HOST;
}
