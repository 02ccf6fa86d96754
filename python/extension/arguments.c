// Matches Python's arguments to an operation's parameters, and converts them to tagged values.
//
// Arrays are imported first, since they settle the device and the dtypes that numbers and lists then take.
#include "extension.h"

PyObject *opy_call_keep(opy_call *call, PyObject *object) {
    if (object && !call->kept)
        call->kept = PyList_New(0);
    const bool kept = object && call->kept && PyList_Append(call->kept, object) == 0;
    Py_XDECREF(object);
    return kept ? object : NULL;
}

void *opy_call_room(opy_call *call, size_t bytes) {
    // Python shares the bytes objects of one byte or none.
    PyObject *room = opy_call_keep(call, PyBytes_FromStringAndSize(NULL, (Py_ssize_t)bytes + 2));
    return room ? memset(PyBytes_AsString(room), 0, bytes) : NULL;
}

void opy_call_end(opy_call *call) {
    if (call->entered)
        opy_leave(&call->lease);
    Py_XDECREF(call->kept);
}

int32_t opy_find_param(const opreg_schema *schema, const char *name, int32_t end) {
    int32_t found = -1;
    for (int32_t i = 0; i < end; i++) {
        const char *own = schema->params[i]->name;
        const size_t length = *own == *name ? strlen(own) : 0;
        if (!length || strncmp(own, name, length) != 0)
            continue;
        if (!name[length])
            return i;
        if (name[length] == '_' && !name[length + 1])
            found = i;
    }
    return found;
}

static bool takes_list(const opreg_param *param) {
    return param->kind == OPREG_KIND_TENSOR_LIST || param->kind == OPREG_KIND_SPARSE_LIST;
}

static bool is_sequence(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object);
}

/// Has the registry word the error of `count` positional arguments and the keyword `name`, or NULL.
static bool refuse_names(opy_call *call, Py_ssize_t count, const char *name, int repeats) {
    opreg_value *values = opy_call_room(call, (size_t)(count + repeats) * sizeof *values);
    if (!values || !opy_enter(&call->lease, NULL, NULL))
        return false;
    call->entered = true;
    for (int i = 0; i < repeats; i++)
        values[count + i].name = name;
    const opreg_status status =
        opreg_op_infer(call->lease.ctx, call->op, values, (int32_t)count + repeats, NULL, 0);
    (void)status;
    return opy_fail(OPREG_WRONG_TYPE, "%s", opreg_last_error());
}

/// A last input that is a list takes all the positional arguments that remain.
static bool match_positions(opy_call *call, PyObject *const *args, Py_ssize_t count) {
    const int32_t last = call->schema->input_count - 1;
    if (last >= 0 && count > last + 1 && takes_list(call->schema->params[last])) {
        PyObject *rest = opy_call_keep(call, PyTuple_New(count - last));
        if (!rest)
            return false;
        for (Py_ssize_t i = last; i < count; i++)
            PyTuple_SetItem(rest, i - last, Py_NewRef(args[i]));
        call->objects[last] = rest;
        count = last;
    }
    if (count > call->first_output)
        return refuse_names(call, count, NULL, 0);
    for (Py_ssize_t i = 0; i < count; i++)
        call->objects[i] = args[i];
    return true;
}

static bool match_keyword(opy_call *call, PyObject *keyword, PyObject *object) {
    const char *name = opy_text(keyword, "a keyword");
    if (!name)
        return false;
    PyObject **own = strcmp(name, "out") == 0        ? &call->out
                     : strcmp(name, "device") == 0   ? &call->device
                     : strcmp(name, "provider") == 0 ? &call->provider
                                                     : NULL;
    if (own) {
        *own = opy_given(object);
        return true;
    }
    const int32_t index = opy_find_param(call->schema, name, call->first_output);
    if (index < 0)
        return refuse_names(call, 0, name, 1);
    if (call->objects[index])
        return refuse_names(call, 0, call->schema->params[index]->name, 2);
    call->objects[index] = object;
    return true;
}

static bool match_outputs(opy_call *call) {
    const int32_t count = call->schema->output_count;
    const bool is_bare =
        !PyTuple_Check(call->out) || (count == 1 && takes_list(call->schema->params[call->first_output]));
    if ((is_bare ? 1 : PyTuple_Size(call->out)) != count)
        return opy_fail(OPREG_WRONG_TYPE,
                        "%s: out must be a tuple of its %d outputs, with None for any to allocate",
                        call->schema->signature->op, count);
    for (int32_t i = 0; i < count; i++)
        call->objects[call->first_output + i] = is_bare ? call->out : PyTuple_GetItem(call->out, i);
    return true;
}

static void note_variable(opy_call *call, int32_t variable, opreg_dtype dtype) {
    if (variable >= 0 && !call->dtypes[variable])
        call->dtypes[variable] = dtype;
}

static void note_array(opy_call *call, const opreg_param *param, PyObject *array) {
    const bool is_dense = Py_TYPE(array) == opy_tensor_type;
    const opreg_tensor *parts = is_dense ? opy_tensor_of(array) : ((opy_sparse *)array)->sparse.parts;
    if (!(param->flags & (OPREG_PARAM_WIDEN | OPREG_PARAM_REAL)) && param->dtype_attribute < 0)
        note_variable(call, param->variable, parts[0].dtype);
    if (!is_dense)
        note_variable(call, param->index_variable, parts[1].dtype);
    if (!call->device)
        call->device = is_dense ? ((opy_tensor *)array)->home : ((opy_sparse *)array)->home;
}

/// Lends a Tensor, a Sparse, or the bytes of opy_literal_read.
static PyObject *import_item(opy_call *call, int32_t index, PyObject *object) {
    const opreg_param *param = call->schema->params[index];
    const bool is_output = index >= call->first_output;
    if (Py_TYPE(object) != opy_tensor_type) {
        if (!is_output && opy_is_literal(object)) {
            opy_number fixed = OPY_NO_NUMBER;
            return opy_call_keep(
                call,
                opy_literal_read(object, param->variable < 0 ? &fixed : &call->numbers[param->variable]));
        }
        if (!(object = opy_call_keep(call, opy_import(object, is_output))))
            return NULL;
    }
    note_array(call, param, object);
    return object;
}

static PyObject *import_list(opy_call *call, int32_t index, PyObject *object) {
    PyObject *items =
        opy_call_keep(call, is_sequence(object) ? PySequence_List(object) : Py_BuildValue("[O]", object));
    for (Py_ssize_t i = 0; items && i < PyList_Size(items); i++) {
        PyObject *item = import_item(call, index, PyList_GetItem(items, i));
        if (!item || PyList_SetItem(items, i, Py_NewRef(item)) < 0)
            return NULL;
    }
    return items;
}

/// A str stays: it names a sparse output's format, and elsewhere the registry says what is wanted.
static bool import_tensors(opy_call *call, int32_t index) {
    PyObject **object = &call->objects[index];
    if (Py_TYPE(*object) != opy_tensor_type && PyUnicode_Check(*object))
        return true;
    *object = takes_list(call->schema->params[index]) ? import_list(call, index, *object)
                                                      : import_item(call, index, *object);
    return *object != NULL;
}

static opreg_dtype dtype_for_literal(const opy_call *call, const opreg_param *param) {
    if (param->variable < 0)
        return param->dtype;
    opreg_dtype dtype = call->dtypes[param->variable];
    if (!dtype) {
        const opreg_device_properties *device =
            call->lease.home ? opreg_context_properties(call->lease.ctx) : NULL;
        dtype = opy_literal_dtype(call->numbers[param->variable],
                                  call->schema->variables[param->variable]->dtypes,
                                  device ? device->dtypes : OPREG_DTYPES_ALL);
    }
    if (param->flags & OPREG_PARAM_WIDEN)
        return opreg_dtype_widen(dtype);
    return param->flags & OPREG_PARAM_REAL ? opreg_dtype_real(dtype) : dtype;
}

/// The call gets its own descriptor, since the object's flags may change while it runs.
static bool sparse_value(opy_call *call, int32_t index, opy_sparse *object, opreg_value *value) {
    if (index >= call->first_output)
        opy_sparse_distrust(&object->sparse);
    const opreg_sparse *sparse = opy_sparse_for(object, call->lease.ctx);
    opreg_sparse *copy = sparse ? opy_call_room(call, sizeof *copy) : NULL;
    if (!copy)
        return false;
    *copy = *sparse;
    if (call->outlives)
        opy_sparse_distrust(copy);
    *value = opreg_value_sparse(copy);
    return true;
}

/// Where the numbers do not fit an array's dtype that is not even declared, the array is at fault.
static PyObject *pack_literal(opy_call *call, const opreg_param *param, PyObject *read) {
    PyObject *packed = opy_call_keep(call, opy_literal_pack(read, dtype_for_literal(call, param)));
    const opreg_dtype given = param->variable < 0 ? OPREG_NO_DTYPE : call->dtypes[param->variable];
    if (!packed && given && PyErr_ExceptionMatches(PyExc_TypeError) &&
        !opreg_dtype_in(given, call->schema->variables[param->variable]->dtypes)) {
        PyErr_Clear();
        opy_fail(OPREG_WRONG_TYPE,
                 "it takes another input's dtype, %s, which the operation is not declared for; "
                 "convert that input with opreg.asarray(x, dtype)",
                 opreg_dtype_name(given));
    }
    return packed;
}

static bool item_value(opy_call *call, int32_t index, PyObject *item, opreg_value *value) {
    if (Py_TYPE(item) == opy_sparse_type)
        return sparse_value(call, index, (opy_sparse *)item, value);
    if (Py_TYPE(item) != opy_tensor_type)
        item = pack_literal(call, call->schema->params[index], item);
    *value = opreg_value_tensor(item ? opy_tensor_for((opy_tensor *)item, call->lease.ctx) : NULL);
    return value->as.pointer != NULL;
}

static bool list_value(opy_call *call, int32_t index, PyObject *items, opreg_value *value) {
    const bool is_dense = call->schema->params[index]->kind == OPREG_KIND_TENSOR_LIST;
    const size_t size = is_dense ? sizeof(opreg_tensor) : sizeof(opreg_sparse);
    const Py_ssize_t count = PyList_Size(items);
    void *list = opy_call_room(call, sizeof(opreg_tensor_list));
    char *descriptors = list ? opy_call_room(call, (size_t)count * size) : NULL;
    if (!descriptors)
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        opreg_value item;
        if (!item_value(call, index, PyList_GetItem(items, i), &item))
            return false;
        if ((item.tag == OPREG_TAG_TENSOR) != is_dense)
            return opy_fail(OPREG_WRONG_TYPE, "item %zd: it takes a %s tensor", i,
                            is_dense ? "dense" : "sparse");
        memcpy(descriptors + (size_t)i * size, item.as.pointer, size);
    }
    if (is_dense)
        *(opreg_tensor_list *)list = (opreg_tensor_list){(opreg_tensor *)descriptors, count};
    else
        *(opreg_sparse_list *)list = (opreg_sparse_list){(opreg_sparse *)descriptors, count};
    *value = opreg_value_pointer(is_dense ? OPREG_TAG_TENSOR_LIST : OPREG_TAG_SPARSE_LIST, list);
    return true;
}

static bool format_value(opy_call *call, PyObject *format, opreg_value *value) {
    opreg_sparse *blank = opy_call_room(call, sizeof *blank);
    *value = opreg_value_sparse(blank);
    return blank && (blank->format = opy_text(format, "the format"));
}

static bool make_value(opy_call *call, int32_t index) {
    const opreg_param *param = call->schema->params[index];
    PyObject *object = call->objects[index];
    opreg_value *value = &call->values[index];
    if (param->kind > OPREG_KIND_SPARSE_LIST)
        return opy_attribute_read(call, param->kind, object, value);
    if (Py_TYPE(object) == opy_tensor_type || !PyUnicode_Check(object))
        return takes_list(param) ? list_value(call, index, object, value)
                                 : item_value(call, index, object, value);
    if (index < call->first_output || param->kind != OPREG_KIND_SPARSE)
        return opy_attribute_read(call, param->kind, object, value);
    call->objects[index] = NULL;
    return format_value(call, object, value);
}

static bool convert(opy_call *call) {
    for (int32_t i = 0; i < call->count; i++) {
        call->objects[i] = opy_given(call->objects[i]);
        if (call->objects[i] && call->schema->params[i]->kind <= OPREG_KIND_SPARSE_LIST &&
            !import_tensors(call, i))
            return opy_blame(call->schema, i);
    }
    if (!(call->entered = opy_enter(&call->lease, call->device, call->provider)))
        return false;
    for (int32_t i = 0; i < call->count; i++) {
        call->values[i] = (opreg_value){0};
        if (call->objects[i] && !make_value(call, i))
            return opy_blame(call->schema, i);
    }
    return true;
}

static void begin(opy_call *call, const opreg_op *op) {
    call->op = op;
    call->schema = opreg_op_schema(op);
    call->first_output = call->schema->input_count + call->schema->attribute_count;
    call->count = call->first_output + call->schema->output_count;
    call->device = call->provider = call->out = call->kept = NULL;
    call->entered = false;
    memset(call->dtypes, 0, sizeof call->dtypes);
    memset(call->numbers, 0, sizeof call->numbers);
    memset(call->objects, 0, (size_t)call->count * sizeof(PyObject *));
}

bool opy_call_bind(opy_call *call, const opreg_op *op, PyObject *const *args, Py_ssize_t count,
                   PyObject *names) {
    begin(call, op);
    if (!match_positions(call, args, count))
        return false;
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++)
        if (!match_keyword(call, PyTuple_GetItem(names, i), args[count + i]))
            return false;
    return (!call->out || match_outputs(call)) && convert(call);
}

bool opy_call_bind_one(opy_call *call, const opreg_op *op, PyObject *device, int32_t index, PyObject *object,
                       opreg_dtype dtype) {
    begin(call, op);
    call->outlives = true;
    call->device = device;
    call->objects[index] = object;
    note_variable(call, call->schema->params[index]->variable, dtype);
    return convert(call);
}
