// Sparse linear algebra.
#include "table.h"
#include "wide.h"

static reference_wide wide_at(const opreg_tensor *x, int64_t position) {
    return reference_widen(opreg_tensor_get(x, position));
}

/// A real coefficient scales each part alone, so 1 changes nothing even where a part is infinite.
static reference_wide scaled(opreg_scalar coefficient, reference_wide value) {
    if (coefficient.imag == 0)
        return (reference_wide){coefficient.real * value.real, coefficient.real * value.imag};
    return reference_product(OPREG_COMPLEX128, reference_widen(coefficient), value);
}

static reference_wide csr_row_times(const opreg_sparse *a, int64_t row, const opreg_tensor *x) {
    const opreg_tensor *starts = &a->parts[OPREG_CSR_STARTS];
    int64_t end = opreg_tensor_get(starts, row + 1).integer;
    reference_sum sum = {0};
    for (int64_t i = opreg_tensor_get(starts, row).integer; i < end; i++) {
        int64_t column = opreg_tensor_get(&a->parts[OPREG_CSR_COLUMNS], i).integer;
        reference_sum_add(
            &sum, reference_product(x->dtype, wide_at(&a->parts[OPREG_CSR_VALUES], i), wide_at(x, column)));
    }
    return reference_sum_total(&sum);
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    bool reads_y = y && (beta.real != 0 || beta.imag != 0);
    for (int64_t row = 0; row < a->shape[0]; row++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        reference_sum sum = {0};
        reference_sum_add(&sum, scaled(alpha, csr_row_times(a, row, x)));
        if (reads_y)
            reference_sum_add(&sum, scaled(beta, wide_at(y, row)));
        opreg_tensor_set(out, row, reference_narrow(out->dtype, reference_sum_total(&sum)));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(spmv, spmv),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
