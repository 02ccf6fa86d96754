// The module opreg._core: its start, the registry's, and what changes the registry.
#include "extension.h"

static opreg_registry *registry;

PyObject *opy_delegate(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *imported = args ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = imported ? PyObject_GetAttrString(imported, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, args) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(imported);
    Py_XDECREF(args);
    return result;
}

bool opy_add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

void *opy_new(PyTypeObject *type, size_t size) {
    PyObject *object = PyObject_Malloc(size);
    if (!object)
        return PyErr_NoMemory();
    memset(object, 0, size);
    return PyObject_Init(object, type);
}

void opy_free(void *object) {
    PyObject *type = (PyObject *)Py_TYPE((PyObject *)object);
    PyObject_Free(object);
    Py_DECREF(type);
}

const char *opy_text(PyObject *object, const char *what) {
    if (!PyUnicode_Check(object)) {
        opy_fail(OPREG_WRONG_TYPE, "%s must be a str, not %R", what, Py_TYPE(object));
        return NULL;
    }
    Py_ssize_t length;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    if (!text || strlen(text) == (size_t)length)
        return text;
    opy_fail(OPREG_INVALID_ARGUMENT, "%s holds a NUL character", what);
    return NULL;
}

/// A plugin that fails leaves its reason in the registry, and stops nothing.
static bool start_registry(PyObject *paths) {
    opreg_registry *started;
    if (!opy_ok(opreg_registry_global(NULL, &started)))
        return false;
    for (Py_ssize_t i = 0; i < PyList_Size(paths); i++) {
        const char *path = PyBytes_AsString(PyList_GetItem(paths, i));
        if (!path)
            return false;
        const opreg_status recorded = opreg_plugin_load(started, path);
        (void)recorded;
    }
    registry = started;
    return true;
}

opreg_registry *opy_registry(void) {
    if (registry)
        return registry;
    // Other threads may run during the search, but none sees the registry before it has every plugin.
    PyObject *paths = opy_delegate("opreg._entry_points", "plugin_files", "()");
    const bool started = paths && (registry || start_registry(paths));
    Py_XDECREF(paths);
    return started ? registry : NULL;
}

static PyObject *load_plugin(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    PyObject *path;
    int replaces = 0;
    if (!opy_registry() ||
        !PyArg_ParseTupleAndKeywords(args, keywords, "O&|$p:load_plugin", (char *[]){"path", "replace", NULL},
                                     PyUnicode_FSConverter, &path, &replaces))
        return NULL;
    const bool done =
        opy_ok((replaces ? opreg_plugin_replace : opreg_plugin_load)(registry, PyBytes_AsString(path)));
    Py_DECREF(path);
    return done ? opy_none() : NULL;
}

static PyObject *enable_plugin(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    const char *name;
    int enabled = 1;
    return PyArg_ParseTupleAndKeywords(args, keywords, "s|p:enable_plugin",
                                       (char *[]){"name", "enabled", NULL}, &name, &enabled) &&
                   opy_registry() && opy_ok(opreg_plugin_enable(registry, name, enabled))
               ? opy_none()
               : NULL;
}

static PyObject *prefer(PyObject *Py_UNUSED(module), PyObject *args, PyObject *keywords) {
    const char *pattern, *provider, *device = NULL;
    PyObject *given = Py_None;
    opreg_dtype dtype = OPREG_NO_DTYPE;
    return PyArg_ParseTupleAndKeywords(args, keywords, "ss|$zO:prefer",
                                       (char *[]){"pattern", "provider", "device", "dtype", NULL}, &pattern,
                                       &provider, &device, &given) &&
                   (given == Py_None || opy_dtype(given, &dtype)) && opy_registry() &&
                   opy_ok(opreg_prefer(registry, pattern, device, dtype, provider))
               ? opy_none()
               : NULL;
}

static PyMethodDef functions[] = {
    {"load_plugin", OPY_FUNCTION(load_plugin), METH_VARARGS | METH_KEYWORDS,
     "load_plugin(path, *, replace=False)\n--\n\n"
     "Loads the plugin in a file. With `replace`, a loaded plugin of the same name gives way."},
    {"enable_plugin", OPY_FUNCTION(enable_plugin), METH_VARARGS | METH_KEYWORDS,
     "enable_plugin(name, enabled=True)\n--\n\n"
     "Withdraws a plugin or a provider of Python kernels, or brings it back."},
    {"prefer", OPY_FUNCTION(prefer), METH_VARARGS | METH_KEYWORDS,
     "prefer(pattern, provider, *, device=None, dtype=None)\n--\n\n"
     "Puts a provider first for the operations that match a glob."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "opreg._core", .m_size = -1,
                                 .m_doc = "The part of the package opreg that is written in C.",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static bool (*const parts[])(PyObject *) = {
        opy_init_calls,   opy_init_contexts, opy_init_exchange, opy_init_graphs, opy_init_kernels,
        opy_init_listing, opy_init_prepared, opy_init_running,  opy_init_sparse, opy_init_tensors,
    };
    PyObject *module = PyModule_Create(&definition);
    bool made = module && PyModule_AddStringConstant(module, "version", opreg_version()) == 0;
    for (int64_t i = 0; made && i < OPREG_COUNT(parts); i++)
        made = parts[i](module);
    if (!made)
        Py_CLEAR(module);
    return module;
}
