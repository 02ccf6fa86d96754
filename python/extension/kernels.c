// Runs Python functions as kernels. They get read-only host tensors, and what they return is copied out.
#include "extension.h"

#include <opreg/kit/shape.h>

/// A kernel's call, while Python has it.
typedef struct visit {
    opreg_context *ctx;
    const opreg_schema *schema;
    const opreg_arg *args;
    const opreg_tensor *first_output; ///< Where it is dense. An input may be this very memory.
} visit;

/// Only counted host memory may outlive the call, and DLPack exports no view of a lock.
static bool share(const visit *v, const opreg_tensor *tensor, opreg_tensor *shared) {
    struct DLManagedTensorVersioned *exported;
    const bool is_overwritten =
        v->first_output && opreg_tensor_data(v->first_output) == opreg_tensor_data(tensor);
    return tensor->storage && !is_overwritten && opreg_dlpack_export(tensor, &exported) == OPREG_OK &&
           opreg_dlpack_import(exported, shared) == OPREG_OK;
}

/// The function may keep what it is given for as long as it likes.
static bool lend(const visit *v, const opreg_tensor *tensor, opreg_tensor *lent) {
    const bool made = share(v, tensor, lent) ||
                      (opy_ok(opreg_tensor_create(tensor->dtype, tensor->rank, tensor->shape, lent)) &&
                       opy_ok(opreg_copy(v->ctx, tensor, lent)));
    lent->flags = OPREG_READ_ONLY;
    return made;
}

static PyObject *dense_input(const visit *v, const opreg_tensor *tensor) {
    opreg_tensor lent = {0};
    if (lend(v, tensor, &lent))
        return opy_tensor_take(&lent, NULL);
    opreg_tensor_release(&lent);
    return NULL;
}

static PyObject *sparse_input(const visit *v, const opreg_sparse *sparse) {
    if (strcmp(sparse->format, "dense") == 0)
        return dense_input(v, &sparse->parts[0]);
    opreg_sparse lent = {sparse->format, OPREG_READ_ONLY, .shape = {sparse->shape[0], sparse->shape[1]}};
    for (int i = 0; i < OPREG_MAX_PARTS; i++) {
        if (sparse->parts[i].dtype && !lend(v, &sparse->parts[i], &lent.parts[i])) {
            opreg_sparse_release(&lent);
            return NULL;
        }
    }
    return opy_sparse_take(&lent, NULL);
}

static PyObject *input_item(const void *item, bool is_dense, const void *v) {
    return is_dense ? dense_input(v, item) : sparse_input(v, item);
}

static PyObject *argument(const visit *v, int32_t index) {
    const opreg_param *param = v->schema->params[index];
    if (param->kind > OPREG_KIND_SPARSE_LIST)
        return opy_attribute_object(param, &v->args[index]);
    const void *given = v->args[index].pointer;
    return given ? opy_map_tensors(param->kind, given, input_item, v) : opy_none();
}

/// A part of a sparse output has no planned shape, and may have no dtype.
static bool fill(const visit *v, const opreg_tensor *result, opreg_tensor *output, bool is_part) {
    if (output->dtype && result->dtype != output->dtype)
        return opy_fail(OPREG_WRONG_TYPE, "the Python kernel gives %s, and %s is declared",
                        opreg_dtype_name(result->dtype), opreg_dtype_name(output->dtype));
    bool fits = result->rank == output->rank;
    for (int32_t axis = 0; fits && axis < output->rank; axis++)
        fits = output->shape[axis] < 0 || output->shape[axis] == result->shape[axis];
    if (!fits && !is_part)
        return opy_fail(OPREG_INVALID_ARGUMENT, "the Python kernel gives the shape %s, and %s is declared",
                        opreg_shape_text(result).text, opreg_shape_text(output).text);
    return opy_ok(opreg_allocate_output(v->ctx, result->dtype, result->rank, result->shape, output)) &&
           opy_ok(opreg_copy(v->ctx, result, output));
}

static bool fill_sparse(const visit *v, opreg_sparse result, opreg_sparse *output) {
    if (strcmp(result.format, output->format) != 0 ||
        memcmp(result.shape, output->shape, sizeof result.shape) != 0)
        return opy_fail(OPREG_INVALID_ARGUMENT, "the Python kernel gives %s %s, and %s %s is declared",
                        result.format, opreg_sizes_text(2, result.shape).text, output->format,
                        opreg_sizes_text(2, output->shape).text);
    bool filled = opy_ok(opreg_sparse_validate(&result));
    for (int i = 0; filled && i < OPREG_MAX_PARTS && result.parts[i].dtype; i++)
        filled = fill(v, &result.parts[i], &output->parts[i], true);
    return filled;
}

static bool deliver_item(const visit *v, PyObject *returned, void *output, bool is_dense) {
    PyObject *result = opy_convert(returned, is_dense ? ((opreg_tensor *)output)->dtype : OPREG_NO_DTYPE);
    if (!result)
        return false;
    PyObject *host = NULL;
    if ((Py_TYPE(result) == opy_tensor_type) != is_dense)
        opy_fail(OPREG_WRONG_TYPE, "the Python kernel must give a %s tensor", is_dense ? "dense" : "sparse");
    else
        host = is_dense ? opy_tensor_on_host(result, false) : opy_sparse_on_host(result);
    const bool filled = host && (is_dense ? fill(v, opy_tensor_of(host), output, false)
                                          : fill_sparse(v, ((opy_sparse *)host)->sparse, output));
    Py_XDECREF(host);
    Py_DECREF(result);
    return filled;
}

/// Gives a tuple of what the function returned for several outputs, or for a list.
static PyObject *several(PyObject *returned, int64_t count) {
    if ((PyTuple_Check(returned) || PyList_Check(returned)) && PySequence_Size(returned) == count)
        return PySequence_Tuple(returned);
    opy_fail(OPREG_WRONG_TYPE, "the Python kernel must give a tuple or a list of %lld results",
             (long long)count);
    return NULL;
}

static bool deliver(const visit *v, int32_t index, PyObject *returned) {
    const opreg_kind kind = v->schema->params[index]->kind;
    void *output = (void *)v->args[index].pointer;
    if (kind <= OPREG_KIND_SPARSE)
        return deliver_item(v, returned, output, kind == OPREG_KIND_TENSOR) || opy_blame(v->schema, index);
    const opreg_tensor_list *dense = kind == OPREG_KIND_TENSOR_LIST ? output : NULL;
    const opreg_sparse_list *sparse = output;
    PyObject *items = several(returned, dense ? dense->count : sparse->count);
    bool filled = items != NULL;
    for (Py_ssize_t i = 0; filled && i < PyTuple_Size(items); i++)
        filled = deliver_item(v, PyTuple_GetItem(items, i),
                              dense ? (void *)&dense->items[i] : &sparse->items[i], dense);
    Py_XDECREF(items);
    return filled || opy_blame(v->schema, index);
}

static PyObject *call_function(const visit *v, PyObject *function, int32_t count) {
    PyObject *args = PyTuple_New(count);
    for (int32_t i = 0; args && i < count; i++) {
        PyObject *each = argument(v, i);
        if (!each || PyTuple_SetItem(args, i, each) < 0)
            Py_CLEAR(args);
    }
    PyObject *returned = args ? PyObject_CallObject(function, args) : NULL;
    Py_XDECREF(args);
    return returned;
}

/// `user` is a tuple of the operation's name and the function.
static bool run_function(opreg_context *ctx, const opreg_arg *args, PyObject *user) {
    const opreg_op *op = opy_find(PyTuple_GetItem(user, 0));
    if (!op)
        return false;
    const opreg_schema *schema = opreg_op_schema(op);
    const int32_t first = schema->input_count + schema->attribute_count, count = schema->output_count;
    const visit v = {ctx, schema, args,
                     schema->params[first]->kind == OPREG_KIND_TENSOR ? args[first].pointer : NULL};
    PyObject *returned = call_function(&v, PyTuple_GetItem(user, 1), first);
    PyObject *results = !returned ? NULL : count == 1 ? PyTuple_Pack(1, returned) : several(returned, count);
    bool done = results != NULL;
    for (int32_t i = 0; done && i < count; i++)
        done = deliver(&v, first + i, PyTuple_GetItem(results, i));
    Py_XDECREF(results);
    Py_XDECREF(returned);
    return done;
}

/// The frame raises the exception once the registry has unwound. A caller in C has none, and gets a status.
static void pass_exception(opy_frame *frame, PyObject *user) {
    if (frame && !frame->exception[0])
        PyErr_Fetch(&frame->exception[0], &frame->exception[1], &frame->exception[2]);
    else
        PyErr_WriteUnraisable(user);
}

static opreg_status enter_python(opreg_context *ctx, const opreg_arg *args) {
    if (!Py_IsInitialized())
        return opreg_fail(ctx, OPREG_UNAVAILABLE, "the kernel is a Python function, and Python has ended");
    opy_frame *frame = opy_current_frame();
    frame = frame && frame->context->ctx == ctx ? frame : NULL;
    // A daemon thread that asks for the GIL during the exit never comes back.
    const bool was_working = frame && atomic_exchange(&frame->context->working, false);
    const PyGILState_STATE state = PyGILState_Ensure();
    if (frame)
        frame->in_host_kernel = ctx->device == OPREG_HOST;
    PyObject *user = opreg_user_data(ctx);
    const bool done = run_function(ctx, args, user);
    if (!done)
        pass_exception(frame, user);
    if (frame) {
        frame->in_host_kernel = false;
        frame->context->working = was_working;
    }
    PyGILState_Release(state);
    return done ? OPREG_OK : opreg_fail(ctx, OPREG_FAILED, "the Python function raised an exception");
}

/// Prepared calls keep a kernel that was replaced, so a row's objects are never freed.
static bool read_row(PyObject *row, opreg_kernel *kernel) {
    PyObject *user, *name, *function, *dtype_name;
    opreg_dtype dtype;
    *kernel =
        (opreg_kernel){sizeof *kernel, OPREG_SLOTS | OPREG_STRIDED, .function = (opreg_function)enter_python};
    if (!PyArg_ParseTuple(row, "O!sUzsi", &PyTuple_Type, &user, &kernel->device, &dtype_name, &kernel->format,
                          &kernel->file, &kernel->line) ||
        !PyArg_ParseTuple(user, "UO", &name, &function) || !opy_dtype(dtype_name, &dtype))
        return false;
    const opreg_op *op = opy_find(name);
    if (!op)
        return false;
    Py_INCREF(row);
    kernel->signature = opreg_op_schema(op)->signature;
    kernel->dtypes = OPREG_DTYPE_BIT(dtype);
    kernel->user = user;
    return true;
}

static PyObject * override(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *provider;
    PyObject *rows;
    if (!PyArg_ParseTuple(args, "sO!", &provider, &PyTuple_Type, &rows) || !opy_registry())
        return NULL;
    const Py_ssize_t count = PyTuple_Size(rows);
    opreg_kernel *kernels = PyMem_Malloc((size_t)count * sizeof *kernels);
    if (!kernels)
        return PyErr_NoMemory();
    bool done = true;
    for (Py_ssize_t i = 0; done && i < count; i++)
        done = read_row(PyTuple_GetItem(rows, i), &kernels[i]);
    done = done && opy_ok(opreg_override(opy_registry(), provider, kernels, count));
    PyMem_Free(kernels);
    return done ? opy_none() : NULL;
}

bool opy_init_kernels(PyObject *module) {
    static PyMethodDef functions[] = {{"override", override, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
