// The plugin ABI: kernels, the context that they get, the host's functions, and the entry point.
//
// A plugin needs the headers alone, and does not link libopreg. A struct that begins with `struct_size` may
// grow at its end in later releases: the host accepts shorter and longer ones, and a plugin that uses a later
// field of the host's structs checks for it with OPREG_HAS. OPREG_ABI changes only when these rules break.
#ifndef OPREG_PLUGIN_H
#define OPREG_PLUGIN_H

#include <opreg/device.h>
#include <opreg/schema.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define OPREG_ABI 1

#define OPREG_HAS(type, object, field) ((object)->struct_size > offsetof(type, field))

typedef struct opreg_host opreg_host;

typedef struct opreg_prepared opreg_prepared;

/// <opreg/communicator.h> defines it, and is experimental.
typedef struct opreg_communicator opreg_communicator;

/// How far an iterative kernel has come.
typedef struct opreg_progress {
    uint32_t struct_size;
    uint32_t reserved;
    int64_t step, most_steps;
    double residual, goal; ///< It ends sooner once the one falls to the other.
} opreg_progress;

/// A plugin while it loads.
typedef struct opreg_plugin opreg_plugin;

/// Runs `task(argument, i)` once for each i in [0, count), on any threads and in any order, and then returns.
typedef void (*opreg_parallel_for)(void *pool, int64_t count, void (*task)(void *argument, int64_t index),
                                   void *argument);

/// What a kernel may read of its context. Only the thread that entered the kernel may call the host with it.
struct opreg_context {
    uint32_t struct_size;
    int32_t threads; ///< How many the kernel may use; at least 1.
    const opreg_host *host;
    opreg_parallel_for parallel_for; ///< Where the caller lent one, the kernel starts no threads of its own.
    void *pool;
    opreg_device device;
    int32_t reserved;
    /// In an elementwise call whose tensors are all contiguous and of one shape, their number of elements.
    /// Otherwise 0.
    int64_t flat;
    void *state; ///< In a prepared call, what `prepare` gave to opreg_keep. Otherwise NULL.
    /// Where `device` is not the host: its backend's name, what `open` gave, and the stream to queue work on.
    /// A device's own header gives them their types, through opreg_device_of.
    const char *backend;
    void *native_device, *stream;
    opreg_communicator *communicator; ///< NULL where the process is the only rank.
};

/// Of the kernels that hold a key and accept the call, the highest priority runs; ties go by provider name.
enum {
    OPREG_PRIORITY_REFERENCE = 100,
    OPREG_PRIORITY_COMPOSITE = 200,
    OPREG_PRIORITY_PORTABLE = 300,
    OPREG_PRIORITY_NATIVE = 400,
    OPREG_PRIORITY_PLUGIN = 500,    ///< The default.
    OPREG_PRIORITY_OVERRIDE = 1000, ///< The application's. A plugin's priorities are below it.
};

/// Flags of a kernel.
enum {
    OPREG_STRIDED = 1, ///< It takes any strides. Other kernels are given contiguous tensors.
    /// It is what `opreg check` compares with, for an operation that its own plugin declares. Its device is
    /// "cpu" and its provider "reference", and the operations that it calls run their reference kernels.
    OPREG_REFERENCE = 2,
    /// Every rank of the context's communicator runs it together. It is entered even where its outputs are
    /// empty or the context is cancelled, since the other ranks would wait.
    OPREG_COLLECTIVE = 4,
    OPREG_USES_FLOAT64 = 8, ///< Whatever its dtype, so it serves no device that lacks float64.
    OPREG_UNCANCELLED = 16, ///< It is entered even while the context is cancelled.
    /// Its function and its hooks are each an opreg_slots_kernel. This is for other languages, which cannot
    /// make a C function of each signature.
    OPREG_SLOTS = 32,
};

/// Gets one slot for every input, attribute and output, as docs/calling.md describes them.
typedef opreg_status opreg_slots_kernel(opreg_context *ctx, const opreg_arg *args);

/// As a row's device: the CPU and every backend. Such a kernel touches no memory itself: it calls others, or
/// works through its row's `extension`.
#define OPREG_EVERY_DEVICE "*"

/// One row of a kernel table, written with OPREG_KERNEL or OPREG_KERNELS.
///
/// A kernel's arguments are checked, its outputs have their shapes and do not overlap its inputs (save
/// exactly, where the declaration says `inplace`), and it is not called when every output is empty. It may
/// run on several threads at once, each with its own context.
typedef struct opreg_kernel {
    uint32_t struct_size;
    uint32_t flags;
    const opreg_signature *signature;
    const char *device;
    opreg_dtypes dtypes;
    opreg_function function;
    const char *file;
    int32_t line;
    int32_t priority;   ///< 0 for the plugin's.
    const char *format; ///< One, or several with spaces between. NULL for the first that is declared.
    /// Optional, through OPREG_HOOK: a pure test of shapes, strides and attributes, which reads no data and
    /// returns OPREG_OK or OPREG_DECLINED.
    opreg_function accepts;
    /// Optional, through OPREG_HOOK: runs once for a prepared call, and may call opreg_keep. It reads the
    /// data of OPREG_CONSTANT inputs only.
    opreg_function prepare;
    void *user; ///< For opreg_user_data.
    /// Optional: the operations that it calls, such as "max exp astype:float32". It is tried only where the
    /// device has a kernel for each, in the dtype that is named, or else the call's.
    const char *needs;
    /// Optional, for OPREG_EVERY_DEVICE: only the backends that have this extension, and not the CPU.
    const char *extension;
} opreg_kernel;

/// `function` as a kernel of `op`; a compile error if its signature is another. vendor.name is vendor_name.
#ifdef __cplusplus
#define OPREG_HOOK(op, function)                                                                             \
    reinterpret_cast<opreg_function>(static_cast<opreg_prototype_##op *>(function))

static inline opreg_kernel opreg_kernel_row(const opreg_signature *signature, const char *device,
                                            opreg_dtypes dtypes, opreg_function function, const char *file,
                                            int32_t line) {
    return {
        sizeof(opreg_kernel), 0, signature, device, dtypes, function, file, line, 0, {}, {}, {}, {}, {}, {}};
}

// C++17 has no designated initialisers: set the other fields on the row that this gives.
#define OPREG_KERNELS(op, device, dtypes, function)                                                          \
    opreg_kernel_row(&opreg_signature_##op, device, dtypes, OPREG_HOOK(op, function), __FILE__, __LINE__)
#else
// clang-format off
#define OPREG_HOOK(op, function) _Generic((function), opreg_prototype_##op *: (opreg_function)(function))
#define OPREG_KERNEL_ROW(op, device_type, dtype_set, kernel, ...)                                            \
    {.struct_size = sizeof(opreg_kernel), .signature = &opreg_signature_##op, .device = (device_type),       \
     .dtypes = (dtype_set), .function = OPREG_HOOK(op, kernel), .file = __FILE__, .line = __LINE__,          \
     __VA_ARGS__}
// clang-format on

/// OPREG_KERNELS(op, device, set of dtypes, function[, .field = value...])
#define OPREG_KERNELS(op, device, dtypes, ...) OPREG_KERNEL_ROW(op, device, dtypes, __VA_ARGS__, )
#endif

/// OPREG_KERNEL(op, device, dtype, function[, .field = value...])
#define OPREG_KERNEL(op, device, dtype, ...) OPREG_KERNELS(op, device, OPREG_DTYPE_BIT(dtype), __VA_ARGS__)

/// The dtypes that the declaration of `op` lists.
#define OPREG_DECLARED(op) OPREG_DTYPES_OF_##op

/// What a plugin says of itself.
typedef struct opreg_plugin_header {
    uint32_t struct_size;
    uint32_t abi;
    const char *name; ///< Also the name of its provider.
} opreg_plugin_header;

/// The host's functions. The table lasts as long as the process.
struct opreg_host {
    uint32_t struct_size;
    uint32_t abi;

    // For the entry function. Nothing takes effect unless it succeeds, and all that it called did.

    /// Comes first. If it fails, the entry function returns its status at once.
    opreg_status (*introduce)(opreg_plugin *plugin, const opreg_plugin_header *header);
    /// The schemas must last as long as the registry.
    opreg_status (*add_operations)(opreg_plugin *plugin, const opreg_schema *const *schemas, int64_t count);
    /// The rows are copied, but what they point to must last as long as the registry.
    opreg_status (*add_kernels)(opreg_plugin *plugin, const opreg_kernel *kernels, int64_t count);
    /// The table is copied.
    opreg_status (*add_backend)(opreg_plugin *plugin, const opreg_backend *backend);
    /// Offers `table` to other plugins. A higher version must serve users of a lower one.
    opreg_status (*add_service)(opreg_plugin *plugin, const char *name, int32_t version, const void *table);
    /// Sets the priority of the kernels, added afterwards, that have none of their own.
    opreg_status (*set_priority)(opreg_plugin *plugin, int32_t priority);
    /// This plugin's option `key`: OPREG_<PLUGIN>_<KEY> in the environment, else the settings', else NULL.
    const char *(*option)(opreg_plugin *plugin, const char *key);
    /// Records why the plugin cannot load, and returns `status`. What follows a last "; " is the remedy.
    opreg_status (*refuse)(opreg_plugin *plugin, opreg_status status, const char *reason);

    // For kernels and shape rules, through the functions below and the generated typed callers.

    opreg_status (*invoke)(opreg_context *ctx, const opreg_signature *signature, const opreg_arg *args);
    opreg_status (*fail)(opreg_context *ctx, opreg_status status, const char *message);
    void *(*scratch)(opreg_context *ctx, int64_t count, int64_t size);
    opreg_status (*allocate_output)(opreg_context *ctx, opreg_dtype dtype, int32_t rank, const int64_t *shape,
                                    opreg_tensor *output);
    void (*keep)(opreg_context *ctx, void *state, void (*release)(void *state));
    bool (*cancelled)(const opreg_context *ctx);
    void *(*user_data)(const opreg_context *ctx);
    int64_t (*parameter)(const opreg_context *ctx, const char *name, int64_t fallback);
    const void *(*service)(const opreg_context *ctx, const char *name, int32_t version);
    /// Tells the caller's watcher, if the context has one.
    void (*progress)(const opreg_context *ctx, const opreg_progress *progress);
    /// For the shape rule `as OP(...)`: runs the rule of `op` on some `args` of the operation `own`. `params`
    /// has the index of one of those for each of `op`'s inputs, attributes and outputs.
    opreg_status (*infer_as)(opreg_context *ctx, const opreg_schema *own, const opreg_arg *args,
                             const char *op, const int32_t *params, int32_t count);

    // For the outputs that a kernel had allocated by calling other operations.

    void (*release)(opreg_tensor *tensor);
    void (*release_sparse)(opreg_sparse *sparse);
    void (*release_list)(opreg_tensor_list *list);
    void (*release_sparse_list)(opreg_sparse_list *list);

    // For a kernel that makes one call many times. They are as in <opreg/opreg.h>, but take a name.

    opreg_status (*prepare)(opreg_context *ctx, const char *op, const opreg_value *args, int32_t arg_count,
                            const opreg_value *outputs, int32_t output_count, opreg_prepared **prepared);
    opreg_status (*prepared_run)(opreg_context *ctx, opreg_prepared *prepared);
    opreg_status (*prepared_bind)(opreg_prepared *prepared, int32_t index, const opreg_value *value);
    void (*prepared_destroy)(opreg_prepared *prepared);

    // For kernels on a device.

    opreg_status (*device_scratch)(opreg_context *ctx, int64_t bytes, void **memory);
    opreg_status (*copy)(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to);
    /// Through opreg_watch_indices of <opreg/kit/indices.h>.
    opreg_status (*watch_indices)(opreg_context *ctx, const char *argument, int64_t least, int64_t most,
                                  opreg_address *stray);

    // These serve any context, inside a kernel or not.

    /// Those of the context's device. NULL on the CPU.
    const opreg_device_properties *(*properties)(const opreg_context *ctx);
    /// All the memory of the context's device; on the CPU, of the machine or its container.
    int64_t (*memory_bytes)(const opreg_context *ctx);
    /// The table of an extension of the context's device, in `version` or later, else NULL.
    const void *(*extension)(const opreg_context *ctx, const char *name, int32_t version);
    /// Gives the `bytes` that the context's device keeps for `key`, zeros at first. Its contexts share them.
    /// Before the device closes, `release` gets them and what the backend's `open` gave. Fails on the CPU,
    /// and on a device that is lost.
    opreg_status (*attach)(opreg_context *ctx, const void *key, int64_t bytes,
                           void (*release)(void *state, void *device), void **state);
    /// The message of this thread's last failure.
    const char *(*last_error)(void);
    /// Nanoseconds of CLOCK_MONOTONIC.
    int64_t (*clock)(void);
    /// Adds an event to the trace, if one is being taken. It began at `start`, by `clock`, and ends now. The
    /// texts are copied.
    void (*trace)(const opreg_context *ctx, const char *category, const char *name, int64_t start,
                  opreg_status status);
};

/// Records why the call fails, and returns `status`. The host adds the operation and its arguments.
OPREG_PRINTF(3, 4)
static inline opreg_status opreg_fail(opreg_context *ctx, opreg_status status, const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return ctx->host->fail(ctx, status, message);
}

/// Host memory for `count` items of `size` bytes, aligned to OPREG_ALIGNMENT, that lasts until the kernel
/// returns. The context keeps it for later calls. On NULL, return OPREG_OUT_OF_MEMORY: the reason is
/// recorded.
static inline void *opreg_scratch(opreg_context *ctx, int64_t count, int64_t size) {
    return ctx->host->scratch(ctx, count, size);
}

/// Memory of the kernel's device, for the work that it queues in this call.
static inline opreg_status opreg_device_scratch(opreg_context *ctx, int64_t bytes, void **memory) {
    return ctx->host->device_scratch(ctx, bytes, memory);
}

/// Copies between two tensors of one dtype and shape that do not overlap, each on the host or on the kernel's
/// device. It uses no kernel: elements in short runs go by way of the host.
static inline opreg_status opreg_copy(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    return ctx->host->copy(ctx, from, to);
}

/// What the backend's `open` gave, if the kernel runs on a device of the backend `name`. Otherwise NULL.
static inline void *opreg_device_of(const opreg_context *ctx, const char *name) {
    return ctx->device != OPREG_HOST && strcmp(ctx->backend, name) == 0 ? ctx->native_device : NULL;
}

/// Gives contiguous memory to an output whose size depends on the data, or to a part of a sparse output.
/// If the caller supplied that output, this checks that it has this shape.
static inline opreg_status opreg_allocate_output(opreg_context *ctx, opreg_dtype dtype, int32_t rank,
                                                 const int64_t *shape, opreg_tensor *output) {
    return ctx->host->allocate_output(ctx, dtype, rank, shape, output);
}

/// In a `prepare` hook: makes `state` the context's in every run, until `release` (or NULL) is called on it.
static inline void opreg_keep(opreg_context *ctx, void *state, void (*release)(void *state)) {
    ctx->host->keep(ctx, state, release);
}

/// Whether a long kernel should stop and return OPREG_CANCELLED. Any thread may ask.
static inline bool opreg_cancelled(const opreg_context *ctx) {
    return ctx->host->cancelled(ctx);
}

/// The `user` field of the running kernel's row.
static inline void *opreg_user_data(const opreg_context *ctx) {
    return ctx->host->user_data(ctx);
}

/// The launch parameter that the settings give the running kernel, else `fallback`.
static inline int64_t opreg_parameter(const opreg_context *ctx, const char *name, int64_t fallback) {
    return ctx->host->parameter(ctx, name, fallback);
}

/// The table that a loaded plugin offers under `name` in `version` or later, else NULL.
static inline const void *opreg_service(const opreg_context *ctx, const char *name, int32_t version) {
    return ctx->host->service(ctx, name, version);
}

/// The service through which the cpu plugin shares its threads.
#define OPREG_THREADS "threads"
enum { OPREG_THREADS_VERSION = 1 };

typedef struct opreg_threads {
    uint32_t struct_size;
    uint32_t reserved;
    void (*run)(const opreg_context *ctx, int64_t count, void (*task)(void *argument, int64_t index),
                void *argument);
} opreg_threads;

/// Runs `task(argument, i)` once for each i in [0, count), on the pool that the caller lent, or else on the
/// cpu plugin's threads. About `ctx->threads` tasks are best. They may run one after another, so none may
/// wait for another, and none may call the host.
static inline void opreg_parallel(const opreg_context *ctx, int64_t count,
                                  void (*task)(void *argument, int64_t index), void *argument) {
    const bool shares = count > 1 && ctx->threads > 1;
    const void *threads = shares ? opreg_service(ctx, OPREG_THREADS, OPREG_THREADS_VERSION) : NULL;
    if (threads)
        ((const opreg_threads *)threads)->run(ctx, count, task, argument);
    else if (shares && ctx->parallel_for)
        ctx->parallel_for(ctx->pool, count, task, argument);
    else
        for (int64_t index = 0; index < count; index++)
            task(argument, index);
}

typedef opreg_status opreg_plugin_entry_function(const opreg_host *host, opreg_plugin *plugin);

/// A plugin's library exports opreg_plugin_entry. With OPREG_STATIC_PLUGIN defined, the entry is called
/// opreg_plugin_entry_<name> instead, for opreg_plugin_add.
#ifdef OPREG_STATIC_PLUGIN
#define OPREG_PLUGIN_ENTRY(name) opreg_plugin_entry_##name
#else
#define OPREG_PLUGIN_ENTRY(name) opreg_plugin_entry
#endif

/// Defines the entry of the plugin `name`, which calls `load`, an opreg_plugin_entry_function.
#define OPREG_PLUGIN(name, load)                                                                             \
    OPREG_API opreg_plugin_entry_function OPREG_PLUGIN_ENTRY(name);                                          \
    opreg_status OPREG_PLUGIN_ENTRY(name)(const opreg_host *host, opreg_plugin *plugin) {                    \
        static const opreg_plugin_header header = {sizeof(opreg_plugin_header), OPREG_ABI, #name};           \
        OPREG_TRY(host->introduce(plugin, &header));                                                         \
        return (load)(host, plugin);                                                                         \
    }

#endif
