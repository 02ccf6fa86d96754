// Manifests: with each, the plugin beside it loads, or is listed with a reason and a remedy.
#include "fuzz.h"

#include <sys/stat.h>

static char folder[] = "manifest-XXXXXX", library[sizeof folder + 16], manifest[sizeof library];

static void remove_folder(void) {
    unlink(library);
    unlink(manifest);
    rmdir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *input = file_of(data, size);
    if (!*library) {
        insist(mkdtemp(folder) && atexit(remove_folder) == 0);
        (void)snprintf(library, sizeof library, "%s/a.so", folder);
        (void)snprintf(manifest, sizeof manifest, "%s/a.json", folder);
        insist(symlink(FUZZ_PLUGIN, library) == 0 && symlink(input, manifest) == 0 &&
               chmod(input, 0600) == 0);
    }
    const opreg_options options = {.struct_size = sizeof options,
                                   .flags = OPREG_NO_INSTALLED_PLUGINS,
                                   .plugin_paths = (const char *const[]){library, NULL},
                                   .threads = 1};
    opreg_registry *registry;
    opreg_list *list;
    insist(opreg_registry_create(&options, &registry) == OPREG_OK &&
           opreg_list_plugins(registry, &list) == OPREG_OK);
    const opreg_plugin_info *plugin = opreg_list_item(list, 0);
    insist(plugin &&
           (strcmp(plugin->status, "loaded") == 0 || (strstr(plugin->reason, "manifest") && plugin->remedy)));
    opreg_list_destroy(list);
    opreg_registry_destroy(registry);
    return 0;
}
