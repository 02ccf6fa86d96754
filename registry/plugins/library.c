// Opens a plugin's library, after every check that can be made without running it.
#include "registry/plugins/loader.h"
#include "registry/trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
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
    opr_plugin_settle(plugin,
                      opr_fail(OPREG_BAD_FILE, "cannot search %s: %s", plugin->path, strerror(error)));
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

static opreg_status check_file(opreg_plugin *plugin) {
    struct stat about;
    int file = open(plugin->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    opreg_status status = OPREG_OK;
    if (file < 0 || fstat(file, &about) != 0)
        status = opr_fail(OPREG_BAD_FILE, "cannot read it: %s", strerror(errno));
    else if (!S_ISREG(about.st_mode))
        status = opr_fail(OPREG_BAD_FILE, "it is not a file");
    else if (about.st_mode & S_IWOTH)
        status = opr_fail(OPREG_BAD_FILE, "any user may write to it; run: chmod o-w %s", plugin->path);
    else
        status = opr_elf_check(file, about.st_size);
    if (file >= 0)
        close(file);
    return status;
}

static opreg_status open_library(opreg_plugin *plugin) {
    // A library built with -ffast-math turns on flush-to-zero as it loads.
    fenv_t before;
    fegetenv(&before);
    plugin->library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    fesetenv(&before);
    if (plugin->library)
        return OPREG_OK;
    const char *reason = dlerror();
    size_t length = strlen(plugin->path);
    if (strncmp(reason, plugin->path, length) == 0 && strncmp(reason + length, ": ", 2) == 0)
        reason += length + 2;
    return opr_fail(OPREG_INCOMPATIBLE, "%s", reason);
}

/// A library that some registry of this process opened, and the file that it came from.
typedef struct opened_library {
    const void *library;
    dev_t device;
    ino_t inode;
    const struct opened_library *next;
} opened_library;

/// dlopen knows a library by its path, and would hand back the old code for a new file there.
static opreg_status check_fresh(const opreg_plugin *plugin) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static opr_arena arena;
    static const opened_library *opened;
    pthread_mutex_lock(&lock);
    const opened_library *first = opened;
    while (first && first->library != plugin->library)
        first = first->next;
    if (!first) {
        opened_library made = {plugin->library, plugin->file_device, plugin->file_inode, opened};
        first = opr_arena_copy(&arena, &made, 1, sizeof made);
        opened = first ? first : opened;
    }
    pthread_mutex_unlock(&lock);
    if (!first)
        return opr_no_memory();
    if (first->device == plugin->file_device && first->inode == plugin->file_inode)
        return OPREG_OK;
    return opr_fail(OPREG_CONFLICT, "an older file was loaded from this path, and cannot be unloaded; "
                                    "load the new one from another path");
}

static opreg_status load(opreg_plugin *plugin, const opreg_options *start) {
    OPREG_TRY(opr_plugin_heed_settings(plugin));
    OPREG_TRY(check_file(plugin));
    // A plugin that is not wanted is not opened, and what it requires does not matter.
    opreg_status requirements = opr_manifest_check(plugin);
    if (plugin->manifest_name)
        OPREG_TRY(opr_plugin_check_name(plugin));
    OPREG_TRY(requirements);
    const char *objection = start && start->vet ? start->vet(start->user, plugin->path) : NULL;
    if (objection)
        return opr_fail(OPREG_FAILED, "%s", objection);
    OPREG_TRY(open_library(plugin));
    OPREG_TRY(check_fresh(plugin));
    opreg_plugin_entry_function *entry;
    void *symbol = dlsym(plugin->library, "opreg_plugin_entry");
    if (!symbol)
        return opr_fail(OPREG_INCOMPATIBLE, "it exports no opreg_plugin_entry; define one with OPREG_PLUGIN");
    memcpy(&entry, &symbol, sizeof entry);
    return opr_plugin_enter(plugin, entry);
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
    opreg_status status = opr_plugin_settle(plugin, load(plugin, how.start));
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
