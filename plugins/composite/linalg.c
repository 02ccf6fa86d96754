// scaled_sum from multiply and add, and vecdot from matmul.
#include "composite.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

static opreg_status scaled_sum(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                               opreg_scalar alpha, opreg_tensor *out) {
    double element[2];
    opreg_tensor factor = opreg_tensor_wrap(element, y->dtype, 0, NULL), product = {0};
    opreg_tensor_set(&factor, 0, alpha);
    opreg_status status = opreg_ops_multiply(ctx, &factor, y, &product);
    if (status == OPREG_OK)
        status = opreg_ops_add(ctx, x, &product, out);
    return composite_finish(ctx, status, &product, 1);
}

static opreg_status sum_in_float32(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                                   opreg_scalar alpha, opreg_tensor *temporaries, opreg_tensor *out) {
    OPREG_TRY(composite_convert(ctx, &x, OPREG_FLOAT32, &temporaries[0]));
    OPREG_TRY(composite_convert(ctx, &y, OPREG_FLOAT32, &temporaries[1]));
    OPREG_TRY(opreg_ops_scaled_sum(ctx, x, y, alpha, &temporaries[2]));
    return opreg_ops_astype(ctx, &temporaries[2], out->dtype, out);
}

static opreg_status scaled_sum_of_halves(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                                         opreg_scalar alpha, opreg_tensor *out) {
    opreg_tensor temporaries[3] = {0};
    return composite_finish(ctx, sum_in_float32(ctx, x, y, alpha, temporaries, out), temporaries,
                            OPREG_COUNT(temporaries));
}

/// `x` with an axis of size 1 at `place`.
static opreg_tensor with_unit_axis(opreg_tensor x, int32_t place) {
    for (int32_t axis = x.rank++; axis > place; axis--) {
        x.shape[axis] = x.shape[axis - 1];
        x.strides[axis] = x.strides[axis - 1];
    }
    x.shape[place] = x.strides[place] = 1;
    return x;
}

/// Each pair of vectors is a row times a column.
static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    opreg_tensor rows = with_unit_axis(opreg_axis_last(x1, axis), x1->rank - 1);
    opreg_tensor columns = with_unit_axis(opreg_axis_last(x2, axis), x2->rank);
    opreg_tensor products = with_unit_axis(with_unit_axis(*out, out->rank), out->rank);
    return opreg_ops_matmul(ctx, &rows, &columns, &products);
}

static opreg_status has_axes_to_spare(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                      int32_t axis, opreg_tensor *out) {
    (void)ctx, (void)x1, (void)x2, (void)axis;
    return out->rank + 2 <= OPREG_MAX_RANK ? OPREG_OK : OPREG_DECLINED;
}

opreg_status composite_add_linalg(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        COMPOSITE(scaled_sum, OPREG_DECLARED(scaled_sum) & ~HALF_DTYPES, scaled_sum, "multiply add"),
        COMPOSITE(scaled_sum, HALF_DTYPES, scaled_sum_of_halves, "astype astype:float32 scaled_sum:float32"),
        OPREG_KERNELS(vecdot, OPREG_EVERY_DEVICE, OPREG_DECLARED(vecdot) & ~OPREG_DTYPES_COMPLEX, vecdot,
                      .flags = OPREG_STRIDED, .needs = "matmul",
                      .accepts = OPREG_HOOK(vecdot, has_axes_to_spare)),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
