// The life of a plugin: found, vetted, opened, entered, and then admitted whole or not at all.
#ifndef OPREG_REGISTRY_LOADER_H
#define OPREG_REGISTRY_LOADER_H

#include "registry/plugins/elf_file.h"
#include "registry/registry.h"

#define OPR_ENTRY "opreg_plugin_entry"

// search.c

/// Loads what the settings' places hold, without publishing. Fails only when memory runs out.
opreg_status opr_load_all(opreg_registry *registry, const opreg_options *options);

// library.c

typedef struct opr_load {
    bool replaces;
    bool again;                 ///< A second try at a file that the search has reached.
    const opreg_options *start; ///< Set in the search at start-up.
} opr_load;

opreg_status opr_load_file(opreg_registry *registry, const char *path, opr_load how);
/// Records that `path` could not be searched, for the errno value `error`.
opreg_status opr_load_refuse(opreg_registry *registry, const char *path, int error);

// access.c

/// Opens the plugin's library or manifest, whose path is absolute. On success the caller closes `file`.
opreg_status opr_access_open(opreg_plugin *plugin, const char *path, int *file, int64_t *size);
/// Says why `path` cannot be read, for the errno value `error`.
opreg_status opr_access_refuse(opreg_plugin *plugin, const char *path, int error);

// dependencies.c

/// Fails if a library that the plugin needs is there, and is not whole.
opreg_status opr_dependencies_check(opreg_plugin *plugin, const opr_elf *elf);

// linking.c

/// `error` is dlerror's.
opreg_status opr_linking_refuse(opreg_plugin *plugin, const char *error);
/// For a library that exports no entry.
opreg_status opr_linking_refuse_entry(opreg_plugin *plugin, const opr_elf *elf);

// remedy.c

/// Notes what to do about the failure that is being reported, unless an earlier one stands.
OPREG_PRINTF(2, 3) void opr_plugin_advise(opreg_plugin *plugin, const char *format, ...);
/// Likewise, and adds how to do without the plugin.
void opr_plugin_advise_or_disable(opreg_plugin *plugin, const char *remedy);
opreg_status opr_plugin_check_abi(opreg_plugin *plugin, int64_t abi);
/// Ends this thread's message with the remedy. Where none was noted, the fault is in the plugin's source.
void opr_error_append_remedy(opreg_plugin *plugin);

// manifest.c

/// Checks the manifest beside the plugin's library, or beside the file that it links to, if there is one.
/// Notes the name in it, even if it then fails.
opreg_status opr_manifest_check(opreg_plugin *plugin);

// entry.c: what an entry function does is kept in the plugin, out of the registry's sight.

/// `name` stands until the plugin gives its own. NULL when memory runs out.
opreg_plugin *opr_plugin_create(opreg_registry *registry, const char *name, const char *path);
void opr_plugin_free(opreg_plugin *plugin);
opreg_status opr_plugin_enter(opreg_plugin *plugin, opreg_plugin_entry_function *entry);
/// Checks the name, and copies it.
opreg_status opr_plugin_set_name(opreg_plugin *plugin, const char *name);
/// Stops the plugin if the settings disable it.
opreg_status opr_plugin_heed_settings(opreg_plugin *plugin);

opreg_status opr_host_introduce(opreg_plugin *plugin, const opreg_plugin_header *header);
opreg_status opr_host_add_operations(opreg_plugin *plugin, const opreg_schema *const *schemas, int64_t count);
opreg_status opr_host_add_kernels(opreg_plugin *plugin, const opreg_kernel *kernels, int64_t count);
opreg_status opr_host_add_service(opreg_plugin *plugin, const char *name, int32_t version, const void *table);
opreg_status opr_host_add_backend(opreg_plugin *plugin, const opreg_backend *backend);
opreg_status opr_host_set_priority(opreg_plugin *plugin, int32_t priority);
const char *opr_host_option(opreg_plugin *plugin, const char *key);
opreg_status opr_host_refuse(opreg_plugin *plugin, opreg_status status, const char *reason);

// twins.c. The caller holds the lock, and these give NULL for none.

/// For a plugin that has passed its checks: one that was admitted with the same.
opreg_plugin *opr_plugin_find_twin(const opreg_plugin *plugin);

/// For one that was refused: one that was refused for the same reason.
opreg_plugin *opr_plugin_find_like_failure(const opreg_plugin *plugin);

// admit.c

/// Ends a load whose status so far is `status`: admits the plugin, or records why not. The registry then owns
/// it, or frees it and puts an earlier record that says the same in `plugin`.
opreg_status opr_plugin_settle(opreg_plugin **plugin, opreg_status status);

/// Stops a plugin that has just given its name, if the settings disable it or another holds the name.
opreg_status opr_plugin_check_name(opreg_plugin *plugin);

// These two are for a caller that holds the lock.

/// Changes the state, and marks the plugin's operations stale.
void opr_plugin_set_state(opreg_plugin *plugin, opr_plugin_state state, const char *reason);
/// Fails if a loaded plugin, other than `old`, declares one of this plugin's operations.
opreg_status opr_plugin_check_declarers(const opreg_plugin *plugin, const opreg_plugin *old);

#endif
