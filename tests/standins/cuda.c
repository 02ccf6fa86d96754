// A stand-in for libcuda.so.1. CUDA's own header checks its signatures, and gives them their versions.
#include "standin.h"

#include <cuda.h>
#include <stdio.h>

// NOLINTBEGIN(performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name)

enum { WARP = 32, DEEPEST = 8, DEEPEST_BLOCK = 64 };

static struct CUctx_st { _Atomic int users; } contexts[STANDIN_MOST_DEVICES];
static _Thread_local int pushed[DEEPEST], depth;

static int device_of(CUcontext context) {
    return (int)(context - contexts);
}

CUresult cuInit(unsigned flags) {
    standin_start();
    return flags ? CUDA_ERROR_INVALID_VALUE : standin_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

/// The real NVRTC asks for this.
CUresult cuGetExportTable(const void **table, const CUuuid *name) {
    (void)table, (void)name;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = standin_error_name((int)error);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = standin_count();
    return standin_has_started() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return standin_handle(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
    (void)snprintf(name, (size_t)bytes, "Stand-in %d", device - STANDIN_FIRST_HANDLE);
    return standin_check_handle(device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    *bytes = standin_memory();
    return standin_check_handle(device);
}

/// The second device is later than any compiler.
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = STANDIN_PROCESSORS;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = STANDIN_LARGEST_BLOCK;
        break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        *value = WARP;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = device == STANDIN_FIRST_HANDLE ? 9 : 99;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = 0;
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return standin_check_handle(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (standin_check_handle(device))
        return standin_check_handle(device);
    *context = &contexts[device - STANDIN_FIRST_HANDLE];
    (*context)->users++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    if (standin_check_handle(device))
        abort();
    if (--contexts[device - STANDIN_FIRST_HANDLE].users == 0)
        standin_check_leaks(device - STANDIN_FIRST_HANDLE);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    if (context->users < 1 || depth == DEEPEST)
        return CUDA_ERROR_INVALID_CONTEXT;
    pushed[depth++] = standin_current;
    standin_current = device_of(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (depth == 0)
        abort();
    *context = &contexts[standin_current];
    standin_current = pushed[--depth];
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    return standin_allocate((void **)address, bytes, false);
}

CUresult cuMemFree(CUdeviceptr address) {
    return standin_free((void *)address, false);
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    return flags == CU_MEMHOSTALLOC_PORTABLE ? standin_allocate(memory, bytes, true)
                                             : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeHost(void *memory) {
    return standin_free(memory, true);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return standin_copy(standin_current, (void *)to, STANDIN_HOST, from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return standin_copy(STANDIN_HOST, to, standin_current, (void *)from, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return standin_copy(standin_current, (void *)to, standin_current, (void *)from, bytes, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t bytes, CUstream stream) {
    return standin_copy(device_of(to_context), (void *)to, device_of(from_context), (void *)from, bytes,
                        stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return flags == CU_STREAM_NON_BLOCKING ? standin_stream_create((void **)stream)
                                           : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamDestroy(CUstream stream) {
    return standin_stream_destroy(stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
    return standin_stream_wait(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : standin_stream_follow(stream, event);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    return standin_event_create((void **)event, !(flags & CU_EVENT_DISABLE_TIMING));
}

CUresult cuEventDestroy(CUevent event) {
    return standin_event_destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return standin_event_record(event, stream);
}

CUresult cuEventSynchronize(CUevent event) {
    return standin_event_wait(event);
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent first, CUevent last) {
    return standin_event_between(milliseconds, first, last);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return standin_module_load((void **)module, image, "\x50\xed\x55\xba", STANDIN_TUNED);
}

CUresult cuModuleUnload(CUmodule module) {
    return standin_module_unload(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return standin_module_find((void **)function, module, name);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **args, void **extra) {
    if (shared_bytes || extra || grid_y > UINT16_MAX || grid_z > UINT16_MAX || block_z > DEEPEST_BLOCK)
        return CUDA_ERROR_INVALID_VALUE;
    return standin_launch(function, (standin_sizes){grid_x, grid_y, grid_z},
                          (standin_sizes){block_x, block_y, block_z}, WARP, stream, args);
}

// NOLINTEND(performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name)
