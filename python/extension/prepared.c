// opreg.Prepared: a call that is checked, resolved and planned once.
#include "extension.h"

PyTypeObject *opy_prepared_type;

static void destroy(opy_prepared *self) {
    opreg_prepared_destroy(self->prepared);
    Py_XDECREF(self->device);
    Py_XDECREF(self->home);
    opy_free(self);
}

typedef struct preparation {
    const opy_call *call;
    opreg_prepared **prepared;
} preparation;

static opreg_status prepare_work(opreg_context *ctx, void *argument) {
    const preparation *p = argument;
    const opy_call *call = p->call;
    return opreg_prepare(ctx, call->op, call->values, call->first_output, call->values + call->first_output,
                         call->schema->output_count, p->prepared);
}

static PyObject *prepare_bound(const opy_call *call) {
    opy_prepared *self = opy_new(opy_prepared_type, sizeof *self);
    if (!self)
        return NULL;
    self->op = call->op;
    self->device = Py_XNewRef(call->device);
    self->home = Py_XNewRef(call->lease.home);
    self->quick = opy_call_is_quick(call);
    for (int32_t i = 0; i < call->schema->input_count; i++)
        if (call->values[i].tag == OPREG_TAG_TENSOR)
            self->dtypes[i] = ((const opreg_tensor *)call->values[i].as.pointer)->dtype;
    if (!opy_run(&call->lease, self->quick ? OPY_QUICK : OPY_REPEATABLE, prepare_work,
                 &(preparation){call, &self->prepared})) {
        opy_reword_missing(call);
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static PyObject *prepare(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                         PyObject *names) {
    opy_call call;
    call.outlives = true;
    PyObject *prepared = opy_call_bind_named(&call, args, count, names) ? prepare_bound(&call) : NULL;
    opy_call_end(&call);
    return prepared;
}

static bool claim(opy_prepared *self) {
    if (self->busy)
        return opy_fail(OPREG_BUSY, "the prepared call is in use; give each thread its own");
    return self->busy = true;
}

static opreg_status run_work(opreg_context *ctx, void *prepared) {
    return opreg_prepared_run(ctx, prepared);
}

static PyObject *run(opy_prepared *self, PyObject *Py_UNUSED(unused)) {
    if (!claim(self))
        return NULL;
    opy_lease lease;
    bool done = opy_enter(&lease, self->device, NULL);
    if (done) {
        done = opy_run(&lease, self->quick ? OPY_QUICK : OPY_ONCE, run_work, self->prepared);
        opy_leave(&lease);
    }
    self->busy = false;
    return done ? opy_none() : NULL;
}

static bool bind_one(opy_prepared *self, PyObject *keyword, PyObject *object) {
    const opreg_schema *schema = opreg_op_schema(self->op);
    const char *name = opy_text(keyword, "a keyword");
    if (!name)
        return false;
    const int32_t index =
        opy_find_param(schema, name, schema->input_count + schema->attribute_count + schema->output_count);
    if (index < 0)
        return opy_fail(OPREG_WRONG_TYPE, "%s has no input or output '%s'", schema->signature->op, name);
    opy_call call;
    const bool bound = opy_call_bind_one(&call, self->op, self->device, index, object, self->dtypes[index]) &&
                       opy_ok(opreg_prepared_bind(self->prepared, index, &call.values[index]));
    opy_call_end(&call);
    return bound;
}

static PyObject *bind_method(opy_prepared *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    if (count > 0)
        return PyErr_Format(PyExc_TypeError, "bind takes keywords alone: the names of inputs and outputs");
    if (!claim(self))
        return NULL;
    bool bound = true;
    for (Py_ssize_t i = 0; bound && names && i < PyTuple_Size(names); i++)
        bound = bind_one(self, PyTuple_GetItem(names, i), args[i]);
    self->busy = false;
    return bound ? opy_none() : NULL;
}

static PyObject *get_outputs(opy_prepared *self, void *Py_UNUSED(closure)) {
    if (!claim(self))
        return NULL;
    const int32_t count = opreg_op_schema(self->op)->output_count;
    PyObject *outputs = PyTuple_New(count);
    for (int32_t i = 0; outputs && i < count; i++) {
        opreg_value value;
        PyObject *output = opy_ok(opreg_prepared_output(self->prepared, i, &value))
                               ? opy_result_share(&value, self->home)
                               : NULL;
        if (!output || PyTuple_SetItem(outputs, i, output) < 0)
            Py_CLEAR(outputs);
    }
    self->busy = false;
    return outputs;
}

static PyObject *get_provider(opy_prepared *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(opreg_prepared_provider(self->prepared));
}

static PyObject *describe(opy_prepared *self) {
    return PyUnicode_FromFormat("<opreg.Prepared %s on %V by %s>", opreg_op_schema(self->op)->signature->op,
                                self->home, "cpu", opreg_prepared_provider(self->prepared));
}

bool opy_init_prepared(PyObject *module) {
    static PyMethodDef functions[] = {
        {"prepare", OPY_FUNCTION(prepare), METH_FASTCALL | METH_KEYWORDS,
         "prepare(name, /, *inputs, device=None, provider=None, out=None, **attributes)\n--\n\n"
         "Checks, resolves and plans a call, to run many times. Its kernel may pack the constant inputs."},
        {0},
    };
    static PyMethodDef methods[] = {
        {"run", OPY_FUNCTION(run), METH_NOARGS,
         "run($self)\n--\n\nRuns the call on what its tensors hold now."},
        {"bind", OPY_FUNCTION(bind_method), METH_FASTCALL | METH_KEYWORDS,
         "bind($self, /, **tensors)\n--\n\n"
         "Points inputs or outputs, by name, to other memory with the same dtype, shape and strides."},
        {0},
    };
    static PyGetSetDef attributes[] = {
        {"outputs", (getter)get_outputs, NULL,
         "A tuple of views of the outputs, which each run writes again.", NULL},
        {"provider", (getter)get_provider, NULL, "Whose kernel the call keeps.", NULL},
        {0},
    };
    static PyType_Slot slots[] = {
        {Py_tp_doc, "What opreg.prepare gives. It keeps its tensors alive, and serves one thread at a time."},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
        {0},
    };
    static PyType_Spec spec = {"opreg.Prepared", sizeof(opy_prepared), 0, OPY_SEALED, slots};
    return opy_add_type(module, &spec, &opy_prepared_type) && PyModule_AddFunctions(module, functions) == 0;
}
