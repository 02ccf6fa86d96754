// matmul by cuBLAS, whose matrices are stored by columns.
#include "wrapper.h"

#include <opreg/kit/product.h>
#include <opreg/ops.h>

#include <limits.h>

enum { MARGIN = 10 };

typedef struct layout {
    cublasOperation_t operation;
    int leading; ///< 0 where cuBLAS cannot take the matrix.
} layout;

/// The leading dimension of a matrix that has `lines` of `length` adjacent elements, or 0.
static int leading_of(int64_t lines, int64_t line_stride, int64_t length, int64_t stride) {
    const int64_t leading = lines == 1 ? length : line_stride;
    return (length == 1 || stride == 1) && leading >= length && leading <= INT_MAX ? (int)leading : 0;
}

/// The transpose of `m`, which has those sizes.
static layout transpose_of(opreg_product_matrix m, int64_t rows, int64_t columns) {
    const int by_rows = leading_of(rows, m.row, columns, m.column);
    return by_rows ? (layout){CUBLAS_OP_N, by_rows}
                   : (layout){CUBLAS_OP_T, leading_of(columns, m.column, rows, m.row)};
}

/// The transpose of C is that of B times that of A.
typedef struct plan {
    opreg_product p;
    layout a, b, c;
} plan;

static plan plan_of(const opreg_tensor *x1, const opreg_tensor *x2, const opreg_tensor *out) {
    const opreg_product p = opreg_product_of(x1, x2, out);
    return (plan){p, transpose_of(p.a, p.m, p.k), transpose_of(p.b, p.k, p.n), transpose_of(p.c, p.m, p.n)};
}

static void *element(const opreg_tensor *tensor, int64_t index) {
    return (char *)opreg_gpu_pointer(tensor) + index * opreg_dtype_size(tensor->dtype);
}

/// cuBLAS reads a complex number with one instruction.
static bool is_aligned(const opreg_tensor *tensor) {
    return ((uintptr_t)element(tensor, 0) & (uintptr_t)(opreg_dtype_size(tensor->dtype) - 1)) == 0;
}

static opreg_status suits(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                          opreg_tensor *out) {
    (void)ctx;
    const plan it = plan_of(x1, x2, out);
    const opreg_product_batch *batch = &it.p.batches[0];
    const bool fits =
        it.p.k > 0 && it.p.k <= INT_MAX && it.p.m <= INT_MAX && it.p.n <= INT_MAX && batch->size <= INT_MAX;
    const bool is_stored_well = it.a.leading && it.b.leading && it.c.leading &&
                                it.c.operation == CUBLAS_OP_N && batch->a >= 0 && batch->b >= 0 &&
                                batch->c >= 0;
    return fits && is_stored_well && cublas_is_present() ? OPREG_OK : OPREG_DECLINED;
}

static cudaDataType type_of(opreg_dtype dtype) {
    switch (dtype) {
    case OPREG_FLOAT16:
        return CUDA_R_16F;
    case OPREG_BFLOAT16:
        return CUDA_R_16BF;
    case OPREG_FLOAT32:
        return CUDA_R_32F;
    case OPREG_FLOAT64:
        return CUDA_R_64F;
    case OPREG_COMPLEX64:
        return CUDA_C_32F;
    default:
        return CUDA_C_64F;
    }
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    // Accepting may not depend on addresses.
    if (!is_aligned(x1) || !is_aligned(x2) || !is_aligned(out))
        return opreg_ops_matmul(ctx, x1, x2, out);
    // They serve for real and for complex numbers.
    static const _Alignas(16) float single_one[2] = {1, 0};
    static const _Alignas(16) double double_one[2] = {1, 0}, zero[2] = {0, 0};
    const bool is_double = out->dtype == OPREG_FLOAT64 || out->dtype == OPREG_COMPLEX128;
    const void *one = is_double ? (const void *)double_one : single_one;
    const cudaDataType type = type_of(out->dtype);
    const plan it = plan_of(x1, x2, out);
    const opreg_product_batch *batch = &it.p.batches[0];
    cublas_visit visit;
    OPREG_TRY(cublas_enter(ctx, &visit));
    cublasStatus_t result = CUBLAS_STATUS_SUCCESS;
    for (int64_t round = 0; round < it.p.rounds && result == CUBLAS_STATUS_SUCCESS; round++) {
        const opreg_product_batch start = opreg_product_round(&it.p, round);
        result = visit.multiply(visit.handle, it.b.operation, it.a.operation, (int)it.p.n, (int)it.p.m,
                                (int)it.p.k, one, element(x2, start.b), type, it.b.leading, batch->b,
                                element(x1, start.a), type, it.a.leading, batch->a, zero,
                                element(out, start.c), type, it.c.leading, batch->c, (int)batch->size,
                                is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    }
    return cublas_leave(ctx, &visit, result);
}

#define ROW(dtypes, rank)                                                                                    \
    OPREG_KERNELS(matmul, "cuda", dtypes, matmul, .flags = OPREG_STRIDED,                                    \
                  .accepts = OPREG_HOOK(matmul, suits), .priority = (rank))

/// It leads for halves, where it has tensor cores, and for complex numbers, which have no tuned kernel.
opreg_status cublas_add_matmul(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        ROW(OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_BFLOAT16) | OPREG_DTYPES_COMPLEX,
            OPREG_PRIORITY_NATIVE + MARGIN),
        ROW(OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_FLOAT64), OPREG_PRIORITY_NATIVE - MARGIN)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
