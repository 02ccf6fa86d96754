// Puts the context on a backend: a real one, or one whose driver is a stand-in.
#ifndef TESTS_BACKENDS_FIXTURES_H
#define TESTS_BACKENDS_FIXTURES_H

#include "devices/fixtures.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>

enum { CUDA, HIP, OPENCL, PLAIN, BACKENDS };
static const char *const backend_names[] = {"cuda", "hip", "opencl", "plain"};

/// A plugin asks for a library by name, and gets one of that name that is loaded.
static inline void load_standins(void) {
    glob_t found = {0};
    glob(TEST_PLUGIN_DIR "/../standins/lib/lib*.so.*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        ck_assert_ptr_nonnull(dlopen(found.gl_pathv[i], RTLD_NOW));
    globfree(&found);
    // For the program that runs hiprtc.
    setenv("LD_LIBRARY_PATH", TEST_PLUGIN_DIR "/../standins/lib", 1);
}

/// Returns false, and says why, where the backend cannot be had here. No program is read from disk.
static inline bool use_backend(int backend) {
    load_standins();
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    const opreg_options options = {.struct_size = sizeof options,
                                   .settings = TEST_SOURCE_DIR "/backends/uncached.json"};
    assert_ok(opreg_registry_create(&options, &registry));
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("plain")));
    assert_ok(opreg_context_create(registry, &ctx));
    const opreg_status status = opreg_context_set_device(ctx, backend_names[backend]);
    if (status != OPREG_NOT_COMPILED && status != OPREG_UNAVAILABLE) {
        assert_ok(status);
        return true;
    }
    printf("SKIPPED %s: %s\n", tcase_name(), opreg_last_error());
    return false;
}

#endif
