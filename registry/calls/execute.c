// Runs the kernel of a call that is planned and resolved.
#include "registry/calls/call.h"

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
    if (call->depends_on_data)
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
    if (opr_detours(ctx) & OPR_CANCELLED)
        return opr_fail(OPREG_CANCELLED, "%s: the context is cancelled", call->op->entry.name);
    if (!opr_call_has_work(call))
        return OPREG_OK;
    ctx->visible.flat = opr_call_flat(call);
    ctx->explained = false;
    opreg_status status = call->schema->signature->unpack(&ctx->visible, call->args, function);
    return status == OPREG_OK ? OPREG_OK
                              : opr_blame_kernel(status, ctx, call->target.kernel, call->schema, call->args);
}

static opreg_status run(opr_call *call) {
    // Before anything is allocated, the outputs that have memory are the caller's, and only those can
    // overlap.
    OPREG_TRY(opr_call_check_apart(call));
    OPREG_TRY(opr_call_stage(call));
    OPREG_TRY(opr_call_allocate(call));
    OPREG_TRY(opr_call_enter(call, call->target.function));
    OPREG_TRY(opr_call_check_allocated(call));
    opr_call_unstage(call);
    return OPREG_OK;
}

opreg_status opr_call_execute(opr_call *call) {
    return opr_call_deliver(call, run(call));
}
