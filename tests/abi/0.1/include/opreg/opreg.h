// The library for callers: registries, contexts, calls, tensors and introspection.
//
// Results come last. After a failure, opreg_last_error says why. Every function may be called from any
// thread, but a context or a prepared call belongs to one thread at a time. <opreg/ops.h> has the typed
// functions.
#ifndef OPREG_OPREG_H
#define OPREG_OPREG_H

#include <opreg/plugin.h>

#define OPREG_CHECKED_API OPREG_API OPREG_MUST_USE

// Errors and names ----------------------------------------------------------------------------------------

/// The version of the library that is running.
OPREG_API const char *opreg_version(void);

/// The message of this thread's last failure, valid until its next one. It may have several lines.
OPREG_API const char *opreg_last_error(void);

/// A few words for `status`, such as "no kernel".
OPREG_API const char *opreg_status_name(opreg_status status);

/// Reads the name of a dtype in any letter case, or a short one such as "f32", "bf16" or "i64".
OPREG_CHECKED_API opreg_status opreg_dtype_parse(const char *name, opreg_dtype *dtype);

// Registries ----------------------------------------------------------------------------------------------

typedef struct opreg_registry opreg_registry;

/// Flags of opreg_options.
enum {
    /// Load only `plugin_paths`, and not the plugins that are installed.
    OPREG_NO_INSTALLED_PLUGINS = 1,
    /// Search /usr/local and /usr only where libopreg itself is there.
    OPREG_NO_SYSTEM_PLUGINS = 2,
    /// Open no driver. Every backend is unavailable, and its kernels are listed for all of their dtypes.
    OPREG_NO_DEVICES = 4,
};

/// How a registry starts. Zero or NULL leaves a field to the environment and the settings.
typedef struct opreg_options {
    uint32_t struct_size;
    uint32_t flags;
    const char *const *plugin_paths; ///< Directories or files, NULL-terminated, searched before all others.
    const char *settings;            ///< A settings file to read.
    const char *trace;               ///< A file to write a trace to.
    int32_t threads;                 ///< The default of its contexts.
    int32_t reserved;
    /// If set, is told each library's path just before its code first runs, and may return a reason to refuse
    /// it, or NULL. The reason is copied.
    const char *(*vet)(void *user, const char *path);
    void *user;
} opreg_options;

/// Gives the process's registry, which the first call starts from the settings file, the environment and
/// `options` (or NULL). Later calls must pass NULL. A plugin that fails to load is no error here, but
/// malformed settings are.
OPREG_CHECKED_API opreg_status opreg_registry_global(const opreg_options *options, opreg_registry **registry);

/// Starts a private registry, which ignores the environment, the user's settings file and the user's plugins.
OPREG_CHECKED_API opreg_status opreg_registry_create(const opreg_options *options, opreg_registry **registry);

/// Frees a private registry, after its contexts and prepared calls. Tensors outlive it.
OPREG_API void opreg_registry_destroy(opreg_registry *registry);

/// Writes the trace so far, if one is being taken. Destroying the registry or leaving the process does too.
OPREG_CHECKED_API opreg_status opreg_trace_flush(opreg_registry *registry);

// Plugins and overrides: all safe while other threads are calling ------------------------------------------

/// Loads the plugin in the file `path`. If it fails, only its reason is left.
OPREG_CHECKED_API opreg_status opreg_plugin_load(opreg_registry *registry, const char *path);

/// As opreg_plugin_load, but a loaded plugin of the same name gives way, once the new one has loaded.
OPREG_CHECKED_API opreg_status opreg_plugin_replace(opreg_registry *registry, const char *path);

/// Loads a plugin that is linked into the program.
OPREG_CHECKED_API opreg_status opreg_plugin_add(opreg_registry *registry, opreg_plugin_entry_function *entry);

/// Withdraws a plugin or an override, or brings it back. Prepared calls keep the kernel they began with.
OPREG_CHECKED_API opreg_status opreg_plugin_enable(opreg_registry *registry, const char *name, bool enabled);

/// Registers the application's own kernels, above every plugin's, as the provider `name`. They take the place
/// of an earlier override of that name. The rows are copied, but what they point to must last.
OPREG_CHECKED_API opreg_status opreg_override(opreg_registry *registry, const char *name,
                                              const opreg_kernel *kernels, int64_t count);

/// Puts `provider` first, overrides aside, for the operations that match the glob `op`. `device` may be NULL
/// and `dtype` OPREG_NO_DTYPE for any. A later preference beats an earlier one, and those of the settings.
OPREG_CHECKED_API opreg_status opreg_prefer(opreg_registry *registry, const char *op, const char *device,
                                            opreg_dtype dtype, const char *provider);

// Contexts ------------------------------------------------------------------------------------------------

/// Makes a context on the CPU. `registry` may be NULL for the global one.
OPREG_CHECKED_API opreg_status opreg_context_create(opreg_registry *registry, opreg_context **ctx);
OPREG_API void opreg_context_destroy(opreg_context *ctx);
OPREG_API opreg_registry *opreg_context_registry(const opreg_context *ctx);

/// Finds a device by a name such as "cpu", "CPU:0" or "acme:1", without opening it.
OPREG_CHECKED_API opreg_status opreg_device_find(const opreg_registry *registry, const char *name,
                                                 opreg_device *device);
/// Opens the device if need be, and gives the context a stream on it.
OPREG_CHECKED_API opreg_status opreg_context_set_device(opreg_context *ctx, const char *name);
/// Those of the context's device, until it changes. NULL on the CPU.
OPREG_API const opreg_device_properties *opreg_context_properties(const opreg_context *ctx);

/// Queues the context's work on a stream of the framework's, which lasts until NULL takes it back, or the
/// context changes device or ends. Each of those waits for the work that is queued.
OPREG_CHECKED_API opreg_status opreg_context_set_stream(opreg_context *ctx, void *stream);

/// Returns when the context's queued work has ended. Fails if any of it did since the last wait.
OPREG_CHECKED_API opreg_status opreg_context_wait(opreg_context *ctx);

/// Time the work that the context is given between the two, by the device's own clock where it has one.
/// Stopping waits, as opreg_context_wait does. A change of device drops the timer.
OPREG_CHECKED_API opreg_status opreg_context_start_timer(opreg_context *ctx);
OPREG_CHECKED_API opreg_status opreg_context_stop_timer(opreg_context *ctx, double *nanoseconds);

/// Whether a call that the device has no kernel for runs on the CPU. The settings give the default, which is
/// no.
OPREG_API void opreg_context_set_fallback(opreg_context *ctx, bool allowed);

/// What a context has done so far.
typedef struct opreg_counts {
    uint32_t struct_size;
    uint32_t reserved;
    int64_t uploads, uploaded_bytes, downloads, downloaded_bytes;
    int64_t allocations; ///< Of device memory, that the cache could not serve.
    int64_t evictions, fallbacks;
    int64_t peer_copies; ///< From another device, and not by way of the host.
} opreg_counts;

/// They last as long as the context, and go on counting.
OPREG_API const opreg_counts *opreg_context_counts(const opreg_context *ctx);

/// Sets how many threads a kernel may use; 0 for the registry's default.
OPREG_CHECKED_API opreg_status opreg_context_set_threads(opreg_context *ctx, int32_t threads);

/// Lends the framework's thread pool, so that opreg starts no threads; NULL takes it back.
OPREG_API void opreg_context_set_parallel_for(opreg_context *ctx, opreg_parallel_for parallel_for,
                                              void *pool);

/// Makes calls use this provider's kernels only, or any again for NULL. Calls made by kernels are not pinned.
OPREG_CHECKED_API opreg_status opreg_context_pin(opreg_context *ctx, const char *provider);

/// Gives the value of a launch parameter, where `fallback` is the kernel's own. It is called on whichever
/// thread the kernel asks from.
typedef int64_t (*opreg_tuner)(void *user, const char *name, int64_t fallback);

/// Lets `tuner` answer in place of the settings' tuned rules; NULL takes it back. It is not asked for a
/// parameter that a rule of the user's gives, nor in calls made by kernels. A prepared call must get the same
/// answers for as long as it lives.
OPREG_API void opreg_context_set_tuner(opreg_context *ctx, opreg_tuner tuner, void *user);

/// Is told how far the operation `op` has come, on the thread that called it. It may cancel the context, and
/// must not call with it.
typedef void (*opreg_watcher)(void *user, const char *op, const opreg_progress *progress);

/// Lets `watcher` follow iterative operations, such as `cg`; NULL takes it back.
OPREG_API void opreg_context_set_watcher(opreg_context *ctx, opreg_watcher watcher, void *user);

/// Lends the group of processes that collective calls span, to the plugin `library`. For "mpi", `handle`
/// points to an MPI_Comm. NULL for both takes it back. Every rank calls this together.
OPREG_CHECKED_API opreg_status opreg_context_set_communicator(opreg_context *ctx, const char *library,
                                                              const void *handle);

/// While set, calls fail with OPREG_CANCELLED. Any thread or signal handler may call this.
OPREG_API void opreg_context_set_cancelled(opreg_context *ctx, bool cancelled);

/// Frees the scratch memory that the context keeps between calls, and its device's cache. Not for use inside
/// a kernel.
OPREG_API void opreg_context_trim(opreg_context *ctx);

// Calls ---------------------------------------------------------------------------------------------------
//
// `args` are inputs and then attributes, positional ones before named ones. `outputs` point to the caller's
// descriptors. A blank one is allocated by the call and released by the caller; after a failure it is blank.

typedef struct opreg_op opreg_op;

OPREG_CHECKED_API opreg_status opreg_call(opreg_context *ctx, const char *name, const opreg_value *args,
                                          int32_t arg_count, const opreg_value *outputs,
                                          int32_t output_count);

/// Finds the operation called `name`. The handle lives as long as the registry, may be shared between
/// threads, and follows changes of plugins. Fails with OPREG_NOT_FOUND, naming the nearest operations.
OPREG_CHECKED_API opreg_status opreg_op_find(const opreg_registry *registry, const char *name,
                                             const opreg_op **op);

/// The declaration behind a handle. It lives as long as the registry.
OPREG_API const opreg_schema *opreg_op_schema(const opreg_op *op);

OPREG_CHECKED_API opreg_status opreg_op_call(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                             int32_t arg_count, const opreg_value *outputs,
                                             int32_t output_count);

/// The cheapest call through a handle: one untagged slot for every input, attribute and output.
OPREG_CHECKED_API opreg_status opreg_op_invoke(opreg_context *ctx, const opreg_op *op, const opreg_arg *args);

/// Checks a call and fills the blank `outputs` with dtypes and shapes, but no memory; inputs need none
/// either. A size that depends on the data is -1. Lists are released as usual.
OPREG_CHECKED_API opreg_status opreg_op_infer(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                              int32_t arg_count, const opreg_value *outputs,
                                              int32_t output_count);

/// Checks a call as opreg_op_infer does, and gives its arithmetic operations, by the declaration's `flops:`
/// clause. That is NaN where there is no clause, or where the count depends on the data.
OPREG_CHECKED_API opreg_status opreg_op_flops(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                              int32_t arg_count, double *flops);

/// Checks a call as opreg_op_infer does, and gives the least and the greatest index that the input numbered
/// `input` may hold, by its `valid` clause. Fails with OPREG_NOT_FOUND where it has none.
OPREG_CHECKED_API opreg_status opreg_op_index_range(opreg_context *ctx, const opreg_op *op,
                                                    const opreg_value *args, int32_t arg_count, int32_t input,
                                                    int64_t range[2]);

/// Checks, resolves and plans a call without running it. Descriptors and attributes are copied, and counted
/// storage is retained; memory that the caller owns must last. Outputs that are blank or left out belong to
/// the prepared call: see opreg_prepared_output.
OPREG_CHECKED_API opreg_status opreg_prepare(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                             int32_t arg_count, const opreg_value *outputs,
                                             int32_t output_count, opreg_prepared **prepared);

/// Runs the call on what its tensors hold now. `ctx` is any context of the same registry and device.
OPREG_CHECKED_API opreg_status opreg_prepared_run(opreg_context *ctx, opreg_prepared *prepared);

/// Points the input or output at `index` among the schema's parameters to other memory. Dtype, shape and
/// strides must be as they were.
OPREG_CHECKED_API opreg_status opreg_prepared_bind(opreg_prepared *prepared, int32_t index,
                                                   const opreg_value *value);

/// Lends the output at `index` among the outputs, until the next run, bind or destroy.
OPREG_CHECKED_API opreg_status opreg_prepared_output(const opreg_prepared *prepared, int32_t index,
                                                     opreg_value *value);

/// The provider whose kernel the call keeps.
OPREG_API const char *opreg_prepared_provider(const opreg_prepared *prepared);
OPREG_API void opreg_prepared_destroy(opreg_prepared *prepared);

// Tensors -------------------------------------------------------------------------------------------------
//
// Each descriptor that opreg fills holds one count of its storage, and is released once.

/// Allocates a contiguous tensor in host memory, with undefined contents.
OPREG_CHECKED_API opreg_status opreg_tensor_create(opreg_dtype dtype, int32_t rank, const int64_t *shape,
                                                   opreg_tensor *tensor);

/// As opreg_tensor_create, in host memory that the context's device copies faster, where it has such.
OPREG_CHECKED_API opreg_status opreg_tensor_create_pinned(opreg_context *ctx, opreg_dtype dtype, int32_t rank,
                                                          const int64_t *shape, opreg_tensor *tensor);

/// Gives counted storage to a descriptor of the caller's memory. `release(owner)` runs after its last use,
/// and never if this fails.
OPREG_CHECKED_API opreg_status opreg_tensor_adopt(opreg_tensor *tensor, void (*release)(void *owner),
                                                  void *owner);

/// As opreg_tensor_create, but managed. It takes memory where it is first used.
OPREG_CHECKED_API opreg_status opreg_tensor_create_managed(opreg_dtype dtype, int32_t rank,
                                                           const int64_t *shape, opreg_tensor *tensor);

/// Makes a managed copy of a host tensor. One that is OPREG_CONSTANT is not copied: its memory must last, or
/// be counted, and the result is read-only.
OPREG_CHECKED_API opreg_status opreg_tensor_manage(const opreg_tensor *tensor, opreg_tensor *managed);

/// Releases a managed tensor, and puts a contiguous copy in host memory in its place. Any other is left as it
/// is, and so is this one on failure. `ctx` may be NULL, as for opreg_tensor_lock.
OPREG_CHECKED_API opreg_status opreg_tensor_unmanage(opreg_context *ctx, opreg_tensor *tensor);

/// After OPREG_WRITE alone, the elements are undefined until they are written.
typedef int32_t opreg_access;
enum { OPREG_READ = 1, OPREG_WRITE = 2, OPREG_READ_WRITE = 3 };

/// Describes a managed tensor's bytes on `where`: the host, or the context's device, for work on the
/// context's stream. A storage has any number of readers or one writer; a conflict is OPREG_BUSY, at once.
/// For the host, `ctx` only counts and traces the transfer, and may be NULL.
OPREG_CHECKED_API opreg_status opreg_tensor_lock(opreg_context *ctx, const opreg_tensor *tensor,
                                                 opreg_device where, opreg_access access, opreg_tensor *view);
/// Ends the lock, and leaves the view blank. Views that were made of the view are released as usual.
OPREG_API void opreg_tensor_unlock(opreg_tensor *view);

/// Takes one more count, for a copy of the descriptor.
OPREG_API void opreg_tensor_retain(const opreg_tensor *tensor);

/// These drop the counts and leave the argument blank. The two for lists are for lists that a call allocated.
OPREG_API void opreg_tensor_release(opreg_tensor *tensor);
OPREG_API void opreg_sparse_release(opreg_sparse *sparse);
OPREG_API void opreg_tensor_list_release(opreg_tensor_list *list);
OPREG_API void opreg_sparse_list_release(opreg_sparse_list *list);

/// Checks a sparse tensor's structure and sets OPREG_VALIDATED. Without that flag, every call checks it.
OPREG_CHECKED_API opreg_status opreg_sparse_validate(opreg_sparse *sparse);

// These describe a matrix of the caller's own contiguous arrays, and validate it. No data is copied, and each
// part that has counted storage is retained. docs/sparse.md has the layouts.

OPREG_CHECKED_API opreg_status opreg_sparse_csr(int64_t row_count, int64_t column_count,
                                                const opreg_tensor *values, const opreg_tensor *columns,
                                                const opreg_tensor *starts, opreg_sparse *csr);
OPREG_CHECKED_API opreg_status opreg_sparse_coo(int64_t row_count, int64_t column_count,
                                                const opreg_tensor *values, const opreg_tensor *columns,
                                                const opreg_tensor *rows, opreg_sparse *coo);
OPREG_CHECKED_API opreg_status opreg_sparse_ell(int64_t row_count, int64_t column_count,
                                                const opreg_tensor *values, const opreg_tensor *columns,
                                                opreg_sparse *ell);
OPREG_CHECKED_API opreg_status opreg_sparse_hybrid(const opreg_sparse *ell, const opreg_sparse *coo,
                                                   opreg_sparse *hybrid);
OPREG_CHECKED_API opreg_status opreg_sparse_banded(int64_t row_count, int64_t column_count,
                                                   const opreg_tensor *values, const opreg_tensor *offsets,
                                                   opreg_sparse *banded);

/// Makes a banded matrix in host memory that has no bands yet, and room for `bands` of them.
OPREG_CHECKED_API opreg_status opreg_banded_create(opreg_dtype dtype, opreg_dtype index_dtype,
                                                   int64_t row_count, int64_t column_count, int64_t bands,
                                                   opreg_sparse *banded);

/// Copies `band` into a banded matrix in host memory, so that the element (i, i + offset) is `band[i]`. The
/// band is a host vector with an element for each row, of which those outside the matrix are ignored. It
/// replaces any band of that offset, and one with a new offset goes last. Where the matrix has no room
/// or shares its memory, it moves to memory of its own. A failure leaves it as it was.
OPREG_CHECKED_API opreg_status opreg_banded_insert(opreg_sparse *banded, int64_t offset,
                                                   const opreg_tensor *band);

/// Makes a managed copy of a sparse tensor on the host, as opreg_tensor_manage does, and validates it.
OPREG_CHECKED_API opreg_status opreg_sparse_manage(const opreg_sparse *sparse, opreg_sparse *managed);

/// As opreg_tensor_unmanage, for every part. After a failure some may still be managed.
OPREG_CHECKED_API opreg_status opreg_sparse_unmanage(opreg_context *ctx, opreg_sparse *sparse);

// Views copy no data. `view` may be `tensor` itself. Negative axes and positions count from the end.

/// One size may be -1. Fails where the strides allow no view: copy the tensor first.
OPREG_CHECKED_API opreg_status opreg_tensor_reshape(const opreg_tensor *tensor, int32_t rank,
                                                    const int64_t *shape, opreg_tensor *view);

/// Axis i of the view is axis `axes[i]` of the tensor.
OPREG_CHECKED_API opreg_status opreg_tensor_permute(const opreg_tensor *tensor, const int32_t *axes,
                                                    opreg_tensor *view);

/// Python's `start:stop:step` along `axis`. INT64_MIN and INT64_MAX reach past either end.
OPREG_CHECKED_API opreg_status opreg_tensor_slice(const opreg_tensor *tensor, int32_t axis, int64_t start,
                                                  int64_t stop, int64_t step, opreg_tensor *view);

OPREG_CHECKED_API opreg_status opreg_tensor_broadcast(const opreg_tensor *tensor, int32_t rank,
                                                      const int64_t *shape, opreg_tensor *view);

// DLPack copies no data either. An import that succeeds calls the deleter after the tensor's last use; one
// that fails leaves it to the caller. An export keeps counted storage alive until its deleter is called.

struct DLManagedTensor;
struct DLManagedTensorVersioned;

OPREG_CHECKED_API opreg_status opreg_dlpack_import(struct DLManagedTensorVersioned *managed,
                                                   opreg_tensor *tensor);
OPREG_CHECKED_API opreg_status opreg_dlpack_export(const opreg_tensor *tensor,
                                                   struct DLManagedTensorVersioned **managed);
OPREG_CHECKED_API opreg_status opreg_dlpack_import_legacy(struct DLManagedTensor *managed,
                                                          opreg_tensor *tensor);
/// Refuses a read-only tensor, which the legacy struct cannot mark.
OPREG_CHECKED_API opreg_status opreg_dlpack_export_legacy(const opreg_tensor *tensor,
                                                          struct DLManagedTensor **managed);

// Introspection -------------------------------------------------------------------------------------------

/// A snapshot, freed with opreg_list_destroy. Its items last until then; their texts, as long as the
/// registry.
typedef struct opreg_list opreg_list;

OPREG_API int64_t opreg_list_count(const opreg_list *list);
/// NULL where `index` is out of range.
OPREG_API const void *opreg_list_item(const opreg_list *list, int64_t index);
OPREG_API void opreg_list_destroy(opreg_list *list);

/// A kernel, for one dtype.
typedef struct opreg_kernel_info {
    uint32_t struct_size;
    uint32_t flags; ///< The kernel's.
    const char *op, *device, *format, *provider;
    opreg_dtype dtype;
    int32_t priority;
    const char *file;
    int32_t line;
    bool available;       ///< Its operation is declared, and its device can be used.
    bool conditional;     ///< It has an `accepts` hook.
    bool preferred;       ///< A preference puts it first.
    bool chosen;          ///< In an explanation: this is the one that runs.
    const char *reason;   ///< In an explanation: why it runs, or why not. Otherwise NULL.
    const char *plugin;   ///< Which registered it: the provider, unless it is OPREG_REFERENCE.
    const char *needs;    ///< The kernel's, or NULL.
    bool everywhere;      ///< It is registered for OPREG_EVERY_DEVICE.
    bool tuned;           ///< The rule that prefers it is one that `opreg tune` saved.
    const char *settings; ///< The file whose rule prefers it. NULL where none does, or opreg_prefer did.
} opreg_kernel_info;

/// A launch parameter that the settings give a kernel.
typedef struct opreg_parameter_info {
    uint32_t struct_size;
    bool tuned; ///< Its rule is one that `opreg tune` saved.
    const char *name;
    int64_t value;
    const char *settings; ///< The file.
} opreg_parameter_info;

typedef struct opreg_plugin_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    const char *path;   ///< NULL for overrides and plugins that are linked in.
    const char *status; ///< "loaded", "failed" or "disabled".
    const char *reason; ///< NULL when loaded.
    int64_t operation_count, kernel_count;
    const char *remedy; ///< When failed, what to do, which is also how `reason` ends. Otherwise NULL.
} opreg_plugin_info;

typedef struct opreg_device_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;   ///< Such as "acme:1"; for the CPU and for a type with no devices, the type's.
    const char *status; ///< "available", "unavailable" or "not compiled".
    const char *reason; ///< NULL when available.
    const opreg_device_properties *properties; ///< NULL for the CPU, and for a type with no devices.
} opreg_device_info;

typedef struct opreg_backend_info {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name; ///< Of its type of device.
    const char *plugin;
    /// Its callbacks, for a program that tests them. The table lasts as long as the registry.
    const opreg_backend *table;
} opreg_backend_info;

/// One thing that a registry started from.
typedef struct opreg_setting_info {
    uint32_t struct_size;
    uint32_t reserved;
    /// "settings", "threads", "fallback", "trace"; "search" once for each place, in order; and "unmatched"
    /// once for each name in the settings that nothing found at start-up answers to.
    const char *name;
    const char *value;
} opreg_setting_info;

/// Lists opreg_schema, by name.
OPREG_CHECKED_API opreg_status opreg_list_operations(const opreg_registry *registry, opreg_list **list);
/// Lists opreg_kernel_info by operation, device, dtype and format, and within one key best first.
OPREG_CHECKED_API opreg_status opreg_list_kernels(const opreg_registry *registry, opreg_list **list);
/// Likewise, those that it leaves out because their device lacks operations that they need.
OPREG_CHECKED_API opreg_status opreg_list_blocked_kernels(const opreg_registry *registry, opreg_list **list);
/// Lists opreg_plugin_info, in the order found.
OPREG_CHECKED_API opreg_status opreg_list_plugins(const opreg_registry *registry, opreg_list **list);
/// Lists opreg_device_info, the CPU first. This and opreg_list_kernels open the backends' drivers.
OPREG_CHECKED_API opreg_status opreg_list_devices(const opreg_registry *registry, opreg_list **list);
/// Lists opreg_backend_info, by name, and calls no backend.
OPREG_CHECKED_API opreg_status opreg_list_backends(const opreg_registry *registry, opreg_list **list);
/// Lists opreg_setting_info.
OPREG_CHECKED_API opreg_status opreg_list_settings(const opreg_registry *registry, opreg_list **list);

/// Lists opreg_parameter_info by name, for a kernel that opreg_explain gave for this context.
OPREG_CHECKED_API opreg_status opreg_list_parameters(const opreg_context *ctx,
                                                     const opreg_kernel_info *kernel, opreg_list **list);

/// Lists, as opreg_kernel_info, the kernels that hold a key on the context's device, in the order that a call
/// tries them. `format` may be NULL for the first that is declared. Where none does, fails as a call would.
OPREG_CHECKED_API opreg_status opreg_explain(opreg_context *ctx, const opreg_op *op, opreg_dtype dtype,
                                             const char *format, opreg_list **list);

/// As opreg_explain, for one call's arguments, so that `accepts` hooks have their say. Outputs may be left
/// out.
OPREG_CHECKED_API opreg_status opreg_explain_call(opreg_context *ctx, const opreg_op *op,
                                                  const opreg_value *args, int32_t arg_count,
                                                  const opreg_value *outputs, int32_t output_count,
                                                  opreg_list **list);

#endif
