// Dense linear algebra.
#include "dot.h"
#include "table.h"

#include <opreg/kit/shape.h>

static opreg_scalar dot(opreg_dtype dtype, const opreg_scalar *a, const opreg_scalar *b, int64_t count) {
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)) {
        uint64_t total = 0;
        for (int64_t i = 0; i < count; i++)
            total += (uint64_t)a[i].integer * (uint64_t)b[i].integer;
        return opreg_scalar_int((int64_t)total);
    }
    return reference_narrow(dtype, reference_dot(dtype, a, b, count));
}

/// The lines of `x` along its inner axis, which is `back` places from the end unless `x` is a vector, for
/// every matrix of the batch that the first `batch_rank` axes of `out` make.
static reference_lines inner_lines(const opreg_tensor *x, int32_t back, const opreg_tensor *out,
                                   int32_t batch_rank) {
    opreg_tensor like = *out;
    like.rank = batch_rank;
    for (int32_t axis = x->rank > 1 ? x->rank - 2 : 0; axis < x->rank; axis++)
        like.shape[like.rank++] = x->shape[axis];
    opreg_tensor batched = reference_broadcast(x, &like);
    return reference_lines_over(&batched, 1U << (batched.rank - (x->rank > 1 ? back : 1)));
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    int32_t batch_rank = out->rank - (x1->rank > 1) - (x2->rank > 1);
    reference_lines rows = inner_lines(x1, 1, out, batch_rank), columns = inner_lines(x2, 2, out, batch_rank);
    int64_t m = x1->rank > 1 ? x1->shape[x1->rank - 2] : 1, n = x2->rank > 1 ? x2->shape[x2->rank - 1] : 1;
    int64_t k = rows.length;
    // One row, and the columns of one matrix, are decoded once rather than for every product.
    opreg_scalar *row = opreg_scratch(ctx, k, sizeof *row),
                 *matrix = opreg_scratch(ctx, n * k, sizeof *matrix);
    if (!row || !matrix)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t batch = 0; batch < rows.count / m; batch++) {
        for (int64_t j = 0; j < n; j++)
            reference_read_line(&columns, batch * n + j, matrix + j * k);
        for (int64_t i = batch * m; i < (batch + 1) * m; i++) {
            if (opreg_cancelled(ctx))
                return OPREG_CANCELLED;
            reference_read_line(&rows, i, row);
            for (int64_t j = 0; j < n; j++)
                opreg_tensor_set(out, i * n + j, dot(out->dtype, row, matrix + j * k, k));
        }
    }
    return OPREG_OK;
}

static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    opreg_tensor first = opreg_axis_last(x1, axis), second = opreg_axis_last(x2, axis), like = *out;
    int64_t k = like.shape[like.rank++] = first.shape[first.rank - 1];
    first = reference_broadcast(&first, &like);
    second = reference_broadcast(&second, &like);
    reference_lines left = reference_lines_over(&first, 1U << out->rank),
                    right = reference_lines_over(&second, 1U << out->rank);
    opreg_scalar *a = opreg_scratch(ctx, k, sizeof *a), *b = opreg_scratch(ctx, k, sizeof *b);
    if (!a || !b)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t line = 0; line < opreg_tensor_count(out); line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        reference_read_line(&left, line, a);
        reference_read_line(&right, line, b);
        for (int64_t i = 0; i < k; i++)
            a[i].imag = -a[i].imag;
        opreg_tensor_set(out, line, dot(out->dtype, a, b, k));
    }
    return OPREG_OK;
}

static opreg_scalar plus_scaled(opreg_scalar x, opreg_scalar y, opreg_scalar alpha) {
    if (opreg_scalar_is_integer(x))
        return opreg_scalar_int(
            (int64_t)((uint64_t)x.integer + (uint64_t)alpha.integer * (uint64_t)y.integer));
    reference_wide product = reference_product(x.dtype, reference_widen(alpha), reference_widen(y));
    return reference_narrow(x.dtype, (reference_wide){x.real + product.real, x.imag + product.imag});
}

static opreg_status scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    opreg_tensor first = reference_broadcast(x, out), second = reference_broadcast(y, out);
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, i,
                         plus_scaled(opreg_tensor_get(&first, i), opreg_tensor_get(&second, i), alpha));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(matmul, matmul),
    REFERENCE_KERNEL(vecdot, vecdot),
    REFERENCE_KERNEL(scaled_sum, scaled_sum),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
