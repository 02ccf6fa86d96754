// How the plugin talks to opreg-hiprtc, and where both find HIP.
//
// The program's one argument is an architecture. It reads a source from stdin, writes the log to stdout and
// stderr, and writes the code object, if all went well, to the descriptor HIP_IMAGE_FILE. All are plain
// files.
#ifndef OPREG_PLUGIN_HIP_HELPER_H
#define OPREG_PLUGIN_HIP_HELPER_H

#include <opreg/kit/library.h>

#include <hip/hip_version.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HIP_IMAGE_FILE = 3 };
enum { HIP_EXIT_FAILED = 1, HIP_EXIT_UNAVAILABLE = 2 };

/// HIP's structs change with its major version, so no other will do.
#define HIP_LIBRARY(name) "lib" name ".so." OPREG_QUOTE(HIP_VERSION_MAJOR)
#define HIP_PATHS(name) HIP_LIBRARY(name), "/opt/rocm/lib/" HIP_LIBRARY(name)

/// The whole of a file and a zero, for the caller to free; or NULL.
static inline char *hip_read_file(int file, int64_t *bytes) {
    struct stat about;
    char *text = fstat(file, &about) == 0 ? calloc((size_t)about.st_size + 1, 1) : NULL;
    if (text && (*bytes = pread(file, text, (size_t)about.st_size, 0)) == about.st_size)
        return text;
    free(text);
    return NULL;
}

#endif
