// The typed context of the sycl devices, for kernels and frameworks. It needs no header of SYCL's.
//
// Under a SYCL compiler its pointers have their own types. Under any other they are pointers to void.
#ifndef OPREG_SYCL_H
#define OPREG_SYCL_H

#include <opreg/plugin.h>

#if defined(__cplusplus) && defined(SYCL_LANGUAGE_VERSION)
#include <sycl/sycl.hpp>
#define OPREG_SYCL_TYPE(name) ::sycl::name
#else
#define OPREG_SYCL_TYPE(name) void
#endif

/// `context` is the default one of the device's platform, which a queue gets unless it is given another.
typedef struct opreg_sycl_device {
    uint32_t struct_size;
    uint32_t reserved;
    const OPREG_SYCL_TYPE(device) * device;
    const OPREG_SYCL_TYPE(context) * context;
} opreg_sycl_device;

/// This struct never grows.
typedef struct opreg_sycl_context {
    const opreg_sycl_device *device;
    /// In order, and of the device's context, as one that is lent must be too.
    OPREG_SYCL_TYPE(queue) * queue;
} opreg_sycl_context;

/// Fails unless the context is on a sycl device.
static inline opreg_status opreg_sycl_of(opreg_context *ctx, opreg_sycl_context *typed) {
    typed->device = (const opreg_sycl_device *)opreg_device_of(ctx, "sycl");
    typed->queue = (OPREG_SYCL_TYPE(queue) *)ctx->stream;
    if (typed->device)
        return OPREG_OK;
    (void)opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the context is not on a sycl device");
    return OPREG_INVALID_ARGUMENT;
}

/// The first element of a tensor on the device, in memory like that of sycl::malloc_device.
static inline void *opreg_sycl_pointer(const opreg_tensor *tensor) {
    return tensor->memory ? (char *)tensor->memory + tensor->offset : NULL;
}

#endif
