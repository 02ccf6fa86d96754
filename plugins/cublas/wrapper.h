// cuBLAS as a provider of kernels for the cuda devices.
#ifndef OPREG_PLUGIN_CUBLAS_WRAPPER_H
#define OPREG_PLUGIN_CUBLAS_WRAPPER_H

#include <opreg/cuda.h>

#include <cublas_v2.h>
#include <pthread.h>

/// A device's handle, while one thread has it, with the context's stream.
typedef struct cublas_visit {
    opreg_cuda_context cuda;
    cublasHandle_t handle;
    pthread_mutex_t *lock;
    __typeof__(cublasGemmStridedBatchedEx) *multiply;
} cublas_visit;

/// Opens the library, the first time.
bool cublas_is_present(void);
opreg_status cublas_enter(opreg_context *ctx, cublas_visit *visit);
/// Follows each cublas_enter that succeeds, and gives the status of `result`.
opreg_status cublas_leave(opreg_context *ctx, const cublas_visit *visit, cublasStatus_t result);

opreg_status cublas_add_matmul(const opreg_host *host, opreg_plugin *plugin);

#endif
