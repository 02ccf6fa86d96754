// The flawed device's memory and copies, and its one kernel.
//
// Its options:
//   fault     see the calls of flawed_has and flawed_enter
//   compiler  offers the compiler too
//   bare      offers no extension, and has no kernel
#include "flawed.h"

#include <opreg/ops.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEVICES = 2, MEMORY_BYTES = 64 << 20, HEADER = OPREG_ALIGNMENT, SLACK = 256 };

static const char *fault, *compiler_option, *bare_option;

typedef struct device {
    _Atomic int64_t bytes;
    pthread_t opener;
} device;

bool flawed_has(const char *name) {
    return fault && strcmp(fault, name) == 0;
}

void flawed_enter(const char *callback) {
    size_t length = strlen(callback);
    if (!fault || strncmp(fault, callback, length) != 0)
        return;
    if (strcmp(fault + length, "-crash") == 0)
        abort();
    while (strcmp(fault + length, "-hang") == 0)
        pause();
}

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user;
    flawed_enter("enumerate");
    if (flawed_has("no-driver"))
        return opreg_because(reason, OPREG_UNAVAILABLE, "no driver <&\"\x01\xff\xef\xbf\xbf\xc3\xa9]]>");
    if (flawed_has("zeroed"))
        *properties =
            (opreg_device_properties){.struct_size = sizeof *properties, .dtypes = properties->dtypes};
    properties->dtypes = OPREG_DTYPE_BIT(flawed_has("other-dtype") ? OPREG_INT32 : OPREG_FLOAT32);
    properties->memory_bytes = flawed_has("boundless") ? INT64_MAX : MEMORY_BYTES;
    properties->has_addresses = true;
    if (flawed_has("odd-alignment"))
        properties->alignment = 48;
    if (flawed_has("wide-block"))
        properties->usual_block = 32;
    if (index < DEVICES || flawed_has("endless"))
        return OPREG_OK;
    return flawed_has("wrong-end") ? OPREG_FAILED : OPREG_NOT_FOUND;
}

static atomic_bool was_closed;

static opreg_status open_device(void *user, int32_t index, void **opened, opreg_reason *reason) {
    (void)user, (void)index;
    flawed_enter("open");
    if (flawed_has("busy") || (flawed_has("opens-once") && was_closed))
        return opreg_because(reason, OPREG_UNAVAILABLE, "the driver is shut down");
    device *self = *opened = calloc(1, sizeof *self);
    if (!self)
        return OPREG_OUT_OF_MEMORY;
    self->opener = pthread_self();
    return OPREG_OK;
}

static void close_device(void *opened) {
    flawed_enter("close");
    was_closed = true;
    free(opened);
}

/// A block begins with its size, and has room for the copies that overrun it.
static opreg_status allocate(void *opened, int64_t bytes, void **memory, opreg_reason *reason) {
    static _Alignas(OPREG_ALIGNMENT) char shared[1 << 20];
    static int64_t used;
    static _Thread_local void *latest = shared;
    device *self = opened;
    flawed_enter("allocate");
    if (flawed_has("overlaps") || flawed_has("same-handle")) {
        *memory = shared + (flawed_has("overlaps") ? used += OPREG_ALIGNMENT : 0);
        return OPREG_OK;
    }
    if (flawed_has("null-handle"))
        return OPREG_OK;
    if (flawed_has("one-thread") && !pthread_equal(self->opener, pthread_self()))
        return opreg_because(reason, OPREG_FAILED, "no current context");
    if (atomic_fetch_add(&self->bytes, bytes) + bytes > MEMORY_BYTES) {
        self->bytes -= bytes;
        if (!flawed_has("never-full") && !flawed_has("boundless"))
            return flawed_has("wrong-refusal") ? OPREG_FAILED : OPREG_OUT_OF_MEMORY;
        *memory = latest;
        return OPREG_OK;
    }
    void *block;
    if (posix_memalign(&block, OPREG_ALIGNMENT, (size_t)(HEADER + bytes + SLACK)) != 0)
        abort();
    *(int64_t *)block = bytes;
    *memory = latest = (char *)block + HEADER + (flawed_has("misaligned") ? 8 : 0);
    return OPREG_OK;
}

static void free_memory(void *opened, void *memory) {
    flawed_enter("free");
    if (flawed_has("overlaps") || flawed_has("same-handle"))
        return;
    void *block = (char *)memory - HEADER - (flawed_has("misaligned") ? 8 : 0);
    if (!flawed_has("leaks"))
        ((device *)opened)->bytes -= *(int64_t *)block;
    free(block);
}

static bool has_on_the_way(opreg_direction direction, const char *name) {
    char whole[64];
    (void)snprintf(whole, sizeof whole, "%s-%s", (const char *[]){"", "up", "down", "within"}[direction],
                   name);
    return flawed_has(whole);
}

static opreg_status copy(void *opened, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)opened;
    flawed_enter("copy");
    if (has_on_the_way(direction, "unsupported"))
        return opreg_because(reason, OPREG_UNSUPPORTED, "not written yet");
    char *target = (char *)to.memory + (has_on_the_way(direction, "ignores-to") ? 0 : to.offset);
    const char *source = (char *)from.memory + (has_on_the_way(direction, "ignores-from") ? 0 : from.offset);
    if (has_on_the_way(direction, "short"))
        bytes &= ~INT64_C(3);
    if (has_on_the_way(direction, "long"))
        bytes = (bytes + 3) & ~INT64_C(3);
    if (has_on_the_way(direction, "16-bit"))
        bytes = (uint16_t)bytes;
    if (has_on_the_way(direction, "nothing"))
        return OPREG_OK;
    flawed_queue(stream, target, source, bytes);
    if (direction != OPREG_WITHIN_DEVICE && !has_on_the_way(direction, "late"))
        flawed_drain(stream);
    return OPREG_OK;
}

static opreg_status copy_peer(void *opened, void *stream, opreg_address to, void *peer, opreg_address from,
                              int64_t bytes, opreg_reason *reason) {
    (void)opened, (void)peer, (void)reason;
    flawed_enter("peers.copy");
    if (flawed_has("unreachable"))
        return OPREG_UNSUPPORTED;
    flawed_queue(stream, (char *)to.memory + to.offset,
                 (char *)from.memory + (flawed_has("peer-offset") ? 0 : from.offset), bytes);
    if (!flawed_has("peer-late"))
        flawed_drain(stream);
    return OPREG_OK;
}

static opreg_status pin(void *opened, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    (void)opened, (void)reason;
    if (posix_memalign(handle, OPREG_ALIGNMENT, (size_t)bytes + SLACK) != 0)
        return OPREG_OUT_OF_MEMORY;
    *host = (char *)*handle + (flawed_has("pinned-misaligned") ? 16 : 0);
    return OPREG_OK;
}

static void unpin(void *opened, void *host, void *handle) {
    (void)opened, (void)host;
    flawed_enter("pinning.free");
    free(handle);
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_pinning pinning = {sizeof pinning, 0, pin, unpin},
                               partial = {sizeof partial, 0, pin, NULL}, sizeless = {0, 0, pin, unpin};
    static const opreg_peers peers = {sizeof peers, 0, copy_peer};
    const opreg_offer offers[] = {{OPREG_STREAMS, 1, &flawed_streams},
                                  {OPREG_PINNING, 1,
                                   flawed_has("partial-table")    ? &partial
                                   : flawed_has("sizeless-table") ? &sizeless
                                                                  : &pinning},
                                  {OPREG_TIMING, 1, &flawed_timing},
                                  {OPREG_PEERS, 1, &peers},
                                  {OPREG_COMPILER, 1, compiler_option ? &flawed_compiler : NULL}};
    (void)user;
    flawed_enter("extension");
    if (flawed_has("any-name") && strcmp(name, OPREG_COMPILER) != 0)
        return &flawed_streams;
    return opreg_find_offer(offers, bare_option ? 0 : OPREG_COUNT(offers), name,
                            flawed_has("any-version") ? 1 : version);
}

static opreg_status same_shapes(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    (void)ctx;
    int64_t count = opreg_tensor_count(out);
    return opreg_tensor_count(x1) == count && opreg_tensor_count(x2) == count ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    flawed_enter("add");
    flawed_drain(ctx->stream);
    for (int64_t i = 0; i < opreg_tensor_count(out); i++)
        ((float *)opreg_tensor_data(out))[i] =
            ((float *)opreg_tensor_data(x1))[i] + ((float *)opreg_tensor_data(x2))[i];
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {sizeof backend, 0,        "flawed",    NULL, enumerate, open_device,
                                          close_device,   allocate, free_memory, copy, extension};
    static const opreg_kernel kernel =
        OPREG_KERNEL(add, "flawed", OPREG_FLOAT32, add, .accepts = OPREG_HOOK(add, same_shapes));
    fault = host->option(plugin, "fault");
    compiler_option = host->option(plugin, "compiler");
    bare_option = host->option(plugin, "bare");
    flawed_enter("entry");
    OPREG_TRY(host->add_backend(plugin, &backend));
    return bare_option ? OPREG_OK : host->add_kernels(plugin, &kernel, 1);
}

OPREG_PLUGIN(flawed, load)
