// Runs the kernel of a call that is planned and resolved.
#include "registry/calls/place.h"

int64_t opr_call_flat(const opr_call *call) {
    if (!(call->schema->flags & OPREG_SCHEMA_ELEMENTWISE))
        return 0;
    const opreg_tensor *out = call->args[call->first_output].pointer;
    bool flat = opreg_tensor_is_contiguous(out);
    for (int32_t i = 0; flat && i < call->schema->input_count; i++)
        flat = !call->args[i].pointer || opr_same_layout(call->args[i].pointer, out);
    return flat ? opreg_tensor_count(out) : 0;
}

bool opr_call_has_work(const opr_call *call) {
    if (call->depends_on_data || opr_kernel_is_collective(call->target.kernel))
        return true;
    for (int32_t index = call->first_output; index < call->count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < items.count; i++)
            if (opreg_tensor_count(opr_item(items, i)) > 0)
                return true;
    }
    return false;
}

opreg_status opr_call_enter(opr_call *call, opreg_function function) {
    opr_context *ctx = call->ctx;
    if ((opr_detours(ctx) & OPR_CANCELLED) && !(call->target.kernel->row.flags & OPREG_UNCANCELLED))
        return opr_fail(OPREG_CANCELLED, "%s: the context is cancelled", call->op->entry.name);
    if (!opr_call_has_work(call))
        return OPREG_OK;
    ctx->visible.flat = opr_call_flat(call);
    ctx->explained = false;
    if (ctx->placement)
        ctx->placement->entered = true;
    if (call->device != OPREG_HOST)
        opr_stream_note_work(&ctx->queue, call->op->entry.name);
    opreg_status status =
        opr_kernel_unpack(call->target.kernel, call->schema)(&ctx->visible, call->args, function);
    if (ctx->placement)
        status = opr_placement_unwatch(ctx->placement, status);
    if (status == OPREG_OK)
        return OPREG_OK;
    status = opr_blame_kernel(status, ctx, call->target.kernel, call->schema, call->args);
    if (status == OPREG_DEVICE_LOST && call->device != OPREG_HOST)
        opr_instance_lose(ctx->queue.instance, opreg_last_error());
    return status;
}

/// A kernel may vouch for the indices of a sparse output, and was perhaps given a copy of its descriptor.
static void pass_on_validation(const opr_call *call) {
    for (int32_t index = call->first_output; call->depends_on_data && index < call->count; index++) {
        const opr_items made = opr_call_items(call, index),
                        theirs = opr_items_of(opr_param(call, index)->kind, call->outputs[index]);
        for (int64_t i = 0; theirs.sparse && i < theirs.count; i++)
            if (!opr_tensor_is_blank(opr_item_values(theirs, i)))
                ((opreg_sparse *)opr_item(theirs, i))->flags |=
                    ((const opreg_sparse *)opr_item(made, i))->flags & OPREG_VALIDATED;
    }
}

/// For a call whose tensors are where its kernel is.
static opreg_status run(opr_call *call) {
    OPREG_TRY(opr_call_stage(call));
    OPREG_TRY(opr_call_allocate(call));
    OPREG_TRY(opr_call_enter(call, call->target.function));
    OPREG_TRY(opr_call_check_allocated(call));
    return opr_call_unstage(call);
}

static opreg_status place_and_run(opr_call *call) {
    // Before anything is allocated, the outputs that have memory are the caller's, and only those can
    // overlap.
    OPREG_TRY(opr_call_check_apart(call));
    if (opr_call_is_at_home(call))
        return run(call);
    call->ctx->queue.counts.fallbacks += call->device != call->outer_device;
    opr_placement placement;
    opreg_status status = opr_call_place(call, &placement, true);
    return opr_call_unplace(&placement, status == OPREG_OK ? run(call) : status);
}

opreg_status opr_call_execute(opr_call *call) {
    opreg_context *ctx = &call->ctx->visible;
    const bool leads = opr_kernel_is_collective(call->target.kernel) && opr_collective_begin(ctx, call->op);
    opreg_status status = place_and_run(call);
    if (OPR_UNLIKELY(leads))
        status = opr_collective_end(ctx, status);
    call->concluded = leads;
    if (status == OPREG_OK)
        pass_on_validation(call);
    return opr_call_deliver(call, status);
}
