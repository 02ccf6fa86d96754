// The calls that run at once: by name, through a handle, and typed.
#include "registry/calls/direct.h"
#include "registry/calls/place.h"
#include "registry/calls/recent.h"

#define NOINLINE __attribute__((noinline))

static bool is_outermost(const opr_call *call) {
    return !call->target.caller && !opr_detours(call->ctx);
}

/// Only the locks are left to take.
static opreg_status run_again_on_device(opr_call *call, const opr_recent *recent) {
    call->target = recent->target;
    call->depends_on_data = false;
    for (int32_t i = 0; i < call->count; i++) {
        call->args[i] = recent->args[i];
        call->outputs[i] = (void *)recent->args[i].pointer;
    }
    opr_placement placement;
    const opreg_status status = opr_call_place(call, &placement, true);
    return opr_call_unplace(&placement,
                            status == OPREG_OK ? opr_call_enter(call, call->target.function) : status);
}

/// `given` are the slots that the call began with.
static opreg_status run_bound(opr_call *call, const opreg_arg *given) {
    const bool on_device = !call->target.caller && opr_detours(call->ctx) == OPR_ON_DEVICE;
    const opr_recent *recent = on_device ? opr_recall_on_device(call->ctx, call->snapshot, given) : NULL;
    if (recent)
        return run_again_on_device(call, recent);
    const bool may_remember = on_device || is_outermost(call);
    for (int32_t i = call->first_output; i < call->count; i++)
        if (!call->args[i].pointer)
            return opr_refuse_missing(call, i);
    OPREG_TRY(opr_call_check(call));
    OPREG_TRY(opr_call_resolve(call, true, NULL));
    OPREG_TRY(opr_call_execute(call));
    if (may_remember)
        opr_remember(call, given);
    return OPREG_OK;
}

OPR_COLD NOINLINE static opreg_status fail_again(opreg_status status, opr_context *ctx,
                                                 const opr_recent *recent) {
    return opr_blame_kernel(status, ctx, recent->target.kernel, recent->snapshot->schema, recent->args);
}

OPR_INLINE opreg_status run_again(opr_context *ctx, const opr_recent *recent) {
    opr_direct_enter(ctx, &recent->target, recent->flat);
    opreg_status status = recent->unpack(&ctx->visible, recent->args, recent->target.function);
    opr_direct_leave(ctx);
    return OPR_UNLIKELY(status != OPREG_OK) ? fail_again(status, ctx, recent) : OPREG_OK;
}

static opreg_status run_values(opr_call *call, opr_values values) {
    OPREG_TRY(opr_call_bind(call, values, false));
    const opr_recent *recent = is_outermost(call) ? opr_recall(call->ctx, call->snapshot, call->args) : NULL;
    if (recent)
        return run_again(call->ctx, recent);
    opreg_arg given[OPREG_MAX_PARAMS];
    for (int32_t i = 0; i < call->count; i++)
        given[i] = call->args[i];
    return run_bound(call, given);
}

NOINLINE static opreg_status invoke_generally(opreg_context *ctx, const opreg_op *op, const opreg_arg *args) {
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, true));
    if (!args) {
        opr_error_set("%s: the arguments are NULL", op->entry.name);
        return opr_call_end(&call, opr_conclude_slots(&call, NULL, OPREG_INVALID_ARGUMENT));
    }
    for (int32_t i = 0; i < call.count; i++)
        call.args[i] = args[i];
    opreg_status status = run_bound(&call, args);
    if (OPR_UNLIKELY(status != OPREG_OK))
        status = opr_conclude_slots(&call, args, status);
    return opr_call_end_traced(&call, "call", status);
}

/// For a context that is clear.
NOINLINE static opreg_status invoke_again(opr_context *ctx, const opreg_op *op, const opreg_arg *args) {
    const opr_recent *recent = opr_recall(ctx, opr_snapshot_of(op), args);
    return recent ? run_again(ctx, recent) : invoke_generally(&ctx->visible, op, args);
}

NOINLINE static opreg_status call_generally(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                            int32_t arg_count, const opreg_value *outputs,
                                            int32_t output_count) {
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, true));
    const opr_values values = {args, outputs, arg_count, output_count};
    opreg_status status = run_values(&call, values);
    if (OPR_UNLIKELY(status != OPREG_OK))
        status = opr_conclude_values(&call, values, status);
    return opr_call_end_traced(&call, "call", status);
}

OPR_COLD NOINLINE static opreg_status fail_directly(opreg_status status, opr_context *ctx, const void *x1,
                                                    const void *x2) {
    const opr_kernel *kernel = ctx->running->kernel;
    opr_direct_leave(ctx);
    return opr_blame_kernel(status, ctx, kernel, kernel->op->schema, (opreg_arg[]){{x1}, {x2}});
}

OPR_INLINE opreg_status enter_directly(opr_context *ctx, const opr_target *target, int64_t flat, int inputs,
                                       const opreg_tensor *x1, const opreg_tensor *x2, const void *out) {
    opr_direct_enter(ctx, target, flat);
    const opreg_status status =
        inputs == 1 ? ((opr_unary *)target->function)(&ctx->visible, x1, (opreg_tensor *)out)
                    : ((opr_binary *)target->function)(&ctx->visible, x1, x2, (opreg_tensor *)out);
    if (OPR_UNLIKELY(status != OPREG_OK))
        return fail_directly(status, ctx, x1, x2);
    opr_direct_leave(ctx);
    return OPREG_OK;
}

/// Whether the call went the direct way, and then its status.
OPR_INLINE bool try_directly(opr_context *ctx, const opr_snapshot *snapshot, int inputs,
                             const opreg_tensor *x1, const opreg_tensor *x2, const void *out,
                             opreg_status *status) {
    int64_t flat;
    const opr_target *target = opr_direct_target(snapshot, inputs, x1, x2, out, &flat);
    if (OPR_UNLIKELY(!target))
        return false;
    *status = enter_directly(ctx, target, flat, inputs, x1, x2, out);
    return true;
}

/// For an operation that has direct inputs, in a call whose tensors are not all alike.
NOINLINE static opreg_status invoke_converting(opr_context *ctx, const opreg_op *op, const opreg_arg *args) {
    const opr_snapshot *snapshot = opr_snapshot_of(op);
    if (!snapshot->converting)
        return invoke_again(ctx, op, args);
    const int inputs = snapshot->direct_inputs;
    const opreg_tensor *x1 = args[0].pointer, *x2 = args[inputs - 1].pointer, *out = args[inputs].pointer;
    int64_t flat;
    const opr_target *target = opr_converting_target(snapshot, x1, x2, out, &flat);
    return target ? enter_directly(ctx, target, flat, inputs, x1, x2, out) : invoke_again(ctx, op, args);
}

// Each number of inputs has a function of its own, which saves only the registers that it needs.

NOINLINE static opreg_status invoke_unary(opr_context *ctx, const opreg_op *op, const opreg_arg *args,
                                          const opr_snapshot *snapshot) {
    opreg_status status;
    if (OPR_UNLIKELY(
            !try_directly(ctx, snapshot, 1, args[0].pointer, args[0].pointer, args[1].pointer, &status)))
        return invoke_converting(ctx, op, args);
    return status;
}

NOINLINE static opreg_status invoke_binary(opr_context *ctx, const opreg_op *op, const opreg_arg *args,
                                           const opr_snapshot *snapshot) {
    opreg_status status;
    if (OPR_UNLIKELY(
            !try_directly(ctx, snapshot, 2, args[0].pointer, args[1].pointer, args[2].pointer, &status)))
        return invoke_converting(ctx, op, args);
    return status;
}

/// `op` is of the context's registry.
OPR_INLINE opreg_status invoke(opr_context *ctx, const opreg_op *op, const opreg_arg *args) {
    const opr_snapshot *snapshot = opr_snapshot_of(op);
    if (OPR_UNLIKELY(!opr_context_is_clear(ctx) || !args))
        return invoke_generally(&ctx->visible, op, args);
    if (__builtin_expect(snapshot->direct_inputs == 1, 1))
        return invoke_unary(ctx, op, args, snapshot);
    return snapshot->direct_inputs == 2 ? invoke_binary(ctx, op, args, snapshot)
                                        : invoke_again(ctx, op, args);
}

OPR_INLINE bool is_bare_tensor(const opreg_value *value) {
    return !value->name && value->tag == OPREG_TAG_TENSOR;
}

/// As invoke_converting. The output is a bare tensor.
NOINLINE static opreg_status call_converting(opr_context *ctx, const opreg_op *op, const opreg_value *args,
                                             int32_t arg_count, const opreg_value *output) {
    const opr_snapshot *snapshot = opr_snapshot_of(op);
    if (snapshot->converting && arg_count == snapshot->direct_inputs && is_bare_tensor(&args[0]) &&
        is_bare_tensor(&args[arg_count - 1])) {
        const opreg_tensor *x1 = args[0].as.pointer, *x2 = args[arg_count - 1].as.pointer;
        int64_t flat;
        const opr_target *target = opr_converting_target(snapshot, x1, x2, output->as.pointer, &flat);
        if (target)
            return enter_directly(ctx, target, flat, arg_count, x1, x2, output->as.pointer);
    }
    return call_generally(&ctx->visible, op, args, arg_count, output, 1);
}

OPR_INLINE opreg_status call(opr_context *ctx, const opreg_op *op, const opreg_value *args, int32_t arg_count,
                             const opreg_value *outputs, int32_t output_count) {
    const opr_snapshot *snapshot = opr_snapshot_of(op);
    opreg_status status;
    if (OPR_UNLIKELY(!opr_context_is_clear(ctx) || arg_count != snapshot->direct_inputs ||
                     output_count != 1 || !args || !outputs || !is_bare_tensor(outputs)))
        return call_generally(&ctx->visible, op, args, arg_count, outputs, output_count);
    if (arg_count == 2) {
        if (is_bare_tensor(&args[0]) && is_bare_tensor(&args[1]) &&
            try_directly(ctx, snapshot, 2, args[0].as.pointer, args[1].as.pointer, outputs->as.pointer,
                         &status))
            return status;
    } else if (arg_count == 1) {
        if (is_bare_tensor(&args[0]) && try_directly(ctx, snapshot, 1, args[0].as.pointer, args[0].as.pointer,
                                                     outputs->as.pointer, &status))
            return status;
    }
    return call_converting(ctx, op, args, arg_count, outputs);
}

opreg_status opreg_op_invoke(opreg_context *ctx, const opreg_op *op, const opreg_arg *args) {
    if (OPR_UNLIKELY(!ctx || !op || op->registry != opr_context_of(ctx)->registry))
        return invoke_generally(ctx, op, args);
    return invoke(opr_context_of(ctx), op, args);
}

opreg_status opreg_op_call(opreg_context *ctx, const opreg_op *op, const opreg_value *args, int32_t arg_count,
                           const opreg_value *outputs, int32_t output_count) {
    if (OPR_UNLIKELY(!ctx || !op || op->registry != opr_context_of(ctx)->registry))
        return call_generally(ctx, op, args, arg_count, outputs, output_count);
    return call(opr_context_of(ctx), op, args, arg_count, outputs, output_count);
}

OPR_COLD NOINLINE static opreg_status refuse_name(opr_context *ctx, const char *name) {
    if (!ctx)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the context is NULL");
    ctx->explained = true;
    return name ? opr_op_missing(ctx->registry, name)
                : opr_fail(OPREG_INVALID_ARGUMENT, "the operation's name is NULL");
}

opreg_status opreg_call(opreg_context *ctx, const char *name, const opreg_value *args, int32_t arg_count,
                        const opreg_value *outputs, int32_t output_count) {
    opr_context *whole = opr_context_of(ctx);
    const opreg_op *op =
        ctx && name ? (const opreg_op *)opr_table_find(&whole->registry->operations, name) : NULL;
    if (OPR_UNLIKELY(!op))
        return refuse_name(whole, name);
    return call(whole, op, args, arg_count, outputs, output_count);
}

OPR_COLD NOINLINE static opreg_status invoke_first_time(opr_context *ctx, const opreg_signature *signature,
                                                        const opreg_arg *args) {
    const opreg_op *op;
    ctx->explained = true;
    OPREG_TRY(opreg_op_find(ctx->registry, signature->op, &op));
    const opreg_signature *declared = opreg_op_schema(op)->signature;
    if (declared->hash != signature->hash)
        return opr_fail(OPREG_INCOMPATIBLE,
                        "this call was built for %s%s, but the declaration is %s%s; rebuild it",
                        signature->op, signature->text, declared->op, declared->text);
    ctx->typed[signature->hash % OPR_TYPED_SLOTS] = (struct opr_typed){signature->hash, op};
    return opreg_op_invoke(&ctx->visible, op, args);
}

opreg_status opr_host_invoke(opreg_context *ctx, const opreg_signature *signature, const opreg_arg *args) {
    opr_context *whole = opr_context_of(ctx);
    const struct opr_typed *known = &whole->typed[signature->hash % OPR_TYPED_SLOTS];
    if (OPR_UNLIKELY(known->hash != signature->hash || !known->op))
        return invoke_first_time(whole, signature, args);
    return invoke(whole, known->op, args);
}
