// opreg._core.Graph: prepared calls that run one after another, with no Python between them.
#include "graph.h"

typedef struct graph {
    PyObject base;
    PyObject *descriptions; ///< Owns the steps' texts.
    opy_tables tables;
    opy_step *steps;
    int64_t step_count, run, preparations;
    opreg_tensor *tensors; ///< Room for the windows of any step.
    bool busy;
} graph;

static void destroy(graph *self) {
    for (int64_t i = 0; i < self->step_count; i++)
        opy_step_free(&self->steps[i]);
    for (int64_t i = 0; self->tables.buffers && i < self->tables.buffer_count; i++)
        opreg_tensor_release(&self->tables.buffers[i].bytes);
    PyMem_Free(self->steps);
    PyMem_Free(self->tensors);
    PyMem_Free(self->tables.numbers);
    PyMem_Free(self->tables.buffers);
    Py_XDECREF(self->descriptions);
    opy_free(self);
}

static void *zeros(int64_t count, size_t size) {
    void *memory = PyMem_Calloc((size_t)count, size);
    return memory ? memory : PyErr_NoMemory();
}

static bool read_steps(graph *self) {
    const int64_t count = PyTuple_Size(self->descriptions);
    int64_t windows = 0;
    if (!(self->tables.numbers = zeros(self->tables.number_count, sizeof(opy_cell))) ||
        !(self->tables.buffers = zeros(self->tables.buffer_count, sizeof(opy_buffer))) ||
        !(self->steps = zeros(count, sizeof(opy_step))))
        return false;
    self->step_count = count;
    for (int64_t i = 0; i < count; i++) {
        if (!opy_step_read(PyTuple_GetItem(self->descriptions, i), &self->tables, &self->steps[i]))
            return false;
        windows = self->steps[i].window_count > windows ? self->steps[i].window_count : windows;
    }
    return (self->tensors = zeros(windows, sizeof(opreg_tensor))) != NULL;
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    PyObject *descriptions;
    int numbers, buffers;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!ii:Graph", (char *[]){"", "", "", NULL},
                                     &PyTuple_Type, &descriptions, &numbers, &buffers))
        return NULL;
    graph *self = opy_new(type, sizeof *self);
    if (!self)
        return NULL;
    self->descriptions = Py_NewRef(descriptions);
    self->tables = (opy_tables){.number_count = numbers, .buffer_count = buffers};
    if (!read_steps(self))
        Py_CLEAR(self);
    return (PyObject *)self;
}

/// The graph holds a count of each buffer, so other storage cannot come to have the same address.
static bool read_buffers(graph *self, PyObject *list) {
    if (PyList_Size(list) != self->tables.buffer_count)
        return opy_fail(OPREG_INVALID_ARGUMENT, "the graph has another number of buffers");
    for (int64_t i = 0; i < self->tables.buffer_count; i++) {
        PyObject *item = PyList_GetItem(list, i);
        const opreg_tensor *bytes = Py_TYPE(item) == opy_tensor_type ? opy_tensor_of(item) : NULL;
        if (!bytes || bytes->dtype != OPREG_UINT8 || bytes->rank != 1 || !opreg_tensor_is_contiguous(bytes))
            return opy_fail(OPREG_WRONG_TYPE, "a graph's buffer must be a contiguous vector of uint8");
        opy_buffer *buffer = &self->tables.buffers[i];
        opreg_tensor old = buffer->bytes;
        if (old.storage == bytes->storage && old.memory == bytes->memory && old.offset == bytes->offset &&
            old.shape[0] == bytes->shape[0] && old.flags == bytes->flags && buffer->run > 0)
            continue;
        opreg_tensor_retain(bytes);
        *buffer = (opy_buffer){*bytes, self->run};
        opreg_tensor_release(&old);
    }
    return true;
}

static bool have_changed(const opy_places *places, const opy_tables *tables, int64_t since) {
    for (int32_t i = 0; i < places->count; i++)
        if (tables->numbers[places->items[i]].run > since)
            return true;
    return false;
}

/// Whether the step must be prepared again. Otherwise `moved` gets a bit for each parameter to bind again.
static bool is_outdated(const opy_step *step, const opy_tables *tables, uint64_t *moved) {
    for (int32_t index = 0; index < step->count; index++) {
        const opy_argument *argument = &step->arguments[index];
        if (have_changed(&argument->places, tables, step->run))
            return true;
        for (int32_t i = 0; i < argument->window_count; i++) {
            const opy_buffer *buffer = &tables->buffers[argument->windows[i].buffer];
            // A call that is prepared beside the old one shares what that has packed of its other constants.
            if (have_changed(&argument->windows[i].places, tables, step->run) ||
                (buffer->run > step->run && (buffer->bytes.flags & OPREG_CONSTANT)))
                return true;
            *moved |= (uint64_t)(buffer->run > step->run) << index;
        }
    }
    return !step->prepared;
}

typedef struct journey {
    graph *self;
    opreg_context *host;
    const opy_step *strayed; ///< One whose tensor reaches outside its buffer.
} journey;

static opreg_status update(journey *trip, opreg_context *ctx, opy_step *step) {
    graph *self = trip->self;
    uint64_t moved = 0;
    const bool outdated = is_outdated(step, &self->tables, &moved);
    if (!outdated && !moved)
        return OPREG_OK;
    opy_values values;
    values.tensors = self->tensors;
    if (!opy_step_values(step, &self->tables, &values)) {
        trip->strayed = step;
        return OPREG_INVALID_ARGUMENT;
    }
    if (outdated) {
        const int32_t outputs = step->schema->output_count, first = step->count - outputs;
        opreg_prepared *fresh;
        OPREG_TRY(opreg_prepare(ctx, step->op, values.items, first, values.items + first, outputs, &fresh));
        opreg_prepared_destroy(step->prepared);
        step->prepared = fresh;
        self->preparations++;
    }
    for (int32_t index = 0; !outdated && index < step->count; index++)
        if (moved >> index & 1)
            OPREG_TRY(opreg_prepared_bind(step->prepared, index, &values.items[index]));
    step->run = self->run;
    return OPREG_OK;
}

/// No step writes to an input, so a run that was interrupted may start again.
static opreg_status run_steps(opreg_context *device, void *argument) {
    journey *trip = argument;
    for (opy_step *step = trip->self->steps; step < trip->self->steps + trip->self->step_count; step++) {
        opreg_context *ctx = step->on_host ? trip->host : device;
        OPREG_TRY(update(trip, ctx, step));
        OPREG_TRY(opreg_prepared_run(ctx, step->prepared));
    }
    return opreg_context_wait(device);
}

static bool run_with(graph *self, const opy_lease *device, PyObject *host) {
    opy_lease second = *device;
    const bool is_one = host == (PyObject *)device->context;
    if (!is_one && !opy_enter(&second, host, NULL))
        return false;
    journey trip = {self, second.ctx, NULL};
    const bool done = opy_run(device, OPY_REPEATABLE, run_steps, &trip);
    if (!is_one)
        opy_leave(&second);
    if (!trip.strayed)
        return done;
    PyErr_Clear();
    return opy_fail(OPREG_INVALID_ARGUMENT, "%s: a view reaches outside its memory",
                    trip.strayed->schema->signature->op);
}

static PyObject *run(graph *self, PyObject *args) {
    PyObject *device, *host, *numbers, *buffers;
    opy_lease lease;
    if (!PyArg_ParseTuple(args, "O!O!O!O!:run", opy_context_type, &device, opy_context_type, &host,
                          &PyTuple_Type, &numbers, &PyList_Type, &buffers) ||
        (self->busy && !opy_fail(OPREG_BUSY, "the graph is running")) || !opy_enter(&lease, device, NULL))
        return NULL;
    self->busy = true;
    self->run++;
    const bool done = opy_numbers_read(numbers, &self->tables, self->run) && read_buffers(self, buffers) &&
                      run_with(self, &lease, host);
    self->busy = false;
    opy_leave(&lease);
    return done ? opy_none() : NULL;
}

static PyObject *chosen_kernel(const graph *self, opreg_context *ctx) {
    const opy_step *step = self->steps;
    const int32_t outputs = step->schema->output_count, first = step->count - outputs;
    opy_values values;
    values.tensors = self->tensors;
    (void)opy_step_values(step, &(opy_tables){.numbers = self->tables.numbers}, &values);
    opreg_list *list;
    if (!opy_ok(opreg_explain_call(ctx, step->op, values.items, first, values.items + first, outputs, &list)))
        return NULL;
    const opreg_kernel_info *kernel = NULL;
    for (int64_t i = 0; i < opreg_list_count(list) && !(kernel && kernel->chosen); i++)
        kernel = opreg_list_item(list, i);
    PyObject *result = kernel ? Py_BuildValue("ssN", kernel->device, kernel->provider,
                                              PyBool_FromLong(kernel->flags & OPREG_STRIDED))
                              : opy_none();
    opreg_list_destroy(list);
    return result;
}

static PyObject *choose(graph *self, PyObject *args) {
    PyObject *device, *numbers;
    opy_lease lease;
    if (!PyArg_ParseTuple(args, "O!O!:choose", opy_context_type, &device, &PyTuple_Type, &numbers) ||
        ((self->busy || self->step_count != 1) &&
         !opy_fail(OPREG_INVALID_ARGUMENT, "only an idle graph of one step has a kernel to choose")) ||
        !opy_numbers_read(numbers, &self->tables, ++self->run) || !opy_enter(&lease, device, NULL))
        return NULL;
    PyObject *result = chosen_kernel(self, lease.ctx);
    opy_leave(&lease);
    return result;
}

static PyObject *get_preparations(graph *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(self->preparations);
}

bool opy_init_graphs(PyObject *module) {
    static PyMethodDef functions[] = {{"borrow", opy_borrow, METH_VARARGS, NULL},
                                      {"fingerprints", opy_fingerprints, METH_VARARGS, NULL},
                                      {0}};
    static PyMethodDef methods[] = {{"run", OPY_FUNCTION(run), METH_VARARGS, NULL},
                                    {"choose", OPY_FUNCTION(choose), METH_VARARGS, NULL},
                                    {0}};
    static PyGetSetDef attributes[] = {{"preparations", (getter)get_preparations, NULL, NULL, NULL}, {0}};
    static PyType_Slot slots[] = {{Py_tp_new, create},
                                  {Py_tp_dealloc, destroy},
                                  {Py_tp_methods, methods},
                                  {Py_tp_getset, attributes},
                                  {0}};
    static PyType_Spec spec = {"opreg._core.Graph", sizeof(graph), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    static PyTypeObject *type;
    return opy_add_type(module, &spec, &type) && PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddIntConstant(module, "fingerprinted_bytes", OPY_WHOLE_BYTES) == 0;
}
