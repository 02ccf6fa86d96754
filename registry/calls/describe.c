// Puts the operation and its arguments into the message of a call that failed.
#include "registry/calls/call.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

/// The items of a list that a message shows.
enum { MOST_ITEMS = 6 };

static void append_item(opreg_kind kind, const void *item) {
    if (kind == OPREG_KIND_TENSOR) {
        const opreg_tensor *tensor = item;
        opr_error_append("%s%s", opreg_dtype_name(tensor->dtype), opreg_shape_text(tensor).text);
    } else if (kind == OPREG_KIND_SPARSE && opreg_dense_of_sparse(item)) {
        append_item(OPREG_KIND_TENSOR, opreg_dense_of_sparse(item));
    } else if (kind == OPREG_KIND_SPARSE) {
        const opreg_sparse *sparse = item;
        opr_error_append("%s %s%s", sparse->format, opreg_dtype_name(sparse->parts[0].dtype),
                         opreg_sizes_text(2, sparse->shape).text);
    } else if (kind == OPREG_KIND_SCALAR) {
        const opreg_scalar *scalar = item;
        opr_error_append("%.15g", scalar->real);
        if (scalar->imag != 0)
            opr_error_append("%+.15gj", scalar->imag);
    } else if (kind == OPREG_KIND_STRING) {
        opr_error_append("\"%.60s\"", *(const char *const *)item);
    } else if (kind == OPREG_KIND_BOOL) {
        opr_error_append("%s", *(const bool *)item ? "true" : "false");
    } else if (kind == OPREG_KIND_INT64) {
        opr_error_append("%" PRId64, *(const int64_t *)item);
    } else {
        opr_error_append("%.*g", kind == OPREG_KIND_FLOAT16 || kind == OPREG_KIND_FLOAT32 ? 7 : 15,
                         opr_number_at(kind, item));
    }
}

static void append_list(opreg_kind kind, const opr_any_list *list) {
    opr_error_append("[");
    for (int64_t i = 0; i < list->count && i < MOST_ITEMS; i++) {
        opr_error_append("%s", i ? ", " : "");
        append_item(opr_item_kind(kind), (const char *)list->items + i * opr_item_size(kind));
    }
    opr_error_append("%s]", list->count > MOST_ITEMS ? ", ..." : "");
}

static void append_value(const opreg_param *param, const opreg_arg *slot) {
    opreg_kind kind = param->kind;
    if (kind == OPREG_KIND_DTYPE)
        opr_error_append("%s", opreg_dtype_name(slot->int32));
    else if (kind == OPREG_KIND_LAYOUT)
        opr_error_append("%s", opreg_layout_name(slot->int32));
    else if (kind == OPREG_KIND_PLACE)
        opr_error_append("%s", slot->int32 == OPREG_HOST ? OPR_HOST_DEVICE : "none");
    else if (opr_kind_is_number(kind) && !(param->flags & OPREG_PARAM_OPTIONAL))
        append_item(kind, slot);
    else if (!slot->pointer)
        opr_error_append("none");
    else if (opr_kind_is_list(kind))
        append_list(kind, slot->pointer);
    else
        append_item(kind, kind == OPREG_KIND_STRING ? (const void *)&slot->pointer : slot->pointer);
}

void opr_error_append_arguments(const opreg_schema *schema, const opreg_arg *args) {
    for (int32_t i = 0; i < schema->input_count + schema->attribute_count; i++) {
        opr_error_append("%s%s%s", i ? ", " : "\n  called with ", schema->params[i]->name,
                         i < schema->input_count ? ": " : " = ");
        append_value(schema->params[i], &args[i]);
    }
}

void opr_error_append_usage(const opreg_schema *schema) {
    int32_t attributes = schema->input_count, outputs = attributes + schema->attribute_count;
    opr_error_append("\n  it is declared %s(", schema->signature->op);
    for (int32_t i = 0; i < outputs + schema->output_count; i++) {
        const opreg_param *param = schema->params[i];
        const char *separator = i == attributes ? "; " : i ? ", " : "";
        opr_error_append("%s%s: %s", i == outputs ? ") -> (" : separator, param->name, param->type);
        if (param->default_text)
            opr_error_append(" = %s", param->default_text);
    }
    opr_error_append(")");
}

opreg_status opr_refuse_missing(const opr_call *call, int32_t index) {
    const char *role = index < call->schema->input_count ? "input" : "attribute";
    opr_error_set("%s: the %s %s is missing", call->op->entry.name,
                  index >= call->first_output ? "output" : role, opr_param(call, index)->name);
    opr_error_append_usage(call->schema);
    return OPREG_INVALID_ARGUMENT;
}

opreg_status opr_blame_argument(opreg_status status, const opr_call *call, int32_t index, int64_t item) {
    const char *op = call->op->entry.name, *name = opr_param(call, index)->name;
    return item < 0 ? opr_blame(status, "%s: %s: ", op, name)
                    : opr_blame(status, "%s: %s[%" PRId64 "]: ", op, name, item);
}

opreg_status opr_blame_kernel(opreg_status status, opr_context *ctx, const opr_kernel *kernel,
                              const opreg_schema *schema, const opreg_arg *args) {
    // Callers take OPREG_DECLINED to mean that nothing ran. A kernel may pass it on from a call of its own.
    if (!ctx->explained && status == OPREG_DECLINED)
        status =
            opr_fail(OPREG_FAILED, "it is too late for OPREG_DECLINED; only an accepts hook can decline");
    else if (!ctx->explained)
        opr_error_set("%s", opreg_status_name(status));
    opr_error_append_arguments(schema, args);
    if (kernel)
        opr_error_append("\n  in the kernel of %s, registered at %s:%d", kernel->provider, kernel->row.file,
                         kernel->row.line);
    return opr_blame(status, "%s: ", schema->signature->op);
}
