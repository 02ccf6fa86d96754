// Points a prepared call's tensors to other memory.
#include "registry/calls/prepared.h"

#include <opreg/kit/shape.h>

static opreg_status check_dense(const opreg_tensor *old, const opreg_tensor *fresh, bool is_output) {
    if (fresh->dtype != old->dtype)
        return opr_fail(OPREG_WRONG_TYPE, "it is %s, and the call was prepared for %s",
                        opreg_dtype_name(fresh->dtype), opreg_dtype_name(old->dtype));
    if (old->dtype == OPREG_NO_DTYPE)
        return OPREG_OK;
    if (!opr_same_shape(old, fresh))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its shape is %s, and the call was prepared for %s",
                        opreg_shape_text(fresh).text, opreg_shape_text(old).text);
    if (!opr_same_layout(old, fresh) && opreg_tensor_count(old) > 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its strides are %s, and the call was prepared for %s",
                        opreg_sizes_text(fresh->rank, fresh->strides).text,
                        opreg_sizes_text(old->rank, old->strides).text);
    if (fresh->device != old->device)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is on another device than the call was prepared for");
    if (is_output && (fresh->flags & OPREG_READ_ONLY))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is read-only");
    return opr_tensor_check_memory(fresh);
}

static opreg_status check_sparse(const opreg_sparse *old, const opreg_sparse *fresh, bool is_output) {
    OPREG_TRY(opr_sparse_check(fresh, true, !is_output && !(fresh->flags & OPREG_VALIDATED)));
    if (opreg_dense_of_sparse(old) || opreg_dense_of_sparse(fresh))
        return strcmp(old->format, fresh->format) == 0
                   ? OPREG_OK
                   : opr_fail(OPREG_INVALID_ARGUMENT, "it is %s, and the call was prepared for %s",
                              fresh->format, old->format);
    if (strcmp(old->format, fresh->format) != 0 || old->shape[0] != fresh->shape[0] ||
        old->shape[1] != fresh->shape[1])
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is %s %s, and the call was prepared for %s %s",
                        fresh->format, opreg_sizes_text(2, fresh->shape).text, old->format,
                        opreg_sizes_text(2, old->shape).text);
    return is_output && (fresh->flags & OPREG_READ_ONLY) ? opr_fail(OPREG_INVALID_ARGUMENT, "it is read-only")
                                                         : OPREG_OK;
}

static opreg_status check_items(opr_items old, opr_items fresh, bool is_output) {
    if (old.count != fresh.count && !old.first)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it was left out when the call was prepared");
    if (old.count != fresh.count)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "it has %" PRId64 " tensors, and the call was prepared for %" PRId64, fresh.count,
                        old.count);
    for (int64_t i = 0; old.sparse && i < old.count; i++)
        OPREG_TRY(check_sparse(opr_item(old, i), opr_item(fresh, i), is_output));
    for (int64_t i = 0; i < opr_part_count(old); i++)
        OPREG_TRY(check_dense(opr_part(old, i), opr_part(fresh, i), is_output));
    return OPREG_OK;
}

/// Returns the flags of both.
static uint32_t move_dense(opreg_tensor *old, const opreg_tensor *fresh) {
    uint32_t flags = old->flags | fresh->flags;
    if (old->storage != fresh->storage) {
        opreg_tensor dropped = *old;
        opreg_tensor_retain(fresh);
        old->storage = fresh->storage;
        opreg_tensor_release(&dropped);
    }
    old->memory = fresh->memory;
    old->offset = fresh->offset;
    old->flags = fresh->flags;
    return flags;
}

static void move_items(opreg_prepared *prepared, opr_items old, opr_items fresh) {
    uint32_t flags = 0;
    for (int64_t i = 0; old.sparse && i < old.count; i++) {
        opreg_sparse *ours = opr_item(old, i);
        flags |= ours->flags;
        ours->flags = ((const opreg_sparse *)opr_item(fresh, i))->flags;
        flags |= ours->flags;
        prepared->was_ready = false;
    }
    // What a kernel keeps of a constant may be shared by the address of its storage, and so must end first.
    for (int64_t i = 0; i < opr_part_count(old); i++)
        if (opr_part(old, i)->flags & OPREG_CONSTANT)
            opr_kept_release(&prepared->kept);
    for (int64_t i = 0; i < opr_part_count(old); i++)
        if (opr_part(old, i)->dtype != OPREG_NO_DTYPE)
            flags |= move_dense(opr_part(old, i), opr_part(fresh, i));
    prepared->constant_moved |= (flags & OPREG_CONSTANT) != 0;
    prepared->rebound = true;
    prepared->ready_for = NULL;
}

/// The commonest rebinding: of a dense tensor to one that differs only in its memory. What this cannot prove,
/// `rebind` decides.
static bool move_at_once(opreg_prepared *prepared, int32_t index, const opreg_value *value) {
    const opr_call *call = &prepared->call;
    if (opr_param(call, index)->kind != OPREG_KIND_TENSOR || value->tag != OPREG_TAG_TENSOR ||
        prepared->remade)
        return false;
    opreg_tensor *old = index < call->first_output ? (void *)call->args[index].pointer : call->outputs[index];
    const opreg_tensor *fresh = value->as.pointer;
    if (!old || !fresh || old->device != OPREG_HOST || opr_pair(&old->dtype) != opr_pair(&fresh->dtype) ||
        opr_pair(&old->device) != opr_pair(&fresh->device) || (old->flags & OPREG_CONSTANT) ||
        !fresh->memory || (opr_tensor_address(fresh) & (opr_dtype_alignment(old->dtype) - 1)))
        return false;
    for (int32_t axis = 0; axis < old->rank; axis++)
        if (old->shape[axis] != fresh->shape[axis] || old->strides[axis] != fresh->strides[axis])
            return false;
    move_dense(old, fresh);
    prepared->rebound = true;
    prepared->ready_for = NULL;
    return true;
}

__attribute__((noinline)) static opreg_status rebind(opreg_prepared *prepared, int32_t index,
                                                     const opreg_value *value) {
    const opr_call *call = &prepared->call;
    opreg_kind kind = opr_param(call, index)->kind;
    bool is_output = index >= call->first_output;
    if (kind > OPREG_KIND_SPARSE_LIST)
        return opr_fail(OPREG_INVALID_ARGUMENT, "an attribute cannot change; prepare the call again");
    if (prepared->remade >> index & 1)
        return opr_fail(OPREG_INVALID_ARGUMENT, "every run allocates it; supply it when preparing the call");
    if ((opr_param(call, index)->flags & OPREG_PARAM_DENSE_TOO) && value->tag == OPREG_TAG_TENSOR &&
        value->as.pointer) {
        const opreg_sparse wrapped = opreg_sparse_of_dense(value->as.pointer);
        const opreg_value sparse = opreg_value_sparse(&wrapped);
        return rebind(prepared, index, &sparse);
    }
    if (value->tag != opr_tensor_tag(kind) || !value->as.pointer)
        return opr_fail(OPREG_WRONG_TYPE, "it takes a value that holds a %s", opr_param(call, index)->type);
    opr_items old = opr_items_of(kind, is_output ? call->outputs[index] : call->args[index].pointer);
    opr_items fresh = opr_items_of(kind, value->as.pointer);
    OPREG_TRY(check_items(old, fresh, is_output));
    move_items(prepared, old, fresh);
    return OPREG_OK;
}

opreg_status opreg_prepared_bind(opreg_prepared *prepared, int32_t index, const opreg_value *value) {
    OPR_REQUIRE(prepared);
    OPR_REQUIRE(value);
    if (index < 0 || index >= prepared->call.count)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s has no parameter %d", prepared->call.op->entry.name,
                        index);
    opreg_status status = move_at_once(prepared, index, value) ? OPREG_OK : rebind(prepared, index, value);
    return status == OPREG_OK ? OPREG_OK : opr_blame_argument(status, &prepared->call, index, -1);
}
