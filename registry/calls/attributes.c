// Checks a call's attributes against the declaration, fills in defaults, and counts axes from 0.
//
// Messages have no subject until opr_call_check_attributes gives them one.
#include "base/spelling.h"
#include "registry/calls/call.h"

#include <opreg/kit/element.h>

#include <math.h>

static const double two_to_63 = 9223372036854775808.0;

static bool is_whole(double number) {
    return number >= -two_to_63 && number < two_to_63 && number == (double)(int64_t)number;
}

/// A bound as an attribute of `kind` would hold it, so that 0.1 lies within 0 .. 0.1 in any precision.
static double as_held(opreg_kind kind, double bound) {
    if (kind == OPREG_KIND_FLOAT16)
        return opreg_float16_to_float(opreg_float16_from_float(opreg_round_to_odd(bound)));
    return kind == OPREG_KIND_FLOAT32 ? (float)bound : bound;
}

static opreg_status check_range(const opreg_param *param, double number) {
    opreg_kind kind = opr_item_kind(param->kind);
    if (!(param->flags & OPREG_PARAM_RANGE) ||
        (number >= as_held(kind, param->low) && number <= as_held(kind, param->high)))
        return OPREG_OK;
    if (isinf(param->high))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it must be at least %.15g, not %.15g", param->low, number);
    return opr_fail(OPREG_INVALID_ARGUMENT, "it must be from %.15g to %.15g, not %.15g", param->low,
                    param->high, number);
}

static opreg_status check_choice(const opreg_param *param, const char *text) {
    if (!text)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it is NULL");
    if (!param->choices)
        return OPREG_OK;
    for (const char *const *choice = param->choices; *choice; choice++)
        if (strcmp(*choice, text) == 0)
            return OPREG_OK;
    opr_nearest nearest = {.wanted = text};
    for (const char *const *choice = param->choices; *choice; choice++)
        opr_nearest_offer(&nearest, *choice);
    opr_error_set("it is '%s', and must be one of ", text);
    opr_error_append_texts(param->choices);
    opr_error_append("%s", opr_nearest_hint(&nearest));
    return OPREG_INVALID_ARGUMENT;
}

static int32_t rank_of(const opr_call *call, int32_t input) {
    opr_items items = opr_call_items(call, input);
    return items.sparse ? 2 : opr_item_values(items, 0)->rank;
}

static opreg_status count_axis(const opr_call *call, const opreg_param *param, int64_t *axis) {
    int32_t rank = rank_of(call, param->axis_of), axes = rank > 0 ? rank : 1;
    if (*axis < -axes || *axis >= axes)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s has rank %d, so an axis is from %d to %d, not %" PRId64,
                        opr_param(call, param->axis_of)->name, rank, -axes, axes - 1, *axis);
    *axis += *axis < 0 ? axes : 0;
    return OPREG_OK;
}

static opreg_status compute_number(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    double number = param->compute(call->args);
    bool wants_whole = param->kind == OPREG_KIND_INT32 || param->kind == OPREG_KIND_INT64;
    if (wants_whole && !is_whole(number))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its default, %s, is %g here", param->default_text, number);
    opreg_value value = wants_whole ? opreg_value_int((int64_t)number) : opreg_value_real(number);
    return opr_convert_number(param->kind, &value, slot);
}

static opreg_status check_number(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    void *at = slot;
    if ((param->flags & OPREG_PARAM_COMPUTED) && !slot->pointer) {
        OPREG_TRY(compute_number(call, param, slot));
    } else if (param->flags & OPREG_PARAM_COMPUTED) {
        memcpy(slot, slot->pointer, (size_t)opr_item_size(param->kind));
    } else if (param->flags & OPREG_PARAM_OPTIONAL) {
        if (!slot->pointer)
            return OPREG_OK;
        OPREG_TRY(opr_clone(&call->ctx->scratch, param->kind, slot));
        at = (void *)slot->pointer;
    }
    if (param->axis_of < 0)
        return param->flags & OPREG_PARAM_RANGE ? check_range(param, opr_number_at(param->kind, at))
                                                : OPREG_OK;
    int64_t axis = *(int32_t *)at;
    OPREG_TRY(count_axis(call, param, &axis));
    *(int32_t *)at = (int32_t)axis;
    return OPREG_OK;
}

static opreg_status check_scalar(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    OPREG_TRY(opr_clone(&call->ctx->scratch, param->kind, slot));
    opreg_scalar *scalar = (opreg_scalar *)slot->pointer;
    if (!opreg_dtype_in(scalar->dtype, OPREG_DTYPES_ALL))
        return opr_fail(OPREG_WRONG_TYPE,
                        "the scalar has no dtype; make it with opreg_scalar_real or its kin");
    if (!opreg_dtype_in(scalar->dtype, OPREG_DTYPES_COMPLEX))
        scalar->imag = 0;
    if (opreg_scalar_is_integer(*scalar))
        scalar->real =
            scalar->dtype == OPREG_UINT64 ? (double)(uint64_t)scalar->integer : (double)scalar->integer;
    else
        scalar->integer = is_whole(scalar->real) ? (int64_t)scalar->real : 0;
    opreg_dtype dtype = param->variable >= 0 ? call->variables[param->variable] : OPREG_COMPLEX128;
    if (scalar->imag != 0 && !opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))
        return opr_fail(OPREG_WRONG_TYPE, "it is complex, and the tensors are %s", opreg_dtype_name(dtype));
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER) && !opreg_scalar_is_integer(*scalar) &&
        !is_whole(scalar->real))
        return opr_fail(OPREG_WRONG_TYPE, "it is %g, and must be whole for %s tensors", scalar->real,
                        opreg_dtype_name(dtype));
    return check_range(param, scalar->real);
}

static opreg_status check_id(const opr_call *call, const opreg_param *param, int32_t id) {
    if (param->kind == OPREG_KIND_PLACE)
        return opr_device_exists(call->op->registry, id)
                   ? OPREG_OK
                   : opr_fail(OPREG_NOT_FOUND, "%d is not the number of a device", id);
    if (param->kind == OPREG_KIND_LAYOUT)
        return id > 0 && id < OPREG_LAYOUT_END
                   ? check_choice(param, opreg_layout_name(id))
                   : opr_fail(OPREG_INVALID_ARGUMENT, "%d is not the number of a layout", id);
    if (!opreg_dtype_in(id, OPREG_DTYPES_ALL))
        return opr_fail(OPREG_WRONG_TYPE, "%d is not the number of a dtype", id);
    if (!param->dtypes || opreg_dtype_in(id, param->dtypes))
        return OPREG_OK;
    opr_error_set("it is %s, and must be one of ", opreg_dtype_name(id));
    opr_error_append_dtypes(param->dtypes);
    return OPREG_WRONG_TYPE;
}

/// Points `slot` to a new list, with room for `count` integers.
static opr_any_list *make_integers(opr_call *call, int64_t count, opreg_arg *slot) {
    opr_any_list *list = opr_scratch_take(&call->ctx->scratch, 1, sizeof *list);
    if (!list || !(list->items = opr_scratch_take(&call->ctx->scratch, count, sizeof(int64_t))))
        return NULL;
    list->count = count;
    slot->pointer = list;
    return list;
}

static opreg_status read_integers(opr_call *call, const opreg_tensor *tensor, opreg_arg *slot) {
    OPREG_TRY(opr_tensor_check_on_host(tensor));
    if (!opreg_dtype_in(tensor->dtype, OPREG_DTYPES_INTEGER) || tensor->rank > 1)
        return opr_fail(OPREG_WRONG_TYPE, "it takes a vector of integers, not %s of rank %d",
                        opreg_dtype_name(tensor->dtype), tensor->rank);
    opr_any_list *list = make_integers(call, opreg_tensor_count(tensor), slot);
    if (!list)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0; i < list->count; i++) {
        opreg_value item = opreg_value_integer(tensor->dtype == OPREG_UINT64 ? OPREG_TAG_UINT : OPREG_TAG_INT,
                                               opreg_tensor_get(tensor, i).integer);
        OPREG_TRY(opr_convert_number(OPREG_KIND_INT64, &item, (int64_t *)list->items + i));
    }
    return OPREG_OK;
}

/// The axis at `place` is among the `axes` before it, which are those `given` with none negative.
static opreg_status refuse_repeated_axis(const opr_call *call, const opreg_param *param,
                                         const opreg_int64_list *given, const int64_t *axes, int64_t place) {
    int64_t first = 0;
    while (axes[first] != axes[place])
        first++;
    return opr_fail(OPREG_INVALID_ARGUMENT,
                    "%s has rank %d, so %" PRId64 " and %" PRId64 " both name axis %" PRId64,
                    opr_param(call, param->axis_of)->name, rank_of(call, param->axis_of), given->items[first],
                    given->items[place], axes[place]);
}

/// Axes that are left out are all of them. The one axis of a tensor of rank 0 is not listed, having no size.
static opreg_status check_axes(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    const opreg_int64_list *given = slot->pointer;
    int32_t rank = rank_of(call, param->axis_of);
    opr_any_list *list = make_integers(call, given ? given->count : rank, slot);
    if (!list)
        return OPREG_OUT_OF_MEMORY;
    int64_t *axes = list->items;
    uint32_t seen = 0;
    for (int64_t i = 0; i < list->count; i++) {
        axes[i] = given ? given->items[i] : i;
        OPREG_TRY(count_axis(call, param, &axes[i]));
        if (given && (seen >> axes[i] & 1))
            return refuse_repeated_axis(call, param, given, axes, i);
        seen |= 1U << axes[i];
    }
    if (rank == 0)
        list->count = 0;
    return OPREG_OK;
}

static opreg_status check_list(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    if (param->kind == OPREG_KIND_INT_ARRAY && ((const opreg_int_array *)slot->pointer)->tensor)
        OPREG_TRY(read_integers(call, ((const opreg_int_array *)slot->pointer)->tensor, slot));
    const opr_any_list *list = slot->pointer;
    if (list->count < 0 || (list->count > 0 && !list->items))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its items are NULL, or their count is negative");
    if (param->axis_of >= 0)
        return check_axes(call, param, slot);
    opreg_kind kind = opr_item_kind(param->kind);
    for (int64_t i = 0; i < list->count; i++) {
        const void *item = (const char *)list->items + i * opr_item_size(kind);
        opreg_status status = kind == OPREG_KIND_STRING ? check_choice(param, *(const char *const *)item)
                                                        : check_range(param, opr_number_at(kind, item));
        if (status != OPREG_OK)
            return opr_blame(status, "item %" PRId64 ": ", i);
    }
    return OPREG_OK;
}

static bool is_left_out(const opreg_param *param, opreg_arg slot) {
    if (param->kind == OPREG_KIND_DTYPE || param->kind == OPREG_KIND_LAYOUT)
        return slot.int32 == 0;
    return param->kind == OPREG_KIND_PLACE ? slot.int32 == OPREG_NO_DEVICE : !slot.pointer;
}

static opreg_status check_attribute(opr_call *call, const opreg_param *param, opreg_arg *slot) {
    if (opr_kind_is_number(param->kind))
        return check_number(call, param, slot);
    if (is_left_out(param, *slot)) {
        if (param->flags & OPREG_PARAM_OPTIONAL)
            return OPREG_OK;
        if (param->flags & OPREG_PARAM_DEFAULT)
            OPREG_TRY(opr_convert(call->ctx, param, &param->default_value, slot));
        else if (!(param->flags & OPREG_PARAM_COMPUTED))
            return OPREG_INVALID_ARGUMENT; // refuse_attribute says why.
        else if (param->kind == OPREG_KIND_DTYPE)
            slot->int32 = call->variables[param->variable];
        else
            return check_axes(call, param, slot);
    }
    if (param->kind == OPREG_KIND_SCALAR)
        return check_scalar(call, param, slot);
    if (param->kind == OPREG_KIND_STRING)
        return check_choice(param, slot->pointer);
    return opr_kind_is_list(param->kind) ? check_list(call, param, slot) : check_id(call, param, slot->int32);
}

OPR_COLD static opreg_status refuse_attribute(opreg_status status, const opr_call *call, int32_t index) {
    const opreg_param *param = opr_param(call, index);
    bool is_missing = !(param->flags & (OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED)) &&
                      !opr_kind_is_number(param->kind) && is_left_out(param, call->args[index]);
    return is_missing ? opr_refuse_missing(call, index) : opr_blame_argument(status, call, index, -1);
}

opreg_status opr_call_check_attributes(opr_call *call) {
    for (int32_t i = call->schema->input_count; i < call->first_output; i++) {
        opreg_status status = check_attribute(call, opr_param(call, i), &call->args[i]);
        if (status != OPREG_OK)
            return refuse_attribute(status, call, i);
    }
    return OPREG_OK;
}
