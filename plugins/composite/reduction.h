// What the composite reductions share: empty inputs, half types and temporaries.
#ifndef OPREG_COMPOSITE_REDUCTION_H
#define OPREG_COMPOSITE_REDUCTION_H

#include "composite.h"

#include <opreg/kit/shape.h>

#define FULL_DTYPES (OPREG_DTYPES_FLOATING & ~HALF_DTYPES)

enum { REDUCTION_TEMPORARIES = 6 };

typedef struct reduction {
    const opreg_tensor *x;
    opreg_int64_list axis;
    bool keepdims;
    double parameter;
} reduction;

/// `x` has elements, and is of no half type. The temporaries are blank, and `out` may be.
typedef opreg_status reduction_steps(opreg_context *ctx, const reduction *call, opreg_tensor *temporaries,
                                     opreg_tensor *out);

static inline opreg_status fill(opreg_context *ctx, double value, opreg_tensor *out) {
    composite_cell cell;
    composite_cell_set(&cell, out->dtype, opreg_scalar_complex(value, value));
    cell.tensor.rank = out->rank;
    for (int32_t axis = 0; axis < out->rank; axis++) {
        cell.tensor.shape[axis] = out->shape[axis];
        cell.tensor.strides[axis] = 0;
    }
    return opreg_ops_copy(ctx, &cell.tensor, out);
}

/// A view, in the shape of the call's result, of a tensor that was reduced with `keepdims`.
static inline opreg_tensor like_result(const reduction *call, const opreg_tensor *kept) {
    opreg_tensor view = *kept;
    view.rank = 0;
    for (int32_t axis = 0; axis < kept->rank; axis++) {
        if (call->keepdims || !(opreg_axes_mask(call->axis) >> axis & 1)) {
            view.shape[view.rank] = kept->shape[axis];
            view.strides[view.rank++] = kept->strides[axis];
        }
    }
    return view;
}

/// `of_nothing` is the result where there are no terms.
static inline opreg_status reduce_by_steps(opreg_context *ctx, reduction_steps *steps, reduction call,
                                           double of_nothing, opreg_tensor *out) {
    if (opreg_tensor_count(call.x) == 0)
        return fill(ctx, of_nothing, out);
    opreg_tensor temporaries[REDUCTION_TEMPORARIES + 2] = {0};
    opreg_tensor *widened = &temporaries[REDUCTION_TEMPORARIES], *result = widened + 1;
    const bool is_half = opreg_dtype_in(out->dtype, HALF_DTYPES);
    opreg_status status = composite_widen(ctx, &call.x, 1, widened);
    if (status == OPREG_OK)
        status = steps(ctx, &call, temporaries, is_half ? result : out);
    return is_half ? composite_narrow(ctx, status, result, out, temporaries, OPREG_COUNT(temporaries))
                   : composite_finish(ctx, status, temporaries, OPREG_COUNT(temporaries));
}

#endif
