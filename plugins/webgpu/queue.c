// Gathers launches into batches, since a submission costs many times what a dispatch does.
#include "backend.h"

/// How many of the batch's latest bind groups a launch looks through for its own.
enum { RECENT_GROUPS = 16 };

/// A stream that was lent may point to anything.
static webgpu_stream *stream_of(webgpu_device *device, void *handle) {
    return (uintptr_t)handle - (uintptr_t)device->streams < sizeof device->streams ? handle : device->streams;
}

void webgpu_use_stream(webgpu_device *device, void *handle) {
    webgpu_stream *stream = stream_of(device, handle);
    if (!stream->busy)
        stream->failures = device->failures;
    stream->busy = true;
}

WGPUCommandEncoder webgpu_encoder(webgpu_device *device) {
    webgpu_batch *batch = &device->batch;
    if (batch->pass) {
        wgpu.ComputePassEncoderEnd(batch->pass);
        wgpu.ComputePassEncoderRelease(batch->pass);
        batch->pass = NULL;
        batch->program = NULL;
        batch->group = NULL;
    }
    if (!batch->encoder)
        batch->encoder = wgpu.DeviceCreateCommandEncoder(device->visible.device, NULL);
    return batch->encoder;
}

/// wgpu aborts if it is given commands that it has refused, or a device that it has lost.
opreg_status webgpu_flush(webgpu_device *device, opreg_reason *reason) {
    webgpu_batch *batch = &device->batch;
    if (!batch->encoder)
        return OPREG_OK;
    webgpu_error error;
    webgpu_catch(&error);
    WGPUCommandBuffer commands = wgpu.CommandEncoderFinish(webgpu_encoder(device), NULL);
    if (batch->values_bytes > 0)
        wgpu.QueueWriteBuffer(device->visible.queue, device->values, 0, batch->values, batch->values_bytes);
    const opreg_status status = webgpu_caught(device, reason);
    if (status == OPREG_OK) {
        wgpu.QueueSubmit(device->visible.queue, 1, &commands);
    } else {
        device->failure = *reason;
        device->failures++;
    }
    wgpu.CommandBufferRelease(commands);
    wgpu.CommandEncoderRelease(batch->encoder);
    for (const webgpu_bound *bound = batch->bound; bound < batch->bound + batch->bound_count; bound++) {
        wgpu.BindGroupRelease(bound->group);
        for (int64_t i = 0; i < bound->count; i++)
            wgpu.BufferRelease(bound->bindings[i].buffer);
    }
    memset(batch, 0, offsetof(webgpu_batch, bound));
    return status;
}

opreg_status webgpu_wait(void *opened, void *waited, opreg_reason *reason) {
    webgpu_device *device = opened;
    webgpu_stream *stream = stream_of(device, waited);
    pthread_mutex_lock(&device->queueing);
    (void)webgpu_flush(device, reason);
    if (!device->lost)
        wgpu.DevicePoll(device->visible.device, true, NULL);
    opreg_status status = OPREG_OK;
    if (device->lost)
        status = opreg_because(reason, OPREG_DEVICE_LOST, "wgpu has lost the device");
    else if (stream->busy && stream->failures != device->failures)
        status = opreg_because(reason, OPREG_FAILED, "%s", device->failure.text);
    stream->busy = false;
    pthread_mutex_unlock(&device->queueing);
    return status;
}

static opreg_status check_binding(const opreg_webgpu_device *limits, opreg_webgpu_binding binding,
                                  opreg_reason *reason) {
    if (!binding.buffer || binding.offset < 0 || binding.bytes <= 0 || binding.bytes % 4 != 0)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "a binding needs a buffer, and a positive multiple of 4 bytes within it");
    if (binding.offset % limits->binding_alignment != 0)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "a binding starts at %" PRId64 ", and minStorageBufferOffsetAlignment is %d",
                             binding.offset, limits->binding_alignment);
    if (binding.bytes > limits->largest_binding)
        return opreg_because(reason, OPREG_UNSUPPORTED,
                             "a binding has %" PRId64 " bytes, and maxStorageBufferBindingSize is %" PRId64,
                             binding.bytes, limits->largest_binding);
    return OPREG_OK;
}

static opreg_status find_group(webgpu_device *device, const opreg_webgpu_binding *bindings, int64_t count,
                               WGPUBindGroup *group, opreg_reason *reason) {
    webgpu_batch *batch = &device->batch;
    const size_t bytes = (size_t)count * sizeof *bindings;
    for (int32_t i = batch->bound_count - 1; i >= 0 && i >= batch->bound_count - RECENT_GROUPS; i--) {
        *group = batch->bound[i].group;
        if (batch->bound[i].count == count &&
            (count == 0 || memcmp(batch->bound[i].bindings, bindings, bytes) == 0))
            return OPREG_OK;
    }
    webgpu_bound *bound = &batch->bound[batch->bound_count];
    WGPUBindGroupEntry entries[OPREG_WEBGPU_MOST_BUFFERS + 1];
    for (uint32_t i = 0; i < count; i++) {
        OPREG_TRY(check_binding(&device->visible, bindings[i], reason));
        bound->bindings[i] = bindings[i];
        entries[i] = (WGPUBindGroupEntry){.binding = i,
                                          .buffer = bindings[i].buffer,
                                          .offset = (uint64_t)bindings[i].offset,
                                          .size = (uint64_t)bindings[i].bytes};
    }
    entries[count] = (WGPUBindGroupEntry){
        .binding = (uint32_t)count, .buffer = device->values, .size = OPREG_WEBGPU_MOST_VALUES};
    const WGPUBindGroupDescriptor wanted = {
        .layout = device->layouts[count], .entryCount = (size_t)count + 1, .entries = entries};
    webgpu_error error;
    webgpu_catch(&error);
    *group = bound->group = wgpu.DeviceCreateBindGroup(device->visible.device, &wanted);
    bound->count = count;
    const opreg_status status = webgpu_caught(device, reason);
    if (status != OPREG_OK) {
        wgpu.BindGroupRelease(*group);
        return status;
    }
    for (int64_t i = 0; i < count; i++)
        wgpu.BufferAddRef(bindings[i].buffer);
    batch->bound_count++;
    return OPREG_OK;
}

static opreg_status check_launch(const opreg_webgpu_device *limits, const opreg_webgpu_launch *launch,
                                 opreg_reason *reason) {
    if (launch->values_bytes < 0 || launch->values_bytes > OPREG_WEBGPU_MOST_VALUES)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "a launch has %d bytes of values, and takes 0 to %d", launch->values_bytes,
                             OPREG_WEBGPU_MOST_VALUES);
    for (int side = 0; side < 3; side++)
        if (launch->grid[side] < 1 || launch->grid[side] > limits->most_groups)
            return opreg_because(
                reason, launch->grid[side] < 1 ? OPREG_INVALID_ARGUMENT : OPREG_UNSUPPORTED,
                "a side of the grid has %" PRId64
                " groups, and takes 1 to maxComputeWorkgroupsPerDimension, which is %" PRId64,
                launch->grid[side], limits->most_groups);
    return OPREG_OK;
}

opreg_status webgpu_dispatch(webgpu_device *device, const opreg_webgpu_program *program,
                             const opreg_webgpu_launch *launch, opreg_reason *reason) {
    webgpu_batch *batch = &device->batch;
    OPREG_TRY(check_launch(&device->visible, launch, reason));
    if (batch->launches == WEBGPU_BATCH || batch->values_bytes > WEBGPU_VALUES - OPREG_WEBGPU_MOST_VALUES)
        OPREG_TRY(webgpu_flush(device, reason));
    WGPUBindGroup group;
    OPREG_TRY(find_group(device, launch->bindings, program->buffer_count, &group, reason));
    if (!batch->pass)
        batch->pass = wgpu.CommandEncoderBeginComputePass(webgpu_encoder(device), NULL);
    if (program != batch->program)
        wgpu.ComputePassEncoderSetPipeline(batch->pass, program->pipeline);
    if (launch->values_bytes > 0) {
        batch->values_at = batch->values_bytes;
        memcpy(batch->values + batch->values_at, launch->values, (size_t)launch->values_bytes);
        batch->values_bytes +=
            ((uint32_t)launch->values_bytes + device->values_alignment - 1) & -device->values_alignment;
    }
    if (group != batch->group || launch->values_bytes > 0)
        wgpu.ComputePassEncoderSetBindGroup(batch->pass, 0, group, 1, &batch->values_at);
    wgpu.ComputePassEncoderDispatchWorkgroups(batch->pass, (uint32_t)launch->grid[0],
                                              (uint32_t)launch->grid[1], (uint32_t)launch->grid[2]);
    batch->program = program;
    batch->group = group;
    batch->launches++;
    return OPREG_OK;
}

/// Without a launch, it submits the batch.
static opreg_status queue_for(opreg_context *ctx, const opreg_webgpu_program *program,
                              const opreg_webgpu_launch *launch) {
    webgpu_device *device = ctx->native_device;
    opreg_reason reason;
    pthread_mutex_lock(&device->queueing);
    webgpu_use_stream(device, ctx->stream);
    const opreg_status status =
        launch ? webgpu_dispatch(device, program, launch, &reason) : webgpu_flush(device, &reason);
    pthread_mutex_unlock(&device->queueing);
    return status == OPREG_OK ? OPREG_OK : opreg_fail(ctx, status, "%s", reason.text);
}

opreg_status webgpu_launch(opreg_context *ctx, const opreg_webgpu_program *program,
                           const opreg_webgpu_launch *launch) {
    if (!program || !launch || (program->buffer_count > 0 && !launch->bindings) ||
        (launch->values_bytes > 0 && !launch->values))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a launch needs a program, its bindings and its values");
    return queue_for(ctx, program, launch);
}

opreg_status webgpu_submit(opreg_context *ctx) {
    return queue_for(ctx, NULL, NULL);
}
