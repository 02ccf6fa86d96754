// Turns Python objects into attributes, and back.
#include "extension.h"

#include <opreg/kit/element.h>

static bool read_item(PyObject *plain, opreg_value *value) {
    opreg_scalar scalar;
    switch (opy_read_number(plain, &scalar)) {
    case OPY_BOOL:
        *value = opreg_value_bool(scalar.integer);
        return true;
    case OPY_INTEGER:
        *value = opreg_value_integer(scalar.dtype == OPREG_UINT64 ? OPREG_TAG_UINT : OPREG_TAG_INT,
                                     scalar.integer);
        return true;
    case OPY_REAL:
        *value = opreg_value_real(scalar.real);
        return true;
    case OPY_COMPLEX:
        *value = opreg_value_complex(scalar.real, scalar.imag);
        return true;
    default:
        if (!PyUnicode_Check(plain))
            return opy_fail(OPREG_WRONG_TYPE, "an attribute is a number, a str or a list of them, not %R",
                            Py_TYPE(plain));
        *value = opreg_value_string(opy_text(plain, "the string"));
        return value->as.pointer != NULL;
    }
}

/// The tag of a list that holds both, or OPREG_TAG_NONE if there is none.
static opreg_tag widen(opreg_tag list, opreg_tag item) {
    const opreg_tag alone = item == OPREG_TAG_BOOL     ? OPREG_TAG_BOOL_LIST
                            : item == OPREG_TAG_INT    ? OPREG_TAG_INT_LIST
                            : item == OPREG_TAG_REAL   ? OPREG_TAG_REAL_LIST
                            : item == OPREG_TAG_STRING ? OPREG_TAG_STRING_LIST
                                                       : OPREG_TAG_NONE;
    if (list == OPREG_TAG_NONE || list == alone)
        return alone;
    const bool numbers = (list == OPREG_TAG_INT_LIST && alone == OPREG_TAG_REAL_LIST) ||
                         (list == OPREG_TAG_REAL_LIST && alone == OPREG_TAG_INT_LIST);
    return numbers ? OPREG_TAG_REAL_LIST : OPREG_TAG_NONE;
}

static bool read_list(opy_call *call, PyObject *plain, opreg_value *value) {
    PyObject *tuple = opy_call_keep(call, PySequence_Tuple(plain));
    const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : 0;
    opreg_value *read = tuple ? opy_call_room(call, (size_t)count * (sizeof *read + sizeof(int64_t))) : NULL;
    if (!read)
        return false;
    opreg_tag tag = OPREG_TAG_NONE;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = opy_call_keep(call, opy_plain(PyTuple_GetItem(tuple, i)));
        if (!item || !read_item(item, &read[i]))
            return false;
        if ((tag = widen(tag, read[i].tag)) == OPREG_TAG_NONE)
            return opy_fail(OPREG_WRONG_TYPE, "item %zd: %R does not belong in this list", i, item);
    }
    void *items = read + count;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (tag == OPREG_TAG_BOOL_LIST)
            ((bool *)items)[i] = read[i].as.integer;
        else if (tag == OPREG_TAG_REAL_LIST && read[i].tag == OPREG_TAG_INT)
            ((double *)items)[i] = (double)read[i].as.integer;
        else
            memcpy((int64_t *)items + i, &read[i].as, sizeof(int64_t));
    }
    *value = opreg_value_list(count ? tag : OPREG_TAG_INT_LIST, items, count);
    return true;
}

bool opy_attribute_read(opy_call *call, opreg_kind kind, PyObject *object, opreg_value *value) {
    if (kind == OPREG_KIND_DTYPE && !PyUnicode_Check(object) && !opy_is_literal(object)) {
        opreg_dtype dtype = OPREG_NO_DTYPE;
        const bool known = opy_dtype(object, &dtype);
        *value = opreg_value_integer(OPREG_TAG_DTYPE, dtype);
        return known;
    }
    if (PyLong_Check(object) || PyFloat_Check(object) || PyUnicode_Check(object))
        return read_item(object, value);
    PyObject *plain = opy_call_keep(call, opy_plain(object));
    if (!plain)
        return false;
    return opy_is_literal(plain) && PySequence_Check(plain) ? read_list(call, plain, value)
                                                            : read_item(plain, value);
}

/// `dtype` is OPREG_NO_DTYPE for texts.
static PyObject *list_object(opreg_dtype dtype, const void *items, int64_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (int64_t i = 0; tuple && i < count; i++) {
        PyObject *item = dtype ? opy_number_object(opreg_element_get(dtype, items, i))
                               : PyUnicode_FromString(((const char *const *)items)[i]);
        if (!item || PyTuple_SetItem(tuple, i, item) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *opy_attribute_default(const opreg_value *value) {
    static const opreg_dtype dtypes[] = {
        [OPREG_TAG_INT] = OPREG_INT64,         [OPREG_TAG_UINT] = OPREG_UINT64,
        [OPREG_TAG_REAL] = OPREG_FLOAT64,      [OPREG_TAG_COMPLEX] = OPREG_COMPLEX128,
        [OPREG_TAG_BOOL_LIST] = OPREG_BOOL,    [OPREG_TAG_INT_LIST] = OPREG_INT64,
        [OPREG_TAG_REAL_LIST] = OPREG_FLOAT64, [OPREG_TAG_STRING_LIST] = OPREG_NO_DTYPE};
    switch (value->tag) {
    case OPREG_TAG_BOOL:
        return PyBool_FromLong(value->as.integer);
    case OPREG_TAG_STRING:
        return PyUnicode_FromString(value->as.pointer);
    case OPREG_TAG_DTYPE:
        return PyUnicode_FromString(opreg_dtype_name((opreg_dtype)value->as.integer));
    case OPREG_TAG_LAYOUT:
        return PyUnicode_FromString(opreg_layout_name((opreg_layout)value->as.integer));
    default:
        if (value->tag >= OPREG_TAG_BOOL_LIST)
            return list_object(dtypes[value->tag], value->as.list.items, value->as.list.count);
        return dtypes[value->tag] ? opy_number_object(opreg_element_get(dtypes[value->tag], &value->as, 0))
                                  : opy_none();
    }
}

PyObject *opy_attribute_object(const opreg_param *param, const opreg_arg *slot) {
    static const opreg_dtype dtypes[OPREG_KIND_END] = {[OPREG_KIND_BOOL] = OPREG_BOOL,
                                                       [OPREG_KIND_INT32] = OPREG_INT32,
                                                       [OPREG_KIND_INT64] = OPREG_INT64,
                                                       [OPREG_KIND_FLOAT16] = OPREG_FLOAT16,
                                                       [OPREG_KIND_FLOAT32] = OPREG_FLOAT32,
                                                       [OPREG_KIND_FLOAT64] = OPREG_FLOAT64,
                                                       [OPREG_KIND_INT_ARRAY] = OPREG_INT64,
                                                       [OPREG_KIND_BOOL_LIST] = OPREG_BOOL,
                                                       [OPREG_KIND_INT32_LIST] = OPREG_INT32,
                                                       [OPREG_KIND_INT64_LIST] = OPREG_INT64,
                                                       [OPREG_KIND_FLOAT32_LIST] = OPREG_FLOAT32,
                                                       [OPREG_KIND_FLOAT64_LIST] = OPREG_FLOAT64};
    const opreg_kind kind = param->kind;
    if (kind == OPREG_KIND_PLACE)
        return slot->int32 == OPREG_NO_DEVICE ? opy_none() : PyLong_FromLong(slot->int32);
    if (kind == OPREG_KIND_DTYPE || kind == OPREG_KIND_LAYOUT)
        return slot->int32 ? PyUnicode_FromString((kind == OPREG_KIND_DTYPE ? opreg_dtype_name
                                                                            : opreg_layout_name)(slot->int32))
                           : opy_none();
    const bool is_number = kind <= OPREG_KIND_FLOAT64;
    const void *data =
        is_number && !(param->flags & OPREG_PARAM_OPTIONAL) ? (const void *)slot : slot->pointer;
    if (!data)
        return opy_none();
    if (is_number)
        return opy_number_object(opreg_element_get(dtypes[kind], data, 0));
    if (kind == OPREG_KIND_SCALAR)
        return opy_number_object(*(const opreg_scalar *)data);
    if (kind == OPREG_KIND_STRING)
        return PyUnicode_FromString(data);
    opreg_int64_list list; // Every list has this layout.
    memcpy(&list, data, sizeof list);
    return list_object(dtypes[kind], list.items, list.count);
}
