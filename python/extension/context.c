// opreg.Context, and the default contexts, which a call borrows from while it runs.
#include "extension.h"

PyTypeObject *opy_context_type;
opy_context *opy_contexts;

static opreg_status open_device(opreg_context *ctx, void *name) {
    return opreg_context_set_device(ctx, name);
}

/// Opening a driver may take long.
static bool move_to(opy_context *self, const char *name) {
    if (!opy_run(&(opy_lease){.context = self, .ctx = self->ctx}, OPY_REPEATABLE, open_device, (void *)name))
        return false;
    self->device = self->ctx->device;
    if (self->device == OPREG_HOST)
        return true;
    const char *number = strchr(name, ':');
    self->name = PyUnicode_FromFormat("%s%s", self->ctx->backend, number ? number : ":0");
    return self->name != NULL;
}

/// `name` is NULL for the CPU.
static opy_context *make_context(const char *name) {
    opreg_registry *registry = opy_registry();
    opy_context *self = registry ? opy_new(opy_context_type, sizeof *self) : NULL;
    if (!self)
        return NULL;
    if (!opy_ok(opreg_context_create(registry, &self->ctx))) {
        opy_free(self);
        return NULL;
    }
    opy_context **link = &opy_contexts;
    while (*link)
        link = &(*link)->next;
    *link = self;
    if (name && !move_to(self, name))
        Py_CLEAR(self);
    return self;
}

static void destroy(PyObject *object) {
    opy_context *self = (opy_context *)object, **link = &opy_contexts;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    opreg_context_destroy(self->ctx);
    Py_XDECREF(self->name);
    Py_XDECREF(self->provider);
    opy_free(self);
}

/// Default contexts are made as threads need them, and last as long as the process.
static opy_context *free_default(opreg_device device, const char *name) {
    for (opy_context *each = opy_contexts; each; each = each->next)
        if (each->is_default && each->device == device && !each->busy)
            // Its plugin may have been disabled or replaced since.
            return device == OPREG_HOST || opy_ok(opreg_context_set_device(each->ctx, name)) ? each : NULL;
    opy_context *made = make_context(name);
    if (made)
        made->is_default = true;
    return made;
}

static opy_context *choose(PyObject *device, opy_context *of_kernel) {
    if (device && Py_TYPE(device) == opy_context_type)
        return (opy_context *)device;
    opreg_device id = OPREG_HOST;
    const char *name = device ? opy_text(device, "a device that is no Context") : NULL;
    if (device && !(name && opy_registry() && opy_ok(opreg_device_find(opy_registry(), name, &id))))
        return NULL;
    return of_kernel && id == OPREG_HOST ? of_kernel : free_default(id, name);
}

static bool pin(opy_context *self, PyObject *provider) {
    const char *name = provider ? opy_text(provider, "provider") : NULL;
    return (name || !provider) && opy_ok(opreg_context_pin(self->ctx, name));
}

bool opy_enter(opy_lease *lease, PyObject *device, PyObject *provider) {
    // The registry pins no call that a kernel makes on its own context.
    const opy_frame *frame = opy_current_frame();
    opy_context *of_kernel = frame && frame->in_host_kernel && !provider ? frame->context : NULL;
    opy_context *context = choose(device, of_kernel);
    if (!context)
        return false;
    const bool nested = context == of_kernel;
    if (context->busy && !nested) {
        opy_fail(OPREG_BUSY, "the context is in use; give each thread its own");
        return false;
    }
    if (provider && !pin(context, provider))
        return false;
    Py_INCREF((PyObject *)context);
    context->busy = true;
    *lease = (opy_lease){context, context->ctx, nested ? NULL : context->name, nested, provider != NULL};
    return true;
}

void opy_leave(opy_lease *lease) {
    opy_context *context = lease->context;
    if (lease->pinned) { // This fails only if its own provider is gone.
        const char *own = context->provider ? PyUnicode_AsUTF8AndSize(context->provider, NULL) : NULL;
        if (opreg_context_pin(context->ctx, own) != OPREG_OK &&
            opreg_context_pin(context->ctx, NULL) == OPREG_OK)
            Py_CLEAR(context->provider);
    }
    context->busy = lease->nested;
    Py_DECREF((PyObject *)context);
}

void opy_settle_failure(PyObject *home) {
    if (!home || PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        return;
    for (opy_context *each = opy_contexts; each; each = each->next) {
        if (each->is_default && !each->busy && each->name && PyUnicode_Compare(each->name, home) == 0) {
            const opreg_status raised = opreg_context_wait(each->ctx);
            (void)raised;
        }
    }
}

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    const char *name = NULL;
    int threads = 0;
    PyObject *fallback = Py_None, *provider = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|z$iOO:Context",
                                     (char *[]){"device", "threads", "fallback", "provider", NULL}, &name,
                                     &threads, &fallback, &provider))
        return NULL;
    const int falls_back = PyObject_IsTrue(fallback);
    opy_context *self = falls_back < 0 ? NULL : make_context(name);
    if (!self || !opy_ok(opreg_context_set_threads(self->ctx, threads)) || !pin(self, opy_given(provider))) {
        Py_XDECREF((PyObject *)self);
        return NULL;
    }
    if (fallback != Py_None)
        opreg_context_set_fallback(self->ctx, falls_back);
    self->provider = Py_XNewRef(opy_given(provider));
    return (PyObject *)self;
}

static PyObject *run_on(PyObject *self, opreg_status (*work)(opreg_context *ctx, void *argument)) {
    opy_lease lease;
    if (!opy_enter(&lease, self, NULL))
        return NULL;
    const bool done = opy_run(&lease, OPY_REPEATABLE, work, NULL);
    opy_leave(&lease);
    return done ? opy_none() : NULL;
}

static opreg_status wait_work(opreg_context *ctx, void *Py_UNUSED(argument)) {
    return opreg_context_wait(ctx);
}

static opreg_status trim_work(opreg_context *ctx, void *Py_UNUSED(argument)) {
    opreg_context_trim(ctx);
    return OPREG_OK;
}

static PyObject *wait_method(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return run_on(self, wait_work);
}

static PyObject *trim_method(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return run_on(self, trim_work);
}

static PyObject *get_device(opy_context *self, void *Py_UNUSED(closure)) {
    return self->name ? Py_NewRef(self->name) : PyUnicode_FromString("cpu");
}

static PyObject *get_threads(opy_context *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(self->ctx->threads);
}

static int set_threads(opy_context *self, PyObject *value, void *Py_UNUSED(closure)) {
    int threads;
    opy_lease lease;
    if (!PyArg_Parse(value ? value : Py_None, "i", &threads) || !opy_enter(&lease, (PyObject *)self, NULL))
        return -1;
    const bool done = opy_ok(opreg_context_set_threads(self->ctx, threads));
    opy_leave(&lease);
    return done ? 0 : -1;
}

static PyObject *get_cancelled(opy_context *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->cancelled);
}

static int set_cancelled(opy_context *self, PyObject *value, void *Py_UNUSED(closure)) {
    const int cancelled = value ? PyObject_IsTrue(value) : 0;
    if (cancelled < 0)
        return -1;
    self->cancelled = cancelled;
    opreg_context_set_cancelled(self->ctx, cancelled);
    return 0;
}

static PyObject *get_counts(opy_context *self, void *Py_UNUSED(closure)) {
    const opreg_counts *c = opreg_context_counts(self->ctx);
    const int64_t counts[] = {c->uploads,     c->uploaded_bytes, c->downloads, c->downloaded_bytes,
                              c->allocations, c->evictions,      c->fallbacks, c->peer_copies};
    return opy_delegate("opreg._defaults", "Counts", "N", opy_sizes_tuple(counts, OPREG_COUNT(counts)));
}

static PyObject *describe(opy_context *self) {
    return PyUnicode_FromFormat("opreg.Context('%V', threads=%d)", self->name, "cpu", self->ctx->threads);
}

static PyObject *default_contexts(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    PyObject *list = PyList_New(0);
    for (opy_context *each = opy_contexts; list && each; each = each->next)
        if (each->is_default && PyList_Append(list, (PyObject *)each) < 0)
            Py_CLEAR(list);
    return list;
}

static PyMethodDef methods[] = {
    {"wait", wait_method, METH_NOARGS,
     "wait($self)\n--\n\nReturns when the queued work has ended, and raises if any of it failed."},
    {"trim", trim_method, METH_NOARGS, "trim($self)\n--\n\nFrees scratch memory, and the device's cache."},
    {0},
};

static PyGetSetDef attributes[] = {
    {"device", (getter)get_device, NULL, "The name of its device.", NULL},
    {"threads", (getter)get_threads, (setter)set_threads, "How many threads a kernel may use.", NULL},
    {"cancelled", (getter)get_cancelled, (setter)set_cancelled,
     "While true, calls raise CancelledError. Any thread may set it.", NULL},
    {"counts", (getter)get_counts, NULL, "The transfers, allocations and fallbacks so far.", NULL},
    {0},
};

bool opy_init_contexts(PyObject *module) {
    static PyMethodDef functions[] = {{"default_contexts", default_contexts, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_doc, "Context(device='cpu', *, threads=0, fallback=None, provider=None)\n--\n\n"
                    "A device with a stream and settings of its own. Give it as a call's `device`.\n\n"
                    "It serves one thread at a time. 0 and None leave a choice to opreg's settings."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_repr, describe},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
        {0},
    };
    static PyType_Spec spec = {"opreg.Context", sizeof(opy_context), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    return opy_add_type(module, &spec, &opy_context_type) && PyModule_AddFunctions(module, functions) == 0;
}
