// Reads the steps of a graph, and turns each into the values of a call. opreg/_core.pyi has their form.
#include "graph.h"

static bool malformed(const char *what) {
    return opy_fail(OPREG_INVALID_ARGUMENT, "a graph's %s is malformed", what);
}

static bool read_index(PyObject *object, int64_t end, int32_t *index) {
    const long value = PyLong_AsLong(object);
    *index = (int32_t)value;
    return !PyErr_Occurred() && ((value >= 0 && value < end) || malformed("index"));
}

static bool read_places(PyObject *tuple, Py_ssize_t most, const opy_tables *tables, opy_places *places) {
    if (!PyTuple_Check(tuple) || PyTuple_Size(tuple) > most)
        return malformed("list of numbers");
    places->count = (int32_t)PyTuple_Size(tuple);
    for (int32_t i = 0; i < places->count; i++)
        if (!read_index(PyTuple_GetItem(tuple, i), tables->number_count, &places->items[i]))
            return false;
    return true;
}

static bool read_window(PyObject *object, const opy_tables *tables, opy_window *window) {
    PyObject *buffer, *dtype, *places;
    return PyArg_Parse(object, "(OOO)", &buffer, &dtype, &places) &&
           read_index(buffer, tables->buffer_count, &window->buffer) && opy_dtype(dtype, &window->dtype) &&
           read_places(places, OPREG_COUNT(window->places.items), tables, &window->places) &&
           (window->places.count % 2 == 1 || malformed("window"));
}

static bool is_integer_list(opreg_kind kind) {
    return kind == OPREG_KIND_INT_ARRAY || kind == OPREG_KIND_INT32_LIST || kind == OPREG_KIND_INT64_LIST;
}

static bool read_argument(PyObject *object, opreg_kind kind, const opy_tables *tables,
                          opy_argument *argument) {
    argument->given = object != Py_None;
    if (!argument->given)
        return true;
    if (PyUnicode_Check(object))
        return (argument->text = opy_text(object, "an attribute")) != NULL;
    if (kind != OPREG_KIND_TENSOR && kind != OPREG_KIND_TENSOR_LIST)
        return read_places(object, OPREG_MAX_RANK, tables, &argument->places) &&
               (is_integer_list(kind) || argument->places.count == 1 || malformed("number"));
    const Py_ssize_t count = PyTuple_Check(object) ? PyTuple_Size(object) : 0;
    if (count < 1 || count > (kind == OPREG_KIND_TENSOR ? 1 : INT32_MAX))
        return malformed("list of windows");
    if (!(argument->windows = PyMem_Calloc((size_t)count, sizeof *argument->windows)))
        return PyErr_NoMemory() != NULL;
    argument->window_count = (int32_t)count;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_window(PyTuple_GetItem(object, i), tables, &argument->windows[i]))
            return false;
    return true;
}

bool opy_step_read(PyObject *description, const opy_tables *tables, opy_step *step) {
    PyObject *name, *arguments;
    int on_host;
    if (!PyTuple_Check(description))
        return malformed("step");
    if (!PyArg_ParseTuple(description, "UpO!", &name, &on_host, &PyTuple_Type, &arguments) ||
        !(step->op = opy_find(name)))
        return false;
    const opreg_schema *schema = step->schema = opreg_op_schema(step->op);
    const int32_t count = schema->input_count + schema->attribute_count + schema->output_count;
    if (PyTuple_Size(arguments) != count)
        return malformed("list of arguments");
    if (!(step->arguments = PyMem_Calloc((size_t)count, sizeof *step->arguments)))
        return PyErr_NoMemory() != NULL;
    step->count = count;
    step->on_host = on_host;
    for (int32_t i = 0; i < count; i++) {
        if (!read_argument(PyTuple_GetItem(arguments, i), schema->params[i]->kind, tables,
                           &step->arguments[i]))
            return false;
        step->window_count += step->arguments[i].window_count;
    }
    return true;
}

void opy_step_free(opy_step *step) {
    opreg_prepared_destroy(step->prepared);
    for (int32_t i = 0; i < step->count; i++)
        PyMem_Free(step->arguments[i].windows);
    PyMem_Free(step->arguments);
}

static bool read_number(PyObject *object, opreg_value *value) {
    opreg_scalar scalar;
    const opy_number kind = opy_read_number(object, &scalar);
    memset(value, 0, sizeof *value); // It is compared bit by bit, which tells 0.0 from -0.0.
    if (kind == OPY_NO_NUMBER)
        return malformed("number");
    if (scalar.dtype == OPREG_FLOAT64 || kind == OPY_COMPLEX) {
        value->tag = kind == OPY_COMPLEX ? OPREG_TAG_COMPLEX : OPREG_TAG_REAL;
        value->as.parts[0] = scalar.real;
        value->as.parts[1] = scalar.imag;
    } else {
        value->tag = kind == OPY_BOOL               ? OPREG_TAG_BOOL
                     : scalar.dtype == OPREG_UINT64 ? OPREG_TAG_UINT
                                                    : OPREG_TAG_INT;
        value->as.integer = scalar.integer;
    }
    return true;
}

static bool is_same_number(const opreg_value *a, const opreg_value *b) {
    uint64_t bits[2][2];
    memcpy(bits[0], &a->as, sizeof bits[0]);
    memcpy(bits[1], &b->as, sizeof bits[1]);
    return a->tag == b->tag && bits[0][0] == bits[1][0] && bits[0][1] == bits[1][1];
}

bool opy_numbers_read(PyObject *numbers, const opy_tables *tables, int64_t run) {
    if (PyTuple_Size(numbers) != tables->number_count)
        return malformed("table of numbers");
    for (int64_t i = 0; i < tables->number_count; i++) {
        opreg_value value;
        if (!read_number(PyTuple_GetItem(numbers, i), &value))
            return false;
        if (!is_same_number(&value, &tables->numbers[i].value))
            tables->numbers[i] = (opy_cell){value, run};
    }
    return true;
}

/// Whether the tensor, which starts `offset` elements in, ends within `room` of them.
static bool fits(const opreg_tensor *tensor, int64_t offset, int64_t room) {
    int64_t last = offset, reach;
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        if (tensor->strides[axis] < 0 || tensor->shape[axis] < 0 ||
            __builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach) ||
            __builtin_add_overflow(last, reach, &last))
            return false;
    return offset >= 0 && last < room;
}

static bool describe(const opy_window *window, const opy_tables *tables, opreg_tensor *tensor) {
    const int32_t rank = window->places.count / 2, *places = window->places.items;
    *tensor = tables->buffers ? tables->buffers[window->buffer].bytes : (opreg_tensor){0};
    const int64_t size = opreg_dtype_size(window->dtype), room = size > 0 ? tensor->shape[0] / size : 0;
    const int64_t offset = tables->numbers[places[0]].value.as.integer;
    bool is_empty = false;
    tensor->dtype = window->dtype;
    tensor->rank = rank;
    for (int32_t axis = 0; axis < rank; axis++) {
        tensor->shape[axis] = tables->numbers[places[1 + axis]].value.as.integer;
        tensor->strides[axis] = tables->numbers[places[1 + rank + axis]].value.as.integer;
        is_empty |= tensor->shape[axis] == 0;
    }
    if (is_empty || !tables->buffers)
        return true;
    if (!fits(tensor, offset, room))
        return false;
    tensor->offset += offset * size;
    return true;
}

bool opy_step_values(const opy_step *step, const opy_tables *tables, opy_values *values) {
    opreg_tensor *tensors = values->tensors;
    for (int32_t index = 0; index < step->count; index++) {
        const opy_argument *argument = &step->arguments[index];
        const opreg_kind kind = step->schema->params[index]->kind;
        for (int32_t i = 0; i < argument->window_count; i++)
            if (!describe(&argument->windows[i], tables, &tensors[i]))
                return false;
        for (int32_t i = 0; i < argument->places.count; i++)
            values->integers[index][i] = tables->numbers[argument->places.items[i]].value.as.integer;
        values->lists[index] = (opreg_tensor_list){tensors, argument->window_count};
        opreg_value *value = &values->items[index];
        if (!argument->given)
            *value = (opreg_value){0};
        else if (argument->text)
            *value = opreg_value_string(argument->text);
        else if (kind == OPREG_KIND_TENSOR)
            *value = opreg_value_tensor(tensors);
        else if (kind == OPREG_KIND_TENSOR_LIST)
            *value = opreg_value_pointer(OPREG_TAG_TENSOR_LIST, &values->lists[index]);
        else if (is_integer_list(kind))
            *value = opreg_value_list(OPREG_TAG_INT_LIST, values->integers[index], argument->places.count);
        else
            *value = tables->numbers[argument->places.items[0]].value;
        tensors += argument->window_count;
    }
    return true;
}
