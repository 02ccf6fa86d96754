// Copies any range of bytes. WebGPU copies only whole words, and only between two buffers.
#include "backend.h"

extern const char webgpu_bytes_text[];

static opreg_status copy_by_shader(webgpu_device *device, opreg_address to, opreg_address from, int64_t bytes,
                                   opreg_reason *reason) {
    static const opreg_wgsl source = {sizeof source, 0, "bytes.wgsl", webgpu_bytes_text, "main", 2};
    const webgpu_key key = {&source, sizeof source};
    const opreg_webgpu_program *program = webgpu_find(device, key);
    webgpu_error error;
    if (!program && webgpu_compile(device, key, &source, &program, &error) != OPREG_OK)
        return opreg_because(reason, error.status, "%s", error.text);
    const opreg_webgpu_device *limits = &device->visible;
    const int64_t most =
        webgpu_min(limits->largest_binding / 2, (limits->most_groups - 1) * WEBGPU_GROUP * 4);
    for (int64_t done = 0; done < bytes; done += most) {
        const int64_t count = webgpu_min(bytes - done, most), target = to.offset + done,
                      origin = from.offset + done;
        const opreg_webgpu_binding bindings[] = {
            opreg_webgpu_range(limits, to.memory, target, target + count),
            opreg_webgpu_range(limits, from.memory, origin, origin + count)};
        const uint32_t values[] = {(uint32_t)(target - bindings[0].offset),
                                   (uint32_t)(origin - bindings[1].offset), (uint32_t)count};
        const int64_t groups = webgpu_divide_up(webgpu_divide_up(target % 4 + count, 4), WEBGPU_GROUP);
        const opreg_webgpu_launch launch = {sizeof launch, sizeof values, values, bindings, {groups, 1, 1}};
        OPREG_TRY(webgpu_dispatch(device, program, &launch, reason));
    }
    return OPREG_OK;
}

static opreg_status copy_within(webgpu_device *device, opreg_address to, opreg_address from, int64_t bytes,
                                opreg_reason *reason) {
    if (to.memory == from.memory || (to.offset | from.offset | bytes) % 4 != 0)
        return copy_by_shader(device, to, from, bytes, reason);
    wgpu.CommandEncoderCopyBufferToBuffer(webgpu_encoder(device), from.memory, (uint64_t)from.offset,
                                          to.memory, (uint64_t)to.offset, (uint64_t)bytes);
    return OPREG_OK;
}

/// A write to the queue would overtake the batch, which is therefore sent first. The bytes before and after
/// the whole words go by way of `edges`.
static opreg_status upload(webgpu_device *device, opreg_address to, const char *host, int64_t bytes,
                           opreg_reason *reason) {
    const int64_t head = webgpu_min(-to.offset & 3, bytes), tail = (bytes - head) % 4,
                  body = bytes - head - tail;
    char edges[8] = {0};
    memcpy(edges, host, (size_t)head);
    memcpy(edges + 4, host + head + body, (size_t)tail);
    OPREG_TRY(webgpu_flush(device, reason));
    webgpu_error error;
    webgpu_catch(&error);
    if (body > 0)
        wgpu.QueueWriteBuffer(device->visible.queue, to.memory, (uint64_t)(to.offset + head), host + head,
                              (size_t)body);
    if (head + tail > 0)
        wgpu.QueueWriteBuffer(device->visible.queue, device->edges, 0, edges, sizeof edges);
    OPREG_TRY(webgpu_caught(device, reason));
    if (head > 0)
        OPREG_TRY(copy_by_shader(device, to, (opreg_address){device->edges, 0}, head, reason));
    if (tail > 0)
        OPREG_TRY(copy_by_shader(device, (opreg_address){to.memory, to.offset + head + body},
                                 (opreg_address){device->edges, 4}, tail, reason));
    (void)webgpu_encoder(device); // wgpu holds writes back until a submission, so a wait must make one.
    return OPREG_OK;
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *device, void *unused) {
    (void)message, (void)unused;
    ((webgpu_device *)device)->mapping = (int)status;
}

/// `bytes` fit in the staging buffer, with the words at their ends.
static opreg_status download_piece(webgpu_device *device, char *host, opreg_address from, int64_t bytes,
                                   opreg_reason *reason) {
    const int64_t skipped = from.offset % 4;
    const size_t size = (size_t)(skipped + bytes + 3) & ~(size_t)3;
    wgpu.CommandEncoderCopyBufferToBuffer(webgpu_encoder(device), from.memory,
                                          (uint64_t)(from.offset - skipped), device->staging, 0, size);
    OPREG_TRY(webgpu_flush(device, reason));
    device->mapping = 0;
    webgpu_error error;
    webgpu_catch(&error);
    wgpu.BufferMapAsync(
        device->staging, WGPUMapMode_Read, 0, size,
        (WGPUBufferMapCallbackInfo){NULL, WGPUCallbackMode_AllowSpontaneous, on_map, device, NULL});
    OPREG_TRY(webgpu_caught(device, reason));
    while (device->mapping == 0)
        wgpu.DevicePoll(device->visible.device, true, NULL);
    if (device->mapping != WGPUMapAsyncStatus_Success)
        return opreg_because(reason, OPREG_DEVICE_LOST, "wgpu could not map a buffer to read it");
    memcpy(host, (const char *)wgpu.BufferGetConstMappedRange(device->staging, 0, size) + skipped,
           (size_t)bytes);
    wgpu.BufferUnmap(device->staging);
    return OPREG_OK;
}

static opreg_status download(webgpu_device *device, char *host, opreg_address from, int64_t bytes,
                             opreg_reason *reason) {
    const int64_t most = WEBGPU_STAGING - 8;
    for (int64_t done = 0; done < bytes; done += most)
        OPREG_TRY(download_piece(device, host + done, (opreg_address){from.memory, from.offset + done},
                                 webgpu_min(bytes - done, most), reason));
    return OPREG_OK;
}

opreg_status webgpu_copy(void *opened, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    webgpu_device *device = opened;
    pthread_mutex_lock(&device->queueing);
    webgpu_use_stream(device, stream);
    const opreg_status status =
        direction == OPREG_TO_DEVICE
            ? upload(device, to, (const char *)from.memory + from.offset, bytes, reason)
        : direction == OPREG_TO_HOST ? download(device, (char *)to.memory + to.offset, from, bytes, reason)
                                     : copy_within(device, to, from, bytes, reason);
    pthread_mutex_unlock(&device->queueing);
    return status;
}
