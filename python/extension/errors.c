// Raises statuses as the exceptions of opreg._errors.
#include "extension.h"

bool opy_fail(opreg_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *message = PyUnicode_FromFormatV(format, values);
    va_end(values);
    PyObject *error = message ? opy_delegate("opreg._errors", "from_status", "(iN)", status, message) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return false;
}

bool opy_blame(const opreg_schema *schema, int32_t index) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    Py_XDECREF(opy_delegate("opreg._errors", "blame", "(Oss)", error, schema->signature->op,
                            schema->params[index]->name));
    PyErr_Restore(type, error, traceback);
    return false;
}
