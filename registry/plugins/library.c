// Opens a plugin's library, after every check that can be made without running it.
#include "registry/plugins/loader.h"
#include "registry/process.h"
#include "registry/trace.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/// Names the plugin after its file, and gives it an absolute path, which dlopen does not search for.
static opreg_plugin *create_for_file(opreg_registry *registry, const char *path) {
    char name[NAME_MAX + 1], here[PATH_MAX], whole[2 * PATH_MAX];
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && path[start - 1] != '/')
        start--;
    if (end - start > 3 && strncmp(path + end - 3, ".so", 3) == 0)
        end -= 3;
    snprintf(name, sizeof name, "%.*s", (int)(end - start), path + start);
    if (*path == '/')
        return opr_plugin_create(registry, name, path);
    snprintf(whole, sizeof whole, "%s/%s", getcwd(here, sizeof here) ? here : ".",
             strncmp(path, "./", 2) == 0 ? path + 2 : path);
    return opr_plugin_create(registry, name, whole);
}

opreg_status opr_load_refuse(opreg_registry *registry, const char *path, int error) {
    opreg_plugin *plugin = create_for_file(registry, path);
    if (!plugin)
        return opr_no_memory();
    opr_plugin_settle(&plugin, opr_access_refuse(plugin, plugin->path, error));
    return OPREG_OK;
}

/// Whether this file was reached before: at start-up with any outcome, and later only if it is in use.
static bool is_known(const opreg_registry *registry, const struct stat *file, bool at_start) {
    opr_lock(registry);
    const opreg_plugin *other = registry->plugins;
    while (other && !(other->file_inode == file->st_ino && other->file_device == file->st_dev &&
                      (at_start || other->state == OPR_LOADED)))
        other = other->next;
    opr_unlock(registry);
    return other != NULL;
}

static opreg_status map_file(opreg_plugin *plugin, opr_elf *elf) {
    int file;
    int64_t size;
    OPREG_TRY(opr_access_open(plugin, plugin->path, &file, &size));
    opreg_status status = opr_elf_open(file, size, elf);
    close(file);
    plugin->remedy = elf->remedy;
    return status;
}

/// dlopen expands these wherever they stand in a path, and would open another file than was checked.
static opreg_status check_tokens(opreg_plugin *plugin) {
    static const char *const tokens[] = {"ORIGIN", "LIB", "PLATFORM"};
    for (const char *at = plugin->path; (at = strchr(at, '$')); at++) {
        const bool braced = at[1] == '{';
        for (int64_t i = 0; i < OPREG_COUNT(tokens); i++) {
            if (strncmp(at + 1 + braced, tokens[i], strlen(tokens[i])) != 0)
                continue;
            const char after = at[1 + braced + strlen(tokens[i])];
            if (braced ? after != '}' : isalnum((unsigned char)after) || after == '_')
                continue;
            opr_plugin_advise(plugin, "move it to a path without that");
            return opr_fail(OPREG_BAD_FILE, "its path holds $%s, which the dynamic linker would expand",
                            tokens[i]);
        }
    }
    return OPREG_OK;
}

static opreg_status open_library(opreg_plugin *plugin) {
    // A library built with -ffast-math turns on flush-to-zero as it loads.
    fenv_t before;
    fegetenv(&before);
    plugin->library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    fesetenv(&before);
    return plugin->library ? OPREG_OK : opr_linking_refuse(plugin, dlerror());
}

/// A library that some registry of this process opened, and the file that it came from.
typedef struct opened_library {
    const void *library;
    dev_t device;
    ino_t inode;
    const struct opened_library *next;
} opened_library;

/// dlopen knows a library by its path, and would hand back the old code for a new file there.
static opreg_status check_fresh(opreg_plugin *plugin) {
    static opr_arena arena;
    static const opened_library *opened;
    opr_process_take(OPR_SHARING);
    const opened_library *first = opened;
    while (first && first->library != plugin->library)
        first = first->next;
    if (!first) {
        opened_library made = {plugin->library, plugin->file_device, plugin->file_inode, opened};
        first = opr_arena_copy(&arena, &made, 1, sizeof made);
        opened = first ? first : opened;
    }
    opr_process_drop(OPR_SHARING);
    if (!first)
        return opr_no_memory();
    if (first->device == plugin->file_device && first->inode == plugin->file_inode)
        return OPREG_OK;
    opr_plugin_advise(plugin, "load the new one from another path");
    return opr_fail(OPREG_CONFLICT, "an older file was loaded from this path, and cannot be unloaded");
}

static opreg_status find_entry(opreg_plugin *plugin, const opreg_options *start, opr_elf *elf,
                               opreg_plugin_entry_function **entry) {
    OPREG_TRY(opr_plugin_heed_settings(plugin));
    OPREG_TRY(map_file(plugin, elf));
    OPREG_TRY(check_tokens(plugin));
    // A plugin that is not wanted is not opened, and what it requires does not matter.
    opreg_status requirements = opr_manifest_check(plugin);
    if (plugin->manifest_name)
        OPREG_TRY(opr_plugin_check_name(plugin));
    OPREG_TRY(requirements);
    OPREG_TRY(opr_dependencies_check(plugin, elf));
    plugin->remedy = NULL; // A damaged file that the linker has no need of may have left one.
    const char *objection = start && start->vet ? start->vet(start->user, plugin->path) : NULL;
    if (objection) {
        opr_plugin_advise_or_disable(plugin, "mend or remove its file");
        return opr_fail(OPREG_FAILED, "%s", objection);
    }
    OPREG_TRY(open_library(plugin));
    OPREG_TRY(check_fresh(plugin));
    void *symbol = dlsym(plugin->library, OPR_ENTRY);
    memcpy(entry, &symbol, sizeof *entry);
    return symbol ? OPREG_OK : opr_linking_refuse_entry(plugin, elf);
}

static opreg_status load(opreg_plugin *plugin, const opreg_options *start) {
    opr_elf elf = {0};
    opreg_plugin_entry_function *entry = NULL;
    opreg_status status = find_entry(plugin, start, &elf, &entry);
    opr_elf_close(&elf);
    return status == OPREG_OK ? opr_plugin_enter(plugin, entry) : status;
}

opreg_status opr_load_file(opreg_registry *registry, const char *path, opr_load how) {
    struct stat file = {0};
    if (stat(path, &file) == 0 && !how.again && is_known(registry, &file, how.start != NULL))
        return OPREG_OK;
    opreg_plugin *plugin = create_for_file(registry, path);
    if (!plugin)
        return opr_no_memory();
    plugin->file_device = file.st_dev;
    plugin->file_inode = file.st_ino;
    plugin->replaces = how.replaces;
    plugin->at_start = how.start != NULL;
    int64_t start = registry->trace ? opr_trace_clock() : 0;
    opreg_status status = opr_plugin_settle(&plugin, load(plugin, how.start));
    if (registry->trace)
        opr_trace_add(registry->trace, (opr_event){.category = "load",
                                                   .name = plugin->name,
                                                   .path = plugin->path,
                                                   .status = status,
                                                   .start = start});
    return status;
}

opreg_status opreg_plugin_load(opreg_registry *registry, const char *path) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(path);
    return opr_load_file(registry, path, (opr_load){0});
}

opreg_status opreg_plugin_replace(opreg_registry *registry, const char *path) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(path);
    return opr_load_file(registry, path, (opr_load){.replaces = true});
}
