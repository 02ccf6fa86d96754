// The backend, and the plugin's entry. The host and the cores share main memory, so a handle is an address.
#include "machine.h"
#include "scratchpad.h"

#include <stdlib.h>

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    properties->dtypes = SCRATCHPAD_DTYPES;
    properties->alignment = QUADWORD;
    properties->processors = CORES;
    properties->has_addresses = true;
    (void)snprintf(properties->description, sizeof properties->description,
                   "%d simulated cores, each with %d KiB of local store", CORES, STORE_BYTES / 1024);
    return index == 0 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    (void)user, (void)index;
    *device = machine_start();
    return *device ? OPREG_OK : opreg_because(reason, OPREG_UNAVAILABLE, "its cores did not start");
}

static void close_device(void *device) {
    machine_stop(device);
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    (void)device, (void)reason;
    *memory = aligned_alloc(QUADWORD, ((size_t)bytes + QUADWORD - 1) / QUADWORD * QUADWORD);
    return *memory ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static void free_memory(void *device, void *memory) {
    (void)device;
    free(memory);
}

static opreg_status copy(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)device, (void)stream, (void)direction, (void)reason;
    memcpy((char *)to.memory + to.offset, (char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {
        .struct_size = sizeof backend,
        .name = SCRATCHPAD,
        .enumerate = enumerate,
        .open = open_device,
        .close = close_device,
        .allocate = allocate,
        .free = free_memory,
        .copy = copy,
    };
    OPREG_TRY(host->add_backend(plugin, &backend));
    return scratchpad_add_kernels(host, plugin);
}

OPREG_PLUGIN(scratchpad, load)
