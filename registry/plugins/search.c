// Looks for plugins at start-up.
#include "registry/plugins/loader.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static int is_library(const struct dirent *entry) {
    size_t length = strlen(entry->d_name);
    return entry->d_name[0] != '.' && length > 3 && strcmp(entry->d_name + length - 3, ".so") == 0;
}

/// Unlike alphasort, the same in every locale.
static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/// A plugin's failure is on record, and stops nothing.
static opreg_status load(opreg_registry *registry, const char *path, opr_load how) {
    const opreg_plugin *last = registry->last_plugin;
    opreg_status status = opr_load_file(registry, path, how);
    return registry->last_plugin == last ? status : OPREG_OK;
}

static opreg_status search(opreg_registry *registry, const char *place, bool named,
                           const opreg_options *options) {
    struct dirent **entries;
    int count = scandir(place, &entries, is_library, by_name), error = errno;
    if (count < 0 && error == ENOTDIR && named)
        return load(registry, place, (opr_load){.start = options});
    if (count < 0)
        return named || access(place, F_OK) == 0 ? opr_load_refuse(registry, place, error) : OPREG_OK;
    opreg_status status = OPREG_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s%s%s", place, place[strlen(place) - 1] == '/' ? "" : "/",
                 entries[i]->d_name);
        if (status == OPREG_OK)
            status = load(registry, path, (opr_load){.start = options});
        free(entries[i]);
    }
    free(entries);
    return status;
}

/// A plugin whose kernel waited for a declaration may fail long after it took its name and its operations.
/// Those that it kept out meanwhile get another try.
static opreg_status retry_kept_out(opreg_registry *registry, const opreg_options *options) {
    for (int64_t seen = 0; seen < registry->late_failures;) {
        seen = registry->late_failures;
        const opreg_plugin *last = registry->last_plugin, *each = NULL;
        while (each != last) {
            each = each ? each->next : registry->plugins;
            if (each->kept_out && each->state != OPR_FORGOTTEN)
                OPREG_TRY(load(registry, each->path, (opr_load){.start = options, .again = true}));
        }
    }
    return OPREG_OK;
}

opreg_status opr_load_all(opreg_registry *registry, const opreg_options *options) {
    for (const opr_text *place = registry->settings.named_paths.first; place; place = place->next)
        OPREG_TRY(search(registry, place->text, true, options));
    for (const opr_text *place = registry->settings.default_paths.first; place; place = place->next)
        OPREG_TRY(search(registry, place->text, false, options));
    return retry_kept_out(registry, options);
}
