// A stand-in for libamdhip64. HIP's own header checks its signatures.
#include "standin.h"

#include <hip/hip_runtime_api.h>
#include <stdio.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static int warp(void) {
    return (int)standin_setting("STANDIN_WARP", 32);
}

hipError_t hipInit(unsigned flags) {
    standin_start();
    return flags ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *version) {
    *version = HIP_VERSION;
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t error) {
    return standin_error_name((int)error);
}

hipError_t hipGetDeviceCount(int *count) {
    *count = standin_count();
    return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    return standin_handle(device, ordinal);
}

hipError_t hipDeviceGetName(char *name, int bytes, hipDevice_t device) {
    (void)snprintf(name, (size_t)bytes, "Stand-in %d", device - STANDIN_FIRST_HANDLE);
    return standin_check_handle(device);
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    *bytes = standin_memory();
    return standin_check_handle(device);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount:
        *value = STANDIN_PROCESSORS;
        break;
    case hipDeviceAttributeMaxThreadsPerBlock:
        *value = STANDIN_LARGEST_BLOCK;
        break;
    case hipDeviceAttributeWarpSize:
        *value = warp();
        break;
    default:
        return hipErrorInvalidValue;
    }
    return device < standin_count() ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    *properties = warp() == 64 ? (hipDeviceProp_t){.gcnArchName = "gfx90a:sramecc+:xnack-"}
                               : (hipDeviceProp_t){.gcnArchName = "gfx1030"};
    if (standin_setting("STANDIN_NO_IMAGE", 0))
        *properties = (hipDeviceProp_t){.gcnArchName = "gfx103:xnack-"};
    return device < standin_count() ? hipSuccess : hipErrorInvalidDevice;
}

/// Unlike HIP, it starts with none current, so that a call that relies on the default fails.
hipError_t hipGetDevice(int *device) {
    *device = standin_current;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    standin_current = device;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
    return standin_allocate(memory, bytes, false);
}

hipError_t hipFree(void *memory) {
    return standin_free(memory, false);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) {
    return flags == hipHostMallocPortable ? standin_allocate(memory, bytes, true) : hipErrorInvalidValue;
}

hipError_t hipHostFree(void *memory) {
    return standin_free(memory, true);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes, hipStream_t stream) {
    return standin_copy(standin_current, to, STANDIN_HOST, from, bytes, stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return standin_copy(STANDIN_HOST, to, standin_current, from, bytes, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return standin_copy(standin_current, to, standin_current, from, bytes, stream);
}

hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                              hipStream_t stream) {
    return standin_copy(to_device, to, from_device, from, bytes, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    return flags == hipStreamNonBlocking ? standin_stream_create((void **)stream) : hipErrorInvalidValue;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    return standin_stream_destroy(stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    return standin_stream_wait(stream);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return flags ? hipErrorInvalidValue : standin_stream_follow(stream, event);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    return standin_event_create((void **)event, !(flags & hipEventDisableTiming));
}

hipError_t hipEventDestroy(hipEvent_t event) {
    return standin_event_destroy(event);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return standin_event_record(event, stream);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    return standin_event_wait(event);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t first, hipEvent_t last) {
    return standin_event_between(milliseconds, first, last);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    const int error = standin_module_load((void **)module, image, "__CLANG_OFFLOAD_BUNDLE__", STANDIN_TUNED);
    if (error == STANDIN_NO_BINARY)
        abort(); // As HIP does.
    return error;
}

hipError_t hipModuleUnload(hipModule_t module) {
    return standin_module_unload(module);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    return standin_module_find((void **)function, module, name);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void **args, void **extra) {
    if (shared_bytes || extra || (uint64_t)grid_x * block_x > UINT32_MAX ||
        (uint64_t)grid_y * block_y > UINT32_MAX || (uint64_t)grid_z * block_z > UINT32_MAX)
        return hipErrorInvalidValue;
    return standin_launch(function, (standin_sizes){grid_x, grid_y, grid_z},
                          (standin_sizes){block_x, block_y, block_z}, warp(), stream, args);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
