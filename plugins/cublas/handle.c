// Opens cuBLAS, and keeps a handle for each device.
#include "wrapper.h"

#include <opreg/kit/cuda_library.h>

static struct {
    bool is_present;
    __typeof__(cublasCreate) *create;
    __typeof__(cublasDestroy) *destroy;
    __typeof__(cublasSetStream) *set_stream;
    __typeof__(cublasSetMathMode) *set_mode;
    __typeof__(cublasGetStatusName) *name_status;
    __typeof__(cublasGemmStridedBatchedEx) *multiply;
} library;

typedef struct device_state {
    pthread_mutex_t lock; ///< Zeros are a mutex on Linux.
    cublasHandle_t handle;
} device_state;

static void open_library(void) {
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(cublasCreate, &library.create),
        OPREG_SYMBOL(cublasDestroy, &library.destroy),
        OPREG_SYMBOL(cublasSetStream, &library.set_stream),
        OPREG_SYMBOL(cublasSetMathMode, &library.set_mode),
        OPREG_SYMBOL(cublasGetStatusName, &library.name_status),
        OPREG_SYMBOL(cublasGemmStridedBatchedEx, &library.multiply),
    };
    opreg_reason reason;
    library.is_present = opreg_open_cuda_library("cublas", CUBLAS_VER_MAJOR, symbols, OPREG_COUNT(symbols),
                                                 &reason) == OPREG_OK;
}

bool cublas_is_present(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return library.is_present;
}

static void release(void *attached, void *opened) {
    const device_state *state = attached;
    const opreg_gpu_device *device = opened;
    opreg_reason reason;
    int32_t previous;
    if (state->handle && device->enter(device, &previous, &reason) == OPREG_OK) {
        library.destroy(state->handle);
        device->leave(device, previous);
    }
}

opreg_status cublas_enter(opreg_context *ctx, cublas_visit *visit) {
    device_state *state;
    OPREG_TRY(ctx->host->attach(ctx, &library, sizeof *state, release, (void **)&state));
    OPREG_TRY(opreg_cuda_enter(ctx, &visit->cuda));
    pthread_mutex_lock(visit->lock = &state->lock);
    cublasStatus_t result = CUBLAS_STATUS_SUCCESS;
    visit->handle = state->handle;
    visit->multiply = library.multiply;
    if (!visit->handle && (result = library.create(&visit->handle)) == CUBLAS_STATUS_SUCCESS) {
        // Otherwise the parts of a long sum of halves are joined in half precision.
        result = library.set_mode(visit->handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
        if (result == CUBLAS_STATUS_SUCCESS)
            state->handle = visit->handle;
        else
            library.destroy(visit->handle);
    }
    if (result == CUBLAS_STATUS_SUCCESS)
        result = library.set_stream(visit->handle, visit->cuda.stream);
    return result == CUBLAS_STATUS_SUCCESS ? OPREG_OK : cublas_leave(ctx, visit, result);
}

opreg_status cublas_leave(opreg_context *ctx, const cublas_visit *visit, cublasStatus_t result) {
    pthread_mutex_unlock(visit->lock);
    opreg_cuda_leave(&visit->cuda);
    if (result == CUBLAS_STATUS_SUCCESS)
        return OPREG_OK;
    const opreg_status status =
        result == CUBLAS_STATUS_ALLOC_FAILED ? OPREG_OUT_OF_DEVICE_MEMORY : OPREG_FAILED;
    (void)opreg_fail(ctx, status, "cuBLAS gave %s", library.name_status(result));
    return status;
}
