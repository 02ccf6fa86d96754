// Begins and ends calls, which nest when a kernel calls another operation.
#include "registry/calls/call.h"
#include "registry/trace.h"

void opr_call_open(opr_call *call, opr_context *ctx) {
    call->ctx = ctx;
    call->target.caller = ctx->running;
    call->detoured = NULL;
    call->concluded = false;
    call->outer_top = ctx->scratch.top;
    call->outer_flat = ctx->visible.flat;
    call->outer_state = ctx->visible.state;
    call->outer_keeping = ctx->keeping;
    call->outer_placement = ctx->placement;
    call->outer_device = ctx->visible.device;
    call->start = ctx->registry->trace ? opr_trace_clock() : 0;
    ctx->running = &call->target;
    ctx->visible.flat = 0;
    ctx->visible.state = NULL;
    ctx->keeping = NULL;
    ctx->placement = NULL;
}

static opreg_status refuse(opr_context *ctx, const opreg_op *op) {
    if (!ctx)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the context is NULL");
    ctx->explained = true;
    if (!op)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the operation is NULL");
    if (op->registry != ctx->registry)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s was found in another registry than the context's",
                        op->entry.name);
    return opr_op_missing(op->registry, op->entry.name);
}

opreg_status opr_call_begin(opr_call *call, opreg_context *ctx, const opreg_op *op, bool needs_memory) {
    opr_context *whole = opr_context_of(ctx);
    call->snapshot = whole && op && op->registry == whole->registry ? opr_snapshot_of(op) : NULL;
    if (!call->snapshot || !call->snapshot->schema)
        return refuse(whole, op);
    call->op = op;
    call->schema = call->snapshot->schema;
    call->first_output = call->schema->input_count + call->schema->attribute_count;
    call->count = call->first_output + call->schema->output_count;
    call->needs_memory = needs_memory;
    call->format = NULL;
    call->device = ctx->device;
    call->constants = NULL;
    call->target = (opr_target){0};
    opr_call_open(call, whole);
    return OPREG_OK;
}

opreg_status opr_call_end(opr_call *call, opreg_status status) {
    opr_context *ctx = call->ctx;
    ctx->running = call->target.caller;
    ctx->scratch.top = call->outer_top;
    ctx->visible.flat = call->outer_flat;
    ctx->visible.state = call->outer_state;
    ctx->keeping = call->outer_keeping;
    ctx->placement = call->outer_placement;
    ctx->visible.device = call->outer_device;
    ctx->explained = status != OPREG_OK; // For the kernel that made this call.
    return status;
}

opreg_status opr_call_end_traced(opr_call *call, const char *category, opreg_status status) {
    const opr_kernel *kernel = call->target.kernel;
    opr_trace *trace = call->ctx->registry->trace;
    if (trace)
        opr_trace_add(trace,
                      (opr_event){.category = call->device == call->outer_device ? category : "fallback",
                                  .name = call->op->entry.name,
                                  .provider = kernel ? kernel->provider : NULL,
                                  .device = kernel ? opr_device_name(&call->ctx->visible) : NULL,
                                  .dtype = call->target.dtype ? opreg_dtype_name(call->target.dtype) : NULL,
                                  .format = kernel ? kernel->row.format : NULL,
                                  .status = status,
                                  .start = call->start});
    return opr_call_end(call, status);
}
