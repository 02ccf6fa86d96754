// HIP's runtime: its functions, its errors and its current device.
#include "helper.h"
#include "vendor.h"

#include <hip/hip_runtime_api.h>

extern const char hip_image[];

static struct {
    __typeof__(hipGetErrorName) *name_error;
    __typeof__(hipGetDeviceProperties) *describe;
    __typeof__(hipGetDevice) *get_device;
    __typeof__(hipSetDevice) *set_device;
    __typeof__(hipMemcpyPeerAsync) *copy_peer;
} driver;

static opreg_status open_driver(opreg_reason *reason) {
    gpu_functions *call = &hip_vendor.call;
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(hipInit, &call->init),
        OPREG_SYMBOL(hipRuntimeGetVersion, &call->version),
        OPREG_SYMBOL(hipGetDeviceCount, &call->count),
        OPREG_SYMBOL(hipDeviceGet, &call->handle),
        OPREG_SYMBOL(hipDeviceGetName, &call->name),
        OPREG_SYMBOL(hipDeviceTotalMem, &call->memory),
        OPREG_SYMBOL(hipDeviceGetAttribute, &call->attribute),
        OPREG_SYMBOL(hipMalloc, &call->allocate),
        OPREG_SYMBOL(hipFree, &call->free),
        OPREG_SYMBOL(hipHostMalloc, &call->pin),
        OPREG_SYMBOL(hipHostFree, &call->unpin),
        OPREG_SYMBOL(hipMemcpyHtoDAsync, &call->copy[OPREG_TO_DEVICE]),
        OPREG_SYMBOL(hipMemcpyDtoHAsync, &call->copy[OPREG_TO_HOST]),
        OPREG_SYMBOL(hipMemcpyDtoDAsync, &call->copy[OPREG_WITHIN_DEVICE]),
        OPREG_SYMBOL(hipStreamCreateWithFlags, &call->stream_create),
        OPREG_SYMBOL(hipStreamDestroy, &call->stream_destroy),
        OPREG_SYMBOL(hipStreamSynchronize, &call->stream_wait),
        OPREG_SYMBOL(hipStreamWaitEvent, &call->stream_follow),
        OPREG_SYMBOL(hipEventCreateWithFlags, &call->event_create),
        OPREG_SYMBOL(hipEventDestroy, &call->event_destroy),
        OPREG_SYMBOL(hipEventRecord, &call->event_record),
        OPREG_SYMBOL(hipEventSynchronize, &call->event_wait),
        OPREG_SYMBOL(hipEventElapsedTime, &call->event_between),
        OPREG_SYMBOL(hipModuleLoadData, &call->module_load),
        OPREG_SYMBOL(hipModuleUnload, &call->module_unload),
        OPREG_SYMBOL(hipModuleGetFunction, &call->module_find),
        OPREG_SYMBOL(hipModuleLaunchKernel, &call->launch),
        OPREG_SYMBOL(hipGetErrorName, &driver.name_error),
        OPREG_SYMBOL(hipGetDeviceProperties, &driver.describe),
        OPREG_SYMBOL(hipGetDevice, &driver.get_device),
        OPREG_SYMBOL(hipSetDevice, &driver.set_device),
        OPREG_SYMBOL(hipMemcpyPeerAsync, &driver.copy_peer),
    };
    return opreg_open_library((const char *[]){HIP_PATHS("amdhip64"), NULL}, symbols, OPREG_COUNT(symbols),
                              reason);
}

static opreg_status explain(int error, const char **name) {
    *name = driver.name_error((hipError_t)error);
    switch (error) {
    case hipErrorNoDevice:
    case hipErrorNotFound:
        return OPREG_NOT_FOUND;
    case hipErrorOutOfMemory:
        return OPREG_OUT_OF_DEVICE_MEMORY;
    case hipErrorDeinitialized:
    case hipErrorECCNotCorrectable:
    case hipErrorIllegalAddress:
    case hipErrorLaunchTimeOut:
    case hipErrorContextIsDestroyed:
    case hipErrorAssert:
    case hipErrorLaunchFailure:
        return OPREG_DEVICE_LOST;
    default:
        return OPREG_FAILED;
    }
}

static int connect_device(gpu_device *device) {
    hipDeviceProp_t properties;
    hipError_t error = driver.describe(&properties, device->visible.ordinal);
    if (error == hipSuccess)
        (void)snprintf(device->architecture, sizeof device->architecture, "%s", properties.gcnArchName);
    return (int)error;
}

static void disconnect_device(const gpu_device *device) {
    (void)device;
}

static int enter(const gpu_device *device, int32_t *previous) {
    hipError_t error = driver.get_device(previous);
    return (int)(error == hipSuccess ? driver.set_device(device->visible.ordinal) : error);
}

static void leave(int32_t previous) {
    (void)driver.set_device(previous);
}

static int copy_peer(const gpu_device *device, void *to, const gpu_device *peer, void *from, size_t bytes,
                     void *stream) {
    return (int)driver.copy_peer(to, device->visible.ordinal, from, peer->visible.ordinal, bytes, stream);
}

/// HIP aborts where an image has nothing for the device. A name is a processor and any features, as in
/// "gfx90a:xnack-", and one that was built suits a device that has all of its words.
static bool has_image_for(const gpu_device *device) {
    char has[sizeof device->architecture + 2], word[sizeof has];
    (void)snprintf(has, sizeof has, ":%s:", device->architecture);
    bool suits = true;
    for (const char *rest = HIP_ARCHITECTURES ","; *rest; rest++) {
        const int length = (int)strcspn(rest, ":,");
        (void)snprintf(word, sizeof word, ":%.*s:", length, rest);
        suits = suits && strstr(has, word);
        rest += length;
        if (*rest == ',' && suits)
            return true;
        suits = suits || *rest == ',';
    }
    return false;
}

gpu_vendor hip_vendor = {.name = "hip",
                         .image = hip_image,
                         .has_image_for = has_image_for,
                         .processors_attribute = hipDeviceAttributeMultiprocessorCount,
                         .block_attribute = hipDeviceAttributeMaxThreadsPerBlock,
                         .warp_attribute = hipDeviceAttributeWarpSize,
                         .private_bytes = INT64_C(127) * 1024,
                         .attributes_take_ordinals = true,
                         .most_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                         .most_block = {1024, 1024, 1024},
                         .most_items = UINT32_MAX,
                         .open_driver = open_driver,
                         .explain = explain,
                         .connect = connect_device,
                         .disconnect = disconnect_device,
                         .enter = enter,
                         .leave = leave,
                         .copy_peer = copy_peer,
                         .compile = hip_compile,
                         .starting = PTHREAD_MUTEX_INITIALIZER};
