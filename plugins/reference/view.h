// Views that let a kernel reach elements by their row-major position, whatever the strides.
#ifndef OPREG_REFERENCE_VIEW_H
#define OPREG_REFERENCE_VIEW_H

#include <opreg/kit/element.h>

/// `x` stretched to the shape of `like`.
opreg_tensor reference_broadcast(const opreg_tensor *x, const opreg_tensor *like);

/// The `size` places of `x` from `start` along `axis`.
opreg_tensor reference_slice(const opreg_tensor *x, int32_t axis, int64_t start, int64_t size);

/// A tensor seen as `count` lines of `length` elements. Both are in row-major order.
typedef struct reference_lines {
    opreg_tensor view;
    int64_t count, length;
} reference_lines;

/// The lines of `x` that run over the axes whose bits are set in `axes`.
reference_lines reference_lines_over(const opreg_tensor *x, uint32_t axes);

static inline opreg_scalar reference_line_get(const reference_lines *lines, int64_t line, int64_t place) {
    return opreg_tensor_get(&lines->view, line * lines->length + place);
}

static inline void reference_line_set(const reference_lines *lines, int64_t line, int64_t place,
                                      opreg_scalar value) {
    opreg_tensor_set(&lines->view, line * lines->length + place, value);
}

#endif
