// Finds the kernels that `opreg check` or `opreg bench` is asked about.
#include "check_command.h"

#include "base/spelling.h"
#include "tools/check/isolate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct probe {
    check_pulse pulse;
    opreg_options options;
    char loading[PATH_MAX];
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

/// Loads the plugins in a child first, so that one which crashes or hangs is named.
static int start_registry(const char *plugin, int64_t timeout) {
    char path[PATH_MAX];
    if (plugin && !realpath(plugin, path))
        return cli_fail("--plugin %s: %s", plugin, strerror(errno));
    opreg_options options = {.struct_size = sizeof options,
                             .plugin_paths = (const char *[]){plugin ? path : NULL, NULL}};
    probe *shared = check_share(sizeof *shared);
    if (!shared)
        return cli_fail("cannot share memory with a child process: %s", strerror(errno));
    shared->options = options;
    check_text ending = {""};
    int status = EXIT_DONE;
    if (check_isolate(load_plugins, shared, timeout, &ending) != FAULT_NONE)
        status = cli_fail("loading %s %s", *shared->loading ? shared->loading : "the plugins", ending.text);
    check_unshare(shared, sizeof *shared);
    opreg_registry *registry;
    if (status == EXIT_DONE && opreg_registry_global(&options, &registry) != OPREG_OK)
        return cli_fail_library();
    return status;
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

/// Keeps the kernels of the plugins at `place`, and reports those plugins that did not load.
static int keep_plugins(cli_selection *selection, const char *place) {
    opreg_list *plugins;
    if (opreg_list_plugins(opreg_context_registry(selection->ctx), &plugins) != OPREG_OK)
        return cli_fail_library();
    int64_t kept = 0, loaded = 0;
    bool *wanted = calloc((size_t)selection->count + 1, sizeof *wanted);
    for (int64_t i = 0; wanted && i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (!comes_from(plugin, place))
            continue;
        if (strcmp(plugin->status, "loaded") != 0) {
            cli_fail("the plugin %s is %s: %s", plugin->path, plugin->status, plugin->reason);
            selection->lost_plugin = true;
            continue;
        }
        loaded++;
        for (int64_t k = 0; k < selection->count; k++)
            wanted[k] = wanted[k] || strcmp(selection->kernels[k]->provider, plugin->name) == 0;
    }
    opreg_list_destroy(plugins);
    if (!wanted)
        return cli_fail("out of memory");
    for (int64_t k = 0; k < selection->count; k++)
        if (wanted[k])
            selection->kernels[kept++] = selection->kernels[k];
    free(wanted);
    selection->count = kept;
    if (loaded > 0)
        return EXIT_DONE;
    return selection->lost_plugin ? EXIT_FAILED
                                  : cli_fail("--plugin %s: there is no plugin (a .so file) there", place);
}

static bool is_on(const opreg_kernel_info *kernel, const char *device) {
    size_t length = strcspn(device, ":");
    return strlen(kernel->device) == length && strncasecmp(kernel->device, device, length) == 0;
}

static int refuse_empty(const cli_arguments *arguments, const cli_selection *selection, bool only_yardstick) {
    const char *pattern = arguments->words[0];
    opr_nearest nearest = {.wanted = pattern};
    bool matched = !pattern;
    for (int64_t i = 0; !matched && i < selection->all_count; i++) {
        const opreg_kernel_info *kernel = &selection->all[i];
        matched = fnmatch(pattern, kernel->op, 0) == 0;
        if (i == 0 || strcmp(kernel->op, selection->all[i - 1].op) != 0)
            opr_nearest_offer(&nearest, kernel->op);
    }
    if (!matched)
        return cli_fail("no operation with a kernel matches '%s'%s", pattern, opr_nearest_hint(&nearest));
    check_text asked = {""};
    if (pattern)
        check_append(&asked, " for '%s'", pattern);
    static const char *const filters[][2] = {
        {"--dtype", "with"}, {"--format", "in the format"}, {"--provider", "from"}, {"--plugin", "in"}};
    for (int64_t i = 0; i < OPREG_COUNT(filters); i++)
        if (cli_flag_value(arguments, filters[i][0]))
            check_append(&asked, " %s %s", filters[i][1], cli_flag_value(arguments, filters[i][0]));
    if (only_yardstick)
        check_append(&asked, " besides those of %s, which the others are compared with", selection->against);
    return cli_fail(
        "nothing to %s: on %s there is no kernel%s\n  see what there is, on every device: opreg list",
        arguments->command->name, selection->device, asked.text);
}

static int open_contexts(const cli_arguments *arguments, cli_selection *selection) {
    if (cli_open_host_context(arguments, &selection->ctx) != EXIT_DONE)
        return EXIT_FAILED;
    opreg_context_set_fallback(selection->ctx, false);
    if (opreg_context_create(NULL, &selection->yardstick) != OPREG_OK ||
        opreg_context_pin(selection->yardstick, selection->against) != OPREG_OK)
        return cli_fail_library();
    return EXIT_DONE;
}

int cli_select(const cli_arguments *arguments, bool with_yardstick, int64_t timeout,
               cli_selection *selection) {
    const char *pattern = arguments->words[0], *plugin = cli_flag_value(arguments, "--plugin");
    const char *provider = cli_flag_value(arguments, "--provider"),
               *device = cli_flag_value(arguments, "--device");
    const char *against = cli_flag_value(arguments, "--against"),
               *format = cli_flag_value(arguments, "--format");
    *selection =
        (cli_selection){.device = device ? device : "cpu", .against = against ? against : "reference"};
    opreg_dtype dtype;
    if (cli_flag_dtype(arguments, &dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (start_registry(plugin, timeout) != EXIT_DONE || open_contexts(arguments, selection) != EXIT_DONE ||
        cli_survey(selection, timeout) != EXIT_DONE)
        return EXIT_FAILED;
    selection->kernels = calloc((size_t)selection->all_count + 1, sizeof(const opreg_kernel_info *));
    if (!selection->kernels)
        return cli_fail("out of memory");
    selection->count = 0;
    bool left_out_yardstick = false;
    for (int64_t i = 0; i < selection->all_count; i++) {
        const opreg_kernel_info *kernel = &selection->all[i];
        if (!is_on(kernel, selection->device) || (dtype && kernel->dtype != dtype) ||
            (format && strcmp(kernel->format, format) != 0) ||
            (pattern && fnmatch(pattern, kernel->op, 0) != 0) ||
            (provider && strcmp(kernel->provider, provider) != 0))
            continue;
        if (provider || with_yardstick || strcmp(kernel->provider, selection->against) != 0)
            selection->kernels[selection->count++] = kernel;
        else
            left_out_yardstick = true;
    }
    left_out_yardstick = left_out_yardstick && selection->count == 0;
    if (!plugin)
        cli_note_failed_plugins(selection->ctx);
    else if (keep_plugins(selection, plugin) != EXIT_DONE)
        return EXIT_FAILED;
    return selection->count > 0 ? EXIT_DONE : refuse_empty(arguments, selection, left_out_yardstick);
}

void cli_selection_free(cli_selection *selection) {
    free(selection->kernels);
    free(selection->all);
    if (selection->ctx)
        opreg_context_destroy(selection->ctx);
    if (selection->yardstick)
        opreg_context_destroy(selection->yardstick);
}

bool cli_can_compare(const cli_selection *selection, const opreg_kernel_info *kernel, check_text *reason) {
    if (!kernel->available) {
        check_append(reason, "no plugin declares this operation, or its device cannot be used");
        return false;
    }
    if (strcmp(kernel->format, "dense") != 0 && !check_knows_format(kernel->format)) {
        check_append(reason, "check cannot make a matrix in the format %s", kernel->format);
        return false;
    }
    for (int64_t i = 0; i < selection->all_count; i++) {
        const opreg_kernel_info *other = &selection->all[i];
        if (other->dtype == kernel->dtype && strcmp(other->op, kernel->op) == 0 && is_on(other, "cpu") &&
            strcmp(other->format, kernel->format) == 0 && strcmp(other->provider, selection->against) == 0)
            return true;
    }
    check_append(reason, "%s has no kernel to compare with; --against names another provider",
                 selection->against);
    return false;
}

void cli_show_progress(const opreg_kernel_info *kernel, int64_t done, int64_t count) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    fflush(stdout);
    fputs("\r\033[K", stderr);
    if (kernel)
        fprintf(stderr, "[%" PRId64 "/%" PRId64 "] %.40s %s", done + 1, count, kernel->op,
                opreg_dtype_name(kernel->dtype));
}
