// Checks, measures, allocates and copies tensors.
#ifndef OPREG_REGISTRY_TENSOR_H
#define OPREG_REGISTRY_TENSOR_H

#include "registry/error.h"

#include <stdatomic.h>

/// The elements of a host tensor that opreg allocates follow in the same block.
struct opreg_storage {
    atomic_long count;
    void (*release)(void *owner);
    void *owner;
    int64_t bytes; ///< Of the elements that follow; 0 where they are elsewhere.
};

/// A flag of the registry's own: an output that has its dtype, and still waits for memory.
enum { OPR_PENDING = 1 << 30 };

static inline bool opr_tensor_is_blank(const opreg_tensor *tensor) {
    return tensor->dtype == OPREG_NO_DTYPE || (tensor->flags & OPR_PENDING);
}

static inline uintptr_t opr_dtype_alignment(opreg_dtype dtype) {
    return (uintptr_t)opreg_dtype_size(opreg_dtype_real(dtype));
}

static inline bool opr_same_shape(const opreg_tensor *a, const opreg_tensor *b) {
    bool same = a->rank == b->rank;
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis];
    return same;
}

/// Whether the two have one shape, and the same strides wherever a stride matters.
static inline bool opr_same_layout(const opreg_tensor *a, const opreg_tensor *b) {
    bool same = opr_same_shape(a, b);
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] <= 1 || a->strides[axis] == b->strides[axis];
    return same;
}

// descriptor.c. The messages of the checks have no subject: the caller puts one before them.

/// Checks dtype, rank and sizes, and gives the bytes that a contiguous tensor takes.
opreg_status opr_tensor_check_shape(const opreg_tensor *tensor, int64_t *bytes);
/// Checks that the tensor's memory is there, and aligned.
opreg_status opr_tensor_check_memory(const opreg_tensor *tensor);
/// Checks shape and strides, and with `needs_memory` the memory too.
opreg_status opr_tensor_check(const opreg_tensor *tensor, bool needs_memory);
/// Checks all that, and that its elements can be read where they are.
opreg_status opr_tensor_check_on_host(const opreg_tensor *tensor);

/// Addresses from `begin` up to `end`. Those of an empty tensor are both 0.
typedef struct opr_extent {
    uintptr_t begin, end;
} opr_extent;

/// The least extent that holds every element of a checked tensor.
opr_extent opr_tensor_extent(const opreg_tensor *tensor);

static inline uintptr_t opr_tensor_address(const opreg_tensor *tensor) {
    return (uintptr_t)tensor->memory + (uintptr_t)tensor->offset;
}

/// The extent of a checked tensor, less the address of its first element: the same wherever it lies.
static inline opr_extent opr_tensor_reach(const opreg_tensor *tensor) {
    opr_extent extent = opr_tensor_extent(tensor);
    uintptr_t first = extent.begin != extent.end ? opr_tensor_address(tensor) : 0;
    return (opr_extent){extent.begin - first, extent.end - first};
}

static inline opr_extent opr_extent_at(uintptr_t address, opr_extent reach) {
    return (opr_extent){address + reach.begin, address + reach.end};
}

static inline bool opr_extents_meet(opr_extent a, opr_extent b) {
    return a.begin < b.end && b.begin < a.end;
}

// storage.c

/// Gives contiguous, counted memory to a descriptor that has its dtype and shape.
opreg_status opr_tensor_allocate(opreg_tensor *tensor);

// copy.c

/// Copies between host tensors of one dtype and shape, which do not overlap.
void opr_tensor_copy(const opreg_tensor *from, const opreg_tensor *to);

// sparse.c

/// Checks the descriptors, with `needs_memory` their memory, and with `reads_indices` every index.
opreg_status opr_sparse_check(const opreg_sparse *sparse, bool needs_memory, bool reads_indices);

#endif
