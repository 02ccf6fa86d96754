// Copies a struct that begins with `struct_size`, as an earlier or a later release might have it.
#ifndef RESIZE_H
#define RESIZE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/// `how` is "shorter", "longer", or anything else for `size`. The copy ends at a page that cannot be read.
static inline void *resize(const char *how, const void *object, size_t size, size_t shortest) {
    enum { HALF = 1 << 16, LATER = 64 };
    const uint32_t wanted = (uint32_t)(!how                          ? size
                                       : strcmp(how, "shorter") == 0 ? shortest
                                       : strcmp(how, "longer") == 0  ? size + LATER
                                                                     : size);
    char *pages = mmap(NULL, 2 * HALF, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + HALF, HALF, PROT_NONE) != 0)
        abort();
    // What a later release adds is zero, as a plugin that does not use it would leave it.
    char *copy = memcpy(pages + HALF - wanted, object, wanted < size ? wanted : size);
    return memcpy(copy, &wanted, sizeof wanted);
}

#endif
