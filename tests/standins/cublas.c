// A stand-in for cuBLAS's product of matrices. It refuses what cuBLAS's manual says that it does.
#include "standin.h"

#include <opreg/kit/element.h>

#include <cublas_v2.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

struct cublasContext {
    int device;
    void *stream;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (standin_current < 0 || !(*handle = malloc(sizeof **handle)))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    **handle = (struct cublasContext){standin_current, NULL};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (handle->device != standin_current)
        abort();
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    (void)mode;
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return status == CUBLAS_STATUS_INVALID_VALUE ? "CUBLAS_STATUS_INVALID_VALUE" : "OTHER";
}

typedef struct matrix {
    const void *data;
    int64_t batch, row, column;
} matrix;

typedef struct product {
    opreg_dtype dtype;
    int m, n, k, batches;
    matrix a, b, c;
} product;

static int64_t index_in(matrix of, int batch, int row, int column) {
    return batch * of.batch + row * of.row + column * of.column;
}

static bool multiply(void *arguments) {
    const product *p = arguments;
    const bool is_complex = opreg_dtype_in(p->dtype, OPREG_DTYPES_COMPLEX);
    for (int batch = 0; batch < p->batches; batch++) {
        for (int64_t at = 0; at < (int64_t)p->m * p->n; at++) {
            const int row = (int)(at % p->m), column = (int)(at / p->m);
            long double real = 0, imag = 0;
            for (int i = 0; i < p->k; i++) {
                const opreg_scalar a = opreg_element_get(p->dtype, p->a.data, index_in(p->a, batch, row, i));
                const opreg_scalar b =
                    opreg_element_get(p->dtype, p->b.data, index_in(p->b, batch, i, column));
                real += a.real * b.real - a.imag * b.imag;
                imag += is_complex ? a.real * b.imag + a.imag * b.real : 0;
            }
            opreg_element_set(p->dtype, (void *)p->c.data, index_in(p->c, batch, row, column),
                              (opreg_scalar){p->dtype, 0, (double)real, (double)imag});
        }
    }
    return true;
}

static opreg_dtype dtype_of(cudaDataType type, cublasComputeType_t computed) {
    if (computed == CUBLAS_COMPUTE_64F)
        return type == CUDA_R_64F ? OPREG_FLOAT64 : type == CUDA_C_64F ? OPREG_COMPLEX128 : OPREG_NO_DTYPE;
    switch (type) {
    case CUDA_R_16F:
        return OPREG_FLOAT16;
    case CUDA_R_16BF:
        return OPREG_BFLOAT16;
    case CUDA_R_32F:
        return OPREG_FLOAT32;
    case CUDA_C_32F:
        return OPREG_COMPLEX64;
    default:
        return OPREG_NO_DTYPE;
    }
}

/// `data` is NULL where the matrix is not valid.
static matrix describe(const void *data, cublasOperation_t operation, int rows, int columns, int leading,
                       int64_t batch) {
    const bool is_plain = operation == CUBLAS_OP_N;
    const bool is_valid =
        leading >= (is_plain ? rows : columns) && leading > 0 && standin_holds(standin_current, data, 1);
    return (matrix){is_valid ? data : NULL, batch, is_plain ? 1 : leading, is_plain ? leading : 1};
}

static bool equals(const void *number, opreg_dtype dtype, double value) {
    const opreg_scalar read =
        opreg_element_get(opreg_dtype_size(dtype) == 2 ? OPREG_FLOAT32 : dtype, number, 0);
    return read.real == value && read.imag == 0;
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m, int n, int k,
    const void *alpha, const void *a, cudaDataType a_type, int a_leading, long long a_batch, const void *b,
    cudaDataType b_type, int b_leading, long long b_batch, const void *beta, void *c, cudaDataType c_type,
    int c_leading, long long c_batch, int batches, cublasComputeType_t computed, cublasGemmAlgo_t algorithm) {
    (void)algorithm;
    if (((uintptr_t)a | (uintptr_t)b | (uintptr_t)c) % (c_type == CUDA_C_64F   ? 16
                                                        : c_type == CUDA_C_32F ? 8
                                                                               : 2))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (standin_enter() || handle->device != standin_current)
        return standin_leave(CUBLAS_STATUS_EXECUTION_FAILED);
    const product p = {dtype_of(c_type, computed),
                       m,
                       n,
                       k,
                       batches,
                       describe(a, a_operation, m, k, a_leading, a_batch),
                       describe(b, b_operation, k, n, b_leading, b_batch),
                       describe(c, CUBLAS_OP_N, m, n, c_leading, c_batch)};
    const bool is_valid = p.dtype != OPREG_NO_DTYPE && a_type == c_type && b_type == c_type && p.a.data &&
                          p.b.data && p.c.data && equals(alpha, p.dtype, 1) && equals(beta, p.dtype, 0);
    return standin_leave(is_valid && standin_queue(handle->stream, multiply, &p, sizeof p) == 0
                             ? CUBLAS_STATUS_SUCCESS
                             : CUBLAS_STATUS_INVALID_VALUE);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
