// Starts the registry for `opreg check` and `opreg bench`, and finds out what --plugin loaded.
#include "check_command.h"

#include "tools/check/isolate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int cli_refuse(cli_selection *selection, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *message = opr_arena_vformat(&selection->arena, format, values);
    va_end(values);
    message = message ? message : "out of memory";
    check_append(&selection->errors, "%s%s", *selection->errors.text ? "\n" : "", message);
    return cli_fail("%s", message);
}

const char cli_leave_it_out[] =
    "\n  to go on without that plugin, set OPREG_DISABLE to its name; opreg doctor says more";

typedef struct probe {
    check_pulse pulse;
    opreg_options options;
    char loading[PATH_MAX]; ///< The last library whose code began to run.
    char asking[NAME_MAX];  ///< The last backend that was asked for an extension.
} probe;

static const char *note_library(void *user, const char *path) {
    probe *shared = user;
    snprintf(shared->loading, sizeof shared->loading, "%s", path);
    shared->pulse.beats++;
    return NULL;
}

static void load_plugins(void *shared) {
    probe *p = shared;
    opreg_registry *registry;
    p->options.vet = note_library;
    p->options.user = p;
    // The parent starts its own registry next, and reports a failure then.
    opreg_status ignored = opreg_registry_global(&p->options, &registry);
    (void)ignored;
}

/// Once every plugin has loaded, the registry asks the backends for their extensions. This asks them alone.
static void ask_for_extensions(void *shared) {
    probe *p = shared;
    opreg_registry *registry;
    opreg_list *backends;
    p->options.flags = OPREG_NO_INSTALLED_PLUGINS;
    p->options.vet = NULL;
    if (opreg_registry_global(&p->options, &registry) != OPREG_OK ||
        opreg_list_backends(registry, &backends) != OPREG_OK)
        return;
    for (int64_t i = 0; i < opreg_list_count(backends); i++) {
        const opreg_backend_info *backend = opreg_list_item(backends, i);
        snprintf(p->asking, sizeof p->asking, "%s", backend->name);
        if (backend->table->extension)
            backend->table->extension(backend->table->user, OPREG_COMPILER, OPREG_COMPILER_VERSION);
    }
}

/// Loads the plugins in a child, so that one which crashes or hangs is named.
static int try_loading(cli_selection *selection, const opreg_options *options, int64_t timeout) {
    probe *shared = check_share(sizeof *shared);
    if (!shared)
        return cli_refuse(selection, "cannot share memory with a child process: %s", strerror(errno));
    shared->options = *options;
    check_text ending = {""}, again = {""};
    const char *place = options->plugin_paths[0];
    int status = EXIT_DONE;
    if (check_isolate(load_plugins, shared, timeout, &ending) != FAULT_NONE) {
        bool seems_anothers = place && strncmp(shared->loading, place, strlen(place)) != 0;
        if (seems_anothers && check_isolate(ask_for_extensions, shared, timeout, &again) != FAULT_NONE &&
            *shared->asking)
            status = cli_refuse(selection, "loading %s: the callback extension of the device %s %s", place,
                                shared->asking, again.text);
        else
            status =
                cli_refuse(selection, "loading %s %s%s", *shared->loading ? shared->loading : "the plugins",
                           ending.text, seems_anothers || !place ? cli_leave_it_out : "");
    }
    check_unshare(shared, sizeof *shared);
    return status;
}

/// The first plugin of a name is the one that is used, so `plugin` goes before those that are installed.
static int start_registry(cli_selection *selection, const char *plugin, int64_t timeout) {
    char path[PATH_MAX];
    if (plugin && !realpath(plugin, path))
        return cli_refuse(selection, "--plugin %s: %s", plugin, strerror(errno));
    const opreg_options options = {.struct_size = sizeof options,
                                   .plugin_paths = (const char *[]){plugin ? path : NULL, NULL}};
    if (try_loading(selection, &options, timeout) != EXIT_DONE)
        return EXIT_FAILED;
    opreg_registry *registry;
    return opreg_registry_global(&options, &registry) == OPREG_OK
               ? EXIT_DONE
               : cli_refuse(selection, "%s", opreg_last_error());
}

static bool is_file(int folder, const char *name, const struct stat *wanted) {
    struct stat found;
    return fstatat(folder, name, &found, 0) == 0 && found.st_dev == wanted->st_dev &&
           found.st_ino == wanted->st_ino;
}

/// Whether the plugin is the file `place`, or in that folder.
static bool comes_from(const opreg_plugin_info *plugin, const char *place) {
    struct stat library;
    if (!plugin->path || stat(plugin->path, &library) != 0)
        return false;
    bool found = is_file(AT_FDCWD, place, &library);
    DIR *folder = opendir(place);
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = is_file(dirfd(folder), entry->d_name, &library);
    if (folder)
        closedir(folder);
    return found;
}

/// Notes the plugins at `place`, and reports those that did not load.
static int find_plugins(cli_selection *selection, const char *place) {
    opreg_registry *registry;
    opreg_list *plugins;
    if (opreg_registry_global(NULL, &registry) != OPREG_OK ||
        opreg_list_plugins(registry, &plugins) != OPREG_OK)
        return cli_refuse(selection, "%s", opreg_last_error());
    selection->plugins =
        check_allocate(&selection->arena, opreg_list_count(plugins) + 1, sizeof(const char *));
    int64_t loaded = 0;
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (!comes_from(plugin, place))
            continue;
        if (strcmp(plugin->status, "loaded") == 0) {
            selection->plugins[loaded++] = plugin->name;
            continue;
        }
        cli_refuse(selection, "the plugin %s is %s: %s", plugin->path, plugin->status, plugin->reason);
        selection->lost_plugin = true;
    }
    opreg_list_destroy(plugins);
    if (loaded > 0)
        return EXIT_DONE;
    return selection->lost_plugin
               ? EXIT_FAILED
               : cli_refuse(selection, "--plugin %s: there is no plugin (a .so file) there", place);
}

int cli_load(const cli_arguments *arguments, int64_t timeout, cli_selection *selection) {
    const char *plugin = cli_flag_value(arguments, "--plugin");
    if (start_registry(selection, plugin, timeout) != EXIT_DONE ||
        (plugin && find_plugins(selection, plugin) != EXIT_DONE))
        return EXIT_FAILED;
    if (cli_open_host_context(arguments, &selection->ctx) != EXIT_DONE) {
        check_append(&selection->errors, "%s", opreg_last_error());
        return EXIT_FAILED;
    }
    opreg_context_set_fallback(selection->ctx, false);
    if (opreg_context_create(NULL, &selection->yardstick) != OPREG_OK ||
        opreg_context_pin(selection->yardstick, selection->against) != OPREG_OK)
        return cli_refuse(selection, "%s", opreg_last_error());
    if (!plugin)
        cli_name_failed_plugins(opreg_context_registry(selection->ctx), "note: ");
    return EXIT_DONE;
}

bool cli_is_on_trial(const cli_selection *selection, const char *name) {
    for (const char **each = selection->plugins; name && each && *each; each++)
        if (strcmp(*each, name) == 0)
            return true;
    return false;
}
