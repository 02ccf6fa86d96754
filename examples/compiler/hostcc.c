// A device that is host memory and the system's C compiler. It has no kernel of its own: `compile` and
// `launch` give it every portable one.
#include <opreg/plugin.h>

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// The device --------------------------------------------------------------------------------------------

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    (void)snprintf(properties->description, sizeof properties->description, "The host, through cc");
    return index == 0 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    (void)user, (void)index, (void)reason;
    *device = malloc(1); // A real device keeps its driver's handle here.
    return *device ? OPREG_OK : OPREG_OUT_OF_MEMORY;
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

// Its compiler ------------------------------------------------------------------------------------------

enum { MOST_ARGUMENTS = 16 };

typedef struct program {
    int file; ///< It stays open, since the loader knows a library by its path, which has this number.
    void *library;
    void (*entry)(void *const *arguments, int64_t group, int64_t groups);
} program;

/// A file in memory that holds these bytes, or -1.
static int file_of(const void *bytes, size_t count) {
    int file = memfd_create("hostcc", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, bytes, count, 0) == (ssize_t)count)
        return file;
    close(file);
    return -1;
}

static void pour(int file, opreg_sink *sink) {
    char piece[4096];
    for (ssize_t count, done = 0; (count = pread(file, piece, sizeof piece, done)) > 0; done += count)
        sink->write(sink, piece, count);
}

static opreg_status complain(opreg_sink *log, opreg_status status, const char *text) {
    log->write(log, text, (int64_t)strlen(text));
    return status;
}

static opreg_status run_cc(int source, int messages, int library, opreg_sink *log) {
    char *words[] = {"cc",  "-std=c11", "-O1", "-shared",           "-fPIC",
                     "-xc", "-",        "-lm", "-o/proc/self/fd/3", NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    pid_t child;
    const bool started = posix_spawn_file_actions_adddup2(&files, source, STDIN_FILENO) == 0 &&
                         posix_spawn_file_actions_adddup2(&files, messages, STDERR_FILENO) == 0 &&
                         posix_spawn_file_actions_adddup2(&files, library, 3) == 0 &&
                         posix_spawnp(&child, words[0], &files, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    if (!started)
        return complain(log, OPREG_UNAVAILABLE, "cannot start cc; is a C compiler on the PATH?");
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    pour(messages, log);
    return status == 0 ? OPREG_OK : OPREG_COMPILE_FAILED;
}

/// The program takes over the file, if this succeeds.
static opreg_status open_program(int file, const char *entry, void **made, opreg_sink *log) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = dlopen(path, RTLD_NOW), *symbol = library ? dlsym(library, entry) : NULL;
    program *it = symbol ? malloc(sizeof *it) : NULL;
    if (!it) {
        const opreg_status status = symbol ? OPREG_OUT_OF_MEMORY : complain(log, OPREG_NOT_FOUND, dlerror());
        if (library)
            dlclose(library);
        return status;
    }
    *it = (program){file, library, NULL};
    memcpy(&it->entry, &symbol, sizeof symbol);
    *made = it;
    return OPREG_OK;
}

static opreg_status compile(void *device, const char *source, const char *entry, void **made,
                            opreg_sink *log) {
    (void)device;
    const int text = file_of(source, strlen(source)), messages = file_of("", 0), library = file_of("", 0);
    opreg_status status = text < 0 || messages < 0 || library < 0
                              ? complain(log, OPREG_FAILED, "cannot make the compiler's files")
                              : run_cc(text, messages, library, log);
    if (status == OPREG_OK)
        status = open_program(library, entry, made, log);
    close(text);
    close(messages);
    if (status != OPREG_OK)
        close(library);
    return status;
}

/// Groups may run in any order, so a device with many cores would share them out.
static opreg_status launch(void *device, void *stream, void *made, const opreg_launch *job,
                           opreg_reason *reason) {
    (void)device, (void)stream;
    if (job->arg_count > MOST_ARGUMENTS || job->grid[1] * job->grid[2] > 1)
        return opreg_because(reason, OPREG_UNSUPPORTED, "it takes %d arguments, and a grid of one dimension",
                             MOST_ARGUMENTS);
    void *arguments[MOST_ARGUMENTS];
    for (int32_t i = 0; i < job->arg_count; i++)
        arguments[i] = job->args[i].value ? (void *)job->args[i].value : job->args[i].memory;
    for (int64_t group = job->grid[0] - 1; group >= 0; group--)
        ((program *)made)->entry(arguments, group, job->grid[0]);
    return OPREG_OK;
}

static void destroy(void *device, void *made) {
    (void)device;
    program *it = made;
    dlclose(it->library);
    close(it->file);
    free(it);
}

// The plugin --------------------------------------------------------------------------------------------

static const void *extension(void *user, const char *name, int32_t version) {
    (void)user;
    // With no prelude, programs are C11. For another language, a prelude defines the portable one in it.
    static const opreg_compiler compiler = {
        .struct_size = sizeof compiler, .compile = compile, .launch = launch, .destroy = destroy};
    static const opreg_offer offers[] = {{OPREG_COMPILER, OPREG_COMPILER_VERSION, &compiler}};
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

static const opreg_backend backend = {
    .struct_size = sizeof backend,
    .name = "hostcc",
    .enumerate = enumerate,
    .open = open_device,
    .close = free,
    .allocate = allocate,
    .free = free_memory,
    .copy = copy,
    .extension = extension,
};

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_backend(plugin, &backend);
}

OPREG_PLUGIN(hostcc, load)
