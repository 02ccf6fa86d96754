// The shape rule `as OP(...)`, by which one operation borrows another's.
#include "registry/calls/call.h"

enum { LONGEST_CHAIN = 16 };

/// What a rule of `theirs` takes for granted of its parameter `index`, and ours does not ensure. Else NULL.
static const char *unmet(const opreg_schema *own, const opreg_schema *theirs, const int32_t *params,
                         int32_t index) {
    const opreg_param *given = own->params[params[index]], *wanted = theirs->params[index];
    if (given->kind != wanted->kind ||
        ((given->flags ^ wanted->flags) & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DENSE_TOO)) ||
        (params[index] >= own->input_count + own->attribute_count) !=
            (index >= theirs->input_count + theirs->attribute_count))
        return "type";
    const bool has_range = index >= theirs->input_count && (wanted->flags & OPREG_PARAM_RANGE);
    if ((wanted->axis_of >= 0 && given->axis_of != params[wanted->axis_of]) ||
        (has_range &&
         !((given->flags & OPREG_PARAM_RANGE) && given->low >= wanted->low && given->high <= wanted->high)))
        return "'valid' clause";
    return NULL;
}

static opreg_status check_fit(const opreg_schema *own, const opreg_schema *theirs, const int32_t *params,
                              int32_t count) {
    const char *op = theirs->signature->op;
    const int32_t arguments = theirs->input_count + theirs->attribute_count;
    if (count != arguments + theirs->output_count)
        return opr_fail(
            OPREG_FAILED,
            "its shape rule is that of %s, which needs %d argument%s and %d output%s; see: opreg show %s", op,
            arguments, arguments == 1 ? "" : "s", theirs->output_count, theirs->output_count == 1 ? "" : "s",
            op);
    for (int32_t i = 0; i < count; i++) {
        const char *lack = unmet(own, theirs, params, i);
        if (lack)
            return opr_fail(
                OPREG_FAILED,
                "its shape rule is that of %s, so %s needs the %s that %s has there; see: opreg show %s", op,
                own->params[params[i]]->name, lack, theirs->params[i]->name, op);
    }
    return OPREG_OK;
}

static opreg_status find_rule(opreg_context *ctx, const opreg_schema *own, const char *name,
                              const int32_t *params, int32_t count, const opreg_schema **theirs) {
    const opreg_op *op;
    opreg_status status = opreg_op_find(opr_context_of(ctx)->registry, name, &op);
    if (status != OPREG_OK)
        return opr_blame(status, "its shape rule is that of %s: ", name);
    *theirs = opr_snapshot_of(op)->schema;
    return *theirs ? check_fit(own, *theirs, params, count) : opr_op_missing(op->registry, name);
}

opreg_status opr_host_infer_as(opreg_context *ctx, const opreg_schema *own, const opreg_arg *args,
                               const char *op, const int32_t *params, int32_t count) {
    static _Thread_local int depth;
    const opreg_schema *theirs = NULL;
    opreg_status status =
        depth < LONGEST_CHAIN
            ? find_rule(ctx, own, op, params, count, &theirs)
            : opr_fail(OPREG_CYCLE, "its shape rule leads to that of %s again and again", op);
    if (status != OPREG_OK || !theirs) {
        opr_context_of(ctx)->explained = true;
        return status;
    }
    opreg_arg passed[OPREG_MAX_PARAMS];
    for (int32_t i = 0; i < count; i++)
        passed[i] = args[params[i]];
    depth++;
    status = theirs->infer(ctx, passed);
    depth--;
    return status;
}
