// Copies rows that the host chooses, with the copies of byte ranges that every device has.
#ifndef OPREG_COMPOSITE_ROWS_H
#define OPREG_COMPOSITE_ROWS_H

#include "composite.h"

/// The row of a composite that needs no other operation, and takes contiguous tensors.
#define COMPOSITE_OF_COPIES(op, function) OPREG_KERNELS(op, OPREG_EVERY_DEVICE, OPREG_DECLARED(op), function)

/// `count` elements of a contiguous tensor, from `first` on, as a vector.
static inline opreg_tensor composite_stretch(opreg_tensor x, int64_t first, int64_t count) {
    x.rank = 1;
    x.strides[0] = 1;
    return composite_slice(x, 0, first, count, 1);
}

/// Describes a vector in the host's scratch space.
opreg_status composite_host_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count,
                                   opreg_tensor *vector);

/// Waits for contiguous indices, and gives them as int64 in the host's scratch space, if each is from `least`
/// to `most`. A negative one is then counted from most + 1.
opreg_status composite_fetch_indices(opreg_context *ctx, const char *argument, const opreg_tensor *indices,
                                     int64_t least, int64_t most, opreg_tensor *fetched);

/// A contiguous tensor as matrices of `height` rows, and some rows of each: NULL for all, in order.
typedef struct composite_rows_of {
    const opreg_tensor *tensor;
    int64_t height;
    const int64_t *chosen;
} composite_rows_of;

/// Copies `count` rows of each matrix. Where rows are `width` elements long, both have as many matrices.
opreg_status composite_copy_rows(opreg_context *ctx, composite_rows_of from, composite_rows_of to,
                                 int64_t count, int64_t width);

#endif
