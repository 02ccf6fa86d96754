// The typed context of the webgpu devices, which builds and launches WGSL. It needs no header of WebGPU's.
#ifndef OPREG_WEBGPU_H
#define OPREG_WEBGPU_H

#include <opreg/program.h>

enum { OPREG_WEBGPU_MOST_BUFFERS = 8, OPREG_WEBGPU_MOST_VALUES = 1024 };

/// A compute shader. In `@group(0)`, its first `buffer_count` bindings are `var<storage, read_write>`, and
/// the next may be a `var<uniform>` of up to OPREG_WEBGPU_MOST_VALUES bytes.
typedef struct opreg_wgsl {
    uint32_t struct_size;
    uint32_t flags;   ///< OPREG_LASTING_TEXT, or 0.
    const char *name; ///< For messages and traces.
    const char *text, *entry;
    int64_t buffer_count;
} opreg_wgsl;

/// It lasts as long as its device is open, and threads may share it.
typedef struct opreg_webgpu_program opreg_webgpu_program;

/// A range of a buffer. This struct never grows.
typedef struct opreg_webgpu_binding {
    struct WGPUBufferImpl *buffer;
    int64_t offset; ///< A multiple of the device's `binding_alignment`.
    int64_t bytes;  ///< A positive multiple of 4.
} opreg_webgpu_binding;

typedef struct opreg_webgpu_launch {
    uint32_t struct_size;
    int32_t values_bytes;
    const void *values;                   ///< For the uniform. They are copied.
    const opreg_webgpu_binding *bindings; ///< One for each of the program's buffers.
    int64_t grid[3];                      ///< Work-groups.
} opreg_webgpu_launch;

/// The functions take a context that is on this device, inside a kernel or not.
typedef struct opreg_webgpu_device {
    uint32_t struct_size;
    int32_t binding_alignment;
    int64_t largest_binding; ///< In bytes.
    int64_t most_groups;     ///< Along each side of a grid.
    struct WGPUAdapterImpl *adapter;
    struct WGPUDeviceImpl *device;
    struct WGPUQueueImpl *queue; ///< All the device's streams share it.
    /// Compiles a shader, unless the device has it already. OPREG_COMPILE_FAILED comes with the log.
    opreg_status (*build)(opreg_context *ctx, const opreg_wgsl *source, const opreg_webgpu_program **program);
    /// Queues a dispatch. One that is beyond a limit is refused, with the limit's name.
    opreg_status (*launch)(opreg_context *ctx, const opreg_webgpu_program *program,
                           const opreg_webgpu_launch *launch);
    /// Launches reach `queue` in batches. This sends them, so call it before you use `queue` yourself.
    opreg_status (*submit)(opreg_context *ctx);
} opreg_webgpu_device;

/// Fails unless the context is on a webgpu device.
static inline opreg_status opreg_webgpu_of(opreg_context *ctx, const opreg_webgpu_device **webgpu) {
    *webgpu = (const opreg_webgpu_device *)opreg_device_of(ctx, "webgpu");
    if (*webgpu)
        return OPREG_OK;
    (void)opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the context is not on a webgpu device");
    return OPREG_INVALID_ARGUMENT;
}

/// The least binding that holds the bytes of `memory` from `begin` up to `end`.
static inline opreg_webgpu_binding opreg_webgpu_range(const opreg_webgpu_device *webgpu, void *memory,
                                                      int64_t begin, int64_t end) {
    const int64_t offset = begin & -(int64_t)webgpu->binding_alignment;
    const opreg_webgpu_binding binding = {(struct WGPUBufferImpl *)memory, offset, (end - offset + 3) & ~3};
    return binding;
}

/// Binds a contiguous tensor that is on the device and not empty. A binding cannot start just anywhere, so
/// the shader must skip its `first` elements.
static inline opreg_webgpu_binding opreg_webgpu_bind(const opreg_webgpu_device *webgpu,
                                                     const opreg_tensor *tensor, uint32_t *first) {
    const int64_t size = opreg_dtype_size(tensor->dtype);
    const opreg_webgpu_binding binding = opreg_webgpu_range(
        webgpu, tensor->memory, tensor->offset, tensor->offset + opreg_tensor_count(tensor) * size);
    *first = size > 0 ? (uint32_t)((tensor->offset - binding.offset) / size) : 0;
    return binding;
}

#endif
