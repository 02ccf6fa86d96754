// Turns numbers and nested lists into tensors, and back.
#include "extension.h"

#include <opreg/kit/element.h>

#include <math.h>

/// The contents of the bytes object that opy_literal_read gives.
typedef struct literal {
    opy_number kind;
    int32_t rank;
    int64_t shape[OPREG_MAX_RANK], count;
    opreg_scalar items[];
} literal;

static bool is_list(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object) || Py_TYPE(object) == &PyRange_Type;
}

bool opy_is_literal(PyObject *object) {
    return is_list(object) || PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object);
}

PyObject *opy_plain(PyObject *object) {
    if (opy_is_literal(object) || PyUnicode_Check(object))
        return Py_NewRef(object);
    if (PyObject_HasAttrString(object, "tolist"))
        return PyObject_CallMethod(object, "tolist", NULL);
    if (PyIndex_Check(object))
        return PyNumber_Index(object);
    return PyObject_HasAttrString(object, "__float__") ? PyNumber_Float(object) : Py_NewRef(object);
}

/// An integer beyond 64 bits counts as a real number.
static opy_number read_integer(PyObject *object, opreg_scalar *scalar) {
    int sign;
    *scalar = opreg_scalar_int(PyLong_AsLongLongAndOverflow(object, &sign));
    if (!sign)
        return OPY_INTEGER;
    const unsigned long long bits = PyLong_AsUnsignedLongLong(object);
    *scalar = (opreg_scalar){OPREG_UINT64, (int64_t)bits, (double)bits, 0};
    if (!PyErr_Occurred())
        return OPY_INTEGER;
    PyErr_Clear();
    const double real = PyLong_AsDouble(object);
    *scalar = opreg_scalar_real(PyErr_Occurred() ? sign * (double)INFINITY : real);
    PyErr_Clear();
    return OPY_REAL;
}

opy_number opy_read_number(PyObject *object, opreg_scalar *scalar) {
    if (PyBool_Check(object)) {
        *scalar = (opreg_scalar){OPREG_BOOL, object == Py_True, object == Py_True, 0};
        return OPY_BOOL;
    }
    if (PyLong_Check(object))
        return read_integer(object, scalar);
    if (PyFloat_Check(object)) {
        *scalar = opreg_scalar_real(PyFloat_AsDouble(object));
        return OPY_REAL;
    }
    if (!PyComplex_Check(object))
        return OPY_NO_NUMBER;
    *scalar = opreg_scalar_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    return OPY_COMPLEX;
}

static opy_number kind_of(opreg_dtype dtype) {
    if (dtype == OPREG_BOOL)
        return OPY_BOOL;
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        return OPY_INTEGER;
    return opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX) ? OPY_COMPLEX : OPY_REAL;
}

PyObject *opy_number_object(opreg_scalar scalar) {
    switch (kind_of(scalar.dtype)) {
    case OPY_BOOL:
        return PyBool_FromLong(scalar.integer);
    case OPY_INTEGER:
        return scalar.dtype == OPREG_UINT64 ? PyLong_FromUnsignedLongLong((uint64_t)scalar.integer)
                                            : PyLong_FromLongLong(scalar.integer);
    case OPY_COMPLEX:
        return PyComplex_FromDoubles(scalar.real, scalar.imag);
    default:
        return PyFloat_FromDouble(scalar.real);
    }
}

/// Follows the first item of each list.
static bool read_shape(PyObject *object, literal *head) {
    PyObject *plain = opy_plain(object);
    bool read = plain != NULL;
    if (read && is_list(plain)) {
        const Py_ssize_t length = PySequence_Size(plain);
        read =
            length >= 0 && (head->rank < OPREG_MAX_RANK ||
                            opy_fail(OPREG_INVALID_ARGUMENT, "its lists are over %d deep", OPREG_MAX_RANK));
        if (read)
            head->shape[head->rank++] = length;
        if (read && length > 0) {
            PyObject *first = PySequence_GetItem(plain, 0);
            read = first && read_shape(first, head);
            Py_XDECREF(first);
        }
    }
    Py_XDECREF(plain);
    return read;
}

static bool read_items(PyObject *object, int32_t axis, literal *to);

static bool read_plain_items(PyObject *plain, int32_t axis, literal *to) {
    if (is_list(plain) ? axis == to->rank || PySequence_Size(plain) != to->shape[axis] : axis < to->rank) {
        PyErr_Clear();
        return opy_fail(OPREG_INVALID_ARGUMENT, "its lists are ragged at depth %d", axis);
    }
    if (axis == to->rank) {
        const opy_number kind = opy_read_number(plain, &to->items[to->count++]);
        to->kind = kind > to->kind ? kind : to->kind;
        return kind != OPY_NO_NUMBER || opy_fail(OPREG_WRONG_TYPE, "it holds %R, which is no number", plain);
    }
    bool read = true;
    for (int64_t i = 0; read && i < to->shape[axis]; i++) {
        PyObject *item = PySequence_GetItem(plain, i);
        read = item && read_items(item, axis + 1, to);
        Py_XDECREF(item);
    }
    return read;
}

static bool read_items(PyObject *object, int32_t axis, literal *to) {
    PyObject *plain = opy_plain(object);
    const bool read = plain && read_plain_items(plain, axis, to);
    Py_XDECREF(plain);
    return read;
}

PyObject *opy_literal_read(PyObject *object, opy_number *widest) {
    literal head = {0};
    if (!read_shape(object, &head))
        return NULL;
    int64_t bytes = sizeof(opreg_scalar);
    for (int32_t axis = 0; axis < head.rank; axis++)
        if (__builtin_mul_overflow(bytes, head.shape[axis], &bytes) || bytes > INT64_MAX / 2)
            return PyErr_NoMemory();
    PyObject *read = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)sizeof head + bytes);
    if (!read)
        return NULL;
    literal *whole = memcpy(PyBytes_AsString(read), &head, sizeof head);
    if (!read_items(object, 0, whole)) {
        Py_DECREF(read);
        return NULL;
    }
    *widest = whole->kind > *widest ? whole->kind : *widest;
    return read;
}

opreg_dtype opy_literal_dtype(opy_number kind, opreg_dtypes allowed, opreg_dtypes preferred) {
    static const opreg_dtype order[] = {OPREG_BOOL,    OPREG_INT64,      OPREG_INT32,    OPREG_FLOAT64,
                                        OPREG_FLOAT32, OPREG_COMPLEX128, OPREG_COMPLEX64};
    if (kind == OPY_NO_NUMBER)
        kind = allowed & OPREG_DTYPES_FLOATING ? OPY_REAL : OPY_BOOL;
    const opreg_dtypes sets[] = {allowed & preferred, allowed, OPREG_DTYPES_ALL};
    for (const opreg_dtypes *set = sets;; set++)
        for (int64_t i = 0; i < OPREG_COUNT(order); i++)
            if (kind_of(order[i]) >= kind && opreg_dtype_in(order[i], *set))
                return order[i];
}

static bool store(opreg_dtype dtype, void *data, int64_t index, opreg_scalar value) {
    opreg_element_set(dtype, data, index, value);
    const opreg_scalar kept = opreg_element_get(dtype, data, index);
    const opy_number room = kind_of(dtype);
    const bool holds_kind = kind_of(value.dtype) <= room;
    if (holds_kind && (room > OPY_INTEGER || (kept.integer == value.integer && kept.real == value.real)))
        return true;
    PyObject *number = opy_number_object(value);
    if (number && holds_kind)
        opy_fail(OPREG_INVALID_ARGUMENT, "%R does not fit in %s", number, opreg_dtype_name(dtype));
    else if (number)
        opy_fail(OPREG_WRONG_TYPE, "%R is no %s, and opreg promotes no dtype; convert with astype", number,
                 opreg_dtype_name(dtype));
    Py_XDECREF(number);
    return false;
}

PyObject *opy_literal_pack(PyObject *read, opreg_dtype dtype) {
    const literal *whole = (const literal *)PyBytes_AsString(read);
    opreg_tensor tensor;
    if (!opy_ok(opreg_tensor_create(dtype, whole->rank, whole->shape, &tensor)))
        return NULL;
    for (int64_t i = 0; i < whole->count; i++) {
        if (!store(dtype, opreg_tensor_data(&tensor), i, whole->items[i])) {
            opreg_tensor_release(&tensor);
            return NULL;
        }
    }
    return opy_tensor_take(&tensor, NULL);
}

PyObject *opy_convert(PyObject *object, opreg_dtype dtype) {
    if (!opy_is_literal(object))
        return opy_import(object, false);
    opy_number kind = OPY_NO_NUMBER;
    PyObject *read = opy_literal_read(object, &kind);
    if (!read)
        return NULL;
    PyObject *tensor =
        opy_literal_pack(read, dtype ? dtype : opy_literal_dtype(kind, OPREG_DTYPES_ALL, OPREG_DTYPES_ALL));
    Py_DECREF(read);
    return tensor;
}

static PyObject *nest(const opreg_tensor *tensor, int32_t axis, int64_t index) {
    if (axis == tensor->rank)
        return opy_number_object(opreg_element_get(tensor->dtype, opreg_tensor_data(tensor), index));
    PyObject *list = PyList_New(tensor->shape[axis]);
    for (int64_t i = 0; list && i < tensor->shape[axis]; i++) {
        PyObject *item = nest(tensor, axis + 1, index + i * tensor->strides[axis]);
        if (!item || PyList_SetItem(list, i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

PyObject *opy_tolist(PyObject *self, PyObject *Py_UNUSED(unused)) {
    PyObject *host = opy_tensor_on_host(self, false);
    PyObject *list = host ? nest(opy_tensor_of(host), 0, 0) : NULL;
    Py_XDECREF(host);
    return list;
}
