// The entry of the hip plugin.
#include "vendor.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    return gpu_load(&hip_vendor, host, plugin);
}

OPREG_PLUGIN(hip, load)
