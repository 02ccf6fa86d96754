// Checks a call's inputs, and binds its type variables to their dtypes.
#include "registry/calls/call.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

typedef struct binder {
    opr_call *call;
    const char *sources[OPREG_MAX_VARIABLES]; ///< The input that decided each variable.
} binder;

/// The key's variable takes any dtype here, since a plugin may serve more than the declaration lists.
static opreg_status bind_variable(binder *b, const opreg_param *param, int32_t variable, opreg_dtype dtype) {
    const opreg_schema *schema = b->call->schema;
    opreg_dtype *bound = &b->call->variables[variable];
    const char *subject = variable == param->variable ? "it is" : "its indices are";
    if (*bound == dtype)
        return OPREG_OK;
    if (*bound != OPREG_NO_DTYPE)
        return opr_fail(
            OPREG_WRONG_TYPE,
            "%s %s, and must be %s like %s%s; dtypes are not promoted, so convert one with astype", subject,
            opreg_dtype_name(dtype), opreg_dtype_name(*bound), b->sources[variable],
            b->sources[variable] == param->name ? "[0]" : "");
    bool is_key = schema->dtype_param < schema->input_count &&
                  schema->params[schema->dtype_param]->variable == variable;
    if (!is_key && !opreg_dtype_in(dtype, schema->variables[variable]->dtypes)) {
        const opreg_dtypes allowed = schema->variables[variable]->dtypes;
        opr_error_set("%s %s, and must be %s", subject, opreg_dtype_name(dtype),
                      allowed & (allowed - 1) ? "one of " : "");
        opr_error_append_dtypes(allowed);
        return OPREG_WRONG_TYPE;
    }
    *bound = dtype;
    b->sources[variable] = param->name;
    return OPREG_OK;
}

static opreg_status bind_elements(binder *b, const opreg_param *param, opreg_dtype dtype) {
    if (param->variable >= 0)
        return bind_variable(b, param, param->variable, dtype);
    if (dtype != param->dtype)
        return opr_fail(OPREG_WRONG_TYPE, "it is %s, and must be %s; convert it with astype",
                        opreg_dtype_name(dtype), opreg_dtype_name(param->dtype));
    return OPREG_OK;
}

/// Likewise, the input that gives the key's format may have any that is sparse.
static opreg_status bind_format(opr_call *call, int32_t index, const char *format) {
    const opreg_param *param = opr_param(call, index);
    if (index == call->schema->format_param &&
        ((param->flags & OPREG_PARAM_DENSE_TOO) || strcmp(format, OPR_DENSE) != 0)) {
        if (call->format && strcmp(call->format, format) != 0)
            return opr_fail(OPREG_WRONG_TYPE, "its format is %s, and that of the first is %s", format,
                            call->format);
        call->format = format;
        return OPREG_OK;
    }
    for (const char *const *choice = param->choices; *choice; choice++)
        if (strcmp(*choice, format) == 0)
            return OPREG_OK;
    opr_error_set("its format is %s, and must be one of ", format);
    opr_error_append_texts(param->choices);
    return OPREG_WRONG_TYPE;
}

static opreg_status check_item(binder *b, int32_t index, opr_items items, int64_t item) {
    const opreg_param *param = opr_param(b->call, index);
    bool needs_memory = b->call->needs_memory;
    if (!items.sparse) {
        const opreg_tensor *tensor = opr_item(items, item);
        OPREG_TRY(opr_tensor_check(tensor, needs_memory));
        return bind_elements(b, param, tensor->dtype);
    }
    const opreg_sparse *sparse = opr_item(items, item);
    OPREG_TRY(opr_sparse_check(sparse, needs_memory, needs_memory && !(sparse->flags & OPREG_VALIDATED)));
    OPREG_TRY(bind_format(b->call, index, sparse->format));
    OPREG_TRY(bind_elements(b, param, sparse->parts[0].dtype));
    if (opreg_dense_of_sparse(sparse))
        return OPREG_OK;
    return bind_variable(b, param, param->index_variable, sparse->parts[1].dtype);
}

static opreg_status check_input(binder *b, int32_t index) {
    static const opr_any_list no_items;
    opr_call *call = b->call;
    const opreg_param *param = opr_param(call, index);
    bool is_list = opr_kind_is_list(param->kind),
         may_lack = param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT);
    if (!call->args[index].pointer && !may_lack)
        return opr_refuse_missing(call, index);
    if (!call->args[index].pointer && is_list)
        call->args[index].pointer = &no_items;
    const opr_any_list *list = call->args[index].pointer;
    if (is_list && (list->count < !may_lack || (list->count > 0 && !list->items))) {
        opr_error_set("%s", list->count == 0 ? "the list is empty"
                                             : "its items are NULL, or their count is negative");
        return opr_blame_argument(OPREG_INVALID_ARGUMENT, call, index, -1);
    }
    opr_items items = opr_call_items(call, index);
    for (int64_t item = 0; item < items.count; item++) {
        opreg_status status = check_item(b, index, items, item);
        if (status != OPREG_OK)
            return opr_blame_argument(status, call, index, is_list ? item : -1);
    }
    return OPREG_OK;
}

static opreg_status make_default(opr_call *call, int32_t index) {
    const opreg_param *param = opr_param(call, index);
    struct {
        opreg_tensor tensor;
        double element[2];
    } *made = opr_scratch_take(&call->ctx->scratch, 1, sizeof *made);
    if (!made)
        return opr_blame_argument(OPREG_OUT_OF_MEMORY, call, index, -1);
    opreg_scalar value = {0};
    opr_convert_scalar(&param->default_value, &value);
    made->tensor = opreg_tensor_wrap(
        made->element, param->variable >= 0 ? call->variables[param->variable] : param->dtype, 0, NULL);
    opreg_element_set(made->tensor.dtype, made->element, 0, value);
    call->args[index].pointer = &made->tensor;
    return OPREG_OK;
}

/// For a variable whose inputs were all left out: the widest real type, else the widest index, else the
/// first.
static opreg_dtype usual_dtype(opreg_dtypes dtypes) {
    if (opreg_dtype_in(OPREG_FLOAT64, dtypes))
        return OPREG_FLOAT64;
    if (opreg_dtype_in(OPREG_FLOAT32, dtypes))
        return OPREG_FLOAT32;
    return opreg_dtype_in(OPREG_INT64, dtypes) ? OPREG_INT64 : __builtin_ctzll(dtypes);
}

opreg_status opr_call_check_inputs(opr_call *call) {
    const opreg_schema *schema = call->schema;
    binder b = {.call = call};
    memset(call->variables, 0, sizeof call->variables);
    for (int32_t i = 0; i < schema->input_count; i++)
        OPREG_TRY(check_input(&b, i));
    for (int32_t i = 0; i < schema->variable_count; i++)
        if (call->variables[i] == OPREG_NO_DTYPE)
            call->variables[i] = usual_dtype(schema->variables[i]->dtypes);
    for (int32_t i = 0; i < schema->input_count; i++)
        if (!call->args[i].pointer && (opr_param(call, i)->flags & OPREG_PARAM_DEFAULT))
            OPREG_TRY(make_default(call, i));
    if (!call->format)
        call->format = schema->signature->format;
    return OPREG_OK;
}

opreg_status opr_call_check_indices(const opr_call *call, int32_t index, uint32_t trusted) {
    opr_items items = opr_call_items(call, index);
    for (int64_t item = 0; items.sparse && item < items.count; item++) {
        const opreg_sparse *sparse = opr_item(items, item);
        opreg_status status = sparse->flags & trusted ? OPREG_OK : opr_sparse_check(sparse, true, true);
        if (status != OPREG_OK)
            return opr_blame_argument(status, call, index,
                                      opr_kind_is_list(opr_param(call, index)->kind) ? item : -1);
    }
    return OPREG_OK;
}
