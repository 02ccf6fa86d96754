// Matches tagged values to an operation's parameters, by position or by name.
#include "base/spelling.h"
#include "registry/calls/call.h"

static opreg_status find_named(const opr_call *call, const char *name, int32_t first, int32_t end,
                               int32_t *index) {
    for (*index = first; *index < end; ++*index)
        if (strcmp(opr_param(call, *index)->name, name) == 0)
            return OPREG_OK;
    opr_nearest nearest = {.wanted = name};
    for (int32_t i = first; i < end; i++)
        opr_nearest_offer(&nearest, opr_param(call, i)->name);
    return opr_fail(OPREG_INVALID_ARGUMENT, "it has no %s '%s'%s",
                    end == call->count ? "output" : "input or attribute", name, opr_nearest_hint(&nearest));
}

/// Notes in `matched` the value of each parameter from `first` up to `end`, or NULL.
static opreg_status match(const opr_call *call, const opreg_value *values, int32_t count, int32_t first,
                          int32_t end, const opreg_value **matched) {
    const char *what = end == call->count ? "outputs" : "inputs and attributes";
    if (count < 0 || (count > 0 && !values))
        return opr_fail(OPREG_INVALID_ARGUMENT, "the %s are NULL, or their count is negative", what);
    for (int32_t i = 0; i < count; i++) {
        int32_t index = first + i;
        if (values[i].name)
            OPREG_TRY(find_named(call, values[i].name, first, end, &index));
        else if (i > 0 && values[i - 1].name)
            return opr_fail(OPREG_INVALID_ARGUMENT, "a value without a name comes after '%s'",
                            values[i - 1].name);
        else if (index >= end)
            return opr_fail(OPREG_INVALID_ARGUMENT, "too many %s: %d, where it takes %d", what, count,
                            end - first);
        if (matched[index])
            return opr_fail(OPREG_INVALID_ARGUMENT, "%s is given twice", opr_param(call, index)->name);
        matched[index] = &values[i];
    }
    return OPREG_OK;
}

/// Does what a typed caller does to leave the argument out. The checks then fill in defaults.
static opreg_status leave_out(opr_call *call, int32_t index) {
    const opreg_param *param = opr_param(call, index);
    opreg_arg *slot = &call->args[index];
    if (!(param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED)))
        return opr_refuse_missing(call, index);
    slot->pointer = NULL;
    if (param->kind == OPREG_KIND_PLACE)
        slot->int32 = OPREG_NO_DEVICE;
    if (opr_kind_is_number(param->kind) && (param->flags & OPREG_PARAM_DEFAULT))
        return opr_convert_number(param->kind, &param->default_value, slot);
    return OPREG_OK;
}

opreg_status opr_call_bind(opr_call *call, opr_values values, bool outputs_optional) {
    const opreg_value *matched[OPREG_MAX_PARAMS];
    memset(matched, 0, (size_t)call->count * sizeof(opreg_value *));
    if (match(call, values.args, values.arg_count, 0, call->first_output, matched) != OPREG_OK ||
        match(call, values.outputs, values.output_count, call->first_output, call->count, matched) !=
            OPREG_OK) {
        opr_error_append_usage(call->schema);
        return opr_blame(OPREG_INVALID_ARGUMENT, "%s: ", call->op->entry.name);
    }
    for (int32_t i = 0; i < call->count; i++) {
        if (matched[i] && matched[i]->tag != OPREG_TAG_NONE) {
            opreg_status status = opr_convert(call->ctx, opr_param(call, i), matched[i], &call->args[i]);
            if (status != OPREG_OK)
                return opr_blame_argument(status, call, i, -1);
        } else if (i >= call->first_output && outputs_optional) {
            call->args[i].pointer = NULL;
        } else {
            OPREG_TRY(leave_out(call, i));
        }
    }
    return OPREG_OK;
}
