// CUDA's driver API: its functions, its errors and its contexts.
#include "vendor.h"

#include <cuda.h>

extern const char cuda_image[];

/// Errors of a driver that may be later than the toolkit, whose header then lacks them.
enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721, MPS_CLIENT_TERMINATED = 810, EXTERNAL_DEVICE = 911 };

static struct {
    __typeof__(cuGetErrorName) *name_error;
    __typeof__(cuDevicePrimaryCtxRetain) *retain;
    __typeof__(cuDevicePrimaryCtxRelease) *release;
    __typeof__(cuCtxPushCurrent) *push;
    __typeof__(cuCtxPopCurrent) *pop;
    __typeof__(cuMemcpyPeerAsync) *copy_peer;
} driver;

static opreg_status open_driver(opreg_reason *reason) {
    gpu_functions *call = &cuda_vendor.call;
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(cuInit, &call->init),
        OPREG_SYMBOL(cuDriverGetVersion, &call->version),
        OPREG_SYMBOL(cuDeviceGetCount, &call->count),
        OPREG_SYMBOL(cuDeviceGet, &call->handle),
        OPREG_SYMBOL(cuDeviceGetName, &call->name),
        OPREG_SYMBOL(cuDeviceTotalMem, &call->memory),
        OPREG_SYMBOL(cuDeviceGetAttribute, &call->attribute),
        OPREG_SYMBOL(cuMemAlloc, &call->allocate),
        OPREG_SYMBOL(cuMemFree, &call->free),
        OPREG_SYMBOL(cuMemHostAlloc, &call->pin),
        OPREG_SYMBOL(cuMemFreeHost, &call->unpin),
        OPREG_SYMBOL(cuMemcpyHtoDAsync, &call->copy[OPREG_TO_DEVICE]),
        OPREG_SYMBOL(cuMemcpyDtoHAsync, &call->copy[OPREG_TO_HOST]),
        OPREG_SYMBOL(cuMemcpyDtoDAsync, &call->copy[OPREG_WITHIN_DEVICE]),
        OPREG_SYMBOL(cuStreamCreate, &call->stream_create),
        OPREG_SYMBOL(cuStreamDestroy, &call->stream_destroy),
        OPREG_SYMBOL(cuStreamSynchronize, &call->stream_wait),
        OPREG_SYMBOL(cuStreamWaitEvent, &call->stream_follow),
        OPREG_SYMBOL(cuEventCreate, &call->event_create),
        OPREG_SYMBOL(cuEventDestroy, &call->event_destroy),
        OPREG_SYMBOL(cuEventRecord, &call->event_record),
        OPREG_SYMBOL(cuEventSynchronize, &call->event_wait),
        // Its first version, since older drivers have no other.
        {"cuEventElapsedTime", &call->event_between},
        OPREG_SYMBOL(cuModuleLoadData, &call->module_load),
        OPREG_SYMBOL(cuModuleUnload, &call->module_unload),
        OPREG_SYMBOL(cuModuleGetFunction, &call->module_find),
        OPREG_SYMBOL(cuLaunchKernel, &call->launch),
        OPREG_SYMBOL(cuGetErrorName, &driver.name_error),
        OPREG_SYMBOL(cuDevicePrimaryCtxRetain, &driver.retain),
        OPREG_SYMBOL(cuDevicePrimaryCtxRelease, &driver.release),
        OPREG_SYMBOL(cuCtxPushCurrent, &driver.push),
        OPREG_SYMBOL(cuCtxPopCurrent, &driver.pop),
        OPREG_SYMBOL(cuMemcpyPeerAsync, &driver.copy_peer),
    };
    return opreg_open_library((const char *[]){"libcuda.so.1", NULL}, symbols, OPREG_COUNT(symbols), reason);
}

static opreg_status explain(int error, const char **name) {
    driver.name_error((CUresult)error, name);
    switch (error) {
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_NOT_FOUND:
        return OPREG_NOT_FOUND;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return OPREG_OUT_OF_DEVICE_MEMORY;
    // After one of these, the context gives nothing else.
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CONTAINED:
    case TENSOR_MEMORY_LEAK:
    case MPS_CLIENT_TERMINATED:
    case EXTERNAL_DEVICE:
        return OPREG_DEVICE_LOST;
    default:
        return OPREG_FAILED;
    }
}

static int connect_device(gpu_device *device) {
    const int handle = device->handle;
    int major = 0, minor = 0;
    int error = cuda_vendor.call.attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
    error = error ? error
                  : cuda_vendor.call.attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
    (void)snprintf(device->architecture, sizeof device->architecture, "sm_%d%d", major, minor);
    CUcontext context = NULL;
    error = error ? error : (int)driver.retain(&context, handle);
    device->visible.context = context;
    return error;
}

static void disconnect_device(const gpu_device *device) {
    driver.release(device->handle);
}

static int enter(const gpu_device *device, int32_t *previous) {
    *previous = 0;
    return (int)driver.push(device->visible.context);
}

static void leave(int32_t previous) {
    (void)previous;
    CUcontext popped;
    driver.pop(&popped);
}

static int copy_peer(const gpu_device *device, void *to, const gpu_device *peer, void *from, size_t bytes,
                     void *stream) {
    return (int)driver.copy_peer((uintptr_t)to, device->visible.context, (uintptr_t)from,
                                 peer->visible.context, bytes, stream);
}

gpu_vendor cuda_vendor = {.name = "cuda",
                          .image = cuda_image,
                          .processors_attribute = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                          .block_attribute = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                          .warp_attribute = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
                          .private_bytes = INT64_C(512) * 1024,
                          .most_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                          .most_block = {1024, 1024, 64},
                          .most_items = INT64_MAX,
                          .open_driver = open_driver,
                          .explain = explain,
                          .connect = connect_device,
                          .disconnect = disconnect_device,
                          .enter = enter,
                          .leave = leave,
                          .copy_peer = copy_peer,
                          .compile = cuda_compile,
                          .starting = PTHREAD_MUTEX_INITIALIZER};
