// A stream that writes to memory. Unlike open_memstream's, it owns up to a write that it had no room for.
#ifndef OPREG_BASE_MEMSTREAM_H
#define OPREG_BASE_MEMSTREAM_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct opr_memstream {
    FILE *file;
    char *data; ///< After opr_memstream_close: `count` bytes and a zero, which the caller frees.
    size_t count, room;
} opr_memstream;

static inline ssize_t opr_memstream_append(void *stream, const char *bytes, size_t count) {
    opr_memstream *to = stream;
    if (to->count + count >= to->room) {
        const size_t room = 2 * (to->count + count) + 1;
        char *grown = realloc(to->data, room);
        if (!grown)
            return 0;
        to->data = grown;
        to->room = room;
    }
    memcpy(to->data + to->count, bytes, count);
    to->data[to->count += count] = '\0';
    return (ssize_t)count;
}

/// Gives `file`, which is NULL where memory ran out. The struct must not move until it is closed.
static inline FILE *opr_memstream_open(opr_memstream *stream) {
    *stream = (opr_memstream){0};
    return stream->file = fopencookie(stream, "w", (cookie_io_functions_t){.write = opr_memstream_append});
}

/// Gives `data`, which is NULL unless the stream was opened and holds all that was written.
static inline char *opr_memstream_close(opr_memstream *stream) {
    if (!stream->file)
        return NULL;
    const bool is_whole = fflush(stream->file) == 0 && !ferror(stream->file);
    (void)fclose(stream->file);
    stream->file = NULL;
    if (is_whole)
        return stream->data = stream->data ? stream->data : calloc(1, 1);
    free(stream->data);
    return stream->data = NULL;
}

#endif
