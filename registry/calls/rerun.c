// Runs prepared calls.
#include "registry/calls/direct.h"
#include "registry/calls/prepared.h"

/// With either flag, a sparse input's indices stay as they were when it was checked.
static const uint32_t unchanging = OPREG_VALIDATED | OPREG_CONSTANT;

static bool has_changing_indices(const opr_call *call) {
    for (int32_t index = 0; index < call->schema->input_count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; items.sparse && i < items.count; i++)
            if (!(((const opreg_sparse *)opr_item(items, i))->flags & unchanging))
                return true;
    }
    return false;
}

static opreg_status enter_hook(opreg_prepared *prepared, opr_call *call) {
    OPREG_TRY(opr_call_stage(call));
    call->ctx->keeping = &prepared->kept;
    opreg_status status = opr_call_enter(call, prepared->target.kernel->row.prepare);
    call->ctx->keeping = NULL;
    return status;
}

static opreg_status run_hook(opreg_prepared *prepared, opr_call *call) {
    opr_kept_release(&prepared->kept);
    OPREG_TRY(opr_call_plan(call));
    if (opr_call_is_at_home(call))
        return enter_hook(prepared, call);
    opr_placement placement;
    opreg_status status = opr_call_place(call, &placement, false);
    return opr_call_unplace(&placement, status == OPREG_OK ? enter_hook(prepared, call) : status);
}

/// Whether a run has nothing to do but enter the kernel.
static bool is_ready(const opr_call *call) {
    return opr_call_is_at_home(call) && !call->depends_on_data && opr_call_has_work(call) &&
           !opr_kernel_is_collective(call->target.kernel) && !has_changing_indices(call) &&
           opr_call_fits_kernel(call);
}

static void note_spans(opreg_prepared *prepared) {
    const opr_call *call = &prepared->call;
    prepared->span_count = 0;
    if (call->schema->output_count != 1 || opr_param(call, call->first_output)->kind != OPREG_KIND_TENSOR)
        return;
    const opreg_tensor *out = call->outputs[call->first_output];
    int32_t count = 0;
    prepared->spans[count++] = (opr_span){out, opr_tensor_reach(out), false};
    for (int32_t index = 0; index < call->schema->input_count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            const opreg_tensor *in = opr_part(items, i);
            if (opr_tensor_is_blank(in))
                continue;
            if (count == OPR_MOST_SPANS)
                return;
            prepared->spans[count++] =
                (opr_span){in, opr_tensor_reach(in), opr_may_share(call, index, in, out)};
        }
    }
    prepared->span_count = count;
}

opreg_status opr_prepared_refresh(opreg_prepared *prepared, opr_call *call) {
    OPREG_TRY(opr_call_check_apart(call));
    bool ready = is_ready(call);
    prepared->flat = opr_call_flat(call);
    prepared->plain_inputs =
        opr_kernel_takes_slots(prepared->target.kernel) ? 0 : call->snapshot->direct_inputs;
    if (ready)
        note_spans(prepared);
    if (prepared->constant_moved)
        opr_constants_free(&prepared->constants);
    if (prepared->constant_moved && prepared->target.kernel->row.prepare)
        OPREG_TRY(run_hook(prepared, call));
    prepared->ready_for = ready ? call->op->registry : NULL;
    prepared->was_ready = ready;
    prepared->rebound = prepared->constant_moved = false;
    return OPREG_OK;
}

static opreg_status run_framed(opreg_prepared *prepared, opr_call *call) {
    for (int32_t i = 0; i < call->schema->input_count; i++)
        OPREG_TRY(opr_call_check_indices(call, i, unchanging));
    if (prepared->rebound) {
        opr_call copy = *call;
        OPREG_TRY(opr_prepared_refresh(prepared, &copy));
    }
    if (prepared->ready_for) {
        call->ctx->visible.state = prepared->kept.state;
        return opr_call_enter(call, prepared->target.function);
    }
    for (int32_t i = call->first_output; i < call->count; i++)
        if (prepared->remade >> i & 1)
            opr_prepared_release(prepared, i);
    OPREG_TRY(opr_call_plan(call));
    call->ctx->visible.state = prepared->kept.state;
    OPREG_TRY(opr_call_execute(call));
    prepared->heap_lists |= call->heap_lists;
    return OPREG_OK;
}

static opreg_status check_context(const opr_context *ctx, const opreg_prepared *prepared) {
    const opr_call *call = &prepared->call;
    if (ctx->registry != call->op->registry)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s was prepared in another registry than the context's",
                        call->op->entry.name);
    if (ctx->visible.device != call->outer_device ||
        (call->outer_device != OPREG_HOST && ctx->queue.instance != prepared->instance))
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s was prepared on another device than the context's",
                        call->op->entry.name);
    if (call->device != call->outer_device && !ctx->may_fall_back)
        return opr_fail(OPREG_NO_KERNEL, "%s was prepared to fall back, which the context forbids",
                        call->op->entry.name);
    return OPREG_OK;
}

__attribute__((noinline)) static opreg_status run_generally(opr_context *ctx, opreg_prepared *prepared) {
    opr_call call = prepared->call;
    call.ctx = ctx;
    opreg_status status = check_context(ctx, prepared);
    if (status != OPREG_OK)
        return opr_conclude_slots(&call, NULL, status);
    opr_call_open(&call, ctx);
    ctx->visible.device = call.device;
    status = run_framed(prepared, &call);
    if (OPR_UNLIKELY(status != OPREG_OK))
        status = opr_conclude_slots(&call, NULL, status);
    return opr_call_end_traced(&call, "call", status);
}

OPR_COLD __attribute__((noinline)) static opreg_status fail_directly(opreg_status status, opr_context *ctx,
                                                                     const opreg_prepared *prepared) {
    return opr_blame_kernel(status, ctx, prepared->target.kernel, prepared->call.schema, prepared->call.args);
}

OPR_INLINE opreg_status run_directly(opr_context *ctx, opreg_prepared *prepared) {
    opr_direct_enter(ctx, &prepared->target, prepared->flat);
    ctx->visible.state = prepared->kept.state;
    const opreg_arg *args = prepared->call.args;
    opreg_function kernel = prepared->target.function;
    opreg_status status;
    if (__builtin_expect(prepared->plain_inputs == 2, 1))
        status = ((opr_binary *)kernel)(&ctx->visible, args[0].pointer, args[1].pointer,
                                        (opreg_tensor *)args[2].pointer);
    else if (prepared->plain_inputs == 1)
        status = ((opr_unary *)kernel)(&ctx->visible, args[0].pointer, (opreg_tensor *)args[1].pointer);
    else
        status = prepared->unpack(&ctx->visible, args, kernel);
    ctx->visible.state = NULL;
    opr_direct_leave(ctx);
    return OPR_UNLIKELY(status != OPREG_OK) ? fail_directly(status, ctx, prepared) : OPREG_OK;
}

/// After the commonest rebinding, of one dense output and dense inputs that are not constant, only overlap is
/// in doubt.
static bool is_still_ready(const opreg_prepared *prepared) {
    if (!prepared->was_ready || prepared->constant_moved || prepared->span_count == 0)
        return false;
    uintptr_t out = opr_tensor_address(prepared->spans[0].tensor);
    opr_extent written = opr_extent_at(out, prepared->spans[0].reach);
    for (const opr_span *span = prepared->spans + 1; span < prepared->spans + prepared->span_count; span++) {
        uintptr_t in = opr_tensor_address(span->tensor);
        if (opr_extents_meet(written, opr_extent_at(in, span->reach)) && !(span->may_be_output && in == out))
            return false;
    }
    return true;
}

__attribute__((noinline)) static opreg_status run_indirectly(opreg_context *ctx, opreg_prepared *prepared) {
    OPR_REQUIRE(ctx);
    OPR_REQUIRE(prepared);
    opr_context *whole = opr_context_of(ctx);
    if (whole->registry != prepared->call.op->registry || !prepared->rebound ||
        !opr_context_is_clear(whole) || !is_still_ready(prepared))
        return run_generally(whole, prepared);
    prepared->ready_for = whole->registry;
    prepared->rebound = false;
    return run_directly(whole, prepared);
}

opreg_status opreg_prepared_run(opreg_context *ctx, opreg_prepared *prepared) {
    opr_context *whole = opr_context_of(ctx);
    if (OPR_UNLIKELY(!ctx || !prepared || prepared->ready_for != whole->registry ||
                     !opr_context_is_clear(whole)))
        return run_indirectly(ctx, prepared);
    return run_directly(whole, prepared);
}
