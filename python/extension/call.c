// opreg.call, the functions of opreg.ops, and the questions about a call that do not run it.
#include "extension.h"

#include <math.h>

/// The most elements of a call that keeps the GIL. Giving it up, and watching for Ctrl-C, take about as long
/// as adding so many.
enum { QUICK_ELEMENTS = 4096 };

const opreg_op *opy_find(PyObject *name) {
    const char *text = opy_text(name, "an operation's name");
    const opreg_registry *registry = text ? opy_registry() : NULL;
    const opreg_op *op;
    return registry && opy_ok(opreg_op_find(registry, text, &op)) ? op : NULL;
}

bool opy_call_bind_named(opy_call *call, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    call->entered = false;
    call->kept = NULL;
    if (count == 0)
        opy_fail(OPREG_WRONG_TYPE, "the first argument, an operation's name, is missing");
    const opreg_op *op = count > 0 ? opy_find(args[0]) : NULL;
    return op && opy_call_bind(call, op, args + 1, count - 1, names);
}

/// A bound on the factor by which an argument can enlarge a call. Any integer may be a size.
static double weight_of(const opreg_value *value) {
    double weight = 1;
    switch (value->tag) {
    case OPREG_TAG_TENSOR: {
        const opreg_tensor *tensor = value->as.pointer;
        for (int32_t axis = 0; axis < tensor->rank; axis++)
            weight *= tensor->shape[axis] > 1 ? (double)tensor->shape[axis] : 1;
        return tensor->device == OPREG_HOST ? weight : INFINITY;
    }
    case OPREG_TAG_INT:
        return value->as.integer > 1 ? (double)value->as.integer : 1;
    case OPREG_TAG_INT_LIST:
        for (int64_t i = 0; i < value->as.list.count; i++)
            weight *= fmax((double)((const int64_t *)value->as.list.items)[i], 1);
        return weight;
    case OPREG_TAG_SPARSE:
    case OPREG_TAG_TENSOR_LIST:
    case OPREG_TAG_SPARSE_LIST:
        return INFINITY;
    default:
        return 1;
    }
}

static bool same_shape(const opreg_tensor *a, const opreg_tensor *b) {
    bool same = a->rank == b->rank;
    for (int32_t axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis];
    return same;
}

static bool is_like_first(const opy_call *call, int32_t index) {
    const opreg_tensor *first = call->values[0].as.pointer, *other = call->values[index].as.pointer;
    return call->values[0].tag == OPREG_TAG_TENSOR && call->values[index].tag == OPREG_TAG_TENSOR &&
           other->device == OPREG_HOST && same_shape(first, other);
}

bool opy_call_is_quick(const opy_call *call) {
    const opreg_schema *schema = call->schema;
    if (call->lease.home || schema->input_count == 0 || call->lease.ctx->communicator)
        return false;
    const bool is_elementwise = schema->flags & OPREG_SCHEMA_ELEMENTWISE;
    double elements = weight_of(&call->values[0]);
    for (int32_t i = 1; i < call->count; i++)
        if (call->values[i].tag != OPREG_TAG_NONE && !(is_elementwise && is_like_first(call, i)))
            elements *= weight_of(&call->values[i]);
    return elements <= QUICK_ELEMENTS;
}

static opreg_status call_work(opreg_context *ctx, void *argument) {
    const opy_call *call = argument;
    return opreg_op_call(ctx, call->op, call->values, call->first_output, call->values + call->first_output,
                         call->schema->output_count);
}

static bool run(opy_call *call) {
    return opy_run(&call->lease,
                   opy_call_is_quick(call) ? OPY_QUICK
                   : call->out             ? OPY_ONCE
                                           : OPY_REPEATABLE,
                   call_work, call);
}

/// The input whose shape an elementwise result has, where every other has the same or no axes. Else NULL.
static const opreg_tensor *shaping_input(const opy_call *call) {
    const opreg_tensor *shaping = NULL;
    for (int32_t i = 0; i < call->schema->input_count; i++) {
        const opreg_tensor *input = call->values[i].as.pointer;
        if (call->values[i].tag != OPREG_TAG_TENSOR)
            continue;
        if (!shaping || shaping->rank == 0)
            shaping = input;
        else if (input->rank > 0 && !same_shape(input, shaping))
            return NULL;
    }
    return shaping;
}

/// The registry's short paths are for outputs that are supplied. Where the result is plain to see, this makes
/// it; otherwise it stays blank. The call checks it either way.
static void foresee(const opy_call *call, opreg_tensor *result) {
    const opreg_schema *schema = call->schema;
    const opreg_param *out = schema->params[call->first_output];
    const uint32_t derived = OPREG_PARAM_WIDEN | OPREG_PARAM_REAL;
    if (!(schema->flags & OPREG_SCHEMA_ELEMENTWISE) || (out->flags & derived) || out->dtype_attribute >= 0)
        return;
    const opreg_dtype dtype = out->variable < 0 ? out->dtype : call->dtypes[out->variable];
    const opreg_tensor *like = dtype ? shaping_input(call) : NULL;
    if (like && opreg_tensor_create(dtype, like->rank, like->shape, result) != OPREG_OK)
        *result = (opreg_tensor){0};
}

/// The commonest call fills its result's own descriptor.
static PyObject *call_for_one_tensor(opy_call *call) {
    opy_tensor *result = opy_new(opy_tensor_type, sizeof *result);
    if (!result)
        return NULL;
    const opy_pace pace = opy_call_is_quick(call) ? OPY_QUICK : OPY_REPEATABLE;
    if (pace == OPY_QUICK)
        foresee(call, &result->tensor);
    call->values[call->first_output] = opreg_value_tensor(&result->tensor);
    if (!opy_run(&call->lease, pace, call_work, call)) {
        Py_DECREF((PyObject *)result);
        return NULL;
    }
    result->home = result->tensor.device == OPREG_HOST ? NULL : Py_XNewRef(call->lease.home);
    return (PyObject *)result;
}

/// An output that was supplied is given back as the object that it was.
static PyObject *take_result(const opy_call *call, int32_t index) {
    const opreg_value *value = &call->values[index];
    if (call->objects[index]) {
        const bool is_bare = !PyTuple_Check(call->out) ||
                             (call->schema->output_count == 1 && value->tag >= OPREG_TAG_TENSOR_LIST);
        return Py_NewRef(is_bare ? call->out : PyTuple_GetItem(call->out, index - call->first_output));
    }
    if (value->tag != OPREG_TAG_SPARSE)
        return opy_result_share(value, call->lease.home);
    opreg_sparse *output = (opreg_sparse *)value->as.pointer, taken = *output;
    *output = (opreg_sparse){0};
    return opy_sparse_take(&taken, call->lease.home);
}

void opy_reword_missing(const opy_call *call) {
    for (int32_t i = 0; i < call->first_output; i++) {
        if (!call->objects[i] && PyErr_ExceptionMatches(PyExc_ValueError) &&
            !(call->schema->params[i]->flags &
              (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED))) {
            PyErr_Clear();
            opy_fail(OPREG_WRONG_TYPE, "%s", opreg_last_error());
            return;
        }
    }
}

static PyObject *call_bound(opy_call *call) {
    PyObject *result;
    if (!call->out && call->schema->output_count == 1 &&
        call->schema->params[call->first_output]->kind == OPREG_KIND_TENSOR) {
        result = call_for_one_tensor(call);
    } else {
        result = opy_add_blanks(call) && run(call) ? opy_gather(call, take_result) : NULL;
        opy_release_blanks(call);
    }
    if (!result)
        opy_reword_missing(call);
    return result;
}

static PyObject *with_named(PyObject *(*then)(opy_call *call), PyObject *const *args, Py_ssize_t count,
                            PyObject *names) {
    opy_call call;
    call.outlives = false;
    PyObject *result = opy_call_bind_named(&call, args, count, names) ? then(&call) : NULL;
    opy_call_end(&call);
    return result;
}

static PyObject *call_by_name(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *names) {
    return with_named(call_bound, args, count, names);
}

/// A function of opreg.ops is a built-in function, which Python calls fastest. Its module has this state.
typedef struct function_state {
    const opreg_op *op;
    PyMethodDef definition;
} function_state;

static PyObject *call_function(PyObject *module, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    const function_state *state = PyModule_GetState(module);
    opy_call call;
    call.outlives = false;
    PyObject *result = opy_call_bind(&call, state->op, args, count, names) ? call_bound(&call) : NULL;
    opy_call_end(&call);
    return result;
}

static PyObject *make_function(PyObject *Py_UNUSED(module), PyObject *args) {
    static PyModuleDef holder = {PyModuleDef_HEAD_INIT, .m_name = "opreg.ops",
                                 .m_size = sizeof(function_state)};
    PyObject *name, *doc;
    const opreg_op *op = PyArg_ParseTuple(args, "UU", &name, &doc) ? opy_find(name) : NULL;
    const char *text = op ? opy_text(doc, "doc") : NULL;
    PyObject *owner = text ? PyModule_Create(&holder) : NULL;
    PyObject *place = owner ? PyModule_GetNameObject(owner) : NULL, *function = NULL;
    if (place && PyModule_AddObjectRef(owner, "doc", doc) == 0) {
        function_state *state = PyModule_GetState(owner);
        *state = (function_state){op,
                                  {opreg_op_schema(op)->signature->op, OPY_FUNCTION(call_function),
                                   METH_FASTCALL | METH_KEYWORDS, text}};
        function = PyCFunction_NewEx(&state->definition, owner, place);
    }
    Py_XDECREF(place);
    Py_XDECREF(owner);
    return function;
}

static PyObject *plan_object(const void *item, bool is_dense, const void *Py_UNUSED(unused)) {
    const opreg_tensor *dense = item;
    const opreg_sparse *sparse = item;
    return opy_delegate(
        "opreg._inspect", "Plan", "(sNs)", opreg_dtype_name((is_dense ? dense : sparse->parts)->dtype),
        is_dense ? opy_sizes_tuple(dense->shape, dense->rank) : opy_sizes_tuple(sparse->shape, 2),
        is_dense ? "dense" : sparse->format);
}

static PyObject *make_plan(const opy_call *call, int32_t index) {
    return opy_map_tensors(call->schema->params[index]->kind, call->values[index].as.pointer, plan_object,
                           NULL);
}

static PyObject *infer_bound(opy_call *call) {
    PyObject *plans =
        opy_add_blanks(call) &&
                opy_ok(opreg_op_infer(call->lease.ctx, call->op, call->values, call->first_output,
                                      call->values + call->first_output, call->schema->output_count))
            ? opy_gather(call, make_plan)
            : NULL;
    opy_release_blanks(call);
    if (!plans)
        opy_reword_missing(call);
    return plans;
}

static PyObject *infer(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *names) {
    return with_named(infer_bound, args, count, names);
}

static PyObject *explain_bound(opy_call *call) {
    opreg_list *list;
    if (opy_ok(opreg_explain_call(call->lease.ctx, call->op, call->values, call->first_output,
                                  call->values + call->first_output, call->schema->output_count, &list)))
        return opy_kernel_rows(list);
    opy_reword_missing(call);
    return NULL;
}

static PyObject *explain_call(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *names) {
    return with_named(explain_bound, args, count, names);
}

bool opy_init_calls(PyObject *module) {
    static PyMethodDef functions[] = {
        {"call", OPY_FUNCTION(call_by_name), METH_FASTCALL | METH_KEYWORDS,
         "call(name, /, *inputs, device=None, provider=None, out=None, **attributes)\n--\n\n"
         "Runs an operation, and gives its output, or a tuple of several.\n\n"
         "`device` is a name or a Context; by default, that of the first tensor that is on one, else the "
         "CPU.\n"
         "`provider` allows that provider's kernels alone. `out` is written to, and given back."},
        {"infer", OPY_FUNCTION(infer), METH_FASTCALL | METH_KEYWORDS,
         "infer(name, /, *inputs, device=None, provider=None, out=None, **attributes)\n--\n\n"
         "Checks a call without running it, and gives a Plan in place of each tensor of its result."},
        {"explain_call", OPY_FUNCTION(explain_call), METH_FASTCALL | METH_KEYWORDS, NULL},
        {"make_function", make_function, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
