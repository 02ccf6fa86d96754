// matmul by CBLAS's gemm. A matrix whose strides gemm cannot take goes by way of scratch memory.
#include "wrapper.h"

#include <opreg/kit/product.h>
#include <opreg/ops.h>

#include <limits.h>

/// Between the tuned kernels and the portable ones. Whether a library is faster is for `opreg tune` to find.
enum { PRIORITY = OPREG_PRIORITY_NATIVE - 10 };

/// One of the three matrices, as gemm is to see it.
typedef struct operand {
    char *data; ///< The tensor's.
    int64_t rows, columns, size;
    opreg_product_matrix strides;
    bool by_rows;
    int leading;
    char *packed; ///< NULL where gemm takes it as it lies.
} operand;

/// The leading dimension of a matrix that has `lines` of `length` adjacent elements, or 0.
static int leading_of(int64_t lines, int64_t line_stride, int64_t length, int64_t stride) {
    if (lines == 0 || length == 0) // A sum of no terms: gemm reads nothing, and gives zeros.
        return length > 0 ? (int)length : 1;
    const int64_t leading = lines == 1 ? length : line_stride;
    return (length == 1 || stride == 1) && leading >= length && leading <= INT_MAX ? (int)leading : 0;
}

static opreg_status describe(opreg_context *ctx, const opreg_tensor *tensor, opreg_product_matrix strides,
                             int64_t rows, int64_t columns, operand *it) {
    const int of_rows = leading_of(rows, strides.row, columns, strides.column);
    const int of_columns = leading_of(columns, strides.column, rows, strides.row);
    *it = (operand){opreg_tensor_data(tensor),
                    rows,
                    columns,
                    opreg_dtype_size(tensor->dtype),
                    strides,
                    .by_rows = of_rows || !of_columns,
                    .leading = of_rows ? of_rows : of_columns};
    if (it->leading)
        return OPREG_OK;
    it->leading = (int)columns;
    it->packed = opreg_scratch(ctx, rows * columns, it->size);
    return it->packed ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static char *element(const operand *it, int64_t start, int64_t row, int64_t column) {
    return it->data + (start + row * it->strides.row + column * it->strides.column) * it->size;
}

/// With constant sizes, which compile to moves.
static void copy_element(char *to, const char *from, int64_t size) {
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, 16);
}

static void pack(const operand *it, int64_t start) {
    char *to = it->packed;
    for (int64_t row = 0; to && row < it->rows; row++)
        for (int64_t column = 0; column < it->columns; column++, to += it->size)
            copy_element(to, element(it, start, row, column), it->size);
}

static void unpack(const operand *it, int64_t start) {
    const char *from = it->packed;
    for (int64_t row = 0; from && row < it->rows; row++)
        for (int64_t column = 0; column < it->columns; column++, from += it->size)
            copy_element(element(it, start, row, column), from, it->size);
}

static void *address(const operand *it, int64_t start) {
    return it->packed ? it->packed : element(it, start, 0, 0);
}

static void gemm(const blas_functions *blas, opreg_dtype dtype, const operand *a, const operand *b,
                 const operand *c, opreg_product_batch start) {
    static const float single_one[2] = {1, 0}, single_zero[2] = {0, 0};
    static const double double_one[2] = {1, 0}, double_zero[2] = {0, 0};
    const int order = c->by_rows ? BLAS_ROW_MAJOR : BLAS_COLUMN_MAJOR;
    const int a_way = a->by_rows == c->by_rows ? BLAS_AS_IS : BLAS_TRANSPOSED;
    const int b_way = b->by_rows == c->by_rows ? BLAS_AS_IS : BLAS_TRANSPOSED;
    const int m = (int)c->rows, n = (int)c->columns, k = (int)a->columns;
    const void *x = address(a, start.a), *y = address(b, start.b);
    void *z = address(c, start.c);
    if (dtype == OPREG_FLOAT32)
        blas->sgemm(order, a_way, b_way, m, n, k, 1, x, a->leading, y, b->leading, 0, z, c->leading);
    else if (dtype == OPREG_FLOAT64)
        blas->dgemm(order, a_way, b_way, m, n, k, 1, x, a->leading, y, b->leading, 0, z, c->leading);
    else if (dtype == OPREG_COMPLEX64)
        blas->cgemm(order, a_way, b_way, m, n, k, single_one, x, a->leading, y, b->leading, single_zero, z,
                    c->leading);
    else
        blas->zgemm(order, a_way, b_way, m, n, k, double_one, x, a->leading, y, b->leading, double_zero, z,
                    c->leading);
}

/// Where a batch shares B, and its rows follow each other in A and in C, it is one taller product.
static void stack_rows(opreg_product *p) {
    opreg_product_batch *batch = &p->batches[0];
    const int64_t a_row = p->m == 1 ? batch->a : p->a.row, c_row = p->m == 1 ? batch->c : p->c.row;
    if (batch->b != 0 || batch->a != p->m * a_row || batch->c != p->m * c_row || batch->size > INT_MAX / p->m)
        return;
    p->m *= batch->size;
    p->a.row = a_row;
    p->c.row = c_row;
    batch->size = 1;
}

static opreg_status suits(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                          opreg_tensor *out) {
    const opreg_product p = opreg_product_of(x1, x2, out);
    const blas_functions *blas;
    OPREG_TRY(blas_open(ctx, &blas));
    return p.k <= INT_MAX && p.m <= INT_MAX && p.n <= INT_MAX ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    const blas_functions *blas;
    OPREG_TRY(blas_open(ctx, &blas));
    opreg_product p = opreg_product_of(x1, x2, out);
    stack_rows(&p);
    operand a, b, c;
    OPREG_TRY(describe(ctx, x1, p.a, p.m, p.k, &a));
    OPREG_TRY(describe(ctx, x2, p.b, p.k, p.n, &b));
    OPREG_TRY(describe(ctx, out, p.c, p.m, p.n, &c));
    const opreg_product_batch step = p.batches[0];
    for (int64_t round = 0; round < p.rounds; round++) {
        opreg_product_batch at = opreg_product_round(&p, round);
        for (int64_t i = 0; i < step.size; i++, at.a += step.a, at.b += step.b, at.c += step.c) {
            if (opreg_cancelled(ctx))
                return OPREG_CANCELLED;
            if (i == 0 || step.a != 0)
                pack(&a, at.a);
            if (i == 0 || step.b != 0)
                pack(&b, at.b);
            gemm(blas, out->dtype, &a, &b, &c, at);
            unpack(&c, at.c);
        }
    }
    return OPREG_OK;
}

opreg_status blas_add_matmul(const opreg_host *host, opreg_plugin *plugin) {
    const char *name = host->option(plugin, "library");
    blas_library *library = blas_library_named(name ? name : "");
    if (!library)
        return host->refuse(plugin, OPREG_OUT_OF_MEMORY, "out of memory");
    const opreg_kernel kernel = OPREG_KERNELS(
        matmul, "cpu", OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_FLOAT64) | OPREG_DTYPES_COMPLEX, matmul,
        .flags = OPREG_STRIDED, .accepts = OPREG_HOOK(matmul, suits), .priority = PRIORITY, .user = library);
    return host->add_kernels(plugin, &kernel, 1);
}
