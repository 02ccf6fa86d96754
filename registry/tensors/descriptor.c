// Checks and measures dense descriptors.
#include "registry/tensors/arbiter.h"

#include <opreg/kit/shape.h>

opreg_status opr_tensor_check_shape(const opreg_tensor *tensor, int64_t *bytes) {
    int64_t size = opreg_dtype_size(tensor->dtype);
    if (tensor->dtype == OPREG_NO_DTYPE)
        return opr_fail(OPREG_WRONG_TYPE, "it has no dtype: is the descriptor blank, or released?");
    if (size == 0)
        return opr_fail(OPREG_WRONG_TYPE, "%d is not the number of a dtype", tensor->dtype);
    if (tensor->rank < 0 || tensor->rank > OPREG_MAX_RANK)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its rank is %d, and must be from 0 to %d", tensor->rank,
                        OPREG_MAX_RANK);
    bool empty = false;
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] < 0)
            return opr_fail(OPREG_INVALID_ARGUMENT, "its shape %s has a negative size",
                            opreg_shape_text(tensor).text);
        // The other sizes of an empty tensor must fit too, since kernels multiply them.
        if (tensor->shape[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(size, tensor->shape[axis], &size))
            return opr_fail(OPREG_INVALID_ARGUMENT, "its shape %s is too large to count in 64 bits",
                            opreg_shape_text(tensor).text);
    }
    *bytes = empty ? 0 : size;
    return OPREG_OK;
}

static bool strides_fit(const opreg_tensor *tensor) {
    int64_t size = opreg_dtype_size(tensor->dtype), total = size;
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        int64_t reach = 0;
        if (tensor->shape[axis] > 1 &&
            (__builtin_mul_overflow(tensor->strides[axis], tensor->strides[axis] < 0 ? -size : size,
                                    &reach) ||
             __builtin_mul_overflow(reach, tensor->shape[axis], &reach) ||
             __builtin_add_overflow(total, reach, &total)))
            return false;
    }
    return true;
}

static opreg_status check_managed(const opreg_tensor *tensor) {
    const opr_managed *managed = opr_managed_of(tensor);
    if (!managed || tensor->memory)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is marked as managed, and its storage is not");
    opr_extent extent = opr_tensor_extent(tensor);
    if (extent.begin > extent.end || extent.end > (uintptr_t)managed->bytes)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it reaches outside the %" PRId64 " bytes of its storage",
                        managed->bytes);
    return OPREG_OK;
}

opreg_status opr_tensor_check_memory(const opreg_tensor *tensor) {
    uintptr_t place = tensor->device == OPREG_HOST ? opr_tensor_address(tensor) : (uintptr_t)tensor->offset;
    bool aligned = (place & (opr_dtype_alignment(tensor->dtype) - 1)) == 0;
    bool has_memory = tensor->memory || tensor->device == OPREG_MANAGED;
    if (tensor->device == OPREG_MANAGED)
        OPREG_TRY(check_managed(tensor));
    if ((has_memory && aligned) || opreg_tensor_count(tensor) == 0)
        return OPREG_OK;
    if (!has_memory)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it has elements but no memory");
    return opr_fail(OPREG_INVALID_ARGUMENT, "its memory is not aligned to the %d bytes that %s needs",
                    (int)opr_dtype_alignment(tensor->dtype), opreg_dtype_name(tensor->dtype));
}

opreg_status opr_tensor_check(const opreg_tensor *tensor, bool needs_memory) {
    int64_t bytes;
    OPREG_TRY(opr_tensor_check_shape(tensor, &bytes));
    if (!strides_fit(tensor))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its strides %s reach further than 64 bits can count",
                        opreg_sizes_text(tensor->rank, tensor->strides).text);
    return needs_memory ? opr_tensor_check_memory(tensor) : OPREG_OK;
}

opreg_status opr_tensor_check_on_host(const opreg_tensor *tensor) {
    OPREG_TRY(opr_tensor_check(tensor, true));
    if (tensor->device == OPREG_MANAGED)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is managed; lock it on the host, or unmanage it");
    if (tensor->device != OPREG_HOST)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is on device %d, and not in host memory", tensor->device);
    return OPREG_OK;
}

opr_extent opr_tensor_extent(const opreg_tensor *tensor) {
    int64_t size = opreg_dtype_size(tensor->dtype);
    uintptr_t first = (uintptr_t)tensor->memory + (uintptr_t)tensor->offset;
    opr_extent extent = {first, first + (uintptr_t)size};
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 0)
            return (opr_extent){0, 0};
        int64_t reach = (tensor->shape[axis] - 1) * tensor->strides[axis] * size;
        if (reach < 0)
            extent.begin += (uintptr_t)reach;
        else
            extent.end += (uintptr_t)reach;
    }
    return extent;
}
