// The entry of the sycl plugin.
#include "sycl.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->add_backend(plugin, &sycl_backend));
    OPREG_TRY(sycl_add_statistics(host, plugin));
    return opreg_add_portable_sycl(host, plugin);
}

OPREG_PLUGIN(sycl, load)
