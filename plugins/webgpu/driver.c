// Opens wgpu-native, finds its adapters, and catches its errors.
#include "backend.h"

#include <opreg/kit/library.h>

#include <unistd.h>

#ifndef WGPU_LIBRARY
#define WGPU_LIBRARY NULL // Otherwise it is the one that the build found.
#endif

enum { MOST_ADAPTERS = 64 };

webgpu_functions wgpu;

static struct {
    pid_t process;
    opreg_reason absence;
    WGPUInstance instance; ///< Like its adapters, it lasts as long as the process.
    int32_t count;
    WGPUAdapter adapters[MOST_ADAPTERS];
} found;

static _Thread_local webgpu_error *catching;

static int length_of(WGPUStringView text) {
    return !text.data ? 0 : text.length == WGPU_STRLEN ? (int)strlen(text.data) : (int)text.length;
}

static WGPUAdapterType describe(WGPUAdapter adapter, char *name, size_t size) {
    WGPUAdapterInfo info = {0};
    wgpu.AdapterGetInfo(adapter, &info);
    (void)snprintf(name, size, "%.*s", length_of(info.device), info.device.data);
    const WGPUAdapterType type = info.adapterType;
    wgpu.AdapterInfoFreeMembers(info);
    return type;
}

static void find_adapters(void) {
    const opreg_symbol symbols[] = {
#define WEBGPU_ROW(name) OPREG_SYMBOL(wgpu##name, &wgpu.name),
        WEBGPU_FUNCTIONS(WEBGPU_ROW)};
    opreg_reason why;
    found.process = getpid();
    if (opreg_open_library((const char *[]){"libwgpu_native.so", WGPU_LIBRARY, NULL}, symbols,
                           OPREG_COUNT(symbols), &why) != OPREG_OK) {
        opreg_because(&found.absence, OPREG_UNAVAILABLE, "no driver: %s", why.text);
        return;
    }
    opreg_because(&found.absence, OPREG_UNAVAILABLE,
                  "no device: wgpu finds no Vulkan adapter; Mesa's lavapipe is one for the CPU");
    // Not OpenGL, which would list the same devices again. Flags of 0 would mean the build's, which may
    // validate.
    const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                       .backends = WGPUInstanceBackend_Primary,
                                       .flags = WGPUInstanceFlag_DiscardHalLabels};
    WGPUInstance instance = wgpu.CreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    found.instance = instance;
    WGPUAdapter adapters[MOST_ADAPTERS];
    if (!instance || wgpu.InstanceEnumerateAdapters(instance, NULL, NULL) > MOST_ADAPTERS)
        return;
    const size_t count = wgpu.InstanceEnumerateAdapters(instance, NULL, adapters);
    for (WGPUAdapterType type = WGPUAdapterType_DiscreteGPU; type <= WGPUAdapterType_Unknown; type++)
        for (size_t i = 0; i < count; i++)
            if (describe(adapters[i], NULL, 0) == type)
                found.adapters[found.count++] = adapters[i];
}

/// A driver's threads do not survive a fork.
static opreg_status find_limits(int32_t index, WGPULimits *limits, opreg_reason *reason) {
    if (found.process != getpid())
        return opreg_because(reason, OPREG_UNAVAILABLE,
                             "its driver was started before this process was forked");
    if (index >= found.count)
        return OPREG_NOT_FOUND;
    wgpu.AdapterGetLimits(found.adapters[index], limits);
    return OPREG_OK;
}

/// WebGPU does not tell how much memory an adapter has, so the host's stands for it.
static int64_t memory_bytes(void) {
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

opreg_status webgpu_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_adapters);
    if (found.count == 0)
        return opreg_because(reason, OPREG_UNAVAILABLE, "%s", found.absence.text);
    WGPULimits limits = {0};
    OPREG_TRY(find_limits(index, &limits, reason));
    describe(found.adapters[index], properties->description, sizeof properties->description);
    properties->dtypes = WEBGPU_DTYPES;
    properties->keeps_subnormals = false; // WGSL lets any operation flush them.
    properties->memory_bytes = memory_bytes();
    properties->largest_allocation =
        (limits.maxBufferSize < (uint64_t)properties->memory_bytes ? (int64_t)limits.maxBufferSize
                                                                   : properties->memory_bytes) &
        ~3;
    properties->usual_block = WEBGPU_GROUP;
    properties->largest_block = (int32_t)limits.maxComputeInvocationsPerWorkgroup;
    return OPREG_OK;
}

void webgpu_catch(webgpu_error *error) {
    error->status = OPREG_OK;
    error->text[0] = '\0';
    catching = error;
}

opreg_status webgpu_caught(const webgpu_device *device, opreg_reason *reason) {
    const webgpu_error *error = catching;
    catching = NULL;
    if (device->lost)
        return opreg_because(reason, OPREG_DEVICE_LOST, "wgpu has lost the device");
    return error->status == OPREG_OK ? OPREG_OK : opreg_because(reason, error->status, "%s", error->text);
}

/// wgpu calls it within the call that failed. Without it, wgpu would abort. An error that nobody catches is
/// from a user's own call, and fails the next wait.
static void on_error(const WGPUDevice *handle, WGPUErrorType type, WGPUStringView message, void *opened,
                     void *unused) {
    (void)handle, (void)unused;
    webgpu_device *device = opened;
    if (!catching) {
        pthread_mutex_lock(&device->queueing);
        opreg_because(&device->failure, OPREG_FAILED, "%.*s", length_of(message), message.data);
        device->failures++;
        pthread_mutex_unlock(&device->queueing);
    } else if (catching->status == OPREG_OK) {
        catching->status = type == WGPUErrorType_OutOfMemory ? OPREG_OUT_OF_MEMORY : OPREG_FAILED;
        (void)snprintf(catching->text, sizeof catching->text, "%.*s", length_of(message), message.data);
    }
}

static void on_loss(const WGPUDevice *handle, WGPUDeviceLostReason why, WGPUStringView message, void *opened,
                    void *unused) {
    (void)handle, (void)why, (void)message, (void)unused;
    ((webgpu_device *)opened)->lost = true;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice handle, WGPUStringView message, void *opened,
                      void *reason) {
    if (status == WGPURequestDeviceStatus_Success)
        ((webgpu_device *)opened)->visible.device = handle;
    else
        opreg_because(reason, OPREG_UNAVAILABLE, "%.*s", length_of(message), message.data);
}

opreg_status webgpu_connect(int32_t index, webgpu_device *device, opreg_reason *reason) {
    opreg_webgpu_device *visible = &device->visible;
    WGPULimits limits = {0};
    OPREG_TRY(find_limits(index, &limits, reason));
    const WGPUDeviceDescriptor wanted = {
        .requiredLimits = &limits,
        .deviceLostCallbackInfo = {NULL, WGPUCallbackMode_AllowSpontaneous, on_loss, device, NULL},
        .uncapturedErrorCallbackInfo = {NULL, on_error, device, NULL}};
    visible->adapter = found.adapters[index];
    wgpu.AdapterRequestDevice( // wgpu answers before it returns.
        visible->adapter, &wanted,
        (WGPURequestDeviceCallbackInfo){NULL, WGPUCallbackMode_AllowSpontaneous, on_device, device, reason});
    if (!visible->device)
        return OPREG_UNAVAILABLE;
    visible->queue = wgpu.DeviceGetQueue(visible->device);
    // Never less than WebGPU's default, so that shaders meet the same offsets on every adapter.
    visible->binding_alignment =
        (int32_t)(limits.minStorageBufferOffsetAlignment > 256 ? limits.minStorageBufferOffsetAlignment
                                                               : 256);
    // Shaders count elements in an i32.
    visible->largest_binding = webgpu_min((int64_t)limits.maxStorageBufferBindingSize, INT32_MAX) & ~15;
    visible->most_groups = limits.maxComputeWorkgroupsPerDimension;
    device->values_alignment = limits.minUniformBufferOffsetAlignment;
    device->memory_bytes = memory_bytes();
    return OPREG_OK;
}
