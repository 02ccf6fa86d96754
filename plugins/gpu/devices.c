// Starts a vendor's driver, and describes, opens and enters its devices.
#include "gpu.h"

#include <stdlib.h>
#include <unistd.h>

enum { USUAL_BLOCK = 256, ALIGNMENT = 256 };

opreg_status gpu_check(const gpu_vendor *vendor, int error, opreg_reason *reason) {
    const char *name = NULL;
    opreg_status status = error ? vendor->explain(error, &name) : OPREG_OK;
    if (error && reason)
        opreg_because(reason, status, "the driver gave %s (%d)", name ? name : "an unknown error", error);
    return status;
}

static void start_driver(gpu_vendor *vendor) {
    opreg_reason why = {"the driver finds none"};
    opreg_status status = vendor->open_driver(&why);
    bool has_driver = status == OPREG_OK;
    if (status == OPREG_OK)
        status = gpu_check(vendor, vendor->call.init(0), &why);
    if (status == OPREG_OK)
        status = gpu_check(vendor, vendor->call.version(&vendor->version), &why);
    if (status == OPREG_OK)
        status = gpu_check(vendor, vendor->call.count(&vendor->count), &why);
    if (status != OPREG_OK)
        vendor->count = 0;
    opreg_because(&vendor->absence, OPREG_UNAVAILABLE, "%s: %s", has_driver ? "no device" : "no driver",
                  why.text);
}

/// A driver does not work in a child that is forked after it has started.
static opreg_status need_driver(gpu_vendor *vendor, opreg_reason *reason) {
    pthread_mutex_lock(&vendor->starting);
    if (!vendor->process) {
        start_driver(vendor);
        vendor->process = getpid();
    }
    pthread_mutex_unlock(&vendor->starting);
    if (vendor->count == 0)
        return opreg_because(reason, OPREG_UNAVAILABLE, "%s", vendor->absence.text);
    if (vendor->process != getpid())
        return opreg_because(reason, OPREG_UNAVAILABLE,
                             "its driver was started before this process was forked");
    return OPREG_OK;
}

opreg_status gpu_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                           opreg_reason *reason) {
    gpu_vendor *vendor = user;
    const gpu_functions *call = &vendor->call;
    OPREG_TRY(need_driver(vendor, reason));
    if (index >= vendor->count)
        return OPREG_NOT_FOUND;
    size_t bytes = 0;
    int handle = 0, error = call->handle(&handle, index);
    const int asked = vendor->attributes_take_ordinals ? index : handle;
    error = error ? error : call->name(properties->description, sizeof properties->description, handle);
    error = error ? error : call->memory(&bytes, handle);
    error = error ? error : call->attribute(&properties->processors, vendor->processors_attribute, asked);
    error = error ? error : call->attribute(&properties->largest_block, vendor->block_attribute, asked);
    properties->memory_bytes = properties->largest_allocation = (int64_t)bytes;
    properties->alignment = ALIGNMENT;
    properties->usual_block = USUAL_BLOCK;
    properties->private_bytes = vendor->private_bytes;
    properties->has_addresses = true;
    return gpu_check(vendor, error, reason);
}

gpu_visit gpu_enter(const void *opened) {
    const gpu_device *device = opened;
    gpu_visit visit = {device, &device->vendor->call, 0, 0};
    visit.refusal = device->vendor->enter(device, &visit.previous);
    return visit;
}

opreg_status gpu_leave(gpu_visit visit, int error, opreg_reason *reason) {
    if (!visit.refusal)
        visit.device->vendor->leave(visit.previous);
    return gpu_check(visit.device->vendor, error, reason);
}

static opreg_status enter(const opreg_gpu_device *visible, int32_t *previous, opreg_reason *reason) {
    const gpu_device *device = (const gpu_device *)visible;
    return gpu_check(device->vendor, device->vendor->enter(device, previous), reason);
}

static void leave(const opreg_gpu_device *visible, int32_t previous) {
    ((const gpu_device *)visible)->vendor->leave(previous);
}

opreg_status gpu_open(void *user, int32_t index, void **opened, opreg_reason *reason) {
    gpu_vendor *vendor = user;
    OPREG_TRY(need_driver(vendor, reason));
    gpu_device *device = malloc(sizeof *device);
    if (!device)
        return OPREG_OUT_OF_MEMORY;
    *device = (gpu_device){.visible = {sizeof device->visible, index, .architecture = device->architecture,
                                       .enter = enter, .leave = leave},
                           .vendor = vendor,
                           .loading = PTHREAD_MUTEX_INITIALIZER};
    int error = vendor->call.handle(&device->handle, index);
    const int asked = vendor->attributes_take_ordinals ? index : device->handle;
    error = error ? error : vendor->call.attribute(&device->visible.warp, vendor->warp_attribute, asked);
    error = error ? error : vendor->connect(device);
    if (error) {
        free(device);
        return gpu_check(vendor, error, reason);
    }
    // The run-time compiler is given no option but the architecture.
    (void)snprintf(device->identity, sizeof device->identity, "%s; warp %d; driver %d",
                   device->visible.architecture, device->visible.warp, vendor->version);
    *opened = device;
    return OPREG_OK;
}

void gpu_close(void *opened) {
    gpu_device *device = opened;
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, device->tuned ? GPU_CALL(visit, module_unload, device->tuned) : 0, NULL);
    device->vendor->disconnect(device);
    pthread_mutex_destroy(&device->loading);
    free(device);
}
