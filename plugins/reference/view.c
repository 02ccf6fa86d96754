// Makes views of tensors.
#include "view.h"

opreg_tensor reference_broadcast(const opreg_tensor *x, const opreg_tensor *like) {
    opreg_tensor view = *x;
    view.rank = like->rank;
    for (int32_t axis = 0; axis < like->rank; axis++) {
        int32_t own = axis - (like->rank - x->rank);
        view.shape[axis] = like->shape[axis];
        view.strides[axis] = own < 0 || x->shape[own] == 1 ? 0 : x->strides[own];
    }
    return view;
}

opreg_tensor reference_slice(const opreg_tensor *x, int32_t axis, int64_t start, int64_t size) {
    opreg_tensor view = *x;
    view.shape[axis] = size;
    if (opreg_tensor_count(&view) > 0)
        view.offset += start * x->strides[axis] * opreg_dtype_size(x->dtype);
    return view;
}

/// Appends to `view` the axes of `x` whose bits are set in `axes`, and gives the product of their sizes.
static int64_t append_axes(opreg_tensor *view, const opreg_tensor *x, uint32_t axes) {
    uint64_t count = 1; // It may wrap where another axis is empty.
    for (int32_t axis = 0; axis < x->rank; axis++) {
        if (!(axes >> axis & 1))
            continue;
        view->shape[view->rank] = x->shape[axis];
        view->strides[view->rank++] = x->strides[axis];
        count *= (uint64_t)x->shape[axis];
    }
    return (int64_t)count;
}

reference_lines reference_lines_over(const opreg_tensor *x, uint32_t axes) {
    reference_lines lines = {.view = *x};
    lines.view.rank = 0;
    lines.count = append_axes(&lines.view, x, ~axes);
    lines.length = append_axes(&lines.view, x, axes);
    return lines;
}
