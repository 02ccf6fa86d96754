// Loads modules, which are shared libraries, and queues their kernels.
#include "standin.h"

#include <dlfcn.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ARG_BYTES = 4096, ARG_ALIGNMENT = 16 };

/// A module, or one of its functions. Each serves the device that loaded it.
typedef struct loaded {
    void *address;
    int device;
    struct loaded *next; ///< A module's functions.
} loaded;

static loaded *make_loaded(void *address, loaded *next) {
    loaded *made = malloc(sizeof *made);
    if (!made)
        abort();
    *made = (loaded){address, standin_current, next};
    return made;
}

static void *open_image(const standin_image *image) {
    char path[] = P_tmpdir "/standin-XXXXXX";
    int file = mkstemp(path);
    void *library = file >= 0 && write(file, image + 1, image->bytes) == (ssize_t)image->bytes
                        ? dlopen(path, RTLD_NOW)
                        : NULL;
    unlink(path);
    close(file);
    return library;
}

int standin_module_load(void **module, const void *image, const char *magic, const char *tuned) {
    int error = standin_enter();
    if (error)
        return standin_leave(error);
    const bool is_tuned = strncmp(image, magic, strlen(magic)) == 0;
    if (is_tuned && standin_setting("STANDIN_NO_IMAGE", 0))
        return standin_leave(STANDIN_NO_BINARY);
    void *library = is_tuned                            ? dlopen(tuned, RTLD_NOW)
                    : strcmp(image, STANDIN_MAGIC) == 0 ? open_image(image)
                                                        : NULL;
    if (!library)
        return standin_leave(STANDIN_INVALID_IMAGE);
    *module = make_loaded(library, NULL);
    standin_objects[standin_current]++;
    return standin_leave(0);
}

int standin_module_unload(void *module) {
    int error = standin_enter();
    loaded *each = module;
    if (each->device != standin_current)
        abort();
    standin_objects[standin_current]--;
    dlclose(each->address);
    for (loaded *next; each; each = next) {
        next = each->next;
        free(each);
    }
    return standin_leave(error);
}

int standin_module_find(void **function, void *module, const char *name) {
    char symbol[256];
    (void)snprintf(symbol, sizeof symbol, "standin_%s", name);
    int error = standin_enter();
    loaded *owner = module;
    if (error || owner->device != standin_current)
        return standin_leave(error ? error : STANDIN_INVALID_HANDLE);
    void *kernel = dlsym(owner->address, symbol);
    if (kernel)
        *function = owner->next = make_loaded(kernel, owner->next);
    return standin_leave(kernel ? 0 : STANDIN_NOT_FOUND);
}

typedef struct launch {
    const standin_kernel *kernel;
    standin_sizes grid, block;
    int warp;
    int offsets[STANDIN_MOST_ARGS];
    alignas(ARG_ALIGNMENT) char values[MOST_ARG_BYTES];
} launch;

static bool run_launch(void *arguments) {
    launch *it = arguments;
    void *args[STANDIN_MOST_ARGS];
    for (int i = 0; i < it->kernel->arg_count; i++)
        args[i] = it->values + it->offsets[i];
    return !standin_setting("STANDIN_LOSE", 0) &&
           standin_run(it->kernel, it->grid, it->block, it->warp, args);
}

static int queue_launch(launch *it, void *stream, void **args) {
    const standin_kernel *kernel = it->kernel;
    const int64_t items = (int64_t)it->block.x * it->block.y * it->block.z;
    if (items < 1 || items > (kernel->largest_block ? kernel->largest_block : STANDIN_LARGEST_BLOCK) ||
        !it->grid.x || it->grid.x > INT32_MAX || !it->grid.y || !it->grid.z)
        return STANDIN_INVALID_VALUE;
    for (int i = 0, used = 0; i < kernel->arg_count; i++) {
        if (used + kernel->arg_bytes[i] > MOST_ARG_BYTES)
            return STANDIN_INVALID_VALUE;
        memcpy(it->values + used, args[i], (size_t)kernel->arg_bytes[i]);
        it->offsets[i] = used;
        used += (kernel->arg_bytes[i] + ARG_ALIGNMENT - 1) / ARG_ALIGNMENT * ARG_ALIGNMENT;
    }
    return standin_queue(stream, run_launch, it, sizeof *it);
}

int standin_launch(void *function, standin_sizes grid, standin_sizes block, int warp, void *stream,
                   void **args) {
    int error = standin_enter();
    const loaded *found = function;
    if (!error && found->device != standin_current)
        error = STANDIN_INVALID_HANDLE;
    return standin_leave(
        error ? error : queue_launch(&(launch){found->address, grid, block, warp, {0}, {0}}, stream, args));
}
