// Looks for plugins at start-up.
#include "registry/plugins/loader.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static int is_library(const struct dirent *entry) {
    size_t length = strlen(entry->d_name);
    return entry->d_name[0] != '.' && length > 3 && strcmp(entry->d_name + length - 3, ".so") == 0;
}

/// Unlike alphasort, the same in every locale.
static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/// A plugin's failure is on record, and stops nothing.
static opreg_status load(opreg_registry *registry, const char *path, const opreg_options *options) {
    const opreg_plugin *last = registry->last_plugin;
    opreg_status status = opr_load_file(registry, path, (opr_load){.start = options});
    return registry->last_plugin == last ? status : OPREG_OK;
}

static opreg_status search(opreg_registry *registry, const char *place, bool named,
                           const opreg_options *options) {
    struct dirent **entries;
    int count = scandir(place, &entries, is_library, by_name), error = errno;
    if (count < 0 && error == ENOTDIR && named)
        return load(registry, place, options);
    if (count < 0)
        return named ? opr_load_refuse(registry, place, error) : OPREG_OK;
    opreg_status status = OPREG_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s%s%s", place, place[strlen(place) - 1] == '/' ? "" : "/",
                 entries[i]->d_name);
        if (status == OPREG_OK)
            status = load(registry, path, options);
        free(entries[i]);
    }
    free(entries);
    return status;
}

opreg_status opr_load_all(opreg_registry *registry, const opreg_options *options) {
    for (const opr_text *place = registry->settings.named_paths.first; place; place = place->next)
        OPREG_TRY(search(registry, place->text, true, options));
    for (const opr_text *place = registry->settings.default_paths.first; place; place = place->next)
        OPREG_TRY(search(registry, place->text, false, options));
    return OPREG_OK;
}
