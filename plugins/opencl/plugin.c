// The entry of the opencl plugin.
#include "opencl.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->add_backend(plugin, &opencl_backend));
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_NATIVE));
    OPREG_TRY(opencl_add_linalg(host, plugin));
    OPREG_TRY(opencl_add_reduction(host, plugin));
    return opencl_add_sparse(host, plugin);
}

OPREG_PLUGIN(opencl, load)
