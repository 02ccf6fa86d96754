// The public functions of managed tensors.
#include "registry/calls/context.h"
#include "registry/tensors/arbiter.h"

opreg_status opreg_tensor_create_managed(opreg_dtype dtype, int32_t rank, const int64_t *shape,
                                         opreg_tensor *tensor) {
    OPR_REQUIRE(tensor);
    if (rank > 0 && !shape) {
        *tensor = (opreg_tensor){0};
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot create the tensor: its shape is NULL");
    }
    opreg_tensor made = opreg_tensor_wrap(NULL, dtype, rank, shape);
    opreg_status status = opr_managed_create(&made);
    *tensor = status == OPREG_OK ? made : (opreg_tensor){0};
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot create the tensor: ");
}

static void borrow(const opreg_tensor *tensor, opreg_tensor *made) {
    opr_managed *managed = opr_managed_of(made);
    opr_extent reach = opr_tensor_reach(tensor);
    managed->borrowed = *tensor;
    opreg_tensor_retain(tensor);
    managed->host = (char *)opreg_tensor_data(tensor) + (intptr_t)reach.begin;
    managed->bytes = (int64_t)(reach.end - reach.begin);
    managed->host_is_valid = true;
    memcpy(made->strides, tensor->strides, sizeof made->strides);
    made->offset = -(int64_t)reach.begin;
}

static opreg_status manage(const opreg_tensor *tensor, opreg_tensor *made) {
    OPREG_TRY(opr_tensor_check_on_host(tensor));
    *made = *tensor;
    OPREG_TRY(opr_managed_create(made));
    opreg_status status = OPREG_OK;
    if ((tensor->flags & OPREG_CONSTANT) && opreg_tensor_count(tensor) > 0) {
        borrow(tensor, made);
    } else {
        opreg_tensor view;
        status = opr_managed_view(made, &(opr_queue){0}, true, OPREG_WRITE, &view);
        if (status == OPREG_OK) {
            opr_tensor_copy(tensor, &view);
            opr_arbiter_unlock(opr_managed_of(made));
        }
    }
    if (tensor->flags & OPREG_CONSTANT)
        made->flags = OPREG_CONSTANT | OPREG_READ_ONLY;
    if (status != OPREG_OK)
        opreg_tensor_release(made);
    return status;
}

opreg_status opreg_tensor_manage(const opreg_tensor *tensor, opreg_tensor *managed) {
    OPR_REQUIRE(tensor);
    OPR_REQUIRE(managed);
    if (managed == tensor)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "cannot manage the tensor: the result needs its own descriptor");
    opreg_tensor made = {0};
    opreg_status status = manage(tensor, &made);
    *managed = status == OPREG_OK ? made : (opreg_tensor){0};
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot manage the tensor: ");
}

static opreg_status lock(opr_queue *queue, const opreg_tensor *tensor, opreg_device where,
                         opreg_access access, opreg_tensor *view) {
    OPREG_TRY(opr_tensor_check(tensor, true));
    if (tensor->device != OPREG_MANAGED)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is not managed, so its memory is there to use");
    if (access < OPREG_READ || access > OPREG_READ_WRITE)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%d is none of OPREG_READ, OPREG_WRITE and OPREG_READ_WRITE",
                        access);
    if ((access & OPREG_WRITE) && (tensor->flags & OPREG_READ_ONLY))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is read-only");
    if (where != OPREG_HOST && (!queue->instance || where != queue->instance->id))
        return opr_fail(OPREG_INVALID_ARGUMENT, "device %d is neither the host nor the context's", where);
    return opr_managed_view(tensor, queue, where == OPREG_HOST, access, view);
}

opreg_status opreg_tensor_lock(opreg_context *ctx, const opreg_tensor *tensor, opreg_device where,
                               opreg_access access, opreg_tensor *view) {
    OPR_REQUIRE(tensor);
    OPR_REQUIRE(view);
    opr_queue nobody = {0};
    opreg_status status =
        view == tensor ? opr_fail(OPREG_INVALID_ARGUMENT, "the view needs its own descriptor")
                       : lock(ctx ? &opr_context_of(ctx)->queue : &nobody, tensor, where, access, view);
    if (status != OPREG_OK)
        return opr_blame(status, "cannot lock the tensor: ");
    opreg_tensor_retain(view);
    return OPREG_OK;
}

void opreg_tensor_unlock(opreg_tensor *view) {
    opr_managed *managed = view && view->device != OPREG_MANAGED ? opr_managed_of(view) : NULL;
    if (!managed)
        return;
    opr_arbiter_unlock(managed);
    opreg_tensor_release(view);
}

opreg_status opreg_tensor_unmanage(opreg_context *ctx, opreg_tensor *tensor) {
    OPR_REQUIRE(tensor);
    if (tensor->device != OPREG_MANAGED)
        return OPREG_OK;
    opreg_tensor view, made = *tensor;
    OPREG_TRY(opreg_tensor_lock(ctx, tensor, OPREG_HOST, OPREG_READ, &view));
    opreg_status status = opr_tensor_allocate(&made);
    if (status == OPREG_OK) {
        opr_tensor_copy(&view, &made);
        opreg_tensor_release(tensor);
        *tensor = made;
    }
    opreg_tensor_unlock(&view);
    return status;
}
