// The entry of the plugin whose kernels are broken on purpose.
#include "broken.h"

#include <signal.h>

static const char *fault;

bool has_fault(const char *name) {
    return fault && strcmp(fault, name) == 0;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    fault = host->option(plugin, "fault");
    if (has_fault("load-crash"))
        raise(SIGABRT);
    if (has_fault("prints"))
        puts("a driver's banner");
    if (has_fault("load-refusal"))
        return host->refuse(plugin, OPREG_UNAVAILABLE, "no driver today");
    if (has_fault("no-kernels"))
        return OPREG_OK;
    OPREG_TRY(add_elementwise_kernels(host, plugin));
    return add_accumulating_kernels(host, plugin);
}

OPREG_PLUGIN(broken, load)
