// The entry of the cuda plugin.
#include "vendor.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    return gpu_load(&cuda_vendor, host, plugin);
}

OPREG_PLUGIN(cuda, load)
