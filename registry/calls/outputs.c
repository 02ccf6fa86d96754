// Allocates the outputs that the caller left blank, and hands them over or takes them back.
#include "registry/calls/place.h"

#include <stdlib.h>

static bool has_known_size(const opreg_tensor *plan) {
    for (int32_t axis = 0; axis < plan->rank; axis++)
        if (plan->shape[axis] < 0)
            return false;
    return true;
}

static opreg_status allocate(opr_call *call, int32_t index) {
    opreg_kind kind = opr_param(call, index)->kind;
    if (opr_kind_is_list(kind) && !opr_items_of(kind, call->outputs[index]).first) {
        opr_any_list *list = (opr_any_list *)call->args[index].pointer;
        size_t bytes = (size_t)(list->count * opr_item_size(kind));
        void *items = calloc(1, bytes ? bytes : 1);
        if (!items)
            return opr_no_memory();
        list->items = bytes ? memcpy(items, list->items, bytes) : items;
        call->heap_lists |= UINT64_C(1) << index;
    }
    opr_items plans = opr_call_items(call, index);
    for (int64_t i = 0; i < opr_part_count(plans); i++) {
        opreg_tensor *plan = opr_part(plans, i);
        if (!(plan->flags & OPR_PENDING))
            continue;
        if (!call->needs_memory)
            plan->flags = 0;
        else if (!plans.sparse && has_known_size(plan))
            OPREG_TRY(opr_call_allocate_tensor(call, plan));
    }
    return OPREG_OK;
}

opreg_status opr_call_allocate(opr_call *call) {
    for (int32_t i = call->first_output; call->has_blanks && i < call->count; i++) {
        opreg_status status = allocate(call, i);
        if (status != OPREG_OK)
            return opr_blame_argument(status, call, i, -1);
    }
    return OPREG_OK;
}

opreg_status opr_call_check_allocated(const opr_call *call) {
    for (int32_t index = call->first_output; call->has_blanks && index < call->count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            if (opr_part(items, i)->flags & OPR_PENDING) {
                opr_error_set("the kernel of %s did not call opreg_allocate_output for it",
                              call->target.kernel->provider);
                return opr_blame_argument(OPREG_FAILED, call, index, -1);
            }
        }
        for (int64_t i = 0; items.sparse && i < items.count; i++) {
            if (opr_sparse_check(opr_item(items, i), true, false) != OPREG_OK) {
                opr_error_prepend("the kernel of %s left it malformed: ", call->target.kernel->provider);
                return opr_blame_argument(OPREG_FAILED, call, index, -1);
            }
        }
    }
    return OPREG_OK;
}

static void deliver(opr_call *call, int32_t index, bool succeeded) {
    opreg_kind kind = opr_param(call, index)->kind;
    opr_items made = opr_call_items(call, index), theirs = opr_items_of(kind, call->outputs[index]);
    bool on_heap = call->heap_lists >> index & 1;
    if (on_heap && succeeded) {
        *(opr_any_list *)call->outputs[index] = (opr_any_list){made.first, made.count};
        return;
    }
    for (int64_t item = 0; item < made.count; item++) {
        if (theirs.first && !opr_tensor_is_blank(opr_item_values(theirs, item)))
            continue;
        if (succeeded)
            memcpy(opr_item(theirs, item), opr_item(made, item), (size_t)opr_item_size(kind));
        else if (made.sparse)
            opreg_sparse_release(opr_item(made, item));
        else
            opreg_tensor_release(opr_item(made, item));
    }
    if (on_heap)
        free(made.first);
}

opreg_status opr_call_deliver(opr_call *call, opreg_status status) {
    for (int32_t i = call->first_output; call->has_blanks && i < call->count; i++)
        deliver(call, i, status == OPREG_OK);
    return status;
}
