// What <opreg/cuda.h> and <opreg/hip.h> share.
#ifndef OPREG_GPU_H
#define OPREG_GPU_H

#include <opreg/plugin.h>

typedef struct opreg_gpu_device opreg_gpu_device;
struct opreg_gpu_device {
    uint32_t struct_size;
    int32_t ordinal; ///< The driver's number for it.
    int32_t warp;    ///< The work-items in a warp or a wavefront.
    int32_t reserved;
    void *context;            ///< NULL for HIP.
    const char *architecture; ///< Such as "sm_90" or "gfx90a".
    opreg_status (*enter)(const opreg_gpu_device *device, int32_t *previous, opreg_reason *reason);
    void (*leave)(const opreg_gpu_device *device, int32_t previous);
};

/// The address of the first element of a tensor on the device. On these devices a handle is an address.
static inline void *opreg_gpu_pointer(const opreg_tensor *tensor) {
    return (char *)tensor->memory + tensor->offset;
}

static inline opreg_status opreg_gpu_enter(opreg_context *ctx, const char *backend,
                                           const opreg_gpu_device **device, int32_t *previous) {
    opreg_reason reason;
    opreg_status status = OPREG_INVALID_ARGUMENT;
    *device = (const opreg_gpu_device *)opreg_device_of(ctx, backend);
    if (*device)
        status = (*device)->enter(*device, previous, &reason);
    else
        opreg_because(&reason, status, "the context is not on a %s device", backend);
    if (status != OPREG_OK)
        (void)opreg_fail(ctx, status, "%s", reason.text);
    return status;
}

#endif
