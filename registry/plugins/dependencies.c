// Finds the libraries that come with a plugin as the dynamic linker will, and checks that they are whole.
//
// The system's own folders are left to its package manager, so a plugin with no run path costs nothing here.
#include "registry/plugins/loader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/// Bounds the work, and ends circles.
enum { MOST_LIBRARIES = 64 };

typedef struct library {
    const char *path;
    const opr_elf *elf;
    const struct library *user; ///< The one that needs it, or NULL for the plugin.
} library;

typedef struct walk {
    opreg_plugin *plugin;
    const char *seen[MOST_LIBRARIES];
    int count;
    opr_arena arena;
} walk;

static opreg_status check_needs(walk *state, const library *user);

/// OPREG_NOT_FOUND where the linker would look further, as it does past a library of another machine.
static opreg_status check_file(walk *state, const library *user, const char *path) {
    struct stat about;
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return OPREG_NOT_FOUND;
    opr_elf elf = {0};
    opreg_status status = fstat(file, &about) == 0 && S_ISREG(about.st_mode)
                              ? opr_elf_open(file, about.st_size, &elf)
                              : OPREG_INCOMPATIBLE;
    close(file);
    if (status == OPREG_OK) {
        status = check_needs(state, &(library){path, &elf, user});
    } else if (status == OPREG_INCOMPATIBLE) {
        status = OPREG_NOT_FOUND;
    } else {
        opr_error_prepend("it needs %s, which cannot be loaded: ", path);
        opr_plugin_advise(state->plugin, "copy, install or build that library again");
    }
    opr_elf_close(&elf);
    return status;
}

/// The path of `name` in the folder whose text is the first `length` bytes of `folder`.
static const char *path_in(walk *state, const library *owner, const char *folder, int length,
                           const char *name) {
    int token = strncmp(folder, "$ORIGIN", 7) == 0 ? 7 : strncmp(folder, "${ORIGIN}", 9) == 0 ? 9 : 0;
    const char *slash = strrchr(owner->path, '/');
    int origin = token && slash ? (int)(slash - owner->path) : 0;
    return opr_arena_format(&state->arena, "%.*s%.*s%s%s", origin, owner->path, length - token,
                            folder + token, length ? "/" : "", name);
}

/// `folders` are separated by colons, and are those of `owner`.
static opreg_status check_in(walk *state, const library *user, const library *owner, const char *folders,
                             const char *name) {
    opreg_status status = OPREG_NOT_FOUND;
    while (status == OPREG_NOT_FOUND && folders && *folders) {
        int length = (int)strcspn(folders, ":");
        status = check_file(state, user, path_in(state, owner, folders, length, name));
        folders += length + (folders[length] == ':');
    }
    return status;
}

/// In the order of ld.so(8).
static opreg_status check_need(walk *state, const library *user, const char *name) {
    if (strchr(name, '/'))
        return check_file(state, user, name);
    const char *run_path = opr_elf_text(user->elf, DT_RUNPATH, 0);
    opreg_status status = OPREG_NOT_FOUND;
    for (const library *owner = user; !run_path && owner && status == OPREG_NOT_FOUND; owner = owner->user)
        if (!opr_elf_text(owner->elf, DT_RUNPATH, 0))
            status = check_in(state, user, owner, opr_elf_text(owner->elf, DT_RPATH, 0), name);
    if (status == OPREG_NOT_FOUND)
        status = check_in(state, user, user, secure_getenv("LD_LIBRARY_PATH"), name);
    return status == OPREG_NOT_FOUND ? check_in(state, user, user, run_path, name) : status;
}

/// Whether this is the first time that the walk meets the name.
static bool is_new(walk *state, const char *name) {
    for (int i = 0; i < state->count; i++)
        if (strcmp(state->seen[i], name) == 0)
            return false;
    if (state->count == MOST_LIBRARIES || !(state->seen[state->count] = opr_arena_text(&state->arena, name)))
        return false;
    state->count++;
    return true;
}

/// The linker uses a library that the process has already, and opens no file for it.
static bool is_loaded(const char *name) {
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle != NULL;
}

static opreg_status check_needs(walk *state, const library *user) {
    const char *name;
    for (int64_t i = 0; (name = opr_elf_text(user->elf, DT_NEEDED, i)); i++) {
        opreg_status status = is_new(state, name) ? check_need(state, user, name) : OPREG_OK;
        if (status != OPREG_OK && status != OPREG_NOT_FOUND && !is_loaded(name))
            return status;
    }
    return OPREG_OK;
}

opreg_status opr_dependencies_check(opreg_plugin *plugin, const opr_elf *elf) {
    walk state = {.plugin = plugin};
    opreg_status status = check_needs(&state, &(library){plugin->path, elf, NULL});
    opr_arena_free(&state.arena);
    return status;
}
