// The arguments of `matmul` as batches of C = A B, for kernels and for wrappers of libraries.
#ifndef OPREG_KIT_PRODUCT_H
#define OPREG_KIT_PRODUCT_H

#include <opreg/tensor.h>

/// Strides, in elements, to the next row and the next column. That of a size of 1 is 0.
typedef struct opreg_product_matrix {
    int64_t row, column;
} opreg_product_matrix;

/// One axis of the batch, with the stride of each matrix along it.
typedef struct opreg_product_batch {
    int64_t size, a, b, c;
} opreg_product_batch;

/// A is m by k, B is k by n.
typedef struct opreg_product {
    int64_t m, n, k;
    opreg_product_matrix a, b, c;
    int32_t batch_axes; ///< At least 1. Axes are merged where the strides allow.
    opreg_product_batch batches[OPREG_MAX_RANK];
    int64_t rounds; ///< The product of the sizes of all those axes but the first.
} opreg_product;

static inline int64_t opreg_product_stride(const opreg_tensor *tensor, int32_t back) {
    int32_t axis = tensor->rank - 1 - back;
    return axis < 0 || tensor->shape[axis] == 1 ? 0 : tensor->strides[axis];
}

static inline opreg_product opreg_product_of(const opreg_tensor *x1, const opreg_tensor *x2,
                                             const opreg_tensor *out) {
    const int32_t has_rows = x1->rank > 1, has_columns = x2->rank > 1;
    opreg_product p = {
        has_rows ? x1->shape[x1->rank - 2] : 1,
        has_columns ? x2->shape[x2->rank - 1] : 1,
        x1->shape[x1->rank - 1],
        {opreg_product_stride(x1, 1), opreg_product_stride(x1, 0)},
        {opreg_product_stride(x2, has_columns), has_columns * opreg_product_stride(x2, 0)},
        {has_rows * opreg_product_stride(out, has_columns), has_columns * opreg_product_stride(out, 0)},
        1,
        {{1, 0, 0, 0}},
        1};
    for (int32_t back = has_rows + has_columns, input_back = 2; back < out->rank; back++, input_back++) {
        opreg_product_batch *last = &p.batches[p.batch_axes - 1];
        const opreg_product_batch next = {
            out->shape[out->rank - 1 - back], opreg_product_stride(x1, input_back),
            opreg_product_stride(x2, input_back), opreg_product_stride(out, back)};
        if (last->size == 1)
            *last = next;
        else if (next.size == 1 || (next.a == last->a * last->size && next.b == last->b * last->size &&
                                    next.c == last->c * last->size))
            last->size *= next.size;
        else
            p.batches[p.batch_axes++] = next;
    }
    for (int32_t axis = 1; axis < p.batch_axes; axis++)
        p.rounds *= p.batches[axis].size;
    return p;
}

/// Where each matrix starts in one of the `rounds`, for a kernel that takes only the batch's first axis.
static inline opreg_product_batch opreg_product_round(const opreg_product *p, int64_t round) {
    opreg_product_batch start = {p->batches[0].size, 0, 0, 0};
    for (int32_t axis = 1; axis < p->batch_axes; round /= p->batches[axis++].size) {
        const int64_t index = round % p->batches[axis].size;
        start.a += index * p->batches[axis].a;
        start.b += index * p->batches[axis].b;
        start.c += index * p->batches[axis].c;
    }
    return start;
}

#endif
