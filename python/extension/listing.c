// The registry's lists as tuples, whose fields opreg._inspect names.
#include "extension.h"

/// Paths, and the messages that quote them, may be any bytes.
static PyObject *text(const char *bytes) {
    return bytes ? PyUnicode_DecodeFSDefault(bytes) : opy_none();
}

static bool append(PyObject *list, PyObject *item) {
    const bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

static PyObject *as_tuple(PyObject *list, bool whole) {
    PyObject *tuple = whole ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

static PyObject *rows_of(opreg_list *list, PyObject *(*row)(const void *item)) {
    PyObject *rows = PyList_New(0);
    bool whole = rows != NULL;
    for (int64_t i = 0; whole && i < opreg_list_count(list); i++)
        whole = append(rows, row(opreg_list_item(list, i)));
    opreg_list_destroy(list);
    return as_tuple(rows, whole);
}

static PyObject *dtype_names(opreg_dtypes set) {
    PyObject *names = PyList_New(0);
    bool whole = names != NULL;
    for (opreg_dtype dtype = 1; whole && dtype < OPREG_DTYPE_END; dtype++)
        whole = !opreg_dtype_in(dtype, set) || append(names, text(opreg_dtype_name(dtype)));
    return as_tuple(names, whole);
}

static PyObject *kernel_row(const void *item) {
    const opreg_kernel_info *k = item;
    return Py_BuildValue("sssssiNNiNN", k->op, k->device, opreg_dtype_name(k->dtype), k->format, k->provider,
                         k->priority, PyBool_FromLong(k->available), text(k->file), k->line,
                         PyBool_FromLong(k->chosen), text(k->reason));
}

PyObject *opy_kernel_rows(opreg_list *list) {
    return rows_of(list, kernel_row);
}

static PyObject *plugin_row(const void *item) {
    const opreg_plugin_info *p = item;
    return Py_BuildValue("NNsNll", text(p->name), text(p->path), p->status, text(p->reason),
                         p->operation_count, p->kernel_count);
}

static PyObject *device_row(const void *item) {
    const opreg_device_info *d = item;
    const opreg_device_properties *p = d->properties;
    const opreg_dtypes dtypes = p ? p->dtypes : d->reason ? 0 : OPREG_DTYPES_ALL;
    return Py_BuildValue("ssNNNN", d->name, d->status, text(d->reason), text(p ? p->description : NULL),
                         dtype_names(dtypes), p ? PyLong_FromLongLong(p->memory_bytes) : opy_none());
}

static PyObject *param_row(const opreg_schema *schema, const opreg_param *p) {
    PyObject *choices = PyList_New(0);
    bool whole = choices != NULL;
    for (const char *const *choice = p->choices; whole && choice && *choice; choice++)
        whole = append(choices, text(*choice));
    const opreg_dtypes dtypes = p->kind == OPREG_KIND_DTYPE ? (p->dtypes ? p->dtypes : OPREG_DTYPES_ALL)
                                : p->variable >= 0          ? schema->variables[p->variable]->dtypes
                                                            : OPREG_DTYPE_BIT(p->dtype);
    const bool may_be_left = p->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED);
    return Py_BuildValue("ssiNNNN", p->name, p->type, p->kind, PyBool_FromLong(!may_be_left),
                         p->flags & OPREG_PARAM_DEFAULT ? opy_attribute_default(&p->default_value)
                                                        : opy_none(),
                         as_tuple(choices, whole), dtype_names(dtypes));
}

static PyObject *schema_row(const void *item) {
    const opreg_schema *s = item;
    PyObject *params = PyList_New(0);
    bool whole = params != NULL;
    for (int32_t i = 0; whole && i < s->input_count + s->attribute_count + s->output_count; i++)
        whole = append(params, param_row(s, s->params[i]));
    return Py_BuildValue("sNNNNiiii", s->signature->op, text(s->doc ? s->doc : ""), text(s->text),
                         text(s->family), as_tuple(params, whole), s->input_count, s->attribute_count,
                         s->dtype_param, s->format_param);
}

static PyObject *listed(const opreg_registry *registry,
                        opreg_status (*make)(const opreg_registry *, opreg_list **),
                        PyObject *(*row)(const void *item)) {
    if (!registry)
        return NULL;
    opreg_list *list;
    PyThreadState *state = PyEval_SaveThread(); // It may open drivers.
    const opreg_status status = make(registry, &list);
    PyEval_RestoreThread(state);
    return opy_ok(status) ? rows_of(list, row) : NULL;
}

static PyObject *list_operations(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return listed(opy_registry(), opreg_list_operations, schema_row);
}

static PyObject *list_kernels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return listed(opy_registry(), opreg_list_kernels, kernel_row);
}

static PyObject *list_plugins(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return listed(opy_registry(), opreg_list_plugins, plugin_row);
}

static PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return listed(opy_registry(), opreg_list_devices, device_row);
}

static PyObject *find_operation(PyObject *Py_UNUSED(module), PyObject *name) {
    const opreg_op *op = opy_find(name);
    return op ? schema_row(opreg_op_schema(op)) : NULL;
}

/// The operations of one plugin, whatever the environment and the settings say.
static PyObject *declared_in(PyObject *Py_UNUSED(module), PyObject *bytes) {
    const char *paths[] = {PyBytes_AsString(bytes), NULL};
    const opreg_options options = {sizeof options, OPREG_NO_INSTALLED_PLUGINS, .plugin_paths = paths};
    opreg_registry *registry;
    if (!paths[0] || !opy_ok(opreg_registry_create(&options, &registry)))
        return NULL;
    PyObject *rows = listed(registry, opreg_list_operations, schema_row);
    opreg_registry_destroy(registry);
    return rows;
}

static PyObject *device_id(PyObject *Py_UNUSED(module), PyObject *name) {
    const char *given = opy_text(name, "a device");
    opreg_device id;
    return given && opy_registry() && opy_ok(opreg_device_find(opy_registry(), given, &id))
               ? PyLong_FromLong(id)
               : NULL;
}

static PyObject *explain(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *name, *dtype_name, *device, *provider;
    const char *format;
    opreg_dtype dtype;
    opy_lease lease;
    const opreg_op *op = PyArg_ParseTuple(args, "OOzOO", &name, &dtype_name, &format, &device, &provider)
                             ? opy_find(name)
                             : NULL;
    if (!op || !opy_dtype(dtype_name, &dtype) || !opy_enter(&lease, opy_given(device), opy_given(provider)))
        return NULL;
    opreg_list *list;
    PyObject *rows =
        opy_ok(opreg_explain(lease.ctx, op, dtype, format, &list)) ? opy_kernel_rows(list) : NULL;
    opy_leave(&lease);
    return rows;
}

bool opy_init_listing(PyObject *module) {
    static PyMethodDef functions[] = {
        {"list_operations", list_operations, METH_NOARGS, NULL},
        {"list_kernels", list_kernels, METH_NOARGS, NULL},
        {"list_plugins", list_plugins, METH_NOARGS, NULL},
        {"list_devices", list_devices, METH_NOARGS, NULL},
        {"find_operation", find_operation, METH_O, NULL},
        {"declared_in", declared_in, METH_O, NULL},
        {"device_id", device_id, METH_O, NULL},
        {"explain", explain, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
