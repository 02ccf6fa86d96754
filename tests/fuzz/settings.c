// Settings files: each is refused with its name, or starts a registry. No plugin that it names is loaded.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const opreg_options options = {.struct_size = sizeof options,
                                   .flags = OPREG_NO_INSTALLED_PLUGINS,
                                   .plugin_paths = (const char *const[]){FUZZ_PLUGIN, NULL},
                                   .settings = file_of(data, size),
                                   .threads = 1};
    opreg_registry *registry;
    opreg_list *list;
    if (opreg_registry_create(&options, &registry) != OPREG_OK) {
        insist(strstr(opreg_last_error(), options.settings));
        return 0;
    }
    insist(opreg_list_settings(registry, &list) == OPREG_OK);
    opreg_list_destroy(list);
    opreg_registry_destroy(registry);
    return 0;
}
