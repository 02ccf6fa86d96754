// Opens and closes a WebGPU device, and gives it memory and streams.
#include "backend.h"

#include <stdlib.h>

static void close_device(void *opened) {
    webgpu_device *device = opened;
    if (device->visible.device) {
        (void)webgpu_wait(device, NULL, &(opreg_reason){""});
        webgpu_free_programs(device);
        for (int64_t i = 0; i < OPREG_COUNT(device->layouts); i++)
            wgpu.BindGroupLayoutRelease(device->layouts[i]);
        wgpu.BufferRelease(device->values);
        wgpu.BufferRelease(device->edges);
        wgpu.BufferRelease(device->staging);
        wgpu.QueueRelease(device->visible.queue);
        wgpu.DeviceRelease(device->visible.device);
    }
    pthread_mutex_destroy(&device->queueing);
    pthread_mutex_destroy(&device->building);
    free(device);
}

static WGPUBuffer create_buffer(const webgpu_device *device, WGPUBufferUsage usage, int64_t bytes) {
    const WGPUBufferDescriptor wanted = {.usage = usage | WGPUBufferUsage_CopyDst, .size = (uint64_t)bytes};
    return wgpu.DeviceCreateBuffer(device->visible.device, &wanted);
}

/// Every buffer is writable, since WebGPU refuses one that is bound both ways, as it would be in place.
static WGPUBindGroupLayout create_layout(const webgpu_device *device, uint32_t buffers) {
    WGPUBindGroupLayoutEntry entries[OPREG_WEBGPU_MOST_BUFFERS + 1];
    for (uint32_t i = 0; i <= buffers; i++)
        entries[i] = (WGPUBindGroupLayoutEntry){.binding = i,
                                                .visibility = WGPUShaderStage_Compute,
                                                .buffer.type = WGPUBufferBindingType_Storage};
    entries[buffers].buffer =
        (WGPUBufferBindingLayout){NULL, WGPUBufferBindingType_Uniform, true, OPREG_WEBGPU_MOST_VALUES};
    const WGPUBindGroupLayoutDescriptor wanted = {.entryCount = buffers + 1, .entries = entries};
    return wgpu.DeviceCreateBindGroupLayout(device->visible.device, &wanted);
}

static opreg_status equip(webgpu_device *device, opreg_reason *reason) {
    webgpu_error error;
    webgpu_catch(&error);
    for (uint32_t i = 0; i < OPREG_COUNT(device->layouts); i++)
        device->layouts[i] = create_layout(device, i);
    device->values = create_buffer(device, WGPUBufferUsage_Uniform, WEBGPU_VALUES);
    device->edges = create_buffer(device, WGPUBufferUsage_Storage, 2 * sizeof(uint32_t));
    device->staging = create_buffer(device, WGPUBufferUsage_MapRead, WEBGPU_STAGING);
    return webgpu_caught(device, reason);
}

static opreg_status open_device(void *user, int32_t index, void **opened, opreg_reason *reason) {
    (void)user;
    webgpu_device *device = calloc(1, sizeof *device);
    if (!device)
        return OPREG_OUT_OF_MEMORY;
    device->visible = (opreg_webgpu_device){.struct_size = sizeof device->visible,
                                            .build = webgpu_build,
                                            .launch = webgpu_launch,
                                            .submit = webgpu_submit};
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&device->queueing, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&device->building, NULL);
    opreg_status status = webgpu_connect(index, device, reason);
    if (status == OPREG_OK)
        status = equip(device, reason);
    if (status == OPREG_OK)
        *opened = device;
    else
        close_device(device);
    return status;
}

static opreg_status create_storage(const webgpu_device *device, int64_t bytes, void **memory,
                                   opreg_reason *reason) {
    webgpu_error error;
    webgpu_catch(&error);
    WGPUBuffer buffer = create_buffer(device, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, bytes);
    const opreg_status status = webgpu_caught(device, reason);
    if (status == OPREG_OK)
        *memory = buffer;
    else
        wgpu.BufferRelease(buffer);
    return status;
}

/// Copies and bindings take whole words.
static opreg_status allocate(void *opened, int64_t bytes, void **memory, opreg_reason *reason) {
    webgpu_device *device = opened;
    bytes = (bytes + 3) & ~3;
    const int64_t before = atomic_fetch_add(&device->allocated_bytes, bytes);
    const opreg_status status =
        bytes <= device->memory_bytes - before
            ? create_storage(device, bytes, memory, reason)
            : opreg_because(reason, OPREG_OUT_OF_MEMORY, "%" PRId64 " of its %" PRId64 " are in use", before,
                            device->memory_bytes);
    if (status != OPREG_OK)
        device->allocated_bytes -= bytes;
    return status;
}

static void free_memory(void *opened, void *memory) {
    webgpu_device *device = opened;
    // A batch that waited for more launches would hold the buffer as long.
    pthread_mutex_lock(&device->queueing);
    (void)webgpu_flush(device, &(opreg_reason){""});
    pthread_mutex_unlock(&device->queueing);
    device->allocated_bytes -= (int64_t)wgpu.BufferGetSize(memory);
    wgpu.BufferRelease(memory);
}

static opreg_status create_stream(void *opened, void **stream, opreg_reason *reason) {
    webgpu_device *device = opened;
    int32_t index = 1;
    pthread_mutex_lock(&device->queueing);
    while (index < WEBGPU_STREAMS && device->streams[index].exists)
        index++;
    if (index < WEBGPU_STREAMS) {
        device->streams[index] = (webgpu_stream){.exists = true};
        *stream = &device->streams[index];
    }
    pthread_mutex_unlock(&device->queueing);
    return index < WEBGPU_STREAMS ? OPREG_OK : opreg_because(reason, OPREG_BUSY, "it has no more streams");
}

static void destroy_stream(void *opened, void *stream) {
    webgpu_device *device = opened;
    pthread_mutex_lock(&device->queueing);
    ((webgpu_stream *)stream)->exists = false;
    pthread_mutex_unlock(&device->queueing);
}

// All work runs in the order that it was queued, so an event has nothing to do.

static opreg_status record(void *device, void *stream, void **event, opreg_reason *reason) {
    (void)stream, (void)reason;
    *event = device;
    return OPREG_OK;
}

static opreg_status follow(void *device, void *stream, void *event, opreg_reason *reason) {
    (void)device, (void)stream, (void)event, (void)reason;
    return OPREG_OK;
}

static void forget(void *device, void *event) {
    (void)device, (void)event;
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_streams streams = {sizeof streams, 0,      create_stream, destroy_stream,
                                          webgpu_wait,    record, follow,        forget};
    (void)user;
    return opreg_find_offer(&(opreg_offer){OPREG_STREAMS, 1, &streams}, 1, name, version);
}

const opreg_backend webgpu_backend = {.struct_size = sizeof webgpu_backend,
                                      .name = "webgpu",
                                      .enumerate = webgpu_enumerate,
                                      .open = open_device,
                                      .close = close_device,
                                      .allocate = allocate,
                                      .free = free_memory,
                                      .copy = webgpu_copy,
                                      .extension = extension};
