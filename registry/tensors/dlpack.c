// Exchanges tensors through DLPack. The structs here have the layouts of its header, as the tests prove.
#include "registry/tensors/arbiter.h"

#include <stdlib.h>

enum { MAJOR = 1, MINOR = 1, FLAG_READ_ONLY = 1 };
enum { DEVICE_CPU = 1, DEVICE_CUDA_PINNED = 3, DEVICE_ROCM_PINNED = 11 };
enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6, E4M3FN = 10, E5M2 = 12 };

typedef struct plain_tensor {
    void *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t offset;
} plain_tensor;

struct DLManagedTensor {
    plain_tensor tensor;
    void *manager;
    void (*deleter)(struct DLManagedTensor *self);
};

struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    plain_tensor tensor;
};

static const uint8_t codes[OPREG_DTYPE_END] = {
    [OPREG_BOOL] = BOOL,          [OPREG_INT8] = INT,
    [OPREG_INT16] = INT,          [OPREG_INT32] = INT,
    [OPREG_INT64] = INT,          [OPREG_UINT8] = UINT,
    [OPREG_UINT16] = UINT,        [OPREG_UINT32] = UINT,
    [OPREG_UINT64] = UINT,        [OPREG_FLOAT16] = FLOAT,
    [OPREG_BFLOAT16] = BFLOAT,    [OPREG_FLOAT32] = FLOAT,
    [OPREG_FLOAT64] = FLOAT,      [OPREG_COMPLEX64] = COMPLEX,
    [OPREG_COMPLEX128] = COMPLEX, [OPREG_FLOAT8_E4M3FN] = E4M3FN,
    [OPREG_FLOAT8_E5M2] = E5M2,
};

static opreg_status describe(const plain_tensor *plain, opreg_tensor *tensor) {
    if (plain->device_type != DEVICE_CPU && plain->device_type != DEVICE_CUDA_PINNED &&
        plain->device_type != DEVICE_ROCM_PINNED)
        return opr_fail(OPREG_UNAVAILABLE, "it is on a device of type %d, and not in host memory",
                        plain->device_type);
    opreg_dtype dtype = OPREG_DTYPE_END - 1;
    while (dtype && (codes[dtype] != plain->code || 8 * opreg_dtype_size(dtype) != plain->bits))
        dtype--;
    if (!dtype || plain->lanes != 1)
        return opr_fail(OPREG_WRONG_TYPE, "no dtype has the code %d, %d bits and %d lanes", plain->code,
                        plain->bits, plain->lanes);
    if (plain->rank > 0 && !plain->shape)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its shape is NULL");
    *tensor = opreg_tensor_wrap(plain->data, dtype, plain->rank, plain->shape);
    tensor->offset = (int64_t)plain->offset;
    for (int32_t axis = 0; plain->strides && axis < plain->rank && axis < OPREG_MAX_RANK; axis++)
        tensor->strides[axis] = plain->strides[axis];
    return opr_tensor_check(tensor, true);
}

static opreg_status import(const plain_tensor *plain, void (*release)(void *owner), void *owner,
                           opreg_tensor *tensor) {
    opreg_tensor made;
    opreg_status status = describe(plain, &made);
    if (status == OPREG_OK)
        status = opreg_tensor_adopt(&made, release, owner);
    if (status != OPREG_OK)
        return opr_blame(status, "cannot import the DLPack tensor: ");
    *tensor = made;
    return OPREG_OK;
}

static void release_versioned(void *owner) {
    struct DLManagedTensorVersioned *managed = owner;
    if (managed->deleter)
        managed->deleter(managed);
}

static void release_legacy(void *owner) {
    struct DLManagedTensor *managed = owner;
    if (managed->deleter)
        managed->deleter(managed);
}

opreg_status opreg_dlpack_import(struct DLManagedTensorVersioned *managed, opreg_tensor *tensor) {
    OPR_REQUIRE(managed);
    OPR_REQUIRE(tensor);
    if (managed->major != MAJOR)
        return opr_fail(OPREG_INCOMPATIBLE,
                        "cannot import the DLPack tensor: its version is %u.%u, and not %d.x", managed->major,
                        managed->minor, MAJOR);
    OPREG_TRY(import(&managed->tensor, release_versioned, managed, tensor));
    tensor->flags = managed->flags & FLAG_READ_ONLY ? OPREG_READ_ONLY : 0;
    return OPREG_OK;
}

opreg_status opreg_dlpack_import_legacy(struct DLManagedTensor *managed, opreg_tensor *tensor) {
    OPR_REQUIRE(managed);
    OPR_REQUIRE(tensor);
    return import(&managed->tensor, release_legacy, managed, tensor);
}

/// One block holds both structs, and the descriptor that their shape and strides point into.
typedef struct exported {
    struct DLManagedTensorVersioned versioned;
    struct DLManagedTensor legacy;
    opreg_tensor tensor;
} exported;

static void free_export(exported *made) {
    opreg_tensor_release(&made->tensor);
    free(made);
}

static void delete_versioned(struct DLManagedTensorVersioned *self) {
    free_export(self->manager);
}

static void delete_legacy(struct DLManagedTensor *self) {
    free_export(self->manager);
}

static opreg_status make_export(const opreg_tensor *tensor, exported **result) {
    opreg_status status = opr_tensor_check_on_host(tensor);
    if (status == OPREG_OK && opr_managed_of(tensor))
        status =
            opr_fail(OPREG_INVALID_ARGUMENT, "it would outlive the lock that it is the view of; unmanage it");
    if (status != OPREG_OK)
        return opr_blame(status, "cannot export the tensor: ");
    exported *made = *result = malloc(sizeof *made);
    if (!made)
        return opr_no_memory();
    made->tensor = *tensor;
    opreg_tensor_retain(tensor);
    // The offset goes into the address, since some consumers ignore that field.
    plain_tensor plain = {.data = opreg_tensor_count(tensor) ? opreg_tensor_data(tensor) : NULL,
                          .device_type = DEVICE_CPU,
                          .rank = tensor->rank,
                          .code = codes[tensor->dtype],
                          .bits = (uint8_t)(8 * opreg_dtype_size(tensor->dtype)),
                          .lanes = 1,
                          .shape = made->tensor.shape,
                          .strides = made->tensor.strides};
    made->legacy = (struct DLManagedTensor){plain, made, delete_legacy};
    made->versioned = (struct DLManagedTensorVersioned){
        MAJOR, MINOR, made, delete_versioned, tensor->flags & OPREG_READ_ONLY ? FLAG_READ_ONLY : 0, plain};
    return OPREG_OK;
}

opreg_status opreg_dlpack_export(const opreg_tensor *tensor, struct DLManagedTensorVersioned **managed) {
    OPR_REQUIRE(tensor);
    OPR_REQUIRE(managed);
    exported *made;
    OPREG_TRY(make_export(tensor, &made));
    *managed = &made->versioned;
    return OPREG_OK;
}

opreg_status opreg_dlpack_export_legacy(const opreg_tensor *tensor, struct DLManagedTensor **managed) {
    OPR_REQUIRE(tensor);
    OPR_REQUIRE(managed);
    if (tensor->flags & OPREG_READ_ONLY)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "cannot export the tensor: it is read-only, which legacy DLPack "
                        "cannot say; use opreg_dlpack_export");
    exported *made;
    OPREG_TRY(make_export(tensor, &made));
    *managed = &made->legacy;
    return OPREG_OK;
}
