// Opens one of the CUDA toolkit's libraries, such as NVRTC or cuBLAS.
#ifndef OPREG_KIT_CUDA_LIBRARY_H
#define OPREG_KIT_CUDA_LIBRARY_H

#include <opreg/kit/library.h>

#include <stdlib.h>
#include <sys/auxv.h>

/// Opens lib<name>.so.<major> by the loader's search, else in $CUDA_HOME or the toolkit's usual folder. It
/// then tries the major version before, which a driver serves too.
static inline opreg_status opreg_open_cuda_library(const char *name, int major, const opreg_symbol *symbols,
                                                   int64_t count, opreg_reason *reason) {
    enum { VERSIONS = 2, PLACES = 3, LONGEST_PATH = 1024 };
    const char *home = getauxval(AT_SECURE) ? NULL : getenv("CUDA_HOME");
    const char *roots[PLACES] = {"", home && *home == '/' ? home : NULL, "/usr/local/cuda"};
    char texts[VERSIONS * PLACES][LONGEST_PATH];
    const char *paths[VERSIONS * PLACES + 1] = {NULL};
    for (int i = 0, made = 0; i < VERSIONS * PLACES; i++) {
        const char *root = roots[i % PLACES];
        if (root && snprintf(texts[i], LONGEST_PATH, "%s%slib%s.so.%d", root, *root ? "/lib64/" : "", name,
                             major - i / PLACES) < LONGEST_PATH)
            paths[made++] = texts[i];
    }
    return opreg_open_library(paths, symbols, count, reason);
}

#endif
