// The flawed device's compiler, which is `cc`. A binary is the source.
#include "flawed.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 16 };

typedef struct program {
    void (*entry)(void *const *arguments, int64_t group, int64_t groups);
    int64_t bytes;
    char source[];
} program;

/// The library's file stays open, since the loader knows a library by its path.
static opreg_status load(void *device, const void *source, int64_t bytes, const char *entry, void **made) {
    (void)device;
    const int text = memfd_create("source", 0), library = memfd_create("library", 0);
    char command[256];
    (void)snprintf(command, sizeof command,
                   "cc -std=c11 -shared -fPIC -x c - -lm -o /proc/self/fd/%d </proc/self/fd/%d", library,
                   text);
    pid_t child;
    int status = -1;
    if (write(text, source, (size_t)bytes) == bytes &&
        posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ) == 0)
        waitpid(child, &status, 0);
    close(text);
    (void)snprintf(command, sizeof command, "/proc/self/fd/%d", library);
    void *opened = status == 0 ? dlopen(command, RTLD_NOW) : NULL,
         *symbol = opened ? dlsym(opened, entry) : NULL;
    program *it = symbol ? malloc(sizeof *it + (size_t)bytes) : NULL;
    if (!it)
        return OPREG_COMPILE_FAILED;
    memcpy(&it->entry, &symbol, sizeof symbol);
    memcpy(it->source, source, (size_t)bytes);
    it->bytes = bytes;
    *made = it;
    return OPREG_OK;
}

static opreg_status compile(void *device, const char *source, const char *entry, void **made,
                            opreg_sink *log) {
    static const char complaint[] = "cc did not like it";
    flawed_enter("compiler.compile");
    opreg_status status = flawed_has("no-compiler")
                              ? OPREG_COMPILE_FAILED
                              : load(device, source, (int64_t)strlen(source), entry, made);
    if (status != OPREG_OK && !flawed_has("no-log"))
        log->write(log, complaint, sizeof complaint - 1);
    return flawed_has("hides-errors") ? OPREG_OK : status;
}

static opreg_status launch(void *device, void *stream, void *made, const opreg_launch *sizes,
                           opreg_reason *reason) {
    (void)device, (void)reason;
    void *arguments[MOST_ARGUMENTS];
    for (int32_t i = 0; i < sizes->arg_count; i++)
        arguments[i] = sizes->args[i].value ? (void *)sizes->args[i].value : sizes->args[i].memory;
    flawed_drain(stream);
    const int64_t groups = flawed_has("one-group") ? 1 : sizes->grid[0] + flawed_has("extra-group");
    for (int64_t group = 0; group < groups; group++)
        ((program *)made)->entry(arguments, group, sizes->grid[0]);
    return OPREG_OK;
}

static void destroy(void *device, void *made) {
    (void)device;
    free(made);
}

static const char *identity(void *device) {
    (void)device;
    return "flawed";
}

static opreg_status save(void *device, void *made, opreg_sink *binary) {
    (void)device;
    const program *it = made;
    binary->write(binary, it->source, flawed_has("saves-nothing") ? 0 : it->bytes);
    return OPREG_OK;
}

const opreg_compiler flawed_compiler = {
    sizeof flawed_compiler, 0, NULL, compile, launch, destroy, identity, save, load};
