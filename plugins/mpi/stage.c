// Copies between a kernel's tensors and contiguous host memory.
#include "stage.h"

static bool is_at(const opreg_tensor *tensor, const void *data) {
    return stage_bytes(tensor) == 0 || (tensor->device == OPREG_HOST && opreg_tensor_is_contiguous(tensor) &&
                                        opreg_tensor_data(tensor) == data);
}

opreg_status stage_room(opreg_context *ctx, const opreg_tensor *tensor, void **data) {
    const bool serves =
        tensor->device == OPREG_HOST && opreg_tensor_is_contiguous(tensor) && stage_bytes(tensor) > 0;
    *data = serves ? opreg_tensor_data(tensor)
                   : opreg_scratch(ctx, opreg_tensor_count(tensor), opreg_dtype_size(tensor->dtype));
    return *data ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

opreg_status stage_in(opreg_context *ctx, const opreg_tensor *tensor, void **data) {
    OPREG_TRY(stage_room(ctx, tensor, data));
    if (is_at(tensor, *data))
        return OPREG_OK;
    const opreg_tensor copy = opreg_tensor_wrap(*data, tensor->dtype, tensor->rank, tensor->shape);
    return opreg_copy(ctx, tensor, &copy);
}

opreg_status stage_out(opreg_context *ctx, void *data, const opreg_tensor *tensor) {
    if (is_at(tensor, data))
        return OPREG_OK;
    const opreg_tensor copy = opreg_tensor_wrap(data, tensor->dtype, tensor->rank, tensor->shape);
    return opreg_copy(ctx, &copy, tensor);
}

opreg_status stage_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count, opreg_tensor *vector) {
    *vector = opreg_tensor_wrap(NULL, dtype, 1, &count);
    vector->device = ctx->device;
    if (ctx->device != OPREG_HOST)
        return opreg_device_scratch(ctx, stage_bytes(vector), &vector->memory);
    vector->memory = opreg_scratch(ctx, count, opreg_dtype_size(dtype));
    return vector->memory ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}
