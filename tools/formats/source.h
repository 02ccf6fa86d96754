// Reads a file or a pipe once, as bytes or as lines, and unzips it if it is gzipped.
#ifndef OPREG_FORMATS_SOURCE_H
#define OPREG_FORMATS_SOURCE_H

#include "tools/formats/problem.h"

/// The NULs that follow `end`.
enum { OPR_SOURCE_PADDING = 8 };

typedef struct opr_source {
    const char *path;
    void *file;
    char *buffer;
    char *next, *end;     ///< The bytes that are read and not yet taken: once opened, the start of the file.
    bool ended;           ///< No bytes follow `end`.
    int64_t line;         ///< The number of the last line taken.
    int64_t stored_bytes; ///< The size of the file, gzipped or not; 0 for a pipe.
    size_t chunk;         ///< How much to read at once. The user may raise it.
    int64_t fills;        ///< How often bytes were added to the buffer.
} opr_source;

// Problems name the file.

static inline bool opr_source_refuse_memory(const opr_source *source, opr_problem *problem) {
    problem->is_of_memory = true;
    return opr_refuse(problem, "%s: out of memory", source->path);
}

/// `path` must last as long as the source. After a failure there is nothing to close.
OPREG_EXTERN bool opr_source_open(opr_source *source, const char *path, opr_problem *problem);
OPREG_EXTERN void opr_source_close(opr_source *source);

/// Whether the bytes that come next are those of `text`.
OPREG_EXTERN bool opr_source_starts_with(const opr_source *source, const char *text);

/// Takes `count` bytes. `taken` is less only at the end of the file.
OPREG_EXTERN bool opr_source_bytes(opr_source *source, void *bytes, size_t count, size_t *taken,
                                   opr_problem *problem);

/// Takes a line, less its LF, CRLF or CR, or gives NULL at the end. It lasts until the next is taken.
OPREG_EXTERN bool opr_source_line(opr_source *source, char **line, opr_problem *problem);

#endif
