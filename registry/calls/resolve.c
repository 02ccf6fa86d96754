// Chooses the kernel of a call. Explanations come from here too.
#include "registry/calls/call.h"

/// A kernel that calls its own operation reaches the next in line, so an override can wrap what it replaces.
static bool is_caller(const opr_call *call, const opr_kernel *kernel) {
    for (const opr_target *outer = call->target.caller; outer; outer = outer->caller)
        if (outer->kernel == kernel && outer->dtype == call->target.dtype)
            return true;
    return false;
}

static opreg_status accepts(opr_call *call, const opr_kernel *kernel) {
    call->ctx->visible.flat = opr_call_flat(call);
    return opr_kernel_unpack(kernel, call->schema)(&call->ctx->visible, call->args, kernel->row.accepts);
}

static opr_verdict judge(opr_call *call, const opr_choice *choice, bool has_args, bool settled) {
    const opr_kernel *kernel = choice->kernel;
    const char *pin = opr_call_pin(call);
    if (pin && strcmp(pin, kernel->provider) != 0)
        return OPR_NOT_PINNED;
    if (is_caller(call, kernel))
        return OPR_IS_CALLER;
    if (kernel->row.needs && !opr_needs_are_met(choice, call->target.dtype))
        return OPR_LACKS_NEEDS;
    if (settled)
        return OPR_OUTRANKED;
    call->target.kernel = kernel;
    const opreg_status answer = has_args && kernel->row.accepts ? accepts(call, kernel) : OPREG_OK;
    if (answer == OPREG_OK)
        return OPR_CHOSEN;
    call->target.kernel = NULL;
    return answer == OPREG_UNAVAILABLE ? OPR_IS_UNAVAILABLE : OPR_DECLINES;
}

static bool holds_key(const opr_call *call, const opr_choice *choice) {
    return choice->device == opr_device_type(call->device) &&
           (choice->dtypes & OPREG_DTYPE_BIT(call->target.dtype)) &&
           (call->schema->format_param < 0 || strcmp(choice->kernel->row.format, call->format) == 0);
}

static bool lacks_float64(const opr_call *call, const opr_choice *choice) {
    return (choice->kernel->row.flags & OPREG_USES_FLOAT64) && call->device != OPREG_HOST &&
           !opreg_dtype_in(OPREG_FLOAT64, call->ctx->queue.instance->properties.dtypes);
}

static bool choose(opr_call *call, bool has_args, opr_verdict *verdicts) {
    const opr_snapshot *snapshot = call->snapshot;
    bool settled = false;
    for (int64_t i = 0; i < snapshot->count && (verdicts || !settled); i++) {
        const opr_choice *choice = &snapshot->choices[i];
        opr_verdict verdict = holds_key(call, choice) && !lacks_float64(call, choice)
                                  ? judge(call, choice, has_args, settled)
                                  : OPR_OTHER_KEY;
        settled = settled || verdict == OPR_CHOSEN;
        if (verdicts)
            verdicts[i] = verdict;
    }
    if (settled)
        call->target.function = call->target.kernel->row.function;
    return settled;
}

static opreg_status resolve_here(opr_call *call, bool has_args, opr_verdict *verdicts) {
    if (choose(call, has_args, verdicts))
        return OPREG_OK;
    // Accepting is pure, so asking again, this time for the reasons, gives the same answer.
    if (!verdicts) {
        verdicts = opr_scratch_take(&call->ctx->scratch, call->snapshot->count, sizeof *verdicts);
        if (!verdicts)
            return OPREG_OUT_OF_MEMORY;
        if (choose(call, has_args, verdicts))
            return OPREG_OK;
    }
    return opr_call_miss(call, verdicts);
}

/// A dtype of the call's that the context's device lacks, or OPREG_NO_DTYPE.
static opreg_dtype lacking_dtype(const opr_call *call, bool has_args) {
    opreg_dtypes needed = OPREG_DTYPE_BIT(call->target.dtype);
    for (int32_t index = 0; has_args && index < call->count; index++) {
        if (opr_param(call, index)->kind > OPREG_KIND_SPARSE_LIST)
            continue;
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++)
            needed |= OPREG_DTYPE_BIT(opr_part(items, i)->dtype);
    }
    opreg_dtypes lacking = needed & OPREG_DTYPES_ALL & ~call->ctx->queue.instance->properties.dtypes;
    return lacking ? __builtin_ctzll(lacking) : OPREG_NO_DTYPE;
}

opreg_status opr_call_resolve(opr_call *call, bool has_args, opr_verdict *verdicts) {
    opr_context *ctx = call->ctx;
    if (call->device == OPREG_HOST)
        return resolve_here(call, has_args, verdicts);
    // The kernels that are loaded now would not understand its handles. Prepared calls keep their own.
    if (ctx->device_plugin->state != OPR_LOADED && !call->target.caller)
        return opr_fail(OPREG_UNAVAILABLE, "%s: the plugin of the device %s was disabled or replaced",
                        call->op->entry.name, ctx->queue.instance->name);
    opreg_dtype lacking = lacking_dtype(call, has_args);
    if (!lacking && choose(call, has_args, verdicts))
        return OPREG_OK;
    if (ctx->may_fall_back) {
        call->device = ctx->visible.device = OPREG_HOST;
        if (choose(call, has_args, verdicts))
            return OPREG_OK;
        call->device = ctx->visible.device = call->outer_device;
    }
    for (int64_t i = 0; !lacking && i < call->snapshot->count; i++)
        if (holds_key(call, &call->snapshot->choices[i]) && lacks_float64(call, &call->snapshot->choices[i]))
            lacking = OPREG_FLOAT64;
    return lacking ? opr_call_refuse_dtype(call, lacking) : resolve_here(call, has_args, verdicts);
}
