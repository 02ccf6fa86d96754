// Shares memory with other libraries, through the buffer protocol and DLPack.
#include "extension.h"

#include <stdlib.h>

static const char versioned_name[] = "dltensor_versioned", legacy_name[] = "dltensor";

/// The struct module's, where it has one.
static const char *const formats[OPREG_DTYPE_END] = {
    [OPREG_BOOL] = "?",       [OPREG_INT8] = "b",        [OPREG_INT16] = "h",   [OPREG_INT32] = "i",
    [OPREG_INT64] = "l",      [OPREG_UINT8] = "B",       [OPREG_UINT16] = "H",  [OPREG_UINT32] = "I",
    [OPREG_UINT64] = "L",     [OPREG_FLOAT16] = "e",     [OPREG_FLOAT32] = "f", [OPREG_FLOAT64] = "d",
    [OPREG_COMPLEX64] = "Zf", [OPREG_COMPLEX128] = "Zd",
};

_Static_assert(sizeof(long) == sizeof(int64_t) && sizeof(Py_ssize_t) == sizeof(int64_t), "a 64-bit system");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "formats that begin with < are native");

static opreg_dtype dtype_of_buffer(const Py_buffer *buffer) {
    const char *format = buffer->format ? buffer->format : "B";
    format += strspn(format, "@=<");
    if (*format && !format[1] && strchr("lqnLQN", *format))
        format = *format >= 'a' ? (buffer->itemsize == 4 ? "i" : "l") : (buffer->itemsize == 4 ? "I" : "L");
    for (opreg_dtype dtype = OPREG_DTYPE_END - 1; dtype > 0; dtype--)
        if (opreg_dtype_size(dtype) == buffer->itemsize && formats[dtype] &&
            strcmp(formats[dtype], format) == 0)
            return dtype;
    return OPREG_NO_DTYPE;
}

/// The last count may be dropped on any thread, and after Python has ended.
static void release_buffer(void *buffer) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        PyBuffer_Release(buffer);
        PyGILState_Release(state);
    }
    free(buffer);
}

static bool adopt_buffer(Py_buffer *buffer, opreg_tensor *tensor) {
    const opreg_dtype dtype = dtype_of_buffer(buffer);
    if (!dtype)
        return opy_fail(OPREG_WRONG_TYPE, "no dtype has the buffer format '%s'", buffer->format);
    *tensor = opreg_tensor_wrap(buffer->buf, dtype, buffer->ndim, buffer->shape);
    tensor->flags = buffer->readonly ? OPREG_READ_ONLY : 0;
    for (int axis = 0; buffer->strides && axis < buffer->ndim && axis < OPREG_MAX_RANK; axis++) {
        if (buffer->strides[axis] % buffer->itemsize != 0 && buffer->shape[axis] > 1)
            return opy_fail(OPREG_INVALID_ARGUMENT, "its strides are no whole numbers of elements");
        tensor->strides[axis] = buffer->strides[axis] / buffer->itemsize;
    }
    return opy_ok(opreg_tensor_adopt(tensor, release_buffer, buffer));
}

static PyObject *from_buffer(PyObject *Py_UNUSED(module), PyObject *object) {
    Py_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return PyErr_NoMemory();
    opreg_tensor tensor;
    if (PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO) == 0 && adopt_buffer(buffer, &tensor))
        return opy_tensor_take(&tensor, NULL); // NOLINT(clang-analyzer-unix.Malloc): its storage frees it.
    release_buffer(buffer);
    return NULL;
}

/// Makes the tensor the owner of what the capsule holds. It raises nothing.
static opreg_status consume(PyObject *capsule, opreg_tensor *tensor) {
    const bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
    if (!is_versioned && !PyCapsule_IsValid(capsule, legacy_name))
        return OPREG_NOT_FOUND;
    void *managed = PyCapsule_GetPointer(capsule, is_versioned ? versioned_name : legacy_name);
    OPREG_TRY(is_versioned ? opreg_dlpack_import(managed, tensor)
                           : opreg_dlpack_import_legacy(managed, tensor));
    PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    return OPREG_OK;
}

static PyObject *from_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
    opreg_tensor tensor;
    const opreg_status status = consume(capsule, &tensor);
    if (status == OPREG_NOT_FOUND)
        opy_fail(OPREG_WRONG_TYPE, "__dlpack__ gave %R, which is no unused DLPack capsule", capsule);
    return status != OPREG_NOT_FOUND && opy_ok(status) ? opy_tensor_take(&tensor, NULL) : NULL;
}

static bool is_ours(PyObject *object) {
    return Py_TYPE(object) == opy_tensor_type || Py_TYPE(object) == opy_sparse_type;
}

/// NumPy exports a scalar that has no buffer format, such as a date, as its raw bytes.
static bool may_be_raw(const opreg_tensor *tensor) {
    return tensor->dtype == OPREG_UINT8 && tensor->rank == 1 && (tensor->flags & OPREG_READ_ONLY);
}

PyObject *opy_import(PyObject *object, bool written) {
    if (is_ours(object))
        return Py_NewRef(object);
    // A subclass may mean more than its buffer says, as a masked array does.
    if (PyObject_CheckBuffer(object) && !(PyType_GetFlags(Py_TYPE(object)) & Py_TPFLAGS_HEAPTYPE)) {
        PyObject *tensor = from_buffer(NULL, object);
        if (tensor ? !may_be_raw(opy_tensor_of(tensor)) : !PyErr_ExceptionMatches(PyExc_Exception))
            return tensor;
        Py_XDECREF(tensor);
        PyErr_Clear(); // There may be another way, and otherwise it is raised again.
    }
    PyObject *adapted = opy_delegate("opreg._foreign", "adapt", "(OO)", object, written ? Py_True : Py_False);
    if (adapted && !is_ours(adapted)) {
        Py_CLEAR(adapted);
        PyErr_SetString(PyExc_SystemError, "opreg._foreign.adapt gave no tensor");
    }
    return adapted;
}

/// A capsule that nobody took is consumed here, so that its deleter runs.
static void drop_capsule(PyObject *capsule) {
    opreg_tensor tensor;
    if (consume(capsule, &tensor) == OPREG_OK)
        opreg_tensor_release(&tensor);
}

static PyObject *make_capsule(const opreg_tensor *tensor, bool is_versioned) {
    struct DLManagedTensorVersioned *versioned = NULL;
    struct DLManagedTensor *legacy = NULL;
    if (!is_versioned && (tensor->flags & OPREG_READ_ONLY))
        return PyErr_Format(PyExc_BufferError,
                            "the tensor is read-only, which DLPack cannot say before version 1");
    if (!opy_ok(is_versioned ? opreg_dlpack_export(tensor, &versioned)
                             : opreg_dlpack_export_legacy(tensor, &legacy)))
        return NULL;
    return is_versioned ? PyCapsule_New(versioned, versioned_name, drop_capsule)
                        : PyCapsule_New(legacy, legacy_name, drop_capsule);
}

PyObject *opy_export_dlpack(PyObject *self, PyObject *args, PyObject *keywords) {
    PyObject *stream = Py_None, *version = Py_None, *device = Py_None, *copy = Py_None;
    int major = 0, minor, type = 1, number = 0;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOO:__dlpack__",
                                     (char *[]){"stream", "max_version", "dl_device", "copy", NULL}, &stream,
                                     &version, &device, &copy) ||
        (version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
        (device != Py_None && !PyArg_Parse(device, "(ii)", &type, &number)))
        return NULL;
    if (stream != Py_None || type != 1 || number != 0)
        return PyErr_Format(PyExc_BufferError, "opreg exports to the CPU alone, which has no streams");
    PyObject *home = ((opy_tensor *)self)->home;
    if (copy == Py_False && home)
        return PyErr_Format(PyExc_BufferError, "the tensor is on %U, so its export is a copy", home);
    PyObject *host = opy_tensor_on_host(self, copy == Py_True);
    PyObject *capsule = host ? make_capsule(opy_tensor_of(host), major >= 1) : NULL;
    Py_XDECREF(host);
    return capsule;
}

static const char *buffer_fault(const opreg_tensor *tensor, int flags) {
    if (tensor->device != OPREG_HOST)
        return "the tensor is on a device; take .to('cpu') of it";
    if (!formats[tensor->dtype] && (flags & PyBUF_FORMAT))
        return "no buffer format stands for the tensor's dtype";
    return (flags & PyBUF_WRITABLE) && (tensor->flags & OPREG_READ_ONLY) ? "the tensor is read-only" : NULL;
}

static bool has_order(const Py_buffer *view, int flags) {
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES || (flags & PyBUF_C_CONTIGUOUS) == PyBUF_C_CONTIGUOUS)
        return PyBuffer_IsContiguous(view, 'C');
    if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS)
        return PyBuffer_IsContiguous(view, 'F');
    return (flags & PyBUF_ANY_CONTIGUOUS) != PyBUF_ANY_CONTIGUOUS || PyBuffer_IsContiguous(view, 'A');
}

int opy_export_buffer(PyObject *self, Py_buffer *view, int flags) {
    static char nothing[1];
    opreg_tensor *tensor = opy_tensor_of(self);
    const int64_t size = opreg_dtype_size(tensor->dtype), count = opreg_tensor_count(tensor);
    Py_ssize_t *strides = PyMem_Malloc(sizeof tensor->strides);
    *view = (Py_buffer){.buf = count ? opreg_tensor_data(tensor) : nothing,
                        .len = count * size,
                        .itemsize = size,
                        .readonly = (tensor->flags & OPREG_READ_ONLY) != 0,
                        .ndim = tensor->rank,
                        .format = flags & PyBUF_FORMAT ? (char *)formats[tensor->dtype] : NULL,
                        .shape = tensor->shape,
                        .strides = strides,
                        .internal = strides};
    if (!strides) {
        PyErr_NoMemory();
        return -1;
    }
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        strides[axis] = tensor->strides[axis] * size;
    const char *fault = buffer_fault(tensor, flags);
    if (fault || !has_order(view, flags)) {
        PyErr_SetString(PyExc_BufferError, fault ? fault : "the tensor is not contiguous");
        PyMem_Free(strides);
        return -1;
    }
    if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES)
        view->strides = NULL;
    if (!(flags & PyBUF_ND)) {
        view->shape = NULL;
        view->ndim = 1;
    }
    view->obj = Py_NewRef(self);
    return 0;
}

void opy_end_export(PyObject *Py_UNUSED(self), Py_buffer *view) {
    PyMem_Free(view->internal);
}

static PyObject *convert(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *object, *given = Py_None;
    opreg_dtype dtype = OPREG_NO_DTYPE;
    if (!PyArg_ParseTuple(args, "O|O", &object, &given) || (given != Py_None && !opy_dtype(given, &dtype)))
        return NULL;
    return opy_convert(object, dtype);
}

static PyObject *dtype_name(PyObject *Py_UNUSED(module), PyObject *object) {
    opreg_dtype dtype;
    return opy_dtype(object, &dtype) ? PyUnicode_FromString(opreg_dtype_name(dtype)) : NULL;
}

bool opy_init_exchange(PyObject *module) {
    static PyMethodDef functions[] = {
        {"from_buffer", from_buffer, METH_O, NULL},
        {"from_capsule", from_capsule, METH_O, NULL},
        {"convert", convert, METH_VARARGS, NULL},
        {"dtype_name", dtype_name, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
