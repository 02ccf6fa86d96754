// Recognises the reductions that fold the rows of a contiguous matrix, which tuned kernels take.
#ifndef OPREG_KIT_ROWS_H
#define OPREG_KIT_ROWS_H

#include <opreg/kit/shape.h>

/// Where the `axes` of `x`, one bit for each, are its last ones, and both tensors are contiguous: how many
/// elements make a row. Otherwise 0.
static inline int64_t opreg_row_length(const opreg_tensor *x, uint32_t axes, const opreg_tensor *out) {
    int64_t length = 1;
    for (int32_t axis = 0; axis < x->rank; axis++) {
        if (axes >> axis & 1)
            length *= x->shape[axis];
        else if (length != 1 && x->shape[axis] != 1)
            return 0;
    }
    return opreg_tensor_is_contiguous(x) && opreg_tensor_is_contiguous(out) ? length : 0;
}

/// The same for the arguments of `vecdot`, of which neither may be broadcast.
static inline int64_t opreg_dot_row_length(const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                                           const opreg_tensor *out) {
    const int64_t first = opreg_row_length(x1, 1U << (axis < 0 ? axis + x1->rank : axis), out);
    const int64_t second = opreg_row_length(x2, 1U << (axis < 0 ? axis + x2->rank : axis), out);
    const int64_t count = first * opreg_tensor_count(out);
    return first == second && opreg_tensor_count(x1) == count && opreg_tensor_count(x2) == count ? first : 0;
}

#endif
