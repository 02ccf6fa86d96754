// Writes a project's files into a folder, and takes them away again if one fails.
#include "project.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// A file or a folder that this run made, and the one before it.
typedef struct made {
    const char *path;
    const struct made *earlier;
} made;

static int note(new_project *project, const char *path, const made **last) {
    const made *next = opr_arena_copy(&project->arena, &(made){path, *last}, 1, sizeof *next);
    if (next)
        *last = next;
    else
        (void)remove(path);
    return next ? 0 : ENOMEM;
}

static const char *make_folders(new_project *project, const char *folder, const made **last) {
    for (const char *end = folder; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        const char *path = new_text(project, "%.*s", (int)(end - folder), folder);
        struct stat status;
        int cause;
        if (stat(path, &status) == 0)
            cause = S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
        else
            cause = mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 ? note(project, path, last) : errno;
        if (cause)
            return new_text(project, "cannot make the folder %s: %s", path, strerror(cause));
    }
    return NULL;
}

static const char *make_file(new_project *project, const char *path, const char *text, const made **last) {
    FILE *stream = fopen(path, "wxe");
    int cause = stream ? note(project, path, last) : errno;
    if (!cause && fputs(text, stream) == EOF)
        cause = errno;
    if (stream && fclose(stream) != 0 && !cause)
        cause = errno;
    return cause ? new_text(project, "cannot write %s: %s", path, strerror(cause)) : NULL;
}

const char *new_write(new_project *project, const char *folder) {
    const char *paths[NEW_MOST_FILES], *taken = "";
    const int count = project->file_count;
    for (int i = 0; i < count; i++) {
        struct stat status;
        paths[i] = new_text(project, "%s/%s", folder, project->files[i].name);
        if (lstat(paths[i], &status) == 0)
            taken = new_text(project, "%s%s%s", taken, *taken ? ", " : "", project->files[i].name);
    }
    if (*taken)
        return new_text(project, "%s has %s already, so nothing was written; name another folder with --dir",
                        folder, taken);
    const made *last = NULL;
    const char *problem = make_folders(project, folder, &last);
    for (int i = 0; i < count && !problem; i++)
        problem = make_file(project, paths[i], project->files[i].text, &last);
    for (; problem && last; last = last->earlier)
        (void)remove(last->path);
    return problem;
}
