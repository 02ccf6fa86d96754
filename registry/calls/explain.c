// Puts the resolver's verdicts into words.
#include "registry/calls/call.h"
#include "registry/list.h"

static const char *why_chosen(const opr_choice *chosen, bool has_rival, bool passed_over) {
    if (chosen->kernel->plugin->is_override)
        return "the application's override";
    if (chosen->preferred == OPR_FROM_TUNE)
        return "a saved preference puts it first";
    if (chosen->preferred)
        return "a preference puts it first";
    if (passed_over)
        return "the first that may take the call";
    return has_rival ? "the highest priority" : "the only kernel for this key";
}

static const char *why_outranked(const opr_choice *choice, const opr_choice *chosen, bool has_args) {
    if (!has_args && chosen->kernel->row.accepts)
        return "tried where those above decline";
    if (chosen->kernel->plugin->is_override && !choice->kernel->plugin->is_override)
        return "overridden by the application";
    if (chosen->preferred)
        return "another is preferred";
    return choice->kernel->row.priority < chosen->kernel->row.priority
               ? "a lower priority"
               : "the same priority, and later by name";
}

static opreg_status explain(opr_call *call, bool has_args, opreg_list **list) {
    const opr_snapshot *snapshot = call->snapshot;
    opr_verdict *verdicts = opr_scratch_take(&call->ctx->scratch, snapshot->count, sizeof *verdicts);
    if (!verdicts)
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(opr_call_resolve(call, has_args, verdicts));
    int64_t holders = 0;
    for (int64_t i = 0; i < snapshot->count; i++)
        holders += verdicts[i] != OPR_OTHER_KEY;
    opreg_list made = {.item_size = sizeof(opreg_kernel_info)};
    const opr_choice *chosen = NULL;
    for (int64_t i = 0; i < snapshot->count; i++) {
        const opr_choice *choice = &snapshot->choices[i];
        if (verdicts[i] == OPR_OTHER_KEY)
            continue;
        opreg_kernel_info info = opr_kernel_info(snapshot, choice, call->target.dtype);
        info.chosen = verdicts[i] == OPR_CHOSEN;
        chosen = info.chosen ? choice : chosen;
        if (info.chosen && call->device != call->outer_device)
            info.reason = "the device cannot take the call, which falls back";
        else if (info.chosen)
            info.reason = why_chosen(choice, holders > 1, made.count > 0);
        else if (verdicts[i] == OPR_OUTRANKED && chosen)
            info.reason = why_outranked(choice, chosen, has_args);
        else if (verdicts[i] == OPR_LACKS_NEEDS)
            info.reason = "the device lacks operations that it needs";
        else if (verdicts[i] == OPR_DECLINES)
            info.reason = "declines these arguments";
        else if (verdicts[i] == OPR_IS_UNAVAILABLE)
            info.reason = "is unavailable; pin it for the reason";
        else
            info.reason =
                verdicts[i] == OPR_NOT_PINNED ? "another provider is pinned" : "it is making this call";
        opr_list_add(&made, &info);
    }
    return opr_list_finish(&made, list);
}

opreg_status opreg_explain(opreg_context *ctx, const opreg_op *op, opreg_dtype dtype, const char *format,
                           opreg_list **list) {
    OPR_REQUIRE(list);
    *list = NULL;
    if (!opreg_dtype_in(dtype, OPREG_DTYPES_ALL))
        return opr_fail(OPREG_WRONG_TYPE, "%d is not the number of a dtype", dtype);
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    call.target.dtype = dtype;
    call.format = format ? format : call.schema->signature->format;
    if (call.schema->format_param < 0 && strcmp(call.format, OPR_DENSE) != 0)
        return opr_call_end(&call, opr_fail(OPREG_NO_KERNEL,
                                            "%s has no sparse input, so its only format is %s, not %s",
                                            op->entry.name, OPR_DENSE, format));
    return opr_call_end(&call, explain(&call, false, list));
}

opreg_status opreg_explain_call(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                int32_t arg_count, const opreg_value *outputs, int32_t output_count,
                                opreg_list **list) {
    OPR_REQUIRE(list);
    *list = NULL;
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    opreg_status status = opr_call_bind(&call, (opr_values){args, outputs, arg_count, output_count}, true);
    if (status == OPREG_OK)
        status = opr_call_check(&call);
    return opr_call_end(&call, status == OPREG_OK ? explain(&call, true, list) : status);
}
