// Sparse products, and what is read off a matrix's rows.
#include "entries.h"

#include <math.h>

/// A real coefficient scales each part alone, so 1 changes nothing even where a part is infinite.
static reference_wide scaled(opreg_scalar coefficient, reference_wide value) {
    if (coefficient.imag == 0)
        return (reference_wide){coefficient.real * value.real, coefficient.real * value.imag};
    return reference_product(OPREG_COMPLEX128, reference_widen(coefficient), value);
}

static reference_wide plus(reference_wide a, reference_wide b) {
    return (reference_wide){a.real + b.real, a.imag + b.imag};
}

/// A matrix, and room for its product with a vector.
typedef struct multiplier {
    const opreg_sparse *a;
    reference_entries stored;
    reference_sum *sums;
    reference_wide *x, *product;
} multiplier;

static opreg_status start(opreg_context *ctx, const opreg_sparse *a, multiplier *m) {
    *m = (multiplier){.a = a,
                      .sums = opreg_scratch(ctx, a->shape[0], sizeof *m->sums),
                      .x = opreg_scratch(ctx, a->shape[1], sizeof *m->x),
                      .product = opreg_scratch(ctx, a->shape[0], sizeof *m->product)};
    return m->sums && m->x && m->product ? reference_list_stored(ctx, a, &m->stored) : OPREG_OUT_OF_MEMORY;
}

/// By one column of `b`, which has `width` of them.
static void multiply(const multiplier *m, const opreg_tensor *b, int64_t column, int64_t width) {
    for (int64_t i = 0; i < m->a->shape[1]; i++)
        m->x[i] = reference_wide_at(b, i * width + column);
    reference_multiply(b->dtype, m->stored, m->x, m->a->shape[0], m->sums, m->product);
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    const bool reads_y = y && (beta.real != 0 || beta.imag != 0);
    multiplier m;
    OPREG_TRY(start(ctx, a, &m));
    multiply(&m, x, 0, 1);
    for (int64_t row = 0; row < a->shape[0]; row++) {
        const reference_wide rest = reads_y ? scaled(beta, reference_wide_at(y, row)) : (reference_wide){0};
        opreg_tensor_set(out, row, reference_narrow(out->dtype, plus(scaled(alpha, m.product[row]), rest)));
    }
    return OPREG_OK;
}

static opreg_status spmm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                         opreg_tensor *out) {
    multiplier m;
    OPREG_TRY(start(ctx, a, &m));
    for (int64_t column = 0, width = b->shape[1]; column < width; column++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        multiply(&m, b, column, width);
        for (int64_t row = 0; row < a->shape[0]; row++)
            opreg_tensor_set(out, row * width + column, reference_narrow(out->dtype, m.product[row]));
    }
    return OPREG_OK;
}

/// The range of long double holds the square of any double.
static opreg_status scaled_product_sum_norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                            bool root, opreg_tensor *out) {
    multiplier m;
    OPREG_TRY(start(ctx, a, &m));
    multiply(&m, x, 0, 1);
    const bool is_complex = opreg_dtype_in(x->dtype, OPREG_DTYPES_COMPLEX);
    reference_sum squares = {0};
    for (int64_t row = 0; row < a->shape[0]; row++) {
        const reference_wide term =
            plus(scaled(alpha, reference_wide_at(y, row)), scaled(beta, m.product[row]));
        reference_sum_add(
            &squares, (reference_wide){term.real * term.real + (is_complex ? term.imag * term.imag : 0), 0});
    }
    const long double square = reference_sum_total(&squares).real;
    opreg_tensor_set(out, 0,
                     reference_narrow(out->dtype, (reference_wide){root ? sqrtl(square) : square, 0}));
    return OPREG_OK;
}

static opreg_status row_wise_absolute_sum(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    reference_entries entries;
    OPREG_TRY(reference_list_canonical(ctx, a, false, &entries));
    const reference_entry *next = entries.items, *end = next + entries.count;
    for (int64_t row = 0; row < a->shape[0]; row++) {
        reference_sum sum = {0};
        for (; next < end && next->row == row; next++)
            reference_sum_add(&sum, (reference_wide){hypotl(next->value.real, next->value.imag), 0});
        opreg_tensor_set(out, row, reference_narrow(out->dtype, reference_sum_total(&sum)));
    }
    return OPREG_OK;
}

static opreg_status diagonal(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    reference_entries entries;
    OPREG_TRY(reference_list_canonical(ctx, a, false, &entries));
    for (int64_t i = 0; i < out->shape[0]; i++)
        opreg_tensor_set(out, i, opreg_scalar_real(0));
    for (const reference_entry *entry = entries.items; entry < entries.items + entries.count; entry++)
        if (entry->row == entry->column)
            opreg_tensor_set(out, entry->row, reference_narrow(out->dtype, entry->value));
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_SPARSE(spmv, spmv, OPREG_MATRIX_FORMATS),
    REFERENCE_SPARSE(spmm, spmm, OPREG_MATRIX_FORMATS),
    REFERENCE_SPARSE(scaled_product_sum_norm, scaled_product_sum_norm, OPREG_MATRIX_FORMATS),
    REFERENCE_SPARSE(row_wise_absolute_sum, row_wise_absolute_sum, OPREG_MATRIX_FORMATS),
    REFERENCE_SPARSE(diagonal, diagonal, OPREG_MATRIX_FORMATS),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
