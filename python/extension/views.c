// The views of an opreg.Tensor, none of which copies data.
#include "extension.h"

static PyObject *deliver(PyObject *self, opreg_status status, opreg_tensor *view) {
    return opy_ok(status) ? opy_tensor_take(view, ((opy_tensor *)self)->home) : NULL;
}

/// Sizes are given one by one, or as one sequence.
static bool read_spread(PyObject *args, int64_t *sizes, int32_t *count) {
    return opy_read_sizes(PyTuple_Size(args) == 1 ? PyTuple_GetItem(args, 0) : args, sizes, count);
}

PyObject *opy_reshape(PyObject *self, PyObject *args) {
    int64_t shape[OPREG_MAX_RANK];
    int32_t rank;
    opreg_tensor view;
    if (!read_spread(args, shape, &rank))
        return NULL;
    return deliver(self, opreg_tensor_reshape(opy_tensor_of(self), rank, shape, &view), &view);
}

/// With NULL for `args`, it reverses the axes.
PyObject *opy_permute(PyObject *self, PyObject *args) {
    const opreg_tensor *tensor = opy_tensor_of(self);
    int64_t given[OPREG_MAX_RANK];
    int32_t axes[OPREG_MAX_RANK], count = tensor->rank;
    if (args && !read_spread(args, given, &count))
        return NULL;
    if (count != tensor->rank) {
        opy_fail(OPREG_INVALID_ARGUMENT, "the tensor has %d axes, and %d are given", tensor->rank, count);
        return NULL;
    }
    for (int32_t i = 0; i < count; i++)
        axes[i] = !args ? count - 1 - i : given[i] == (int32_t)given[i] ? (int32_t)given[i] : INT32_MAX;
    opreg_tensor view;
    return deliver(self, opreg_tensor_permute(tensor, axes, &view), &view);
}

PyObject *opy_broadcast_to(PyObject *self, PyObject *shape) {
    int64_t sizes[OPREG_MAX_RANK];
    int32_t rank;
    opreg_tensor view;
    if (!opy_read_sizes(shape, sizes, &rank))
        return NULL;
    return deliver(self, opreg_tensor_broadcast(opy_tensor_of(self), rank, sizes, &view), &view);
}

/// Gives a descriptor that was made by hand, once the registry has checked it.
static PyObject *checked(PyObject *self, const opreg_tensor *made) {
    opreg_tensor view;
    return deliver(self, opreg_tensor_broadcast(made, made->rank, made->shape, &view), &view);
}

PyObject *opy_view(PyObject *self, PyObject *dtype) {
    opreg_tensor view = *opy_tensor_of(self);
    const opreg_dtype own = view.dtype;
    if (!opy_dtype(dtype, &view.dtype))
        return NULL;
    if (opreg_dtype_size(view.dtype) == opreg_dtype_size(own))
        return checked(self, &view);
    opy_fail(OPREG_WRONG_TYPE, "%s and %s differ in size", opreg_dtype_name(own),
             opreg_dtype_name(view.dtype));
    return NULL;
}

/// Whether every element of the view, which begins `offset` elements in, is among the first `room`.
static bool stays_within(const opreg_tensor *view, int64_t offset, int64_t room) {
    int64_t ends[2] = {offset, offset}, step;
    bool overflows = false;
    for (int32_t axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] <= 0)
            return offset >= 0 && offset <= room;
        overflows |= __builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &step);
        overflows |= __builtin_add_overflow(ends[step > 0], step, &ends[step > 0]);
    }
    return !overflows && ends[0] >= 0 && ends[1] < room;
}

PyObject *opy_as_strided(PyObject *self, PyObject *args, PyObject *keywords) {
    const opreg_tensor *tensor = opy_tensor_of(self);
    opreg_tensor view = *tensor;
    PyObject *shape, *strides, *dtype = Py_None;
    long long offset = 0;
    int32_t stride_count;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OO|LO:as_strided",
                                     (char *[]){"shape", "strides", "offset", "dtype", NULL}, &shape,
                                     &strides, &offset, &dtype) ||
        !opy_read_sizes(shape, view.shape, &view.rank) ||
        !opy_read_sizes(strides, view.strides, &stride_count) ||
        (dtype != Py_None && !opy_dtype(dtype, &view.dtype)))
        return NULL;
    const int64_t size = opreg_dtype_size(view.dtype);
    const int64_t room = opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype) / (size ? size : 1);
    const char *fault = !opreg_tensor_is_contiguous(tensor)  ? "the tensor is not contiguous"
                        : stride_count != view.rank          ? "shape and strides differ in length"
                        : !stays_within(&view, offset, room) ? "the view reaches outside the tensor"
                                                             : NULL;
    if (fault) {
        opy_fail(OPREG_INVALID_ARGUMENT, "as_strided: %s", fault);
        return NULL;
    }
    view.offset += offset * size;
    return checked(self, &view);
}

/// Appends `source`'s axis, whole or sliced, to the view's; or with an integer, moves the view along it.
static bool take_axis(const opreg_tensor *source, int32_t axis, PyObject *key, opreg_tensor *view) {
    Py_ssize_t start = 0, stop, step = 1, count = source->shape[axis];
    const bool stays = !key || PySlice_Check(key);
    if (key && stays && PySlice_GetIndicesEx(key, source->shape[axis], &start, &stop, &step, &count) < 0)
        return false;
    if (!stays) {
        if (PyBool_Check(key) || !PyIndex_Check(key))
            return opy_fail(OPREG_WRONG_TYPE,
                            "a view takes integers, slices, None and ..., not %R; see: take", Py_TYPE(key));
        const Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (!PyErr_Occurred() && (index < -count || index >= count))
            PyErr_Format(PyExc_IndexError, "index %zd is outside axis %d, of size %zd", index, axis, count);
        if (PyErr_Occurred())
            return false;
        start = index < 0 ? index + count : index;
    }
    if (count > 0 && opreg_tensor_count(source) > 0)
        view->offset += start * source->strides[axis] * opreg_dtype_size(source->dtype);
    if (stays) {
        view->shape[view->rank] = count;
        view->strides[view->rank++] = source->strides[axis] * (count > 1 ? step : 1);
    }
    return true;
}

static bool index_view(const opreg_tensor *source, PyObject *keys, opreg_tensor *view) {
    Py_ssize_t named = 0, ellipses = 0, rank = source->rank;
    for (Py_ssize_t i = 0; i < PyTuple_Size(keys); i++) {
        PyObject *key = PyTuple_GetItem(keys, i);
        ellipses += key == Py_Ellipsis;
        named += key != Py_Ellipsis && key != Py_None;
        rank += key == Py_None ? 1 : key == Py_Ellipsis || PySlice_Check(key) ? 0 : -1;
    }
    if (named > source->rank || ellipses > 1 || rank > OPREG_MAX_RANK) {
        PyErr_Format(PyExc_IndexError, "too many indices for a tensor of %d axes", source->rank);
        return false;
    }
    int32_t axis = 0;
    view->rank = 0;
    for (Py_ssize_t i = 0; i < PyTuple_Size(keys); i++) {
        PyObject *key = PyTuple_GetItem(keys, i);
        if (key == Py_None) {
            view->shape[view->rank] = 1;
            view->strides[view->rank++] = 0;
        } else if (key == Py_Ellipsis) {
            for (Py_ssize_t passed = named; passed < source->rank; passed++)
                take_axis(source, axis++, NULL, view);
        } else if (!take_axis(source, axis++, key, view)) {
            return false;
        }
    }
    while (axis < source->rank)
        take_axis(source, axis++, NULL, view);
    return true;
}

PyObject *opy_subscript(PyObject *self, PyObject *key) {
    PyObject *keys = PyTuple_Check(key) ? Py_NewRef(key) : PyTuple_Pack(1, key);
    opreg_tensor view = *opy_tensor_of(self);
    const bool made = keys && index_view(opy_tensor_of(self), keys, &view);
    Py_XDECREF(keys);
    return made ? opy_tensor_share(&view, ((opy_tensor *)self)->home) : NULL;
}
