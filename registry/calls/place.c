// Locks a call's managed tensors, and moves the others across the bus where its kernel is on the far side.
#include "registry/calls/place.h"
#include "registry/tensors/arbiter.h"

#include <stdlib.h>

typedef struct opr_hold {
    opr_managed *managed;
    opreg_access access;
    int32_t index; ///< Of the first parameter that has it.
    bool locked, ready;
    opr_buffer *buffer;
    opreg_storage
        *fresh; ///< Where the call allocated it: a count of its own, since the kernel may release one.
    struct opr_hold *next;
} opr_hold;

typedef struct opr_trip {
    opreg_tensor written, wanted;
    struct opr_trip *next;
} opr_trip;

typedef opreg_status visitor(opr_placement *placement, int32_t index, opreg_tensor *tensor);

static bool has_tensors(const opr_call *call, int32_t index) {
    return index < call->schema->input_count || index >= call->first_output;
}

static bool is_all_on(const opr_call *call, int32_t index, opreg_device device) {
    opr_items items = opr_call_items(call, index);
    for (int64_t i = 0; i < opr_part_count(items); i++)
        if (opr_part(items, i)->device != device && !opr_tensor_is_blank(opr_part(items, i)))
            return false;
    return true;
}

bool opr_call_is_at_home(const opr_call *call) {
    bool at_home = call->outer_device == OPREG_HOST;
    for (int32_t index = 0; at_home && index < call->count; index++)
        at_home = !has_tensors(call, index) || is_all_on(call, index, OPREG_HOST);
    return at_home;
}

/// Visits the tensors that are not yet on the kernel's device. `away` has a bit for each parameter with any.
OPR_INLINE opreg_status visit(opr_placement *placement, uint64_t away, visitor *visit_one) {
    const opr_call *call = placement->call;
    for (; away; away &= away - 1) {
        const int32_t index = __builtin_ctzll(away);
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            opreg_tensor *tensor = opr_part(items, i);
            if (opr_tensor_is_blank(tensor) || tensor->device == call->device)
                continue;
            opreg_status status = visit_one(placement, index, tensor);
            if (status != OPREG_OK)
                return opr_blame_argument(status, call, index, -1);
        }
    }
    return OPREG_OK;
}

/// The caller's descriptors stay as they are. A plan is the call's own.
static opreg_status clone_slot(opr_call *call, int32_t index) {
    bool is_input = index < call->first_output;
    if (!is_input && call->args[index].pointer != call->outputs[index])
        return OPREG_OK;
    OPREG_TRY(opr_clone(&call->ctx->scratch, opr_param(call, index)->kind, &call->args[index]));
    opr_items items = opr_call_items(call, index);
    for (int64_t i = 0; is_input && items.sparse && i < items.count; i++) {
        opreg_sparse *sparse = opr_item(items, i);
        sparse->flags |= OPREG_VALIDATED; // By this call. One that its kernel makes could not read them.
        for (int part = 0; part < OPREG_MAX_PARTS; part++)
            sparse->parts[part].flags |= sparse->flags & OPREG_CONSTANT;
    }
    return OPREG_OK;
}

void opr_constants_free(opr_constant **constants) {
    for (opr_constant *each = *constants, *next; each; each = next) {
        next = each->next;
        opreg_tensor_release(&each->managed);
        free(each);
    }
    *constants = NULL;
}

static opreg_status use_twin(const opr_call *call, opreg_tensor *tensor) {
    opr_constant **constants = call->constants;
    opr_constant *twin = *constants;
    while (twin && !(opr_tensor_address(&twin->host) == opr_tensor_address(tensor) &&
                     twin->host.dtype == tensor->dtype && opr_same_layout(&twin->host, tensor)))
        twin = twin->next;
    if (!twin) {
        opr_constant made = {.host = *tensor, .next = *constants};
        opreg_tensor source = *tensor;
        if (!opreg_tensor_is_contiguous(tensor) && !(call->target.kernel->row.flags & OPREG_STRIDED))
            source.flags = 0; // Then it is copied, and so packed.
        OPREG_TRY(opreg_tensor_manage(&source, &made.managed));
        made.managed.flags = OPREG_CONSTANT | OPREG_READ_ONLY;
        if (!(twin = malloc(sizeof *twin))) {
            opreg_tensor_release(&made.managed);
            return opr_no_memory();
        }
        *twin = made;
        *constants = twin;
    }
    *tensor = twin->managed;
    return OPREG_OK;
}

static opr_hold *find_hold(const opr_placement *placement, const opr_managed *managed) {
    opr_hold *hold = placement->holds;
    while (hold && hold->managed != managed)
        hold = hold->next;
    return hold;
}

static opr_hold *add_hold(opr_placement *placement, opr_managed *managed, int32_t index) {
    opr_hold made = {.managed = managed, .index = index, .next = placement->holds};
    opr_hold *hold = opr_scratch_copy(&placement->call->ctx->scratch, &made, 1, sizeof made);
    if (hold)
        placement->holds = hold;
    return hold;
}

/// Storage that a call has several views of is locked once, for all that they need.
static opreg_status note_access(opr_placement *placement, int32_t index, opreg_tensor *tensor) {
    const opr_call *call = placement->call;
    bool is_input = index < call->first_output;
    if (is_input && call->constants && tensor->device == OPREG_HOST && (tensor->flags & OPREG_CONSTANT))
        OPREG_TRY(use_twin(call, tensor));
    if (tensor->device != OPREG_MANAGED)
        return OPREG_OK;
    opr_managed *managed = opr_managed_of(tensor);
    opr_hold *hold = find_hold(placement, managed);
    if (!hold && !(hold = add_hold(placement, managed, index)))
        return OPREG_OUT_OF_MEMORY;
    hold->access |= is_input                                  ? OPREG_READ
                    : opr_managed_is_covered(managed, tensor) ? OPREG_WRITE
                                                              : OPREG_READ_WRITE;
    return OPREG_OK;
}

static opreg_status lock_hold(opr_hold *hold) {
    OPREG_TRY(opr_arbiter_lock(hold->managed, hold->access & OPREG_WRITE));
    hold->locked = true;
    return OPREG_OK;
}

static opreg_status bring_hold(const opr_call *call, opr_hold *hold) {
    OPREG_TRY(opr_arbiter_bring(hold->managed, &call->ctx->queue, call->device == OPREG_HOST, hold->access,
                                &hold->buffer));
    hold->ready = true;
    return OPREG_OK;
}

/// All are locked before any moves, so that a conflict costs nothing and none is evicted for another.
static opreg_status take_holds(const opr_placement *placement) {
    for (int pass = 0; pass < 2; pass++) {
        for (opr_hold *hold = placement->holds; hold; hold = hold->next) {
            opreg_status status = pass == 0 ? lock_hold(hold) : bring_hold(placement->call, hold);
            if (status != OPREG_OK)
                return opr_blame_argument(status, placement->call, hold->index, -1);
        }
    }
    return OPREG_OK;
}

static void point_to_copy(const opr_call *call, const opr_hold *hold, opreg_tensor *tensor) {
    tensor->device = call->device;
    tensor->memory = hold->buffer ? hold->buffer->memory : hold->managed->host;
}

static opreg_status move_tensor(opr_placement *placement, int32_t index, opreg_tensor *tensor) {
    const opr_call *call = placement->call;
    const opr_instance *instance = call->ctx->queue.instance;
    if (tensor->device == OPREG_MANAGED) {
        point_to_copy(call, find_hold(placement, opr_managed_of(tensor)), tensor);
        return OPREG_OK;
    }
    if (tensor->device != OPREG_HOST && (!instance || tensor->device != instance->id))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is on device %d, and the context is on %s",
                        tensor->device, instance ? instance->name : OPR_HOST_DEVICE);
    if (index < call->first_output)
        return opr_call_move_input(call, tensor);
    opr_trip *trip = opr_scratch_take(&call->ctx->scratch, 1, sizeof *trip);
    if (!trip)
        return OPREG_OUT_OF_MEMORY;
    trip->wanted = *tensor;
    OPREG_TRY(opr_call_make_scratch(call, tensor));
    trip->written = *tensor;
    trip->next = placement->returns;
    placement->returns = trip;
    return OPREG_OK;
}

opreg_status opr_call_place(opr_call *call, opr_placement *placement, bool with_outputs) {
    int32_t count = with_outputs ? call->count : call->first_output;
    *placement = (opr_placement){.call = call};
    call->ctx->placement = placement;
    if (call->device != OPREG_HOST && opr_instance_check(call->ctx->queue.instance) != OPREG_OK)
        return opr_blame(call->ctx->queue.instance->is_lost ? OPREG_DEVICE_LOST : OPREG_UNAVAILABLE,
                         "%s: ", call->op->entry.name);
    uint64_t away = 0;
    for (int32_t index = 0; index < count; index++) {
        if (has_tensors(call, index) && !is_all_on(call, index, call->device)) {
            away |= (uint64_t)1 << index;
            OPREG_TRY(clone_slot(call, index));
        }
    }
    OPREG_TRY(visit(placement, away, note_access));
    OPREG_TRY(take_holds(placement));
    return visit(placement, away, move_tensor);
}

/// Makes the outputs that have this new storage managed again, and drops the hold's count.
static void hand_over(const opr_call *call, opreg_storage *storage) {
    for (int32_t index = call->first_output; index < call->count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            opreg_tensor *output = opr_part(items, i);
            if (!opr_tensor_is_blank(output) && output->storage == storage) {
                output->device = OPREG_MANAGED;
                output->memory = NULL;
            }
        }
    }
    opreg_tensor_release(&(opreg_tensor){.storage = storage});
}

opreg_status opr_call_unplace(opr_placement *placement, opreg_status status) {
    const opr_call *call = placement->call;
    for (const opr_trip *trip = placement->returns; trip && status == OPREG_OK; trip = trip->next)
        if ((status = opr_copy(call->ctx, &trip->written, &trip->wanted)) != OPREG_OK)
            opr_error_prepend("%s: ", call->op->entry.name);
    for (const opr_hold *hold = placement->holds; hold; hold = hold->next) {
        if (hold->ready && (hold->access & OPREG_WRITE) && placement->entered)
            opr_arbiter_wrote(hold->managed, hold->buffer, status == OPREG_OK);
        if (hold->locked)
            opr_arbiter_unlock(hold->managed);
        if (hold->fresh)
            hand_over(call, hold->fresh);
    }
    opr_placement_repay(placement);
    call->ctx->placement = NULL;
    return status;
}

opreg_status opr_call_allocate_tensor(const opr_call *call, opreg_tensor *plan) {
    if (call->outer_device == OPREG_HOST)
        return opr_tensor_allocate(plan);
    opr_placement *placement = call->ctx->placement;
    OPREG_TRY(opr_managed_create(plan));
    if (!placement)
        return OPREG_OK;
    opr_hold *hold = add_hold(placement, opr_managed_of(plan), call->first_output);
    if (!hold)
        return OPREG_OUT_OF_MEMORY;
    hold->access = OPREG_WRITE;
    hold->fresh = plan->storage;
    opreg_tensor_retain(plan);
    OPREG_TRY(lock_hold(hold));
    OPREG_TRY(bring_hold(call, hold));
    point_to_copy(call, hold, plan);
    return OPREG_OK;
}
