// Opens opreg-sycl.so, and with it SYCL's runtime, when a device is first wanted, and passes calls on to it.
#include "sycl.h"

#include <opreg/kit/library.h>

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#define RUNTIME "opreg-sycl.so"

/// Filled in before any device is enumerated.
static sycl_runtime runtime;

static struct {
    pid_t process;
    opreg_status status;
    opreg_reason reason;
} opened;

static void open_runtime(void) {
    opened.process = getpid();
#ifndef HAS_RUNTIME
    opened.status =
        opreg_because(&opened.reason, OPREG_NOT_COMPILED,
                      "configure with -DOPREG_SYCL=ON, which needs oneAPI's DPC++ compiler, icpx");
#else
    Dl_info plugin;
    char path[PATH_MAX] = RUNTIME;
    const char *slash = dladdr(&opened, &plugin) ? strrchr(plugin.dli_fname, '/') : NULL;
    if (slash)
        (void)snprintf(path, sizeof path, "%.*s/../" RUNTIME, (int)(slash - plugin.dli_fname),
                       plugin.dli_fname);
    const sycl_runtime *(*entry)(void) = NULL;
    opreg_reason why;
    opened.status = opreg_open_library((const char *[]){path, RUNTIME, NULL},
                                       &(opreg_symbol)OPREG_SYMBOL(opreg_sycl_runtime_1, &entry), 1, &why);
    if (opened.status == OPREG_OK && entry)
        runtime = *entry();
    else
        opreg_because(&opened.reason, OPREG_UNAVAILABLE, "no runtime: %.490s", why.text);
#endif
}

/// A driver's threads do not survive a fork.
static opreg_status need_runtime(opreg_reason *reason) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_runtime);
    if (opened.status != OPREG_OK)
        return opreg_because(reason, opened.status, "%s", opened.reason.text);
    if (opened.process != getpid())
        return opreg_because(reason, OPREG_UNAVAILABLE,
                             "its driver was started before this process was forked");
    return OPREG_OK;
}

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    OPREG_TRY(need_runtime(reason));
    return runtime.backend.enumerate(user, index, properties, reason);
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    OPREG_TRY(need_runtime(reason));
    return runtime.backend.open(user, index, device, reason);
}

static void close_device(void *device) {
    runtime.backend.close(device);
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    return runtime.backend.allocate(device, bytes, memory, reason);
}

static void free_memory(void *device, void *memory) {
    runtime.backend.free(device, memory);
}

static opreg_status copy(void *device, void *queue, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    return runtime.backend.copy(device, queue, direction, to, from, bytes, reason);
}

/// It opens nothing, since the registry asks as plugins load.
static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_offer offers[] = {{OPREG_STREAMS, 1, &runtime.streams},
                                         {OPREG_PINNING, 1, &runtime.pinning},
                                         {OPREG_TIMING, 1, &runtime.timing}};
    (void)user;
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

const opreg_backend sycl_backend = {.struct_size = sizeof sycl_backend,
                                    .name = "sycl",
                                    .enumerate = enumerate,
                                    .open = open_device,
                                    .close = close_device,
                                    .allocate = allocate,
                                    .free = free_memory,
                                    .copy = copy,
                                    .extension = extension};

opreg_status sycl_run(const launch_job *job, int64_t groups) {
    opreg_context *ctx = job->ctx;
    if (job->block != runtime.block)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the settings give it the block %" PRId64
                          ", and it takes only %d, the OPREG_SYCL_BLOCK that it was built with",
                          job->block, runtime.block);
    const void *kernel = NULL;
    bool is_new = false;
    opreg_reason reason;
    const int64_t start = ctx->host->clock();
    opreg_status status = runtime.find(
        ctx->native_device, (sycl_program){job->unit, job->dtype, job->variant}, &kernel, &is_new, &reason);
    if (is_new || status != OPREG_OK) {
        char name[200];
        (void)snprintf(name, sizeof name, "%.150s %.20s", job->unit, opreg_dtype_name(job->dtype));
        ctx->host->trace(ctx, "compile", name, start, status);
        if (status != OPREG_OK)
            return opreg_fail(ctx, status, "cannot load %s for sycl: %s", name, reason.text);
    }
    status = runtime.launch(ctx->stream, kernel, job->buffers, &job->values, groups, &reason);
    return status == OPREG_OK ? OPREG_OK : opreg_fail(ctx, status, "the launch failed: %s", reason.text);
}
