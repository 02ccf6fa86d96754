// Reads a file or a pipe once, as bytes or as lines, and unzips it if it is gzipped.
#include "source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/// The buffer holds the longest line. It is filled by chunks, so that a small file touches little of it.
enum { BUFFER_BYTES = 1 << 20, FIRST_CHUNK = 1 << 16 };

#ifdef OPREG_ZLIB
#include <zlib.h>

static const char still_gzipped[] = "it is gzipped twice; gunzip it once";

static void *open_file(const char *path) {
    return gzopen(path, "rbe");
}

static void close_file(void *file) {
    gzclose(file);
}

/// Reads up to a chunk, and less only at the end. Returns NULL, or the reason why not.
static const char *read_file(void *file, void *bytes, size_t count, size_t *got) {
    int result = gzread(file, bytes, (unsigned)count), cause = errno, code;
    *got = result > 0 ? (size_t)result : 0;
    gzerror(file, &code);
    if (code == Z_OK)
        return NULL;
    if (code == Z_ERRNO || code == Z_MEM_ERROR)
        return strerror(code == Z_ERRNO ? cause : ENOMEM);
    return code == Z_BUF_ERROR ? "the gzipped data is cut short" : "the gzipped data is damaged";
}
#else
static const char still_gzipped[] =
    "it is gzipped, and this opreg was built without zlib; gunzip it, or build with -DOPREG_ZLIB=ON";

static void *open_file(const char *path) {
    return fopen(path, "rbe");
}

static void close_file(void *file) {
    (void)fclose(file);
}

static const char *read_file(void *file, void *bytes, size_t count, size_t *got) {
    *got = fread(bytes, 1, count, file);
    return ferror(file) ? strerror(errno) : NULL;
}
#endif

static bool read_chunk(opr_source *source, char *bytes, size_t room, size_t *got, opr_problem *problem) {
    size_t count = room < source->chunk ? room : source->chunk;
    const char *reason = read_file(source->file, bytes, count, got);
    source->ended = *got < count;
    return !reason || opr_refuse(problem, "%s: %s", source->path, reason);
}

/// Moves what is left to the start of the buffer, and adds to it.
static bool refill(opr_source *source, opr_problem *problem) {
    size_t kept = (size_t)(source->end - source->next), got;
    source->next = memmove(source->buffer, source->next, kept);
    bool read = read_chunk(source, source->buffer + kept, BUFFER_BYTES - kept, &got, problem);
    source->end = source->buffer + kept + got;
    memset(source->end, 0, OPR_SOURCE_PADDING);
    source->fills++;
    return read;
}

bool opr_source_starts_with(const opr_source *source, const char *text) {
    return strncmp(source->next, text, strlen(text)) == 0;
}

static bool check_packing(const opr_source *source, opr_problem *problem) {
    static const char *const packings[][2] = {
        {"\x1f\x8b", still_gzipped},
        {"BZh", "it is packed with bzip2; unpack it first"},
        {"\3757zXZ", "it is packed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "it is packed with zstd; unpack it first"},
    };
    enum { TAR_MAGIC_AT = 257 };
    for (int64_t i = 0; i < OPREG_COUNT(packings); i++)
        if (opr_source_starts_with(source, packings[i][0]))
            return opr_refuse(problem, "%s: %s", source->path, packings[i][1]);
    if (source->end - source->next > TAR_MAGIC_AT && source->next[TAR_MAGIC_AT - 1] == '\0' &&
        strncmp(source->next + TAR_MAGIC_AT, "ustar", 5) == 0)
        return opr_refuse(problem, "%s: it is a tar archive; unpack it with 'tar xf' first", source->path);
    return source->next < source->end || opr_refuse(problem, "%s: the file is empty", source->path);
}

bool opr_source_open(opr_source *source, const char *path, opr_problem *problem) {
    *source = (opr_source){.path = path, .file = open_file(path), .chunk = FIRST_CHUNK};
    if (!source->file)
        return opr_refuse(problem, "%s: %s", path, strerror(errno));
    struct stat facts;
    source->stored_bytes = stat(path, &facts) == 0 ? facts.st_size : 0;
    source->buffer = source->next = source->end = malloc(BUFFER_BYTES + OPR_SOURCE_PADDING);
    if (!source->buffer)
        opr_source_refuse_memory(source, problem);
    else if (refill(source, problem) && check_packing(source, problem))
        return true;
    opr_source_close(source);
    return false;
}

void opr_source_close(opr_source *source) {
    close_file(source->file);
    free(source->buffer);
    *source = (opr_source){0};
}

bool opr_source_bytes(opr_source *source, void *bytes, size_t count, size_t *taken, opr_problem *problem) {
    size_t held = (size_t)(source->end - source->next), got;
    *taken = held < count ? held : count;
    memcpy(bytes, source->next, *taken);
    source->next += *taken;
    for (; *taken < count && !source->ended; *taken += got)
        if (!read_chunk(source, (char *)bytes + *taken, count - *taken, &got, problem))
            return false;
    return true;
}

bool opr_source_line(opr_source *source, char **line, opr_problem *problem) {
    char *stop = source->next + strcspn(source->next, "\r\n");
    while (!source->ended && source->end - stop < 2) { // After a CR, an LF may be still to come.
        if (source->end - source->next == BUFFER_BYTES)
            return opr_refuse(problem, "%s:%" PRId64 ": the line is longer than 1 MiB", source->path,
                              source->line + 1);
        if (!refill(source, problem))
            return false;
        stop = source->next + strcspn(source->next, "\r\n");
    }
    *line = source->next < source->end ? source->next : NULL;
    if (!*line)
        return true;
    source->line++;
    if (stop < source->end && !*stop)
        return opr_refuse(problem,
                          "%s:%" PRId64
                          ": the line holds a NUL byte, so the file is binary or UTF-16; save it as UTF-8",
                          source->path, source->line);
    source->next = stop + (*stop != '\0') + (stop[0] == '\r' && stop[1] == '\n');
    *stop = '\0';
    return true;
}
