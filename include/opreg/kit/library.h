// Opens a vendor's library when it is first wanted, so that a plugin loads where that is not installed.
#ifndef OPREG_KIT_LIBRARY_H
#define OPREG_KIT_LIBRARY_H

#include <opreg/device.h>

#include <dlfcn.h>

/// A function's name, and the pointer that is to have its address.
typedef struct opreg_symbol {
    const char *name;
    void *pointer;
} opreg_symbol;

/// Quotes after expanding macros, with which vendors' headers give functions their versions.
#define OPREG_QUOTE(words) OPREG_QUOTE_AS_IS(words)
#define OPREG_QUOTE_AS_IS(words) #words
// clang-format off
#define OPREG_SYMBOL(function, pointer) {OPREG_QUOTE(function), (pointer)}
// clang-format on

/// Opens, for good, the first that it can of `paths`, which NULL ends. Fails with OPREG_UNAVAILABLE and the
/// first one's reason, or if a function is missing.
static inline opreg_status opreg_open_library(const char *const *paths, const opreg_symbol *symbols,
                                              int64_t count, opreg_reason *reason) {
    void *library = NULL;
    for (const char *const *path = paths; *path && !library; path++)
        if (!(library = dlopen(*path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) && path == paths)
            opreg_because(reason, OPREG_UNAVAILABLE, "%s", dlerror());
    for (int64_t i = 0; library && i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return opreg_because(reason, OPREG_UNAVAILABLE, "%s has no %s; it may be too old", paths[0],
                                 symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return library ? OPREG_OK : OPREG_UNAVAILABLE;
}

#endif
