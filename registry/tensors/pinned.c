// Tensors in the host memory that a device pins.
#include "registry/calls/context.h"
#include "registry/tensors/tensor.h"

#include <stdlib.h>

/// It holds a count of its device.
typedef struct pin {
    opr_instance *instance;
    const opreg_pinning *pinning;
    void *host, *handle;
} pin;

static void unpin(void *owner) {
    pin *pinned = owner;
    if (pinned->host && !opr_instance_is_inherited(pinned->instance))
        pinned->pinning->free(pinned->instance->native, pinned->host, pinned->handle);
    opr_instance_release(pinned->instance);
    free(pinned);
}

static opreg_status pin_memory(pin *pinned, opreg_tensor *tensor) {
    int64_t bytes;
    OPREG_TRY(opr_tensor_check_shape(tensor, &bytes));
    opreg_reason reason = {""};
    opreg_status status = pinned->pinning->allocate(pinned->instance->native, bytes > 0 ? bytes : 1,
                                                    &tensor->memory, &pinned->handle, &reason);
    if (status != OPREG_OK)
        return opr_instance_fail(pinned->instance, status, "pinning memory", &reason);
    pinned->host = tensor->memory;
    return opreg_tensor_adopt(tensor, unpin, pinned);
}

opreg_status opreg_tensor_create_pinned(opreg_context *ctx, opreg_dtype dtype, int32_t rank,
                                        const int64_t *shape, opreg_tensor *tensor) {
    OPR_REQUIRE(ctx);
    OPR_REQUIRE(tensor);
    const opreg_pinning *pinning = ctx->host->extension(ctx, OPREG_PINNING, OPREG_PINNING_VERSION);
    if (!pinning || (rank > 0 && !shape))
        return opreg_tensor_create(dtype, rank, shape, tensor);
    opreg_tensor made = opreg_tensor_wrap(NULL, dtype, rank, shape);
    *tensor = (opreg_tensor){0};
    opr_instance *instance = opr_context_of(ctx)->queue.instance;
    OPREG_TRY(opr_instance_open(instance));
    pin *pinned = malloc(sizeof *pinned);
    if (!pinned) {
        opr_instance_release(instance);
        return opr_no_memory();
    }
    *pinned = (pin){.instance = instance, .pinning = pinning};
    opreg_status status = pin_memory(pinned, &made);
    if (status != OPREG_OK) {
        unpin(pinned);
        return opr_blame(status, "cannot create the tensor: ");
    }
    *tensor = made;
    return OPREG_OK;
}
