// A GPU's memory, streams, events and clock, and the backend that offers them.
#include "gpu.h"

static char *address_of(opreg_address address) {
    return (char *)address.memory + address.offset;
}

/// The caller is to free some memory, and try again.
static opreg_status as_shortage(opreg_status status) {
    return status == OPREG_OUT_OF_DEVICE_MEMORY ? OPREG_OUT_OF_MEMORY : status;
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    return as_shortage(gpu_leave(visit, GPU_CALL(visit, allocate, memory, (size_t)bytes), reason));
}

static void free_memory(void *device, void *memory) {
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, GPU_CALL(visit, free, memory), NULL);
}

static opreg_status copy(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    int error = GPU_CALL(visit, copy[direction], address_of(to), address_of(from), (size_t)bytes, stream);
    return gpu_leave(
        visit, error || direction == OPREG_WITHIN_DEVICE ? error : visit.call->stream_wait(stream), reason);
}

static opreg_status copy_peer(void *device, void *stream, opreg_address to, void *peer, opreg_address from,
                              int64_t bytes, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    int error = visit.refusal ? visit.refusal
                              : visit.device->vendor->copy_peer(device, address_of(to), peer,
                                                                address_of(from), (size_t)bytes, stream);
    return gpu_leave(visit, error ? error : visit.call->stream_wait(stream), reason);
}

static opreg_status create_stream(void *device, void **stream, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    return gpu_leave(visit, GPU_CALL(visit, stream_create, stream, GPU_STREAM_APART), reason);
}

static void destroy_stream(void *device, void *stream) {
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, GPU_CALL(visit, stream_destroy, stream), NULL);
}

static opreg_status wait_for(void *device, void *stream, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    return gpu_leave(visit, GPU_CALL(visit, stream_wait, stream), reason);
}

static opreg_status add_event(void *device, void *stream, unsigned flags, void **event,
                              opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    int error = GPU_CALL(visit, event_create, event, flags);
    if (!error && (error = visit.call->event_record(*event, stream)))
        visit.call->event_destroy(*event);
    return gpu_leave(visit, error, reason);
}

static opreg_status record(void *device, void *stream, void **event, opreg_reason *reason) {
    return add_event(device, stream, GPU_EVENT_UNTIMED, event, reason);
}

static opreg_status mark(void *device, void *stream, void **event, opreg_reason *reason) {
    return add_event(device, stream, 0, event, reason);
}

static opreg_status follow(void *device, void *stream, void *event, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    return gpu_leave(visit, GPU_CALL(visit, stream_follow, stream, event, 0), reason);
}

static void forget(void *device, void *event) {
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, GPU_CALL(visit, event_destroy, event), NULL);
}

static opreg_status between(void *device, void *first, void *last, double *nanoseconds,
                            opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    float milliseconds = 0;
    int error = GPU_CALL(visit, event_wait, last);
    error = error ? error : visit.call->event_between(&milliseconds, first, last);
    *nanoseconds = 1e6 * milliseconds;
    return gpu_leave(visit, error, reason);
}

static opreg_status pin(void *device, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    gpu_visit visit = gpu_enter(device);
    *handle = NULL;
    return as_shortage(gpu_leave(visit, GPU_CALL(visit, pin, host, (size_t)bytes, GPU_PIN_FOR_ALL), reason));
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, GPU_CALL(visit, unpin, host), NULL);
}

static const void *extension(void *vendor, const char *name, int32_t version) {
    static const opreg_streams streams = {sizeof streams, 0,      create_stream, destroy_stream,
                                          wait_for,       record, follow,        forget};
    static const opreg_pinning pinning = {sizeof pinning, 0, pin, unpin};
    static const opreg_timing timing = {sizeof timing, 0, mark, between, forget};
    static const opreg_peers peers = {sizeof peers, 0, copy_peer};
    static const opreg_offer offers[] = {{OPREG_COMPILER, 1, &gpu_compiler},
                                         {OPREG_STREAMS, 1, &streams},
                                         {OPREG_PINNING, 1, &pinning},
                                         {OPREG_TIMING, 1, &timing},
                                         {OPREG_PEERS, 1, &peers}};
    (void)vendor;
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

opreg_status gpu_load(gpu_vendor *vendor, const opreg_host *host, opreg_plugin *plugin) {
    const opreg_backend backend = {.struct_size = sizeof backend,
                                   .name = vendor->name,
                                   .user = vendor,
                                   .enumerate = gpu_enumerate,
                                   .open = gpu_open,
                                   .close = gpu_close,
                                   .allocate = allocate,
                                   .free = free_memory,
                                   .copy = copy,
                                   .extension = extension};
    OPREG_TRY(host->add_backend(plugin, &backend));
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_NATIVE));
    OPREG_TRY(gpu_add_elementwise(host, plugin, vendor->name));
    OPREG_TRY(gpu_add_rows(host, plugin, vendor->name));
    OPREG_TRY(gpu_add_linalg(host, plugin, vendor->name));
    OPREG_TRY(gpu_add_attention(host, plugin, vendor->name));
    return gpu_add_sparse(host, plugin, vendor->name);
}
