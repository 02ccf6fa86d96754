// An OpenCL device's memory, queues, events and clock.
#include "opencl.h"

#include <stdlib.h>

static void close_device(void *opened) {
    opencl_device *device = opened;
    if (device->timed)
        opencl.ReleaseCommandQueue(device->timed);
    if (device->visible.context)
        opencl.ReleaseContext(device->visible.context);
    free(device);
}

static opreg_status connect_device(int32_t index, opencl_device *device, opreg_reason *reason) {
    opreg_opencl_device *visible = &device->visible;
    OPREG_TRY(opencl_identify(index, device, reason));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)visible->platform,
                                                0};
    cl_int error;
    visible->struct_size = sizeof *visible;
    visible->context = opencl.CreateContext(properties, 1, &visible->id, NULL, NULL, &error);
    OPREG_TRY(opencl_check(error, "clCreateContext", reason));
    device->timed =
        opencl.CreateCommandQueue(visible->context, visible->id, CL_QUEUE_PROFILING_ENABLE, &error);
    return opencl_check(error, "clCreateCommandQueue", reason);
}

static opreg_status open_device(void *user, int32_t index, void **opened, opreg_reason *reason) {
    (void)user;
    opencl_device *device = calloc(1, sizeof *device);
    if (!device)
        return OPREG_OUT_OF_MEMORY;
    opreg_status status = connect_device(index, device, reason);
    if (status == OPREG_OK)
        *opened = device;
    else
        close_device(device);
    return status;
}

/// Drivers find room for a buffer only when it is first used. By then it is too late to free some and try
/// again.
static cl_int create_buffer(const opencl_device *device, int64_t bytes, void **memory) {
    cl_int error;
    cl_mem buffer =
        opencl.CreateBuffer(device->visible.context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &error);
    if (error != CL_SUCCESS)
        return error;
    error = opencl.EnqueueMigrateMemObjects(device->timed, 1, &buffer,
                                            CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (error == CL_SUCCESS && (error = opencl.Finish(device->timed)) == CL_SUCCESS)
        *memory = buffer;
    else
        opencl.ReleaseMemObject(buffer);
    return error;
}

/// Some drivers promise more than there is, so the bytes are counted here too.
static opreg_status allocate(void *opened, int64_t bytes, void **memory, opreg_reason *reason) {
    opencl_device *device = opened;
    cl_int error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    int64_t before = atomic_fetch_add(&device->allocated_bytes, bytes);
    if (bytes <= device->memory_bytes - before)
        error = create_buffer(device, bytes, memory);
    if (error != CL_SUCCESS)
        device->allocated_bytes -= bytes;
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_RESOURCES)
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "%" PRId64 " of its %" PRId64 " are in use", before,
                             device->memory_bytes);
    return opencl_check(error, "clCreateBuffer", reason);
}

static void free_memory(void *opened, void *memory) {
    size_t bytes = 0;
    opencl.GetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    opencl.ReleaseMemObject(memory);
    ((opencl_device *)opened)->allocated_bytes -= (int64_t)bytes;
}

/// A blocking write may return once it has taken the host's bytes, before another queue would see them.
static opreg_status upload(cl_command_queue queue, opreg_address to, const void *host, int64_t bytes,
                           opreg_reason *reason) {
    cl_event written;
    OPREG_TRY(OPENCL_CALL(reason, EnqueueWriteBuffer, queue, to.memory, CL_TRUE, (size_t)to.offset,
                          (size_t)bytes, host, 0, NULL, &written));
    const opreg_status status = OPENCL_CALL(reason, WaitForEvents, 1, &written);
    opencl.ReleaseEvent(written);
    return status;
}

static opreg_status copy(void *device, void *queue, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)device;
    if (direction == OPREG_TO_DEVICE)
        return upload(queue, to, (char *)from.memory + from.offset, bytes, reason);
    if (direction == OPREG_TO_HOST)
        return OPENCL_CALL(reason, EnqueueReadBuffer, queue, from.memory, CL_TRUE, (size_t)from.offset,
                           (size_t)bytes, (char *)to.memory + to.offset, 0, NULL, NULL);
    return OPENCL_CALL(reason, EnqueueCopyBuffer, queue, from.memory, to.memory, (size_t)from.offset,
                       (size_t)to.offset, (size_t)bytes, 0, NULL, NULL);
}

static opreg_status create_queue(void *opened, void **queue, opreg_reason *reason) {
    const opreg_opencl_device *device = opened;
    cl_int error;
    *queue = opencl.CreateCommandQueue(device->context, device->id, 0, &error);
    return opencl_check(error, "clCreateCommandQueue", reason);
}

static void destroy_queue(void *device, void *queue) {
    (void)device;
    opencl.ReleaseCommandQueue(queue);
}

/// OpenCL has no error for a lost device. These two are what a queue that was valid gives after a reset.
static opreg_status finish(void *device, void *queue, opreg_reason *reason) {
    (void)device;
    cl_int error = opencl.Finish(queue);
    opreg_status status = opencl_check(error, "clFinish", reason);
    return error == CL_OUT_OF_RESOURCES || error == CL_INVALID_COMMAND_QUEUE ? OPREG_DEVICE_LOST : status;
}

static void forget(void *device, void *event) {
    (void)device;
    opencl.ReleaseEvent(event);
}

/// Another queue may wait for the marker only once it has been flushed.
static opreg_status add_marker(cl_command_queue queue, cl_event after, void **event, opreg_reason *reason) {
    cl_event marker;
    OPREG_TRY(
        OPENCL_CALL(reason, EnqueueMarkerWithWaitList, queue, after != NULL, after ? &after : NULL, &marker));
    opreg_status status = OPENCL_CALL(reason, Flush, queue);
    if (status == OPREG_OK)
        *event = marker;
    else
        opencl.ReleaseEvent(marker);
    return status;
}

static opreg_status record(void *device, void *queue, void **event, opreg_reason *reason) {
    (void)device;
    return add_marker(queue, NULL, event, reason);
}

static opreg_status follow(void *device, void *queue, void *event, opreg_reason *reason) {
    (void)device;
    return OPENCL_CALL(reason, EnqueueBarrierWithWaitList, queue, 1, &(cl_event){event}, NULL);
}

static opreg_status mark(void *opened, void *queue, void **made, opreg_reason *reason) {
    void *ended = NULL;
    OPREG_TRY(record(opened, queue, &ended, reason));
    opreg_status status = add_marker(((opencl_device *)opened)->timed, ended, made, reason);
    forget(opened, ended);
    // Later work starts only once the time has been read.
    if (status == OPREG_OK && (status = follow(opened, queue, *made, reason)) != OPREG_OK)
        forget(opened, *made);
    return status;
}

static opreg_status between(void *device, void *first, void *last, double *nanoseconds,
                            opreg_reason *reason) {
    (void)device;
    const cl_event marks[] = {first, last};
    cl_ulong times[2];
    OPREG_TRY(OPENCL_CALL(reason, WaitForEvents, 2, marks));
    for (int i = 0; i < 2; i++)
        OPREG_TRY(OPENCL_CALL(reason, GetEventProfilingInfo, marks[i], CL_PROFILING_COMMAND_END,
                              sizeof *times, &times[i], NULL));
    *nanoseconds = (double)(times[1] - times[0]);
    return OPREG_OK;
}

static opreg_status pin(void *opened, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    const opencl_device *device = opened;
    cl_int error;
    *handle =
        opencl.CreateBuffer(device->visible.context, CL_MEM_ALLOC_HOST_PTR, (size_t)bytes, NULL, &error);
    OPREG_TRY(opencl_check(error, "clCreateBuffer", reason));
    *host = opencl.EnqueueMapBuffer(device->timed, *handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    (size_t)bytes, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS)
        opencl.ReleaseMemObject(*handle);
    return opencl_check(error, "clEnqueueMapBuffer", reason);
}

static void unpin(void *opened, void *host, void *handle) {
    const opencl_device *device = opened;
    opencl.EnqueueUnmapMemObject(device->timed, handle, host, 0, NULL, NULL);
    opencl.Finish(device->timed);
    opencl.ReleaseMemObject(handle);
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_streams streams = {sizeof streams, 0,      create_queue, destroy_queue,
                                          finish,         record, follow,       forget};
    static const opreg_pinning pinning = {sizeof pinning, 0, pin, unpin};
    static const opreg_timing timing = {sizeof timing, 0, mark, between, forget};
    static const opreg_offer offers[] = {{OPREG_COMPILER, 1, &opencl_compiler},
                                         {OPREG_STREAMS, 1, &streams},
                                         {OPREG_PINNING, 1, &pinning},
                                         {OPREG_TIMING, 1, &timing}};
    (void)user;
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

const opreg_backend opencl_backend = {.struct_size = sizeof opencl_backend,
                                      .name = "opencl",
                                      .enumerate = opencl_enumerate,
                                      .open = open_device,
                                      .close = close_device,
                                      .allocate = allocate,
                                      .free = free_memory,
                                      .copy = copy,
                                      .extension = extension};
