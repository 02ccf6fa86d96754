// The typed context of the opencl devices, for kernels and frameworks. It needs no header of OpenCL's.
#ifndef OPREG_OPENCL_H
#define OPREG_OPENCL_H

#include <opreg/plugin.h>

/// Each device has an OpenCL context of its own.
typedef struct opreg_opencl_device {
    uint32_t struct_size;
    uint32_t reserved;
    struct _cl_platform_id *platform;
    struct _cl_device_id *id;
    struct _cl_context *context;
} opreg_opencl_device;

/// This struct never grows.
typedef struct opreg_opencl_context {
    const opreg_opencl_device *device;
    struct _cl_command_queue *queue; ///< In order, as one that is lent must be too.
} opreg_opencl_context;

/// Fails unless the context is on an opencl device.
static inline opreg_status opreg_opencl_of(opreg_context *ctx, opreg_opencl_context *opencl) {
    opencl->device = (const opreg_opencl_device *)opreg_device_of(ctx, "opencl");
    opencl->queue = (struct _cl_command_queue *)ctx->stream;
    if (opencl->device)
        return OPREG_OK;
    (void)opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the context is not on an opencl device");
    return OPREG_INVALID_ARGUMENT;
}

/// The buffer of a tensor on the device. Its first element is `offset` bytes into that.
static inline struct _cl_mem *opreg_opencl_buffer(const opreg_tensor *tensor) {
    return (struct _cl_mem *)tensor->memory;
}

#endif
