// What the fuzz targets share. Each is one file, and run.py runs them.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <opreg/opreg.h>

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/// A finding, unless the condition holds.
#define insist(condition)                                                                                    \
    ((condition) ? (void)0                                                                                   \
                 : ((void)fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/// The input with a zero after it, which the caller frees.
static inline char *text_of(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    insist(text);
    return size ? memcpy(text, data, size) : text;
}

/// The path of a file in memory that holds the input, until the next call.
static inline const char *file_of(const uint8_t *data, size_t size) {
    static char path[32];
    static int file;
    if (!file) {
        file = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    insist(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

#endif
