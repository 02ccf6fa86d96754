// Works out the dtypes and shapes of a call's outputs, and holds those that were supplied to them.
//
// Shape rules write to descriptors of the registry's own, the plans. A blank output's plan goes on to the
// kernel, marked OPR_PENDING until it has memory. A supplied output takes the place of its plan.
#include "registry/calls/call.h"

#include <opreg/kit/shape.h>

static opreg_dtype dtype_of(const opr_call *call, int32_t index) {
    const opreg_param *param = opr_param(call, index);
    if (param->kind == OPREG_KIND_DTYPE)
        return call->args[index].int32;
    if (param->dtype_attribute >= 0 && call->args[param->dtype_attribute].int32 != OPREG_NO_DTYPE)
        return call->args[param->dtype_attribute].int32;
    return opr_param_dtype(param, param->variable < 0 ? OPREG_NO_DTYPE : call->variables[param->variable]);
}

static opreg_status start_plan(opr_call *call, int32_t index) {
    opreg_kind kind = opr_param(call, index)->kind;
    void *plan = opr_scratch_take(
        &call->ctx->scratch, 1, opr_kind_is_list(kind) ? (int64_t)sizeof(opr_any_list) : opr_item_size(kind));
    call->args[index].pointer = plan;
    if (!plan)
        return opr_blame_argument(OPREG_OUT_OF_MEMORY, call, index, -1);
    if (kind == OPREG_KIND_TENSOR) {
        ((opreg_tensor *)plan)->dtype = dtype_of(call, index);
        ((opreg_tensor *)plan)->rank = 0;
    } else if (kind == OPREG_KIND_SPARSE) {
        *(opreg_sparse *)plan = (opreg_sparse){.parts[0].dtype = dtype_of(call, index)};
    } else {
        *(opr_any_list *)plan = (opr_any_list){0};
    }
    return OPREG_OK;
}

/// Whether `shape` is `planned`, where -1 stands for any size.
static bool sizes_match(int32_t rank, const int64_t *planned, const int64_t *shape) {
    bool match = true;
    for (int32_t axis = 0; axis < rank; axis++)
        match = match && (planned[axis] == shape[axis] || planned[axis] == -1);
    return match;
}

static opreg_status refuse_shape(int32_t rank, const int64_t *shape, int32_t planned_rank,
                                 const int64_t *planned) {
    return opr_fail(OPREG_INVALID_ARGUMENT, "its shape is %s, and the result's is %s",
                    opreg_sizes_text(rank, shape).text, opreg_sizes_text(planned_rank, planned).text);
}

static opreg_status check_writable(const opreg_tensor *tensor, const char *subject, opreg_dtype dtype) {
    if (tensor->dtype != dtype)
        return opr_fail(OPREG_WRONG_TYPE, "%s %s, and the result's %s", subject,
                        opreg_dtype_name(tensor->dtype), opreg_dtype_name(dtype));
    return tensor->flags & OPREG_READ_ONLY ? opr_fail(OPREG_INVALID_ARGUMENT, "it is read-only") : OPREG_OK;
}

static opreg_status settle_dense(opr_call *call, opreg_dtype dtype, opreg_tensor *plan,
                                 const opreg_tensor *given) {
    if (plan->rank < 0 || plan->rank > OPREG_MAX_RANK)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the result would have rank %d, and the most is %d",
                        plan->rank, OPREG_MAX_RANK);
    bool known = true;
    for (int32_t axis = 0; axis < plan->rank; axis++)
        known = known && plan->shape[axis] != -1;
    call->depends_on_data |= !known;
    if (given && !opr_tensor_is_blank(given)) {
        OPREG_TRY(opr_tensor_check(given, call->needs_memory));
        OPREG_TRY(check_writable(given, "its dtype is", dtype));
        if (given->rank != plan->rank || !sizes_match(plan->rank, plan->shape, given->shape))
            return refuse_shape(given->rank, given->shape, plan->rank, plan->shape);
        return OPREG_OK;
    }
    if (given && given->memory)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it has memory but no dtype; a blank output is all zeros");
    call->has_blanks = true;
    *plan = opreg_tensor_wrap(NULL, dtype, plan->rank, plan->shape);
    plan->flags = OPR_PENDING;
    int64_t bytes;
    return known ? opr_tensor_check_shape(plan, &bytes) : OPREG_OK;
}

/// The one that the caller names, else the key's if the output may have it, else the first.
static opreg_status choose_format(const opr_call *call, const opreg_param *param, const opreg_sparse *given,
                                  const char **format) {
    const char *named = given ? given->format : NULL;
    const char *const *choice = param->choices;
    while (*choice && strcmp(*choice, named ? named : call->format) != 0)
        choice++;
    *format = *choice || named ? *choice : param->choices[0];
    if (*format)
        return OPREG_OK;
    opr_error_set("its format is %s, and must be one of ", named);
    opr_error_append_texts(param->choices);
    return OPREG_WRONG_TYPE;
}

static opreg_status settle_sparse(opr_call *call, int32_t index, opreg_sparse *plan, opreg_sparse *given) {
    const opreg_param *param = opr_param(call, index);
    opreg_dtype dtype = dtype_of(call, index), index_dtype = call->variables[param->index_variable];
    const char *format;
    OPREG_TRY(choose_format(call, param, given, &format));
    call->depends_on_data = true;
    if (!given || opr_tensor_is_blank(&given->parts[0])) {
        for (int part = 0; given && part < OPREG_MAX_PARTS; part++)
            if (given->parts[part].memory)
                return opr_fail(OPREG_INVALID_ARGUMENT, "its values are blank, but part %d has memory", part);
        call->has_blanks = true;
        *plan = (opreg_sparse){
            .format = format,
            .shape = {plan->shape[0], plan->shape[1]},
            .parts = {{.dtype = dtype, .flags = OPR_PENDING}, {.dtype = index_dtype, .flags = OPR_PENDING}}};
        return OPREG_OK;
    }
    OPREG_TRY(opr_sparse_check(given, call->needs_memory, false));
    OPREG_TRY(check_writable(&given->parts[0], "its dtype is", dtype));
    OPREG_TRY(check_writable(&given->parts[1], "its indices are", index_dtype));
    uint32_t flags = given->flags;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        flags |= given->parts[part].flags;
    if (flags & OPREG_READ_ONLY)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is read-only");
    if (!sizes_match(2, plan->shape, given->shape))
        return refuse_shape(2, given->shape, 2, plan->shape);
    if (call->needs_memory)
        given->flags &= ~(uint32_t)OPREG_VALIDATED;
    return OPREG_OK;
}

static opreg_status settle(opr_call *call, int32_t index) {
    opreg_kind kind = opr_param(call, index)->kind;
    opr_items plans = opr_call_items(call, index), given = opr_items_of(kind, call->outputs[index]);
    bool is_list = opr_kind_is_list(kind), all_supplied = given.first != NULL;
    if (given.first && given.count != plans.count) {
        opr_error_set("it has %" PRId64 " items, and the result has %" PRId64, given.count, plans.count);
        return opr_blame_argument(OPREG_INVALID_ARGUMENT, call, index, -1);
    }
    call->has_blanks |= !given.first;
    for (int64_t item = 0; item < plans.count; item++) {
        void *plan = opr_item(plans, item), *theirs = given.first ? opr_item(given, item) : NULL;
        opreg_status status = plans.sparse ? settle_sparse(call, index, plan, theirs)
                                           : settle_dense(call, dtype_of(call, index), plan, theirs);
        if (status != OPREG_OK) {
            opr_error_append_arguments(call->schema, call->args);
            return opr_blame_argument(status, call, index, is_list ? item : -1);
        }
        if (!theirs || opr_tensor_is_blank(opr_item_values(given, item)))
            all_supplied = false;
        else if (is_list)
            memcpy(plan, theirs, (size_t)opr_item_size(kind));
    }
    if (all_supplied)
        call->args[index].pointer = call->outputs[index];
    return OPREG_OK;
}

opreg_status opr_call_plan(opr_call *call) {
    call->has_blanks = call->depends_on_data = false;
    call->heap_lists = 0;
    for (int32_t i = call->first_output; i < call->count; i++)
        OPREG_TRY(start_plan(call, i));
    call->ctx->explained = false;
    opreg_status status = call->schema->infer(&call->ctx->visible, call->args);
    if (status != OPREG_OK)
        return opr_blame_kernel(status, call->ctx, NULL, call->schema, call->args);
    for (int32_t i = call->first_output; i < call->count; i++) {
        OPREG_TRY(settle(call, i));
        for (int32_t other = call->first_output; other < i; other++) {
            if (call->outputs[i] && call->outputs[i] == call->outputs[other]) {
                opr_error_set("it is the same descriptor as %s", opr_param(call, other)->name);
                return opr_blame_argument(OPREG_INVALID_ARGUMENT, call, i, -1);
            }
        }
    }
    return OPREG_OK;
}

opreg_status opr_call_check(opr_call *call) {
    for (int32_t i = call->first_output; i < call->count; i++)
        call->outputs[i] = (void *)call->args[i].pointer;
    OPREG_TRY(opr_call_check_inputs(call));
    OPREG_TRY(opr_call_check_attributes(call));
    call->target.dtype = dtype_of(call, call->schema->dtype_param);
    return opr_call_plan(call);
}
