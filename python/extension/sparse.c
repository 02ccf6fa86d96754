// opreg.Sparse: a format's name, a shape and dense parts.
#include "extension.h"

PyTypeObject *opy_sparse_type;

static bool is_on_host(const opreg_sparse *sparse) {
    return sparse->parts[0].device == OPREG_HOST;
}

void opy_sparse_distrust(opreg_sparse *sparse) {
    if (is_on_host(sparse) && !(sparse->flags & OPREG_CONSTANT))
        sparse->flags &= ~(uint32_t)OPREG_VALIDATED;
}

PyObject *opy_sparse_take(opreg_sparse *sparse, PyObject *home) {
    PyObject *format = PyBytes_FromString(sparse->format);
    opy_sparse *self = format ? opy_new(opy_sparse_type, sizeof *self) : NULL;
    if (!self) {
        Py_XDECREF(format);
        opreg_sparse_release(sparse);
        return NULL;
    }
    self->sparse = *sparse;
    self->format = format;
    self->sparse.format = PyBytes_AsString(format);
    self->home = is_on_host(sparse) ? NULL : Py_XNewRef(home);
    return (PyObject *)self;
}

static opreg_sparse retained(const opreg_sparse *sparse) {
    for (int i = 0; i < OPREG_MAX_PARTS; i++)
        opreg_tensor_retain(&sparse->parts[i]);
    return *sparse;
}

PyObject *opy_sparse_share(const opreg_sparse *sparse, PyObject *home) {
    opreg_sparse copy = retained(sparse);
    opy_sparse_distrust(&copy);
    return opy_sparse_take(&copy, home);
}

static void destroy(opy_sparse *self) {
    opreg_sparse_release(self->twin);
    PyMem_Free(self->twin);
    opreg_sparse_release(&self->sparse);
    Py_XDECREF(self->home);
    Py_DECREF(self->format);
    opy_free(self);
}

const opreg_sparse *opy_sparse_for(opy_sparse *self, const opreg_context *ctx) {
    if (ctx->device == OPREG_HOST || !is_on_host(&self->sparse) || !(self->sparse.flags & OPREG_CONSTANT))
        return &self->sparse;
    if (self->twin)
        return self->twin;
    opreg_sparse *twin = PyMem_Malloc(sizeof *twin);
    if (twin ? opy_ok(opreg_sparse_manage(&self->sparse, twin)) : PyErr_NoMemory() != NULL)
        return self->twin = twin;
    PyMem_Free(twin);
    return NULL;
}

/// Puts a copy on the other side in the descriptor's place.
static opreg_status cross(opreg_context *ctx, void *argument) {
    opreg_sparse *sparse = argument, managed;
    if (!is_on_host(sparse)) {
        sparse->flags &= OPREG_VALIDATED;
        return opreg_sparse_unmanage(ctx, sparse);
    }
    OPREG_TRY(opreg_sparse_manage(sparse, &managed));
    opreg_sparse_release(sparse);
    *sparse = managed;
    return OPREG_OK;
}

static PyObject *moved(const opy_lease *lease, const opreg_sparse *from, PyObject *home) {
    opreg_sparse copy = retained(from);
    if (opy_run(lease, OPY_ONCE, cross, &copy))
        return opy_sparse_take(&copy, lease->home);
    opreg_sparse_release(&copy);
    opy_settle_failure(home);
    return NULL;
}

static PyObject *to(PyObject *self, PyObject *device) {
    opy_lease lease;
    if (!opy_enter(&lease, device, NULL))
        return NULL;
    const opreg_sparse *from = opy_sparse_for((opy_sparse *)self, lease.ctx);
    PyObject *result = NULL;
    if (from && is_on_host(from) != !lease.home)
        result = moved(&lease, from, ((opy_sparse *)self)->home);
    else if (from)
        result = lease.home ? opy_sparse_share(from, lease.home) : Py_NewRef(self);
    opy_leave(&lease);
    return result;
}

PyObject *opy_sparse_on_host(PyObject *self) {
    return to(self, NULL);
}

static bool take_part(PyObject *object, opreg_tensor *part) {
    PyObject *tensor = opy_convert(object, OPREG_NO_DTYPE);
    const bool is_dense = tensor && Py_TYPE(tensor) == opy_tensor_type;
    PyObject *host =
        is_dense ? opy_tensor_on_host(tensor, !opreg_tensor_is_contiguous(opy_tensor_of(tensor))) : NULL;
    if (tensor && !is_dense)
        opy_fail(OPREG_WRONG_TYPE, "the parts of a sparse tensor are dense");
    if (host) {
        *part = *opy_tensor_of(host);
        part->flags &= OPREG_READ_ONLY;
        opreg_tensor_retain(part);
    }
    Py_XDECREF(tensor);
    Py_XDECREF(host);
    return host != NULL;
}

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    opreg_sparse sparse = {0};
    PyObject *given;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "s(ll)O:Sparse",
                                     (char *[]){"format", "shape", "parts", NULL}, &sparse.format,
                                     &sparse.shape[0], &sparse.shape[1], &given))
        return NULL;
    PyObject *parts = PySequence_Tuple(given);
    const Py_ssize_t count = parts ? PyTuple_Size(parts) : 0;
    bool made =
        parts && (count <= OPREG_MAX_PARTS ||
                  opy_fail(OPREG_INVALID_ARGUMENT, "a sparse tensor has at most %d parts", OPREG_MAX_PARTS));
    for (Py_ssize_t i = 0; made && i < count; i++) {
        made = take_part(PyTuple_GetItem(parts, i), &sparse.parts[i]);
        sparse.flags |= sparse.parts[i].flags;
    }
    Py_XDECREF(parts);
    if (made) // Its indices are another's, so every call checks them, and the first says what is wrong.
        return opy_sparse_take(&sparse, NULL);
    opreg_sparse_release(&sparse);
    return NULL;
}

static PyObject *as_constant(opy_sparse *self, PyObject *Py_UNUSED(unused)) {
    if (self->sparse.flags & OPREG_CONSTANT)
        return Py_NewRef((PyObject *)self);
    opreg_sparse marked = self->sparse;
    if (!(marked.flags & OPREG_VALIDATED) && !opy_ok(opreg_sparse_validate(&marked)))
        return NULL;
    marked.flags |= OPREG_CONSTANT | OPREG_READ_ONLY;
    return opy_sparse_share(&marked, self->home);
}

static PyObject *get_parts(opy_sparse *self, void *Py_UNUSED(closure)) {
    opy_sparse_distrust(&self->sparse);
    int count = 0;
    while (count < OPREG_MAX_PARTS && self->sparse.parts[count].dtype)
        count++;
    PyObject *parts = PyTuple_New(count);
    for (int i = 0; parts && i < count; i++) {
        opreg_tensor part = self->sparse.parts[i];
        part.flags |= self->sparse.flags & (OPREG_CONSTANT | OPREG_READ_ONLY);
        if (self->home && opreg_dtype_in(part.dtype, OPREG_DTYPES_INDEX))
            part.flags |= OPREG_READ_ONLY; // On a device, no call checks indices again.
        PyObject *tensor = opy_tensor_share(&part, self->home);
        if (!tensor || PyTuple_SetItem(parts, i, tensor) < 0)
            Py_CLEAR(parts);
    }
    return parts;
}

static PyObject *get_format(opy_sparse *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(self->sparse.format);
}

static PyObject *get_shape(opy_sparse *self, void *Py_UNUSED(closure)) {
    return opy_sizes_tuple(self->sparse.shape, 2);
}

static PyObject *get_dtype(opy_sparse *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(opreg_dtype_name(self->sparse.parts[0].dtype));
}

static PyObject *get_device(opy_sparse *self, void *Py_UNUSED(closure)) {
    return self->home ? Py_NewRef(self->home) : PyUnicode_FromString("cpu");
}

static PyObject *describe(opy_sparse *self) {
    return PyUnicode_FromFormat("<opreg.Sparse %s %s[%ld, %ld] on %V>", self->sparse.format,
                                opreg_dtype_name(self->sparse.parts[0].dtype), self->sparse.shape[0],
                                self->sparse.shape[1], self->home, "cpu");
}

static PyObject *to_scipy(PyObject *self, PyObject *Py_UNUSED(unused)) {
    PyObject *host = opy_sparse_on_host(self);
    if (!host)
        return NULL;
    opreg_sparse checked = ((opy_sparse *)host)->sparse; // SciPy follows indices blindly.
    if (!(checked.flags & OPREG_VALIDATED) && !opy_ok(opreg_sparse_validate(&checked))) {
        Py_DECREF(host);
        return NULL;
    }
    return opy_delegate("opreg._foreign", "to_scipy", "(N)", host);
}

static PyObject *reduce(opy_sparse *self, PyObject *Py_UNUSED(unused)) {
    return Py_BuildValue("O(s(ll)N)", opy_sparse_type, self->sparse.format, self->sparse.shape[0],
                         self->sparse.shape[1], get_parts(self, NULL));
}

static PyMethodDef methods[] = {
    {"to", to, METH_O, "to($self, device, /)\n--\n\nThe matrix on a device, as Tensor.to gives a tensor."},
    {"to_scipy", to_scipy, METH_NOARGS,
     "to_scipy($self)\n--\n\n"
     "A SciPy array. It shares the memory of a csr or coo matrix on the CPU; other formats become csr."},
    {"_as_constant", OPY_FUNCTION(as_constant), METH_NOARGS, NULL},
    {"__reduce__", OPY_FUNCTION(reduce), METH_NOARGS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {"format", (getter)get_format, NULL, "A name such as 'csr'.", NULL},
    {"shape", (getter)get_shape, NULL, "Its rows and columns.", NULL},
    {"dtype", (getter)get_dtype, NULL, "That of its values.", NULL},
    {"device", (getter)get_device, NULL, "Where calls that take it run, unless they name a device.", NULL},
    {"parts", (getter)get_parts, NULL, "Its values and indices, in the order of its format.", NULL},
    {0},
};

bool opy_init_sparse(PyObject *module) {
    static PyType_Slot slots[] = {
        {Py_tp_doc,
         "Sparse(format, shape, parts)\n--\n\n"
         "A sparse matrix over the memory of its parts. Those of 'csr' are values, columns and starts."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
        {0},
    };
    static PyType_Spec spec = {"opreg.Sparse", sizeof(opy_sparse), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    return opy_add_type(module, &spec, &opy_sparse_type);
}
