// scaled_product_sum_norm from scale, spmv, scaled_sum and the norm.
#include "composite.h"

#include <opreg/kit/sparse.h>

static opreg_status scaled_product_sum_norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                            bool root, opreg_tensor *out) {
    opreg_tensor sum, product;
    OPREG_TRY(composite_scratch(ctx, y->dtype, 1, y->shape, &sum));
    OPREG_TRY(composite_scratch(ctx, y->dtype, 1, y->shape, &product));
    const opreg_sparse checked = composite_checked(a);
    OPREG_TRY(opreg_ops_scale(ctx, y, alpha, &sum));
    OPREG_TRY(opreg_ops_spmv(ctx, &checked, x, NULL, opreg_scalar_int(1), opreg_scalar_int(0), &product));
    OPREG_TRY(opreg_ops_scaled_sum(ctx, &sum, &product, beta, &sum));
    const opreg_tensor parts = composite_parts(&sum);
    return root ? opreg_ops_vector_norm(ctx, &parts, NULL, false, 2, out)
                : opreg_ops_vecdot(ctx, &parts, &parts, 0, out);
}

#define NORM(dtypes, real)                                                                                   \
    COMPOSITE(scaled_product_sum_norm, dtypes, scaled_product_sum_norm,                                      \
              "scale spmv scaled_sum vector_norm:" real " vecdot:" real, .format = OPREG_MATRIX_FORMATS)

COMPOSITE_KERNELS(NORM(SINGLE_DTYPES, "float32"), NORM(DOUBLE_DTYPES, "float64"))
