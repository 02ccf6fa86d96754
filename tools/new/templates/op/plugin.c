// The plugin's entry: declares NEW_OP, and registers its kernels.
#include "NEW_NAME_portable.h"
#include "NEW_NAME_rules.h"
#include "reference.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNELS(NEW_NAME, "cpu", OPREG_DECLARED(NEW_NAME), NEW_NAME_reference,
                      NEW_FORMATS.flags = OPREG_REFERENCE),
    };
    OPREG_TRY(opreg_declare_NEW_NAME(host, plugin));
    OPREG_TRY(opreg_add_portable_NEW_NAME(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(NEW_NAME, load)
