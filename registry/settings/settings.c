// Gathers the settings from the API, the environment, the file and the defaults.
#include "registry/settings/settings.h"

#include "base/places.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// NULL where it is unset or empty, in a private registry, and in a set-uid program.
static const char *variable(const opr_settings *settings, const char *name) {
    const char *value = settings->uses_environment ? secure_getenv(name) : NULL;
    return value && *value ? value : NULL;
}

opreg_status opr_texts_add(opr_settings *settings, opr_texts *texts, const char *text) {
    opr_text *item = text ? opr_arena_copy(&settings->arena, &(opr_text){text, NULL}, 1, sizeof *item) : NULL;
    if (!item)
        return opr_no_memory();
    *(texts->last ? &texts->last->next : &texts->first) = item;
    texts->last = item;
    return OPREG_OK;
}

/// Adds the items of a variable. An empty item is passed over: it never means the working directory.
static opreg_status add_items(opr_settings *settings, opr_texts *texts, const char *name,
                              const char *separators) {
    for (const char *rest = variable(settings, name); rest && *rest;) {
        int length = (int)strcspn(rest, separators);
        if (length > 0)
            OPREG_TRY(
                opr_texts_add(settings, texts, opr_arena_format(&settings->arena, "%.*s", length, rest)));
        rest += length + (rest[length] != '\0');
    }
    return OPREG_OK;
}

static opreg_status read_file(opr_settings *settings, const char *named) {
    char usual[PATH_MAX];
    const char *path = named ? named : variable(settings, "OPREG_CONFIG");
    if (!path && settings->uses_environment && opr_usual_settings(usual) &&
        lstat(usual, &(struct stat){0}) == 0)
        path = usual;
    if (!path || strcmp(path, "/dev/null") == 0)
        return OPREG_OK;
    settings->file = opr_arena_text(&settings->arena, path);
    return settings->file ? opr_settings_read(settings) : opr_no_memory();
}

/// The count that `text` begins with, or 0.
static int32_t thread_count(const char *text, char **end) {
    long count = strtol(text, end, 10);
    return count >= 1 && count <= OPR_MOST_THREADS ? (int32_t)count : 0;
}

static opreg_status choose_threads(opr_settings *settings, int32_t given) {
    const char *ours = variable(settings, "OPREG_THREADS"), *openmp = variable(settings, "OMP_NUM_THREADS");
    char *end = NULL;
    if (given < 0 || given > OPR_MOST_THREADS)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the options ask for %d threads, and not from 1 to %d", given,
                        OPR_MOST_THREADS);
    if (given > 0) {
        settings->threads = given;
    } else if (ours) {
        settings->threads = thread_count(ours, &end);
        if (settings->threads == 0 || end[strspn(end, " \t\r\n")])
            return opr_fail(OPREG_INVALID_ARGUMENT,
                            "OPREG_THREADS is '%s', and not a whole number from 1 to %d", ours,
                            OPR_MOST_THREADS);
    }
    if (settings->threads == 0 && openmp)
        settings->threads = thread_count(openmp, &end);
    if (settings->threads == 0)
        settings->threads = opr_processor_count();
    settings->threads_text = opr_arena_format(&settings->arena, "%d", settings->threads);
    return settings->threads_text ? OPREG_OK : opr_no_memory();
}

static opreg_status choose_fallback(opr_settings *settings) {
    const char *text = variable(settings, "OPREG_FALLBACK");
    if (text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "OPREG_FALLBACK is '%s', and not 0 or 1", text);
    settings->fallback = text ? *text == '1' : settings->fallback;
    return OPREG_OK;
}

/// The path is made absolute, since the file is written late, and the program may change directory.
static opreg_status choose_trace(opr_settings *settings, const char *named) {
    const char *path = named ? named : variable(settings, "OPREG_TRACE");
    char here[PATH_MAX];
    if (!path)
        return OPREG_OK;
    settings->trace = *path != '/' && getcwd(here, sizeof here)
                          ? opr_arena_format(&settings->arena, "%s/%s", here, path)
                          : opr_arena_text(&settings->arena, path);
    return settings->trace ? OPREG_OK : opr_no_memory();
}

/// Writes the folder of the shared library that holds this code. False where a program has it linked in.
static bool library_folder(char folder[PATH_MAX]) {
    static const char here = 0;
    Dl_info info;
    struct link_map *map = NULL;
    if (!dladdr1(&here, &info, (void **)&map, RTLD_DL_LINKMAP) || !map || !*map->l_name)
        return false;
    // The loader's own record of the folder holds even if the name is relative and the program has moved on.
    return dlinfo(map, RTLD_DI_ORIGIN, folder) == 0;
}

static opreg_status add_default_paths(opr_settings *settings, uint32_t flags) {
    opr_texts *paths = &settings->default_paths;
    char path[PATH_MAX], real[PATH_MAX];
    if (settings->uses_environment && opr_usual_plugins(path))
        OPREG_TRY(opr_texts_add(settings, paths, opr_arena_text(&settings->arena, path)));
    if (!(flags & OPREG_NO_SYSTEM_PLUGINS)) {
        OPREG_TRY(opr_texts_add(settings, paths, "/usr/local/lib/opreg/plugins"));
        OPREG_TRY(opr_texts_add(settings, paths, "/usr/lib/opreg/plugins"));
    }
    if (!library_folder(path))
        return OPREG_OK;
    return opr_texts_add(
        settings, paths,
        opr_arena_format(&settings->arena, "%s/opreg/plugins", realpath(path, real) ? real : path));
}

opreg_status opr_settings_gather(opr_settings *settings, const opreg_options *options,
                                 bool uses_environment) {
    settings->uses_environment = uses_environment;
    settings->device_cache_bytes = -1;
    bool searches = !(options->flags & OPREG_NO_INSTALLED_PLUGINS);
    for (const char *const *path = options->plugin_paths; path && *path; path++)
        if (**path)
            OPREG_TRY(
                opr_texts_add(settings, &settings->named_paths, opr_arena_text(&settings->arena, *path)));
    opr_texts given = settings->named_paths;
    OPREG_TRY(add_items(settings, &settings->named_paths, "OPREG_PLUGIN_PATH", ":"));
    OPREG_TRY(read_file(settings, options->settings));
    if (!searches) {
        settings->named_paths = given;
        if (given.last)
            given.last->next = NULL;
    }
    OPREG_TRY(add_items(settings, &settings->disabled, "OPREG_DISABLE", ":, "));
    OPREG_TRY(choose_threads(settings, options->threads));
    OPREG_TRY(choose_fallback(settings));
    OPREG_TRY(choose_trace(settings, options->trace));
    return searches ? add_default_paths(settings, options->flags) : OPREG_OK;
}

const char *opr_settings_option(const opr_settings *settings, const char *plugin, const char *key) {
    char name[256];
    snprintf(name, sizeof name, "OPREG_%s_%s", plugin, key);
    for (char *letter = name; *letter; letter++) {
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
        else if (*letter == '-' || *letter == '.')
            *letter = '_';
    }
    const char *value = variable(settings, name);
    for (const opr_option *option = settings->options; !value && option; option = option->next)
        if (strcmp(option->plugin, plugin) == 0 && strcmp(option->key, key) == 0)
            value = option->value;
    return value;
}

bool opr_settings_disable(const opr_settings *settings, const char *plugin) {
    for (const opr_text *item = settings->disabled.first; item; item = item->next)
        if (strcmp(item->text, plugin) == 0)
            return true;
    return false;
}
