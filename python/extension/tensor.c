// opreg.Tensor: a dense tensor on the host, or a managed one that belongs to a device.
#include "extension.h"

PyTypeObject *opy_tensor_type;

PyObject *opy_tensor_take(opreg_tensor *tensor, PyObject *home) {
    opy_tensor *self = opy_new(opy_tensor_type, sizeof *self);
    if (!self) {
        opreg_tensor_release(tensor);
        return NULL;
    }
    self->tensor = *tensor;
    self->home = tensor->device == OPREG_HOST ? NULL : Py_XNewRef(home);
    return (PyObject *)self;
}

PyObject *opy_tensor_share(const opreg_tensor *tensor, PyObject *home) {
    opreg_tensor copy = *tensor;
    opreg_tensor_retain(&copy);
    return opy_tensor_take(&copy, home);
}

static void destroy(opy_tensor *self) {
    if (self->twin) {
        opreg_tensor_release(self->twin);
        PyMem_Free(self->twin);
    }
    opreg_tensor_release(&self->tensor);
    Py_XDECREF(self->home);
    opy_free(self);
}

const opreg_tensor *opy_tensor_for(opy_tensor *self, const opreg_context *ctx) {
    if (ctx->device == OPREG_HOST || self->tensor.device != OPREG_HOST ||
        !(self->tensor.flags & OPREG_CONSTANT))
        return &self->tensor;
    if (self->twin)
        return self->twin;
    opreg_tensor *twin = PyMem_Malloc(sizeof *twin);
    if (twin ? opy_ok(opreg_tensor_manage(&self->tensor, twin)) : PyErr_NoMemory() != NULL)
        return self->twin = twin;
    PyMem_Free(twin);
    return NULL;
}

/// These fill `to` from `from`.
typedef struct move {
    const opreg_tensor *from;
    opreg_tensor to;
} move;

static opreg_status copy_to_host(opreg_context *ctx, void *argument) {
    move *m = argument;
    if (m->from->device == OPREG_HOST) {
        OPREG_TRY(opreg_tensor_create(m->from->dtype, m->from->rank, m->from->shape, &m->to));
        return opreg_copy(ctx, m->from, &m->to);
    }
    m->to = *m->from;
    opreg_tensor_retain(&m->to);
    return opreg_tensor_unmanage(ctx, &m->to);
}

static opreg_status copy_to_managed(opreg_context *Py_UNUSED(ctx), void *argument) {
    move *m = argument;
    return opreg_tensor_manage(m->from, &m->to);
}

static PyObject *moved(const opy_lease *lease, const opreg_tensor *from, PyObject *home) {
    move m = {.from = from};
    if (opy_run(lease, OPY_ONCE, lease->home ? copy_to_managed : copy_to_host, &m))
        return opy_tensor_take(&m.to, lease->home);
    opreg_tensor_release(&m.to);
    opy_settle_failure(home);
    return NULL;
}

/// `device` is as for opy_enter.
static PyObject *move_to(opy_tensor *self, PyObject *device, bool copies) {
    opy_lease lease;
    if (!opy_enter(&lease, device, NULL))
        return NULL;
    const opreg_tensor *from = opy_tensor_for(self, lease.ctx);
    PyObject *result = NULL;
    if (from && !copies && (from->device == OPREG_HOST) == !lease.home)
        result = lease.home ? opy_tensor_share(from, lease.home) : Py_NewRef((PyObject *)self);
    else if (from)
        result = moved(&lease, from, self->home);
    opy_leave(&lease);
    return result;
}

PyObject *opy_tensor_on_host(PyObject *self, bool copies) {
    if (opy_tensor_of(self)->device == OPREG_HOST && !copies)
        return Py_NewRef(self);
    return move_to((opy_tensor *)self, NULL, copies);
}

static PyObject *to(opy_tensor *self, PyObject *device) {
    return move_to(self, device, false);
}

bool opy_dtype(PyObject *object, opreg_dtype *dtype) {
    PyObject *name = PyUnicode_Check(object) ? Py_NewRef(object)
                                             : opy_delegate("opreg._foreign", "dtype_name", "(O)", object);
    const char *text = name ? opy_text(name, "a dtype") : NULL;
    const bool known = text && opy_ok(opreg_dtype_parse(text, dtype));
    Py_XDECREF(name);
    return known;
}

PyObject *opy_sizes_tuple(const int64_t *sizes, int64_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (int64_t i = 0; tuple && i < count; i++) {
        PyObject *size = PyLong_FromLongLong(sizes[i]);
        if (!size || PyTuple_SetItem(tuple, i, size) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

bool opy_read_sizes(PyObject *object, int64_t *sizes, int32_t *count) {
    PyObject *tuple = PySequence_Check(object) ? PySequence_Tuple(object) : PyTuple_Pack(1, object);
    if (!tuple)
        return false;
    const Py_ssize_t length = PyTuple_Size(tuple);
    bool read =
        length <= OPREG_MAX_RANK ||
        opy_fail(OPREG_INVALID_ARGUMENT, "a tensor has at most %d axes, not %zd", OPREG_MAX_RANK, length);
    for (*count = 0; read && *count < length; ++*count) {
        sizes[*count] = PyNumber_AsSsize_t(PyTuple_GetItem(tuple, *count), PyExc_ValueError);
        read = !PyErr_Occurred();
    }
    Py_DECREF(tuple);
    return read;
}

typedef enum field {
    SHAPE,
    STRIDES,
    DTYPE,
    DEVICE,
    NDIM,
    SIZE,
    NBYTES,
    READONLY,
    CONSTANT,
    CONTIGUOUS,
    T
} field;

static PyObject *get(opy_tensor *self, void *closure) {
    const opreg_tensor *tensor = &self->tensor;
    switch (*(const field *)closure) {
    case SHAPE:
        return opy_sizes_tuple(tensor->shape, tensor->rank);
    case STRIDES:
        return opy_sizes_tuple(tensor->strides, tensor->rank);
    case DTYPE:
        return PyUnicode_FromString(opreg_dtype_name(tensor->dtype));
    case DEVICE:
        return self->home ? Py_NewRef(self->home) : PyUnicode_FromString("cpu");
    case NDIM:
        return PyLong_FromLong(tensor->rank);
    case SIZE:
        return PyLong_FromLongLong(opreg_tensor_count(tensor));
    case NBYTES:
        return PyLong_FromLongLong(opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype));
    case READONLY:
        return PyBool_FromLong(tensor->flags & OPREG_READ_ONLY);
    case CONSTANT:
        return PyBool_FromLong(tensor->flags & OPREG_CONSTANT);
    case CONTIGUOUS:
        return PyBool_FromLong(opreg_tensor_is_contiguous(tensor));
    default:
        return opy_permute((PyObject *)self, NULL);
    }
}

static PyObject *item(PyObject *self, PyObject *Py_UNUSED(unused)) {
    const int64_t count = opreg_tensor_count(opy_tensor_of(self));
    if (count != 1) {
        opy_fail(OPREG_INVALID_ARGUMENT, "only a tensor of one element is a number, and this one has %lld",
                 (long long)count);
        return NULL;
    }
    PyObject *flat = PyObject_CallMethod(self, "reshape", "(())");
    PyObject *number = flat ? opy_tolist(flat, NULL) : NULL;
    Py_XDECREF(flat);
    return number;
}

static PyObject *item_as(PyObject *self, PyTypeObject *type) {
    return PyObject_CallFunction((PyObject *)type, "N", item(self, NULL));
}

static PyObject *as_float(PyObject *self) {
    return item_as(self, &PyFloat_Type);
}

static PyObject *as_int(PyObject *self) {
    return item_as(self, &PyLong_Type);
}

static PyObject *as_complex(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return item_as(self, &PyComplex_Type);
}

static PyObject *as_index(PyObject *self) {
    if (opy_tensor_of(self)->rank == 0 && opreg_dtype_in(opy_tensor_of(self)->dtype, OPREG_DTYPES_INTEGER))
        return item(self, NULL);
    return PyErr_Format(PyExc_TypeError, "only an integer tensor with no axes is an index");
}

static int as_bool(PyObject *self) {
    PyObject *number = item(self, NULL);
    const int truth = number ? PyObject_IsTrue(number) : -1;
    Py_XDECREF(number);
    return truth;
}

/// A tensor with no axes compares as its number. Python's own answer for others, by identity, would mislead.
static PyObject *compare(PyObject *self, PyObject *other, int how) {
    if (opy_tensor_of(self)->rank == 0) {
        PyObject *number = item(self, NULL);
        PyObject *result = number ? PyObject_RichCompare(number, other, how) : NULL;
        Py_XDECREF(number);
        return result;
    }
    if (Py_TYPE(other) != opy_tensor_type && !opy_is_literal(other))
        return Py_NewRef(Py_NotImplemented);
    opy_fail(OPREG_WRONG_TYPE, "only a tensor with no axes compares as a number; see: opreg.ops.equal");
    return NULL;
}

static PyObject *format(PyObject *self, PyObject *spec) {
    if (PyUnicode_Check(spec) && PyUnicode_GetLength(spec) == 0)
        return PyObject_Str(self);
    PyObject *number = item(self, NULL);
    PyObject *text = number ? PyObject_Format(number, spec) : NULL;
    Py_XDECREF(number);
    return text;
}

static Py_ssize_t length(PyObject *self) {
    if (opy_tensor_of(self)->rank > 0)
        return opy_tensor_of(self)->shape[0];
    PyErr_SetString(PyExc_TypeError, "a tensor with no axes has no length");
    return -1;
}

static PyObject *row(PyObject *self, Py_ssize_t index) {
    PyObject *key = length(self) < 0 ? NULL : PyLong_FromSsize_t(index);
    PyObject *view = key ? opy_subscript(self, key) : NULL;
    Py_XDECREF(key);
    return view;
}

static PyObject *describe(PyObject *self) {
    return opy_delegate("opreg._tensors", "describe", "(O)", self);
}

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return opy_delegate("opreg._tensors", "reduce_tensor", "(O)", self);
}

static PyObject *to_numpy(PyObject *self, PyObject *args, PyObject *keywords) {
    PyObject *dtype = Py_None, *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|OO:__array__", (char *[]){"dtype", "copy", NULL},
                                     &dtype, &copy))
        return NULL;
    return opy_delegate("opreg._foreign", "to_numpy", "(OOO)", self, dtype, copy);
}

static PyObject *dlpack_device(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(unused)) {
    return Py_BuildValue("ii", 1, 0); // The CPU: a managed tensor is exported as a copy there.
}

static PyObject *as_constant(opy_tensor *self, PyObject *Py_UNUSED(unused)) {
    if (self->tensor.flags & OPREG_CONSTANT)
        return Py_NewRef((PyObject *)self);
    opreg_tensor marked = self->tensor;
    marked.flags |= OPREG_CONSTANT | OPREG_READ_ONLY;
    return opy_tensor_share(&marked, self->home);
}

static PyObject *empty(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    PyObject *sizes, *given = Py_None, *device = Py_None;
    int64_t shape[OPREG_MAX_RANK];
    int32_t rank;
    opreg_dtype dtype = OPREG_FLOAT64;
    opy_lease lease;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|OO:empty",
                                     (char *[]){"shape", "dtype", "device", NULL}, &sizes, &given, &device) ||
        !opy_read_sizes(sizes, shape, &rank) || (given != Py_None && !opy_dtype(given, &dtype)) ||
        !opy_enter(&lease, opy_given(device), NULL))
        return NULL;
    opreg_tensor made;
    PyObject *result =
        opy_ok((lease.home ? opreg_tensor_create_managed : opreg_tensor_create)(dtype, rank, shape, &made))
            ? opy_tensor_take(&made, lease.home)
            : NULL;
    opy_leave(&lease);
    return result;
}

static PyMethodDef methods[] = {
    {"to", OPY_FUNCTION(to), METH_O,
     "to($self, device, /)\n--\n\n"
     "The tensor on a device. Going to or from the CPU makes a copy, unless a constant leaves it."},
    {"reshape", opy_reshape, METH_VARARGS,
     "reshape($self, *shape)\n--\n\nA view with another shape. One size may be -1. It never copies."},
    {"permute", opy_permute, METH_VARARGS,
     "permute($self, *axes)\n--\n\nA view whose axis i is the tensor's axis axes[i]."},
    {"broadcast_to", opy_broadcast_to, METH_O,
     "broadcast_to($self, shape, /)\n--\n\nA view that repeats the elements."},
    {"view", opy_view, METH_O, "view($self, dtype, /)\n--\n\nThe same bits, as a dtype of the same size."},
    {"as_strided", OPY_FUNCTION(opy_as_strided), METH_VARARGS | METH_KEYWORDS,
     "as_strided($self, shape, strides, offset=0, dtype=None)\n--\n\n"
     "Any view within a contiguous tensor. `strides` and `offset` count the view's elements."},
    {"tolist", opy_tolist, METH_NOARGS, "tolist($self)\n--\n\nThe elements, as nested lists of numbers."},
    {"item", item, METH_NOARGS, "item($self)\n--\n\nThe only element, as a number."},
    {"_as_constant", OPY_FUNCTION(as_constant), METH_NOARGS, NULL},
    {"__array__", OPY_FUNCTION(to_numpy), METH_VARARGS | METH_KEYWORDS, NULL},
    {"__dlpack__", OPY_FUNCTION(opy_export_dlpack), METH_VARARGS | METH_KEYWORDS, NULL},
    {"__dlpack_device__", dlpack_device, METH_NOARGS, NULL},
    {"__complex__", as_complex, METH_NOARGS, NULL},
    {"__format__", format, METH_O, NULL},
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {"shape", (getter)get, NULL, "The size of each axis.", &(field){SHAPE}},
    {"strides", (getter)get, NULL, "In elements, not bytes.", &(field){STRIDES}},
    {"dtype", (getter)get, NULL, "A name such as 'float32'.", &(field){DTYPE}},
    {"device", (getter)get, NULL, "Where calls that take it run, unless they name a device.",
     &(field){DEVICE}},
    {"ndim", (getter)get, NULL, "The number of axes.", &(field){NDIM}},
    {"size", (getter)get, NULL, "The number of elements.", &(field){SIZE}},
    {"nbytes", (getter)get, NULL, "The bytes that the elements take.", &(field){NBYTES}},
    {"readonly", (getter)get, NULL, "Whether it is refused as an output.", &(field){READONLY}},
    {"is_constant", (getter)get, NULL, "Whether it comes from opreg.constant.", &(field){CONSTANT}},
    {"is_contiguous", (getter)get, NULL, "Whether it is in row-major order, with no gaps.",
     &(field){CONTIGUOUS}},
    {"T", (getter)get, NULL, "A view with the axes reversed.", &(field){T}},
    {0},
};

bool opy_init_tensors(PyObject *module) {
    static PyMethodDef functions[] = {
        {"empty", OPY_FUNCTION(empty), METH_VARARGS | METH_KEYWORDS,
         "empty(shape, dtype='float64', device=None)\n--\n\n"
         "A tensor with undefined contents. On a device, it takes its memory when it is first used."},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_doc, "A dense tensor: a call's result, or what opreg.asarray makes.\n\n"
                    "numpy.asarray and torch.from_dlpack share its memory, or copy it from its device."},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_richcompare, compare},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
        {Py_nb_float, as_float},
        {Py_nb_int, as_int},
        {Py_nb_index, as_index},
        {Py_nb_bool, as_bool},
        {Py_tp_iter, PySeqIter_New},
        {Py_sq_length, length},
        {Py_sq_item, row},
        {Py_mp_subscript, opy_subscript},
        {Py_bf_getbuffer, opy_export_buffer},
        {Py_bf_releasebuffer, opy_end_export},
        {0},
    };
    static PyType_Spec spec = {"opreg.Tensor", sizeof(opy_tensor), 0, OPY_SEALED, slots};
    return opy_add_type(module, &spec, &opy_tensor_type) && PyModule_AddFunctions(module, functions) == 0;
}
