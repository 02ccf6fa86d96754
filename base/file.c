// Reads text files whole, and writes files by rename so that a failure leaves the old one.
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEXT_LIMIT = 16 << 20, NAME_TRIES = 100 };

static const char *read_all(int file, char **text, size_t *length) {
    for (size_t room = 0;;) {
        if (*length == room) {
            if (room > TEXT_LIMIT)
                return "it is larger than 16 MiB";
            room = room < TEXT_LIMIT ? (room ? 4 * room : 1024) : room + 1;
            char *grown = realloc(*text, room + 1);
            if (!grown)
                return strerror(ENOMEM);
            *text = grown;
        }
        ssize_t got = read(file, *text + *length, room - *length);
        if (got < 0 && errno != EINTR)
            return strerror(errno);
        *length += got > 0 ? (size_t)got : 0;
        (*text)[*length] = '\0';
        if (got == 0)
            return NULL;
    }
}

static const char *take_as_utf8(char *text, size_t length) {
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return "it is saved as UTF-16; save it as UTF-8";
    if (strlen(text) != length)
        return "it holds a NUL byte, so it is binary or UTF-16; save it as UTF-8";
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, length - 2);
    return NULL;
}

const char *opr_read_text(const char *path, char **text) {
    *text = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return strerror(errno);
    size_t length = 0;
    const char *reason = read_all(file, text, &length);
    close(file);
    if (!reason && *text)
        reason = take_as_utf8(*text, length);
    if (reason) {
        free(*text);
        *text = NULL;
    }
    return reason;
}

void opr_output_abandon(opr_output *output) {
    if (output->stream)
        (void)fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (opr_output){0};
}

static int give_up(opr_output *output) {
    int cause = errno;
    opr_output_abandon(output);
    return cause ? cause : EIO;
}

/// Creates a file in the folder of `output->path`. mkstemp would ignore the user's umask.
static int create_temporary(opr_output *output) {
    static atomic_uint serial;
    const char *slash = strrchr(output->path, '/');
    int folder = slash ? (int)(slash + 1 - output->path) : 0;
    for (int attempt = 0; attempt < NAME_TRIES; attempt++) {
        char *name;
        if (asprintf(&name, "%.*s.opreg-%ld-%u.tmp", folder, output->path, (long)getpid(), serial++) < 0)
            return -1;
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), cause = errno;
        if (file >= 0) {
            output->temporary = name;
            return file;
        }
        free(name);
        errno = cause;
        if (cause != EEXIST)
            break;
    }
    return -1;
}

int opr_output_open(opr_output *output, const char *path) {
    *output = (opr_output){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        output->stream = fopen(path, "wbe");
        return output->stream ? 0 : give_up(output);
    }
    if (exists && access(path, W_OK) != 0)
        return give_up(output);
    // Follow links, so that the file is replaced and not the link.
    output->path = exists ? realpath(path, NULL) : strdup(path);
    int file = output->path ? create_temporary(output) : -1;
    if (file < 0)
        return give_up(output);
    if (exists)
        (void)fchmod(file, old.st_mode & 0777); // Some file systems have no modes.
    output->stream = fdopen(file, "wb");
    if (output->stream)
        return 0;
    close(file);
    return give_up(output);
}

int opr_output_finish(opr_output *output) {
    FILE *stream = output->stream;
    if (!stream)
        return 0;
    if (fflush(stream) != 0 || ferror(stream) || (output->temporary && fsync(fileno(stream)) != 0))
        return give_up(output);
    output->stream = NULL;
    return fclose(stream) == 0 ? 0 : give_up(output);
}

int opr_output_commit(opr_output *output) {
    int cause = opr_output_finish(output);
    if (cause)
        return cause;
    if (output->temporary && rename(output->temporary, output->path) != 0)
        return give_up(output);
    free(output->temporary);
    free(output->path);
    *output = (opr_output){0};
    return 0;
}
