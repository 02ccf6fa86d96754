// Reaches a kernel's tensors from the host, where MPI works. Copies are in the context's scratch.
#ifndef OPREG_MPI_STAGE_H
#define OPREG_MPI_STAGE_H

#include <opreg/plugin.h>

static inline int64_t stage_bytes(const opreg_tensor *tensor) {
    return opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype);
}

/// A view of `count` elements of a contiguous tensor, from `first` on.
static inline opreg_tensor stage_slice(opreg_tensor tensor, int64_t first, int64_t count) {
    tensor.offset += count > 0 ? first * opreg_dtype_size(tensor.dtype) : 0;
    tensor.rank = 1;
    tensor.shape[0] = count;
    tensor.strides[0] = 1;
    return tensor;
}

/// Gives contiguous host memory, never NULL, for the elements of `tensor`: its own where that will do.
opreg_status stage_room(opreg_context *ctx, const opreg_tensor *tensor, void **data);
/// Likewise, and it holds them.
opreg_status stage_in(opreg_context *ctx, const opreg_tensor *tensor, void **data);
/// Makes `tensor` hold the elements at `data`, unless that is its own memory.
opreg_status stage_out(opreg_context *ctx, void *data, const opreg_tensor *tensor);

/// Describes a vector in the scratch of the context's device.
opreg_status stage_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count, opreg_tensor *vector);

#endif
