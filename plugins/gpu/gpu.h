// One backend for CUDA and HIP, whose interfaces differ in little but their names.
#ifndef OPREG_PLUGIN_GPU_H
#define OPREG_PLUGIN_GPU_H

#include <opreg/gpu.h>
#include <opreg/kit/library.h>
#include <opreg/program.h>

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/// Each returns the vendor's error, which is 0 for none. CUDA has 64-bit integers for the addresses.
typedef struct gpu_functions {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*handle)(int *handle, int ordinal);
    int (*name)(char *name, int bytes, int handle);
    int (*memory)(size_t *bytes, int handle);
    int (*attribute)(int *value, int attribute, int device);
    int (*allocate)(void **memory, size_t bytes);
    int (*free)(void *memory);
    int (*pin)(void **memory, size_t bytes, unsigned flags);
    int (*unpin)(void *memory);
    int (*copy[OPREG_WITHIN_DEVICE + 1])(void *to, const void *from, size_t bytes, void *stream);
    int (*stream_create)(void **stream, unsigned flags);
    int (*stream_destroy)(void *stream);
    int (*stream_wait)(void *stream);
    int (*stream_follow)(void *stream, void *event, unsigned flags);
    int (*event_create)(void **event, unsigned flags);
    int (*event_destroy)(void *event);
    int (*event_record)(void *event, void *stream);
    int (*event_wait)(void *event);
    int (*event_between)(float *milliseconds, void *first, void *last);
    int (*module_load)(void **module, const void *image);
    int (*module_unload)(void *module);
    int (*module_find)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                  unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **args,
                  void **extra);
} gpu_functions;

/// Flags that both vendors give these values.
enum { GPU_PIN_FOR_ALL = 1, GPU_STREAM_APART = 1, GPU_EVENT_UNTIMED = 2 };

typedef struct gpu_device gpu_device;

/// What differs between the vendors, and what starting the driver found.
typedef struct gpu_vendor {
    const char *name;
    const void *image; ///< The tuned kernels, as they were compiled with the plugin.
    /// Optional: whether the image may be loaded on the device at all.
    bool (*has_image_for)(const gpu_device *device);
    int processors_attribute, block_attribute, warp_attribute;
    int64_t private_bytes;         ///< A thread's most, which no attribute gives.
    bool attributes_take_ordinals; ///< Otherwise they take handles.
    /// Along each axis of a launch: the most groups, work-items in a group, and work-items in all.
    int64_t most_groups[3], most_block[3], most_items;
    /// Fills in `call`.
    opreg_status (*open_driver)(opreg_reason *reason);
    /// Names an error that is not 0, and gives its status: OPREG_NOT_FOUND where there is no device.
    opreg_status (*explain)(int error, const char **name);
    /// Sets `context` and `architecture`.
    int (*connect)(gpu_device *device);
    void (*disconnect)(const gpu_device *device);
    int (*enter)(const gpu_device *device, int32_t *previous);
    void (*leave)(int32_t previous);
    int (*copy_peer)(const gpu_device *device, void *to, const gpu_device *peer, void *from, size_t bytes,
                     void *stream);
    /// The caller frees `image`.
    opreg_status (*compile)(const gpu_device *device, const char *source, void **image, int64_t *bytes,
                            opreg_sink *log);

    gpu_functions call;
    pthread_mutex_t starting;
    pid_t process;
    int count, version;
    opreg_reason absence;
} gpu_vendor;

/// The tuned kernels. Each is built for the dtypes that its row has.
typedef enum gpu_kernel {
    GPU_ADD,
    GPU_SUBTRACT,
    GPU_MULTIPLY,
    GPU_DIVIDE,
    GPU_EXP,
    GPU_SCALE,
    GPU_TANH,
    GPU_RELU,
    GPU_SIGMOID,
    GPU_SILU,
    GPU_GELU,
    GPU_GELU_TANH,
    GPU_SCALED_SUM,
    GPU_SUM,
    GPU_MAX,
    GPU_VECDOT,
    GPU_SOFTMAX,
    GPU_LOG_SOFTMAX,
    GPU_NORMALISE,
    GPU_ATTENTION,
    GPU_MATMUL,
    GPU_SPMV_INT32,
    GPU_SPMV_INT64,
    GPU_KERNELS,
} gpu_kernel;

struct gpu_device {
    opreg_gpu_device visible;
    gpu_vendor *vendor;
    int handle;
    char architecture[256], identity[512];
    pthread_mutex_t loading;
    _Atomic bool tried_tuned;
    void *tuned; ///< The module of the vendor's image; NULL where that has nothing for this device.
    _Atomic(void *) kernels[GPU_KERNELS][OPREG_COMPLEX128 - OPREG_FLOAT16 + 1];
};

// backend.c

/// The work of a plugin's entry function.
opreg_status gpu_load(gpu_vendor *vendor, const opreg_host *host, opreg_plugin *plugin);

// devices.c

opreg_status gpu_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                           opreg_reason *reason);
opreg_status gpu_open(void *user, int32_t index, void **opened, opreg_reason *reason);
void gpu_close(void *opened);
/// OPREG_OK for 0. Otherwise it names the error.
opreg_status gpu_check(const gpu_vendor *vendor, int error, opreg_reason *reason);

/// The device, while it is current on this thread.
typedef struct gpu_visit {
    const gpu_device *device;
    const gpu_functions *call;
    int32_t previous;
    int refusal; ///< The error of making it current.
} gpu_visit;

gpu_visit gpu_enter(const void *opened);
/// Ends the visit, and gives the status of `error`. `reason` may be NULL.
opreg_status gpu_leave(gpu_visit visit, int error, opreg_reason *reason);

/// Calls one of the vendor's functions, unless the visit was refused.
#define GPU_CALL(visit, function, ...)                                                                       \
    ((visit).refusal ? (visit).refusal : (visit).call->function(__VA_ARGS__))

// compiler.c

extern const opreg_compiler gpu_compiler;

static inline void gpu_say(opreg_sink *log, const char *text) {
    log->write(log, text, (int64_t)strlen(text));
}

// tuned.c

/// Whether the tuned kernels were built for the context's device.
bool gpu_has_tuned(const opreg_context *ctx);
/// For an `accepts` hook: OPREG_OK if that is so and the call `suits`.
opreg_status gpu_accept(const opreg_context *ctx, bool suits);

typedef struct gpu_sizes {
    int64_t block, grid, warp;
} gpu_sizes;

/// The block, which is whole warps, and the most groups.
opreg_status gpu_choose_sizes(opreg_context *ctx, gpu_sizes *sizes);
/// `args` has the address of each of the kernel's arguments.
opreg_status gpu_launch(opreg_context *ctx, gpu_kernel kernel, opreg_dtype dtype, int64_t block,
                        int64_t groups, void **args);
/// Launches up to `groups` groups of a kernel that takes one struct of kernels/arguments.h.
opreg_status gpu_run(opreg_context *ctx, gpu_kernel kernel, opreg_dtype dtype, gpu_sizes sizes,
                     int64_t groups, void *arguments);

typedef opreg_status gpu_table(const opreg_host *host, opreg_plugin *plugin, const char *device);
gpu_table gpu_add_elementwise, gpu_add_rows, gpu_add_linalg, gpu_add_attention, gpu_add_sparse;

#endif
