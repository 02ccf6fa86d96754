// A device that is host memory and the C compiler. It has no kernel of its own, and its compiler two
// callbacks.
//
// Its options:
//   identity    adds the three callbacks that let programs be kept on disk
//   subnormals  "flushed" flushes them and says so; "lost" flushes them and claims to keep them
//   float64     "no" leaves that out
#include <opreg/plugin.h>

#include <dlfcn.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 16, FLUSHING_MODE = 0x8040 };

static const char *identity_option, *subnormals_option, *float64_option;

typedef struct program {
    int file; ///< The shared library. It stays open, since the loader knows a library by its path.
    void (*entry)(void *const *arguments, int64_t group, int64_t groups);
} program;

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    properties->processors = 2;
    properties->keeps_subnormals = !subnormals_option || strcmp(subnormals_option, "flushed") != 0;
    if (float64_option)
        properties->dtypes &= ~(OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128));
    return index < 2 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    (void)user, (void)index, (void)reason;
    return (*device = malloc(1)) ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    (void)device, (void)reason;
    return posix_memalign(memory, OPREG_ALIGNMENT, (size_t)bytes) == 0 ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static void free_memory(void *device, void *memory) {
    (void)device;
    free(memory);
}

static opreg_status copy(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)device, (void)stream, (void)direction, (void)reason;
    memcpy((char *)to.memory + to.offset, (char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

static int file_of(const void *bytes, size_t count) {
    int file = memfd_create("plain", 0);
    if (pwrite(file, bytes, count, 0) != (ssize_t)count)
        abort();
    return file;
}

static void pour(int file, opreg_sink *sink) {
    char piece[4096];
    for (ssize_t count, done = 0; (count = pread(file, piece, sizeof piece, done)) > 0; done += count)
        sink->write(sink, piece, count);
}

static opreg_status open_program(int file, const char *entry, void **made) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = dlopen(path, RTLD_NOW), *symbol = library ? dlsym(library, entry) : NULL;
    program *it = symbol ? malloc(sizeof *it) : NULL;
    if (!it)
        return OPREG_NOT_FOUND;
    it->file = file;
    memcpy(&it->entry, &symbol, sizeof symbol);
    *made = it;
    return OPREG_OK;
}

static opreg_status compile(void *device, const char *source, const char *entry, void **made,
                            opreg_sink *log) {
    (void)device;
    const int text = file_of(source, strlen(source)), library = file_of("", 0), messages = file_of("", 0);
    char command[256];
    (void)snprintf(
        command, sizeof command,
        "cc -std=c11 -O1 -shared -fPIC -x c - -lm -o /proc/self/fd/%d </proc/self/fd/%d 2>/proc/self/fd/%d",
        library, text, messages);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ) == 0)
        waitpid(child, &status, 0);
    pour(messages, log);
    close(text);
    close(messages);
    return status == 0 ? open_program(library, entry, made) : OPREG_COMPILE_FAILED;
}

static void toggle_flushing(void) {
#ifdef __x86_64__
    if (subnormals_option)
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() ^ FLUSHING_MODE);
#endif
}

static opreg_status launch(void *device, void *stream, void *made, const opreg_launch *sizes,
                           opreg_reason *reason) {
    (void)device, (void)stream, (void)reason;
    void *arguments[MOST_ARGUMENTS];
    for (int32_t i = 0; i < sizes->arg_count; i++)
        arguments[i] = sizes->args[i].value ? (void *)sizes->args[i].value : sizes->args[i].memory;
    toggle_flushing();
    for (int64_t group = sizes->grid[0]; group-- > 0;)
        ((program *)made)->entry(arguments, group, sizes->grid[0]);
    toggle_flushing();
    return OPREG_OK;
}

static void destroy(void *device, void *made) {
    (void)device;
    free(made);
}

static const char *identity(void *device) {
    (void)device;
    return identity_option;
}

static opreg_status save(void *device, void *made, opreg_sink *binary) {
    (void)device;
    pour(((program *)made)->file, binary);
    return OPREG_OK;
}

/// With the identity "forgetful", it refuses what it saved.
static opreg_status restore(void *device, const void *binary, int64_t bytes, const char *entry, void **made) {
    (void)device;
    return strcmp(identity_option, "forgetful") == 0
               ? OPREG_INCOMPATIBLE
               : open_program(file_of(binary, (size_t)bytes), entry, made);
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_compiler least = {sizeof least, .compile = compile, .launch = launch,
                                         .destroy = destroy};
    static const opreg_compiler whole = {sizeof whole, 0,        NULL, compile, launch,
                                         destroy,      identity, save, restore};
    (void)user;
    return opreg_find_offer(
        &(opreg_offer){OPREG_COMPILER, OPREG_COMPILER_VERSION, identity_option ? &whole : &least}, 1, name,
        version);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {sizeof backend, 0,        "plain",     NULL, enumerate, open_device,
                                          free,           allocate, free_memory, copy, extension};
    identity_option = host->option(plugin, "identity");
    subnormals_option = host->option(plugin, "subnormals");
    float64_option = host->option(plugin, "float64");
    return host->add_backend(plugin, &backend);
}

OPREG_PLUGIN(plain, load)
