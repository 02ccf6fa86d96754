// The typed context of the hip devices, for kernels and frameworks. It needs no header of HIP's.
#ifndef OPREG_HIP_H
#define OPREG_HIP_H

#include <opreg/gpu.h>

/// This struct never grows.
typedef struct opreg_hip_context {
    const opreg_gpu_device *device;
    struct ihipStream_t *stream;
    int32_t previous;
} opreg_hip_context;

/// Makes the device HIP's current one on this thread. Fails unless `ctx` is on a hip device.
static inline opreg_status opreg_hip_enter(opreg_context *ctx, opreg_hip_context *hip) {
    hip->stream = (struct ihipStream_t *)ctx->stream;
    return opreg_gpu_enter(ctx, "hip", &hip->device, &hip->previous);
}

/// Follows each opreg_hip_enter that succeeds, and brings back what was current before.
static inline void opreg_hip_leave(const opreg_hip_context *hip) {
    hip->device->leave(hip->device, hip->previous);
}

#endif
