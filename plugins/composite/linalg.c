// scaled_sum from multiply and add, and vecdot from matmul.
#include "composite.h"

#include <opreg/kit/shape.h>

static opreg_status scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    composite_cell factor;
    opreg_tensor product = {0};
    opreg_status status = opreg_ops_multiply(ctx, composite_cell_set(&factor, y->dtype, alpha), y, &product);
    if (status == OPREG_OK)
        status = opreg_ops_add(ctx, x, &product, out);
    return composite_finish(ctx, status, &product, 1);
}

static opreg_status scaled_sum_of_halves(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                                         opreg_scalar alpha, opreg_tensor *out) {
    const opreg_tensor *inputs[] = {x, y};
    opreg_tensor temporaries[3] = {0};
    opreg_status status = composite_widen(ctx, inputs, 2, temporaries);
    if (status == OPREG_OK)
        status = opreg_ops_scaled_sum(ctx, inputs[0], inputs[1], alpha, &temporaries[2]);
    return composite_narrow(ctx, status, &temporaries[2], out, temporaries, 3);
}

/// Each pair of vectors is a row times a column.
static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    opreg_tensor rows = composite_unit_axis(opreg_axis_last(x1, axis), x1->rank - 1);
    opreg_tensor columns = composite_unit_axis(opreg_axis_last(x2, axis), x2->rank);
    opreg_tensor products = composite_unit_axis(composite_unit_axis(*out, out->rank), out->rank);
    return opreg_ops_matmul(ctx, &rows, &columns, &products);
}

static opreg_status has_axes_to_spare(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                      int32_t axis, opreg_tensor *out) {
    (void)ctx, (void)x1, (void)x2, (void)axis;
    return out->rank + 2 <= OPREG_MAX_RANK ? OPREG_OK : OPREG_DECLINED;
}

COMPOSITE_KERNELS(COMPOSITE(scaled_sum, OPREG_DECLARED(scaled_sum) & ~HALF_DTYPES, scaled_sum,
                            "multiply add"),
                  COMPOSITE_IN_FLOAT32(scaled_sum, scaled_sum_of_halves),
                  COMPOSITE(vecdot, OPREG_DECLARED(vecdot) & ~OPREG_DTYPES_COMPLEX, vecdot, "matmul",
                            .accepts = OPREG_HOOK(vecdot, has_axes_to_spare)))
