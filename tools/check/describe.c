// Puts arguments, places and elements into words.
#include "args.h"

#include "tools/formats/number.h"

#include <opreg/kit/shape.h>

#include <string.h>

void check_append(check_text *text, const char *format, ...) {
    size_t used = strlen(text->text);
    va_list values;
    va_start(values, format);
    vsnprintf(text->text + used, sizeof text->text - used, format, values);
    va_end(values);
}

void check_append_element(check_text *text, opreg_scalar element) {
    check_append(text, "%s", opr_number_text(element).text);
}

void check_append_place(check_text *text, const check_slot *slot, int64_t position) {
    check_append(text, "%s", slot->param->name);
    if (slot->item >= 0)
        check_append(text, "[%d]", slot->item);
    if (slot->part >= 0)
        check_append(text, ".parts[%d]", slot->part);
    if (position < 0 || slot->tensor->rank == 0)
        return;
    int64_t indices[OPREG_MAX_RANK];
    for (int32_t axis = slot->tensor->rank - 1; axis >= 0; axis--) {
        indices[axis] = position % slot->tensor->shape[axis];
        position /= slot->tensor->shape[axis];
    }
    check_append(text, "%s", opreg_sizes_text(slot->tensor->rank, indices).text);
}

static void append_tensor(check_text *text, const opreg_tensor *tensor) {
    if (tensor->dtype == OPREG_NO_DTYPE) {
        check_append(text, "blank");
        return;
    }
    check_append(text, "%s%s%s", tensor->flags & OPREG_CONSTANT ? "constant " : "",
                 opreg_dtype_name(tensor->dtype), opreg_shape_text(tensor).text);
    if (!opreg_tensor_is_contiguous(tensor))
        check_append(text, " strides %s", opreg_sizes_text(tensor->rank, tensor->strides).text);
    if (tensor->offset % OPREG_ALIGNMENT != 0)
        check_append(text, " at %d+%d", OPREG_ALIGNMENT, (int)(tensor->offset % OPREG_ALIGNMENT));
}

static void append_sparse(check_text *text, const opreg_sparse *sparse) {
    if (sparse->parts[0].dtype == OPREG_NO_DTYPE) {
        check_append(text, "blank");
        return;
    }
    check_append(text, "%s%s<%s, %s>%s of %" PRId64 " values",
                 sparse->flags & OPREG_CONSTANT ? "constant " : "", sparse->format,
                 opreg_dtype_name(sparse->parts[0].dtype), opreg_dtype_name(sparse->parts[1].dtype),
                 opreg_sizes_text(2, sparse->shape).text, opreg_tensor_count(&sparse->parts[0]));
}

static void append_tensors(check_text *text, const opreg_value *value) {
    const opreg_tensor_list *dense = value->as.pointer;
    const opreg_sparse_list *sparse = value->as.pointer;
    bool is_dense = value->tag == OPREG_TAG_TENSOR_LIST;
    check_append(text, "(");
    for (int64_t i = 0; i < (is_dense ? dense->count : sparse->count); i++) {
        check_append(text, "%s", i ? ", " : "");
        if (is_dense)
            append_tensor(text, &dense->items[i]);
        else
            append_sparse(text, &sparse->items[i]);
    }
    check_append(text, ")");
}

static void append_list(check_text *text, const opreg_value *value) {
    const void *items = value->as.list.items;
    check_append(text, "[");
    for (int64_t i = 0; i < value->as.list.count; i++) {
        check_append(text, "%s", i ? ", " : "");
        if (value->tag == OPREG_TAG_BOOL_LIST)
            check_append(text, "%s", ((const bool *)items)[i] ? "true" : "false");
        else if (value->tag == OPREG_TAG_INT_LIST)
            check_append(text, "%" PRId64, ((const int64_t *)items)[i]);
        else if (value->tag == OPREG_TAG_REAL_LIST)
            check_append_element(text, opreg_scalar_real(((const double *)items)[i]));
        else
            check_append(text, "\"%s\"", ((const char *const *)items)[i]);
    }
    check_append(text, "]");
}

static void append_value(check_text *text, const opreg_value *value) {
    switch (value->tag) {
    case OPREG_TAG_TENSOR:
        append_tensor(text, value->as.pointer);
        break;
    case OPREG_TAG_SPARSE:
        append_sparse(text, value->as.pointer);
        break;
    case OPREG_TAG_TENSOR_LIST:
    case OPREG_TAG_SPARSE_LIST:
        append_tensors(text, value);
        break;
    case OPREG_TAG_BOOL:
        check_append(text, "%s", value->as.integer ? "true" : "false");
        break;
    case OPREG_TAG_REAL:
        check_append_element(text, opreg_scalar_real(value->as.real));
        break;
    case OPREG_TAG_COMPLEX:
        check_append_element(text, opreg_scalar_complex(value->as.parts[0], value->as.parts[1]));
        break;
    case OPREG_TAG_STRING:
        check_append(text, "\"%s\"", (const char *)value->as.pointer);
        break;
    case OPREG_TAG_DTYPE:
        check_append(text, "%s", opreg_dtype_name((opreg_dtype)value->as.integer));
        break;
    default:
        if (value->tag >= OPREG_TAG_BOOL_LIST)
            append_list(text, value);
        else
            check_append(text, "%" PRId64, value->as.integer);
    }
}

void check_append_args(check_text *text, const check_args *args) {
    const char *separator = "";
    for (int32_t i = 0; i < args->count; i++) {
        if (args->values[i].tag == OPREG_TAG_NONE)
            continue;
        check_append(text, "%s%s=", separator, args->params[i]->name);
        append_value(text, &args->values[i]);
        separator = ", ";
    }
}
