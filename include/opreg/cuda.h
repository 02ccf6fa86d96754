// The typed context of the cuda devices, for kernels and frameworks. It needs no header of CUDA's.
#ifndef OPREG_CUDA_H
#define OPREG_CUDA_H

#include <opreg/gpu.h>

/// This struct never grows.
typedef struct opreg_cuda_context {
    const opreg_gpu_device *device;
    struct CUctx_st *context; ///< The device's primary one, which CUDA's runtime uses too.
    struct CUstream_st *stream;
    int32_t previous;
} opreg_cuda_context;

/// Makes the CUDA context current on this thread. Fails unless `ctx` is on a cuda device.
static inline opreg_status opreg_cuda_enter(opreg_context *ctx, opreg_cuda_context *cuda) {
    OPREG_TRY(opreg_gpu_enter(ctx, "cuda", &cuda->device, &cuda->previous));
    cuda->context = (struct CUctx_st *)cuda->device->context;
    cuda->stream = (struct CUstream_st *)ctx->stream;
    return OPREG_OK;
}

/// Follows each opreg_cuda_enter that succeeds, and brings back what was current before.
static inline void opreg_cuda_leave(const opreg_cuda_context *cuda) {
    cuda->device->leave(cuda->device, cuda->previous);
}

#endif
