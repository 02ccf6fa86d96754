// A WebGPU device, as the files of the backend share it.
#ifndef OPREG_PLUGIN_WEBGPU_BACKEND_H
#define OPREG_PLUGIN_WEBGPU_BACKEND_H

#include <opreg/webgpu.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <wgpu.h>

// clang-format off
#define WEBGPU_FUNCTIONS(F)                                                                                  \
    F(CreateInstance) F(InstanceEnumerateAdapters) F(AdapterGetInfo) F(AdapterInfoFreeMembers)               \
    F(AdapterGetLimits) F(AdapterRequestDevice) F(DeviceGetQueue) F(DevicePoll) F(DeviceRelease)             \
    F(DeviceCreateBuffer) F(BufferGetSize) F(BufferMapAsync) F(BufferGetConstMappedRange) F(BufferUnmap)     \
    F(BufferAddRef) F(BufferRelease)                                                                         \
    F(DeviceCreateShaderModule) F(ShaderModuleRelease) F(DeviceCreateBindGroupLayout)                        \
    F(BindGroupLayoutRelease) F(DeviceCreatePipelineLayout) F(PipelineLayoutRelease)                         \
    F(DeviceCreateComputePipeline) F(ComputePipelineRelease) F(DeviceCreateBindGroup) F(BindGroupRelease)    \
    F(DeviceCreateCommandEncoder) F(CommandEncoderBeginComputePass) F(CommandEncoderCopyBufferToBuffer)      \
    F(CommandEncoderFinish) F(CommandEncoderRelease) F(CommandBufferRelease)                                 \
    F(ComputePassEncoderSetPipeline) F(ComputePassEncoderSetBindGroup)                                       \
    F(ComputePassEncoderDispatchWorkgroups) F(ComputePassEncoderEnd) F(ComputePassEncoderRelease)            \
    F(QueueWriteBuffer) F(QueueSubmit) F(QueueRelease)
// clang-format on

typedef struct webgpu_functions {
#define WEBGPU_FIELD(name) __typeof__(wgpu##name) *name; // NOLINT(bugprone-macro-parentheses)
    WEBGPU_FUNCTIONS(WEBGPU_FIELD)
} webgpu_functions;

/// The library's, once a device has been enumerated.
extern webgpu_functions wgpu;

/// WGSL has no numbers of 8 or 64 bits, and 16 only on some adapters: shaders make them from words.
#define WEBGPU_REAL (OPREG_DTYPE_BIT(OPREG_FLOAT16) | OPREG_DTYPE_BIT(OPREG_FLOAT32))
#define WEBGPU_DTYPES                                                                                        \
    (WEBGPU_REAL | OPREG_DTYPE_BIT(OPREG_BOOL) | OPREG_DTYPES_INDEX |                                        \
     OPREG_DTYPE_RANGE(OPREG_UINT32, OPREG_UINT64))

enum {
    WEBGPU_GROUP = 64,         ///< The work-items in a group of every built-in shader.
    WEBGPU_BATCH = 256,        ///< The most launches in one submission.
    WEBGPU_VALUES = 128 << 10, ///< The room for their uniforms.
    WEBGPU_BUCKETS = 256,
    WEBGPU_STREAMS = 128,
};

static inline int64_t webgpu_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t webgpu_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

struct opreg_webgpu_program {
    struct opreg_webgpu_program *next; ///< In its bucket.
    WGPUComputePipeline pipeline;
    int64_t buffer_count;
    size_t key_bytes;
    char key[];
};

/// It is found by its buffers' handles, and so holds them: a new buffer could get one that was released.
typedef struct webgpu_bound {
    WGPUBindGroup group;
    int64_t count;
    opreg_webgpu_binding bindings[OPREG_WEBGPU_MOST_BUFFERS];
} webgpu_bound;

/// The commands that are not submitted yet.
typedef struct webgpu_batch {
    WGPUCommandEncoder encoder;
    WGPUComputePassEncoder pass;
    const opreg_webgpu_program *program; ///< What the pass has set, with `group` and `values_at`.
    WGPUBindGroup group;
    uint32_t values_at, values_bytes;
    int32_t launches, bound_count;
    webgpu_bound bound[WEBGPU_BATCH];
    char values[WEBGPU_VALUES];
} webgpu_batch;

/// WebGPU has one queue, so a stream only knows which failures may be its own.
typedef struct webgpu_stream {
    bool exists, busy;
    int64_t failures; ///< The device's, when it became busy.
} webgpu_stream;

typedef struct webgpu_device {
    opreg_webgpu_device visible;
    int64_t memory_bytes;
    _Atomic int64_t allocated_bytes;
    _Atomic bool lost;
    uint32_t values_alignment;
    WGPUBindGroupLayout layouts[OPREG_WEBGPU_MOST_BUFFERS + 1]; ///< By the number of buffers.
    WGPUBuffer values, edges, staging;
    _Atomic int mapping; ///< How mapping `staging` ended, or 0. Any thread that polls may set it.

    pthread_mutex_t queueing; ///< It is recursive, and guards those buffers and what follows.
    int64_t failures;         ///< Of work that was queued. The last has `failure`.
    opreg_reason failure;
    webgpu_stream streams[WEBGPU_STREAMS]; ///< The first stands for all that are not the backend's own.
    webgpu_batch batch;

    pthread_mutex_t building; ///< Held to add a program. Readers take no lock.
    opreg_webgpu_program *_Atomic programs[WEBGPU_BUCKETS];
} webgpu_device;

extern const opreg_backend webgpu_backend;

// driver.c

opreg_status webgpu_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason);
/// Requests the device, and fills in its handles and limits.
opreg_status webgpu_connect(int32_t index, webgpu_device *device, opreg_reason *reason);

/// The first error of the calls that this thread makes between webgpu_catch and webgpu_caught.
typedef struct webgpu_error {
    opreg_status status;
    char text[1024];
} webgpu_error;

void webgpu_catch(webgpu_error *error);
opreg_status webgpu_caught(const webgpu_device *device, opreg_reason *reason);

// queue.c. All but the last three need `queueing`.

/// Makes a stream answer for the failures from now on.
void webgpu_use_stream(webgpu_device *device, void *handle);
/// The batch's encoder, outside any pass.
WGPUCommandEncoder webgpu_encoder(webgpu_device *device);
opreg_status webgpu_dispatch(webgpu_device *device, const opreg_webgpu_program *program,
                             const opreg_webgpu_launch *launch, opreg_reason *reason);
opreg_status webgpu_flush(webgpu_device *device, opreg_reason *reason);

opreg_status webgpu_wait(void *opened, void *waited, opreg_reason *reason);
opreg_status webgpu_launch(opreg_context *ctx, const opreg_webgpu_program *program,
                           const opreg_webgpu_launch *launch);
opreg_status webgpu_submit(opreg_context *ctx);

// transfer.c

enum { WEBGPU_STAGING = 4 << 20 };

opreg_status webgpu_copy(void *opened, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason);

// programs.c

typedef struct webgpu_key {
    const void *bytes;
    size_t count;
} webgpu_key;

const opreg_webgpu_program *webgpu_find(webgpu_device *device, webgpu_key key);
/// Compiles `source`, and keeps it under `key`.
opreg_status webgpu_compile(webgpu_device *device, webgpu_key key, const opreg_wgsl *source,
                            const opreg_webgpu_program **program, webgpu_error *error);
/// The same, with a trace, and the log as the context's error.
opreg_status webgpu_compile_for(opreg_context *ctx, webgpu_key key, const opreg_wgsl *source,
                                const opreg_webgpu_program **program);
opreg_status webgpu_build(opreg_context *ctx, const opreg_wgsl *source, const opreg_webgpu_program **program);
void webgpu_free_programs(webgpu_device *device);

#endif
