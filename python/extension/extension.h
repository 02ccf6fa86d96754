// What the files of the extension module opreg._core share.
//
// A function that returns NULL or false has set a Python exception. All are called with the GIL, which also
// guards the module's state, unless they say otherwise.
#ifndef OPREG_PYTHON_EXTENSION_H
#define OPREG_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <opreg/opreg.h>

#include <stdatomic.h>

/// A function of any calling convention, for a PyMethodDef.
#define OPY_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))

/// The basis of a type that Python code cannot make or change.
#define OPY_SEALED (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION)

static inline PyObject *opy_none(void) {
    return Py_NewRef(Py_None);
}

/// NULL for None, which leaves an argument out.
static inline PyObject *opy_given(PyObject *object) {
    return object == Py_None ? NULL : object;
}

// module.c

/// The global registry. The first call starts it, and loads the plugins of entry points.
opreg_registry *opy_registry(void);
/// Calls a function of one of the package's Python modules. `format` is Py_BuildValue's, of a tuple.
PyObject *opy_delegate(const char *module, const char *function, const char *format, ...);
/// Makes the type of `spec`, and adds it to the module.
bool opy_add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type);
/// An object of `size` bytes, all zeros but for its head; and the end of its life.
void *opy_new(PyTypeObject *type, size_t size);
void opy_free(void *object);
/// The text of a str, which must hold no NUL. `what` names the argument in the error.
const char *opy_text(PyObject *object, const char *what);

// errors.c

/// Raises the exception of `status`. `format` is PyUnicode_FromFormat's. Returns false.
bool opy_fail(opreg_status status, const char *format, ...);
/// Puts the operation and its parameter before the message of the opreg.Error that is being raised.
bool opy_blame(const opreg_schema *schema, int32_t index);

/// Whether `status` is OPREG_OK. Otherwise raises it, with the registry's message.
static inline bool opy_ok(opreg_status status) {
    if (status != OPREG_OK)
        opy_fail(status, "%s", opreg_last_error());
    return status == OPREG_OK;
}

// context.c

typedef struct opy_context {
    PyObject base;
    opreg_context *ctx;
    PyObject *name;     ///< Of its device, such as "opencl:0". NULL for the CPU.
    PyObject *provider; ///< That it is pinned to, or NULL.
    opreg_device device;
    bool is_default, busy, cancelled;
    atomic_bool working;      ///< A thread is in libopreg with it, and without the GIL.
    struct opy_context *next; ///< Among all contexts.
} opy_context;

extern PyTypeObject *opy_context_type;
extern opy_context *opy_contexts;

/// One thread's use of a context.
typedef struct opy_lease {
    opy_context *context;
    opreg_context *ctx;
    PyObject *home; ///< The device that results belong to, borrowed. NULL for the CPU.
    bool nested;    ///< It is the context of the Python kernel that is running.
    bool pinned;
} opy_lease;

/// Takes the Context `device`; or for a device's name, or NULL for the CPU, a default context that is free.
/// `provider` is a str or NULL. Each success needs its opy_leave.
bool opy_enter(opy_lease *lease, PyObject *device, PyObject *provider);
void opy_leave(opy_lease *lease);
/// Follows a download from the device `home` that failed. A late failure of its default contexts has now been
/// raised, and must not fail a later call that has nothing to do with it.
void opy_settle_failure(PyObject *home);

// running.c

typedef enum opy_pace {
    OPY_QUICK,      ///< It keeps the GIL.
    OPY_REPEATABLE, ///< Ctrl-C cancels it, and it starts again if the signal's handler raises nothing.
    OPY_ONCE,       ///< Ctrl-C cancels it only where that is sure to raise KeyboardInterrupt.
} opy_pace;

/// Work on a context that is under way on this thread.
typedef struct opy_frame {
    opy_context *context;
    bool in_host_kernel;    ///< A Python kernel is running on the CPU, and its calls use the same context.
    PyObject *exception[3]; ///< What a Python kernel raised, as PyErr_Fetch gives it.
    int depth;
} opy_frame;

/// The innermost, or NULL. It needs no GIL.
opy_frame *opy_current_frame(void);

/// Runs `work`, which must not use Python. Raises its failure, a Python kernel's exception or a signal's; the
/// last of these may follow work that succeeded.
bool opy_run(const opy_lease *lease, opy_pace pace, opreg_status (*work)(opreg_context *ctx, void *argument),
             void *argument);

// tensor.c

/// The descriptor never changes once Python has the object, so it may be read without the GIL.
typedef struct opy_tensor {
    PyObject base;
    PyObject *home;     ///< The name of a managed tensor's device. NULL for a host tensor.
    opreg_tensor *twin; ///< Of a constant on the host, once a device has wanted it: the same, but managed.
    opreg_tensor tensor;
} opy_tensor;

extern PyTypeObject *opy_tensor_type;

static inline opreg_tensor *opy_tensor_of(PyObject *object) {
    return &((opy_tensor *)object)->tensor;
}

/// A Tensor that takes over the descriptor's count, also on failure. `home` is ignored for a host tensor.
PyObject *opy_tensor_take(opreg_tensor *tensor, PyObject *home);
/// A Tensor with a count of its own.
PyObject *opy_tensor_share(const opreg_tensor *tensor, PyObject *home);
/// The descriptor to give a call on `ctx`, which lasts as long as the object.
const opreg_tensor *opy_tensor_for(opy_tensor *self, const opreg_context *ctx);
/// A Tensor on the host: this one, or a copy if it is managed or `copies` is set.
PyObject *opy_tensor_on_host(PyObject *self, bool copies);
/// Reads a dtype from its name, or from NumPy's or PyTorch's object for it.
bool opy_dtype(PyObject *object, opreg_dtype *dtype);
PyObject *opy_sizes_tuple(const int64_t *sizes, int64_t count);
/// Reads an integer, or a sequence of at most OPREG_MAX_RANK.
bool opy_read_sizes(PyObject *object, int64_t *sizes, int32_t *count);

// views.c: methods of Tensor.

PyObject *opy_reshape(PyObject *self, PyObject *args);
PyObject *opy_permute(PyObject *self, PyObject *args);
PyObject *opy_broadcast_to(PyObject *self, PyObject *shape);
PyObject *opy_view(PyObject *self, PyObject *dtype);
PyObject *opy_as_strided(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *opy_subscript(PyObject *self, PyObject *key);

// exchange.c

/// A Tensor or a Sparse over the memory of `object`. One that is `written` is never a copy.
PyObject *opy_import(PyObject *object, bool written);
PyObject *opy_export_dlpack(PyObject *self, PyObject *args, PyObject *keywords);
int opy_export_buffer(PyObject *self, Py_buffer *view, int flags);
void opy_end_export(PyObject *self, Py_buffer *view);

// literals.c

/// The kinds of number, each of which holds those before it.
typedef enum opy_number { OPY_NO_NUMBER, OPY_BOOL, OPY_INTEGER, OPY_REAL, OPY_COMPLEX } opy_number;

/// Whether it is a number or a list, and so has no dtype of its own.
bool opy_is_literal(PyObject *object);
/// The numbers, strings and lists that stand for an array, a NumPy scalar or the like. Others are given back.
PyObject *opy_plain(PyObject *object);
/// The kind of a Python number, and its value; OPY_NO_NUMBER for anything else. It never fails.
opy_number opy_read_number(PyObject *object, opreg_scalar *scalar);
PyObject *opy_number_object(opreg_scalar scalar);
/// Reads a literal's shape and numbers into a bytes object, and raises `widest` to their kind.
PyObject *opy_literal_read(PyObject *object, opy_number *widest);
/// The dtype for numbers of a kind: one of `allowed` if possible, and better still of `preferred` too.
opreg_dtype opy_literal_dtype(opy_number kind, opreg_dtypes allowed, opreg_dtypes preferred);
/// Makes a Tensor of what opy_literal_read gave. Refuses numbers that would change by more than rounding.
PyObject *opy_literal_pack(PyObject *read, opreg_dtype dtype);
/// A Tensor or a Sparse for any input. `dtype` is for a literal, and may be OPREG_NO_DTYPE.
PyObject *opy_convert(PyObject *object, opreg_dtype dtype);
PyObject *opy_tolist(PyObject *self, PyObject *unused);

// sparse.c

typedef struct opy_sparse {
    PyObject base;
    PyObject *home;
    PyObject *format; ///< Owns the text of the descriptor's.
    opreg_sparse *twin;
    opreg_sparse sparse;
} opy_sparse;

extern PyTypeObject *opy_sparse_type;

/// These are as for a Tensor.
PyObject *opy_sparse_take(opreg_sparse *sparse, PyObject *home);
PyObject *opy_sparse_share(const opreg_sparse *sparse, PyObject *home);
const opreg_sparse *opy_sparse_for(opy_sparse *self, const opreg_context *ctx);
PyObject *opy_sparse_on_host(PyObject *self);
/// Has calls check the indices again, where others may now write to them.
void opy_sparse_distrust(opreg_sparse *sparse);

// arguments.c and attributes.c

/// A call from Python, as tagged values.
typedef struct opy_call {
    const opreg_op *op;
    const opreg_schema *schema;
    int32_t first_output, count;
    PyObject *device, *provider, *out; ///< As given, or NULL.
    opy_lease lease;
    bool entered;
    bool outlives;  ///< The arguments are for a prepared call.
    PyObject *kept; ///< A list of what the values point into, or NULL.
    opreg_dtype dtypes[OPREG_MAX_VARIABLES];
    opy_number numbers[OPREG_MAX_VARIABLES];
    PyObject *objects[OPREG_MAX_PARAMS]; ///< Borrowed. NULL where a parameter is left out.
    opreg_value values[OPREG_MAX_PARAMS];
} opy_call;

/// Converts the arguments of a METH_FASTCALL function, and takes a context. Outputs that `out` does not
/// supply are tagged OPREG_TAG_NONE. opy_call_end follows, also after a failure.
bool opy_call_bind(opy_call *call, const opreg_op *op, PyObject *const *args, Py_ssize_t count,
                   PyObject *names);
/// As opy_call_bind, for one tensor parameter of a call that was prepared on `device`.
bool opy_call_bind_one(opy_call *call, const opreg_op *op, PyObject *device, int32_t index, PyObject *object,
                       opreg_dtype dtype);
void opy_call_end(opy_call *call);
/// Takes over a new reference or NULL, and lends it until the call ends.
PyObject *opy_call_keep(opy_call *call, PyObject *object);
/// Zeros that last until the call ends.
void *opy_call_room(opy_call *call, size_t bytes);
/// The index of a parameter among the first `end`, or -1. One underscore may follow its name.
int32_t opy_find_param(const opreg_schema *schema, const char *name, int32_t end);

bool opy_attribute_read(opy_call *call, opreg_kind kind, PyObject *object, opreg_value *value);
/// The object for an attribute's default, and for the slot that a kernel gets.
PyObject *opy_attribute_default(const opreg_value *value);
PyObject *opy_attribute_object(const opreg_param *param, const opreg_arg *slot);

// call.c

const opreg_op *opy_find(PyObject *name);
/// Binds the arguments of a function that takes an operation's name first.
bool opy_call_bind_named(opy_call *call, PyObject *const *args, Py_ssize_t count, PyObject *names);
/// Follows the registry's refusal of a call. To Python, a missing argument is a TypeError.
void opy_reword_missing(const opy_call *call);
/// Whether the call is so small that giving up the GIL would cost more than it.
bool opy_call_is_quick(const opy_call *call);

// outputs.c

/// `item` is an opreg_tensor or an opreg_sparse.
typedef PyObject *opy_tensor_visitor(const void *item, bool is_dense, const void *argument);
/// Makes an object of a tensor parameter of `kind`; for a list, a list of them.
PyObject *opy_map_tensors(opreg_kind kind, const void *tensors, opy_tensor_visitor *make,
                          const void *argument);
/// Gives each output that is left out a blank descriptor; and releases what the call put there.
bool opy_add_blanks(opy_call *call);
void opy_release_blanks(const opy_call *call);
/// Gives one object for one output, and a tuple for several.
PyObject *opy_gather(const opy_call *call, PyObject *(*make)(const opy_call *call, int32_t index));
/// A Tensor, a Sparse or a list of them, with counts of their own, for an output.
PyObject *opy_result_share(const opreg_value *value, PyObject *home);

// prepared.c

typedef struct opy_prepared {
    PyObject base;
    opreg_prepared *prepared;
    const opreg_op *op;
    PyObject *device; ///< Where it runs, as opy_enter takes it.
    PyObject *home;
    bool quick, busy;
    opreg_dtype dtypes[OPREG_MAX_PARAMS]; ///< Of its dense inputs, for the numbers that are bound to them.
} opy_prepared;

extern PyTypeObject *opy_prepared_type;

// listing.c

/// Frees the list, and gives its opreg_kernel_info as tuples.
PyObject *opy_kernel_rows(opreg_list *list);

// Each file adds its types and functions to the module.

bool opy_init_calls(PyObject *module);
bool opy_init_contexts(PyObject *module);
bool opy_init_exchange(PyObject *module);
bool opy_init_graphs(PyObject *module);
bool opy_init_kernels(PyObject *module);
bool opy_init_listing(PyObject *module);
bool opy_init_prepared(PyObject *module);
bool opy_init_running(PyObject *module);
bool opy_init_sparse(PyObject *module);
bool opy_init_tensors(PyObject *module);

#endif
