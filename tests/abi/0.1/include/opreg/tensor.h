// Tensor descriptors, dense and sparse. These structs never grow, so they may live on the stack.
#ifndef OPREG_TENSOR_H
#define OPREG_TENSOR_H

#include <opreg/dtype.h>

#define OPREG_MAX_RANK 16
#define OPREG_MAX_PARTS 6
/// Of the host memory that opreg allocates, scratch space included. Callers' memory needs only its dtype's.
#define OPREG_ALIGNMENT 64

/// A device of one registry, from opreg_device_find. A managed tensor is on none: opreg moves its bytes to
/// where they are used, its `memory` is NULL, and opreg_tensor_lock reaches them.
typedef int32_t opreg_device;
enum { OPREG_MANAGED = -2, OPREG_NO_DEVICE = -1, OPREG_HOST = 0 };

/// The counted memory behind tensors that opreg allocates or imports.
typedef struct opreg_storage opreg_storage;

/// Flags of dense and sparse tensors.
enum {
    OPREG_READ_ONLY = 1, ///< Refused as an output.
    OPREG_CONSTANT = 2,  ///< Unchanged while a prepared call uses it, so a kernel may keep a packed copy.
    OPREG_VALIDATED = 4, ///< Sparse only: the indices were checked, and have not changed since.
    /// With OPREG_CONSTANT: unchanged while its storage lasts, so calls may share that copy.
    OPREG_IMMUTABLE = 8,
};

/// A dense tensor. All zeros is the blank descriptor: given as an output, it asks the call to allocate.
typedef struct opreg_tensor {
    opreg_dtype dtype;
    int32_t rank;
    opreg_device device;
    uint32_t flags;
    void *memory;           ///< An address on the host; elsewhere a handle, which allows no arithmetic.
    int64_t offset;         ///< Bytes from `memory` to the element whose indices are all 0.
    opreg_storage *storage; ///< NULL where the caller owns the memory.
    int64_t shape[OPREG_MAX_RANK];
    int64_t strides[OPREG_MAX_RANK]; ///< In elements. Negative and zero strides are legal.
} opreg_tensor;

/// A sparse matrix: a format's name and its contiguous dense parts, the unused ones blank.
/// Part 0 holds values and part 1 indices in every format but "dense", for which see opreg_sparse_of_dense.
/// docs/sparse.md has the layouts.
typedef struct opreg_sparse {
    /// "csr", "coo", "ell", "hybrid", "banded", "rows", "partitioned", or a plugin's own.
    const char *format;
    uint32_t flags;
    uint32_t reserved;
    int64_t shape[2];
    opreg_tensor parts[OPREG_MAX_PARTS];
} opreg_sparse;

/// Indices into opreg_sparse.parts.
enum { OPREG_CSR_VALUES = 0, OPREG_CSR_COLUMNS = 1, OPREG_CSR_STARTS = 2 };
enum { OPREG_COO_VALUES = 0, OPREG_COO_COLUMNS = 1, OPREG_COO_ROWS = 2 };
enum { OPREG_ELL_VALUES = 0, OPREG_ELL_COLUMNS = 1 };
enum { OPREG_HYBRID_ELL = 0, OPREG_HYBRID_COO = 2 }; ///< Where the parts of each half begin.
enum { OPREG_BANDED_VALUES = 0, OPREG_BANDED_OFFSETS = 1 };
enum { OPREG_ROWS_VALUES = 0, OPREG_ROWS_IDS = 1 };

/// Lists of tensors. As an output, a list whose `items` is NULL asks the call to allocate.
typedef struct opreg_tensor_list {
    opreg_tensor *items;
    int64_t count;
} opreg_tensor_list;

typedef struct opreg_sparse_list {
    opreg_sparse *items;
    int64_t count;
} opreg_sparse_list;

/// The address of the first element of a tensor in host memory.
static inline void *opreg_tensor_data(const opreg_tensor *tensor) {
    return (char *)tensor->memory + tensor->offset;
}

/// The number of elements.
static inline int64_t opreg_tensor_count(const opreg_tensor *tensor) {
    uint64_t count = 1;
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        count *= (uint64_t)tensor->shape[axis];
    return (int64_t)count;
}

/// Whether the elements lie in row-major order without gaps. Strides of axes of size 1 do not matter.
static inline bool opreg_tensor_is_contiguous(const opreg_tensor *tensor) {
    uint64_t count = 1;
    bool packed = true;
    for (int32_t axis = tensor->rank - 1; axis >= 0; axis--) {
        packed = packed && (tensor->shape[axis] == 1 || (uint64_t)tensor->strides[axis] == count);
        count *= (uint64_t)tensor->shape[axis];
    }
    return packed || count == 0;
}

/// Sets row-major strides for the tensor's shape.
static inline void opreg_tensor_pack_strides(opreg_tensor *tensor) {
    uint64_t count = 1;
    for (int32_t axis = tensor->rank - 1; axis >= 0; axis--) {
        tensor->strides[axis] = (int64_t)count;
        count *= tensor->shape[axis] > 1 ? (uint64_t)tensor->shape[axis] : 1;
    }
}

/// Describes contiguous host memory that the caller owns. Nothing is allocated, and nothing needs releasing.
/// A rank beyond OPREG_MAX_RANK gives a descriptor that every call refuses.
static inline opreg_tensor opreg_tensor_wrap(void *data, opreg_dtype dtype, int32_t rank,
                                             const int64_t *shape) {
    opreg_tensor tensor = {dtype, rank, OPREG_HOST, 0, data, 0, NULL, {0}, {0}};
    if (rank < 0 || rank > OPREG_MAX_RANK)
        return tensor;
    for (int32_t axis = 0; axis < rank; axis++)
        tensor.shape[axis] = shape[axis];
    opreg_tensor_pack_strides(&tensor);
    return tensor;
}

/// A dense tensor, for an input that is declared dense or sparse. It is part 0, with its own shape and
/// strides. Nothing is retained.
static inline opreg_sparse opreg_sparse_of_dense(const opreg_tensor *tensor) {
    const opreg_sparse wrapped = {
        "dense", OPREG_VALIDATED | (tensor->flags & OPREG_CONSTANT), 0, {0, 0}, {*tensor}};
    return wrapped;
}

#endif
