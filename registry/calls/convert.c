// Turns a tagged value into the slot that a typed caller would have passed.
#include "base/spelling.h"
#include "registry/calls/call.h"

#include <math.h>

static const char *tag_words(opreg_tag tag) {
    static const char words[][28] = {"nothing",
                                     "a dense tensor",
                                     "a sparse tensor",
                                     "a list of dense tensors",
                                     "a list of sparse tensors",
                                     "a bool",
                                     "an integer",
                                     "an integer",
                                     "a real number",
                                     "a complex number",
                                     "a string",
                                     "a dtype",
                                     "a layout",
                                     "a device",
                                     "a list of bools",
                                     "a list of integers",
                                     "a list of real numbers",
                                     "a list of strings"};
    return tag >= 0 && tag < OPREG_COUNT(words) ? words[tag] : "a value with an unknown tag";
}

static opreg_status refuse_tag(opreg_tag wanted, const opreg_value *value) {
    return opr_fail(OPREG_WRONG_TYPE, "it takes %s, not %s", tag_words(wanted), tag_words(value->tag));
}

bool opr_convert_scalar(const opreg_value *value, opreg_scalar *scalar) {
    switch (value->tag) {
    case OPREG_TAG_BOOL:
        *scalar = (opreg_scalar){OPREG_BOOL, value->as.integer != 0, value->as.integer != 0, 0};
        return true;
    case OPREG_TAG_INT:
        *scalar = opreg_scalar_int(value->as.integer);
        return true;
    case OPREG_TAG_UINT:
        *scalar = (opreg_scalar){OPREG_UINT64, value->as.integer, (double)(uint64_t)value->as.integer, 0};
        return true;
    case OPREG_TAG_REAL:
        *scalar = opreg_scalar_real(value->as.real);
        return true;
    case OPREG_TAG_COMPLEX:
        *scalar = opreg_scalar_complex(value->as.parts[0], value->as.parts[1]);
        return true;
    default:
        return false;
    }
}

static opreg_status convert_integer(opreg_kind kind, const opreg_value *value, opreg_arg *number) {
    int64_t integer = value->as.integer;
    if (value->tag != OPREG_TAG_INT && value->tag != OPREG_TAG_UINT)
        return refuse_tag(OPREG_TAG_INT, value);
    if (value->tag == OPREG_TAG_UINT && integer < 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%" PRIu64 " does not fit in int64", (uint64_t)integer);
    if (kind == OPREG_KIND_INT32 && (integer < INT32_MIN || integer > INT32_MAX))
        return opr_fail(OPREG_INVALID_ARGUMENT, "%" PRId64 " does not fit in int32", integer);
    if (kind == OPREG_KIND_INT32)
        number->int32 = (int32_t)integer;
    else
        number->int64 = integer;
    return OPREG_OK;
}

static opreg_status convert_real(opreg_kind kind, const opreg_value *value, opreg_arg *number) {
    opreg_scalar scalar;
    if (value->tag == OPREG_TAG_BOOL || value->tag == OPREG_TAG_COMPLEX ||
        !opr_convert_scalar(value, &scalar))
        return refuse_tag(OPREG_TAG_REAL, value);
    if (kind == OPREG_KIND_FLOAT16)
        number->float16 = opreg_float16_from_float(opreg_round_to_odd(scalar.real));
    else if (kind == OPREG_KIND_FLOAT32)
        number->float32 = (float)scalar.real;
    else
        number->float64 = scalar.real;
    if (isinf(opr_number_at(kind, number)) && !isinf(scalar.real))
        return opr_fail(OPREG_INVALID_ARGUMENT, "%g does not fit in %s", scalar.real,
                        kind == OPREG_KIND_FLOAT16 ? "float16" : "float32");
    return OPREG_OK;
}

opreg_status opr_convert_number(opreg_kind kind, const opreg_value *value, void *to) {
    opreg_arg number = {0};
    if (kind == OPREG_KIND_BOOL && value->tag != OPREG_TAG_BOOL)
        return refuse_tag(OPREG_TAG_BOOL, value);
    if (kind == OPREG_KIND_BOOL)
        number.boolean = value->as.integer != 0;
    else if (kind == OPREG_KIND_INT32 || kind == OPREG_KIND_INT64)
        OPREG_TRY(convert_integer(kind, value, &number));
    else
        OPREG_TRY(convert_real(kind, value, &number));
    memcpy(to, &number, (size_t)opr_item_size(kind));
    return OPREG_OK;
}

static opreg_status take_pointer(opreg_tag wanted, const opreg_value *value, const void **to) {
    if (value->tag != wanted)
        return refuse_tag(wanted, value);
    *to = value->as.pointer;
    return *to ? OPREG_OK
               : opr_fail(OPREG_INVALID_ARGUMENT, "it is tagged as %s, but is NULL", tag_words(wanted));
}

static opreg_status parse_layout(const char *name, opreg_layout *layout) {
    opr_nearest nearest = {.wanted = name};
    for (*layout = 1; *layout < OPREG_LAYOUT_END; ++*layout)
        if (opr_same_letters(name, opreg_layout_name(*layout)))
            return OPREG_OK;
    for (opreg_layout each = 1; each < OPREG_LAYOUT_END; each++)
        opr_nearest_offer(&nearest, opreg_layout_name(each));
    return opr_fail(OPREG_INVALID_ARGUMENT, "unknown layout '%s'%s", name,
                    nearest.count ? opr_nearest_hint(&nearest) : "; a layout is like NCHW or NHWC");
}

/// A dtype, a layout or a device, by its number or its name.
static opreg_status convert_id(const opr_context *ctx, opreg_kind kind, const opreg_value *value,
                               int32_t *id) {
    opreg_tag tag = kind - OPREG_KIND_DTYPE + OPREG_TAG_DTYPE;
    if (value->tag == OPREG_TAG_STRING) {
        const void *name;
        OPREG_TRY(take_pointer(OPREG_TAG_STRING, value, &name));
        if (kind == OPREG_KIND_PLACE)
            return opreg_device_find(ctx->registry, name, id);
        return kind == OPREG_KIND_DTYPE ? opreg_dtype_parse(name, id) : parse_layout(name, id);
    }
    if (value->tag != tag)
        return refuse_tag(tag, value);
    opreg_value number = opreg_value_int(value->as.integer);
    return opr_convert_number(OPREG_KIND_INT32, &number, id);
}

static opreg_value list_item(const opreg_value *list, int64_t index) {
    const void *items = list->as.list.items;
    switch (list->tag) {
    case OPREG_TAG_BOOL_LIST:
        return opreg_value_bool(((const bool *)items)[index]);
    case OPREG_TAG_INT_LIST:
        return opreg_value_int(((const int64_t *)items)[index]);
    case OPREG_TAG_REAL_LIST:
        return opreg_value_real(((const double *)items)[index]);
    case OPREG_TAG_STRING_LIST:
        return opreg_value_string(((const char *const *)items)[index]);
    default:
        return *list;
    }
}

/// A value that is no list counts as a list of one.
static opreg_status convert_items(opr_context *ctx, opreg_kind kind, const opreg_value *value,
                                  opr_any_list *list) {
    bool is_list = value->tag >= OPREG_TAG_BOOL_LIST && value->tag <= OPREG_TAG_STRING_LIST;
    opreg_kind item_kind = opr_item_kind(kind);
    int64_t size = opr_item_size(kind);
    list->count = is_list ? value->as.list.count : 1;
    if (list->count < 0 || (is_list && list->count > 0 && !value->as.list.items))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its items are NULL, or their count is negative");
    list->items = opr_scratch_take(&ctx->scratch, list->count, size);
    if (!list->items)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < list->count; i++) {
        opreg_value item = list_item(value, i);
        void *to = (char *)list->items + i * size;
        opreg_status status = item_kind == OPREG_KIND_STRING ? take_pointer(OPREG_TAG_STRING, &item, to)
                                                             : opr_convert_number(item_kind, &item, to);
        if (status != OPREG_OK)
            return is_list ? opr_blame(status, "item %" PRId64 ": ", i) : status;
    }
    return OPREG_OK;
}

/// Room for what a slot may point to.
typedef union cell {
    opreg_arg number;
    opreg_scalar scalar;
    opr_any_list list;
    opreg_int_array array;
} cell;

static opreg_status convert_to_cell(opr_context *ctx, opreg_kind kind, const opreg_value *value, cell *to) {
    if (opr_kind_is_number(kind))
        return opr_convert_number(kind, value, &to->number);
    if (kind == OPREG_KIND_SCALAR)
        return opr_convert_scalar(value, &to->scalar)
                   ? OPREG_OK
                   : opr_fail(OPREG_WRONG_TYPE, "it takes a number, not %s", tag_words(value->tag));
    to->array = (opreg_int_array){0};
    if (kind == OPREG_KIND_INT_ARRAY && value->tag == OPREG_TAG_TENSOR) {
        const void *tensor;
        OPREG_TRY(take_pointer(OPREG_TAG_TENSOR, value, &tensor));
        to->array.tensor = tensor;
        return OPREG_OK;
    }
    return convert_items(ctx, kind, value, &to->list);
}

static opreg_status wrap_dense(opr_context *ctx, const opreg_value *value, opreg_arg *slot) {
    const opreg_sparse wrapped = opreg_sparse_of_dense(value->as.pointer);
    slot->pointer = opr_scratch_copy(&ctx->scratch, &wrapped, 1, sizeof wrapped);
    return slot->pointer ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

opreg_status opr_convert(opr_context *ctx, const opreg_param *param, const opreg_value *value,
                         opreg_arg *slot) {
    opreg_kind kind = param->kind;
    if ((param->flags & OPREG_PARAM_DENSE_TOO) && value->tag == OPREG_TAG_TENSOR && value->as.pointer)
        return wrap_dense(ctx, value, slot);
    if (kind <= OPREG_KIND_SPARSE_LIST)
        return take_pointer(opr_tensor_tag(kind), value, &slot->pointer);
    if (kind == OPREG_KIND_STRING)
        return take_pointer(OPREG_TAG_STRING, value, &slot->pointer);
    slot->pointer = NULL;
    if (kind >= OPREG_KIND_DTYPE && kind <= OPREG_KIND_PLACE)
        return convert_id(ctx, kind, value, &slot->int32);
    if (opr_kind_is_number(kind) && !(param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_COMPUTED)))
        return opr_convert_number(kind, value, slot);
    cell *made = opr_scratch_take(&ctx->scratch, 1, sizeof *made);
    slot->pointer = made;
    return made ? convert_to_cell(ctx, kind, value, made) : OPREG_OUT_OF_MEMORY;
}
