// Opens a plugin's library or manifest, unless a stranger could have put its contents there.
#include "base/shell.h"
#include "registry/plugins/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

opreg_status opr_access_refuse(opreg_plugin *plugin, const char *path, int error) {
    char target[PATH_MAX] = "";
    if ((error == ENOENT || error == ELOOP) && readlink(path, target, sizeof target - 1) > 0) {
        opr_plugin_advise(plugin, "restore that file, or run: rm %s", opr_shell_word(&plugin->arena, path));
        return opr_fail(OPREG_BAD_FILE, "it is a link to %s, which %s", target,
                        error == ELOOP ? "leads round in a circle" : "does not exist");
    }
    struct stat about;
    if (error == EACCES && stat(path, &about) == 0)
        opr_plugin_advise(plugin, "run: chmod a+r%s %s", S_ISDIR(about.st_mode) ? "x" : "",
                          opr_shell_word(&plugin->arena, path));
    else if (error == EACCES)
        opr_plugin_advise(plugin, "let this user enter each folder on its path, with chmod a+x");
    else
        opr_plugin_advise(plugin, "%s",
                          error == ENOENT || error == ENOTDIR
                              ? "correct the path, or take it out of OPREG_PLUGIN_PATH or plugin_paths"
                              : "put that right, and start the program again");
    return opr_fail(OPREG_BAD_FILE, "cannot read %s: %s", path, strerror(error));
}

/// `owner` is that of the folder's entry at `path`. The sticky bit keeps strangers from replacing a file, but
/// not from adding one.
static opreg_status check_folder(opreg_plugin *plugin, const char *path, uid_t owner) {
    char folder[PATH_MAX];
    struct stat about;
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s", slash > path ? (int)(slash - path) : 1, path);
    if (stat(folder, &about) != 0 || !(about.st_mode & S_IWOTH))
        return OPREG_OK;
    bool sticky = about.st_mode & S_ISVTX;
    if (sticky && (owner == 0 || owner == geteuid() || owner == about.st_uid))
        return OPREG_OK;
    if (sticky) {
        opr_plugin_advise(plugin, "if you trust it, copy it to a folder of your own");
        return opr_fail(OPREG_BAD_FILE, "it belongs to the user %u, and any user may add files to its folder",
                        (unsigned)owner);
    }
    opr_plugin_advise(plugin, "run: chmod o-w %s", opr_shell_word(&plugin->arena, folder));
    return opr_fail(OPREG_BAD_FILE, "any user may write to the folder %s, and so replace it", folder);
}

static opreg_status check_writers(opreg_plugin *plugin, const char *path, const struct stat *file) {
    if (file->st_mode & S_IWOTH) {
        opr_plugin_advise(plugin, "run: chmod o-w %s", opr_shell_word(&plugin->arena, path));
        return opr_fail(OPREG_BAD_FILE, "any user may write to it");
    }
    struct stat link;
    char target[PATH_MAX];
    if (lstat(path, &link) != 0 || !S_ISLNK(link.st_mode))
        return check_folder(plugin, path, file->st_uid);
    OPREG_TRY(check_folder(plugin, path, link.st_uid));
    return realpath(path, target) ? check_folder(plugin, target, file->st_uid) : OPREG_OK;
}

opreg_status opr_access_open(opreg_plugin *plugin, const char *path, int *file, int64_t *size) {
    struct stat about = {0};
    opreg_status status;
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*file < 0 || fstat(*file, &about) != 0) {
        status = opr_access_refuse(plugin, path, errno);
    } else if (!S_ISREG(about.st_mode)) {
        opr_plugin_advise(plugin, "rename or remove it");
        status = opr_fail(OPREG_BAD_FILE, "it is not a file, but %s",
                          S_ISDIR(about.st_mode) ? "a folder" : "a pipe or a device");
    } else {
        status = check_writers(plugin, path, &about);
    }
    if (status != OPREG_OK && *file >= 0)
        close(*file);
    *size = about.st_size;
    return status;
}
