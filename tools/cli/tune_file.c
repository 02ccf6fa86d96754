// Finds the settings file, and replaces it without losing what the user or another `opreg tune` wrote.
#include "tune.h"

#include "base/file.h"
#include "base/memstream.h"
#include "base/places.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

#ifdef OPREG_CJSON
static const bool can_save = true;
#else
static const bool can_save = false;
#define tune_rewrite(text, contest, out) ((void)(contest), false)
#endif

static const char byte_order_mark[] = "\xef\xbb\xbf";

/// Where the registry looks, but whether or not the file is there. False where the user has no such place.
static bool name_file(char path[PATH_MAX]) {
    const char *named = secure_getenv("OPREG_CONFIG");
    return named && *named ? snprintf(path, PATH_MAX, "%s", named) < PATH_MAX : opr_usual_settings(path);
}

/// Unlike realpath, this also follows a link to a file that is yet to be made.
static void follow_links(char path[PATH_MAX]) {
    char link[PATH_MAX];
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        ssize_t length = readlink(path, link, sizeof link - 1);
        const char *slash = strrchr(path, '/');
        ptrdiff_t folder = length > 0 && *link != '/' && slash ? slash + 1 - path : 0;
        if (length <= 0 || folder + length >= PATH_MAX)
            return;
        memcpy(path + folder, link, (size_t)length);
        path[folder + length] = '\0';
    }
}

int tune_file_find(tune_file *file, bool will_save) {
    if (will_save && !can_save)
        return cli_fail("this opreg was built with OPREG_CJSON=OFF, and cannot read or save settings\n"
                        "  build it with cJSON, or only measure, with --dry-run");
    if (!name_file(file->path))
        return will_save ? cli_fail("there is no place for the settings; set OPREG_CONFIG, or HOME")
                         : EXIT_DONE;
    memcpy(file->target, file->path, sizeof file->target);
    follow_links(file->target);
    struct stat found;
    if (stat(file->path, &found) != 0)
        return errno != ENOENT || setenv("OPREG_CONFIG", "/dev/null", 1) == 0 ? EXIT_DONE
                                                                              : cli_fail("out of memory");
    if (will_save && !S_ISREG(found.st_mode))
        return cli_fail(
            "cannot save to %s: it is not a plain file; set OPREG_CONFIG to one, or give --dry-run",
            file->path);
    return EXIT_DONE;
}

static int refuse(const tune_file *file, const char *reason) {
    return cli_fail("cannot save to %s: %s", file->path, reason);
}

/// Makes the file's folder, and returns it locked; or -1 with errno. The file itself cannot hold the lock,
/// since it is replaced.
static int lock_folder(const tune_file *file) {
    char path[PATH_MAX];
    memcpy(path, file->target, sizeof path);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            return -1;
        *slash = '/';
    }
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX) == 0)
        return folder;
    int cause = errno;
    close(folder);
    errno = cause;
    return -1;
}

/// With NULL, only tries whether it could.
static int replace(const tune_file *file, const char *mark, const char *text) {
    opr_output output;
    int cause = opr_output_open(&output, file->target);
    if (!cause && text) {
        fprintf(output.stream, "%s%s", mark, text);
        cause = opr_output_commit(&output);
    }
    opr_output_abandon(&output);
    return cause ? refuse(file, strerror(cause)) : EXIT_DONE;
}

int tune_file_prepare(const tune_file *file) {
    int folder = lock_folder(file);
    if (folder < 0)
        return refuse(file, strerror(errno));
    int status = replace(file, "", access(file->target, F_OK) == 0 ? NULL : "{\n  \"version\": 1\n}\n");
    close(folder);
    return status;
}

/// The file may have changed since the command started.
static int check_file(const tune_file *file) {
    opreg_options options = {
        .struct_size = sizeof options, .flags = OPREG_NO_INSTALLED_PLUGINS, .settings = file->path};
    opreg_registry *registry;
    if (opreg_registry_create(&options, &registry) != OPREG_OK)
        return cli_fail("cannot save: %s", opreg_last_error());
    opreg_registry_destroy(registry);
    return EXIT_DONE;
}

static bool has_mark(const tune_file *file) {
    char start[sizeof byte_order_mark] = "";
    int opened = open(file->target, O_RDONLY | O_CLOEXEC);
    if (opened < 0)
        return false;
    bool found = read(opened, start, sizeof start - 1) > 0 && strcmp(start, byte_order_mark) == 0;
    close(opened);
    return found;
}

static int update(const tune_file *file, tune_contest *contest) {
    char *old;
    const char *reason = opr_read_text(file->target, &old);
    if (reason)
        return refuse(file, reason);
    opr_memstream out;
    const bool is_sound = opr_memstream_open(&out) && tune_rewrite(old, contest, out.file);
    char *made = opr_memstream_close(&out);
    int status = EXIT_DONE;
    if (!made)
        status = refuse(file, "out of memory");
    else if (!is_sound)
        status = refuse(file, "it is no longer valid JSON");
    else if (strcmp(made, old) != 0)
        status = replace(file, has_mark(file) ? byte_order_mark : "", made);
    contest->removed_rules =
        made && status == EXIT_DONE && contest->result == TUNE_DEFAULT && strcmp(made, old) != 0;
    free(made);
    free(old);
    return status;
}

int tune_file_save(const tune_file *file, tune_contest *contest) {
    int folder = lock_folder(file);
    if (folder < 0)
        return refuse(file, strerror(errno));
    int status = check_file(file) == EXIT_DONE ? update(file, contest) : EXIT_FAILED;
    close(folder);
    return status;
}
