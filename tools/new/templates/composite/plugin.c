// The plugin's entry: declares NEW_OP, and registers its kernels.
#include "NEW_NAME_rules.h"
#include "reference.h"

#include NEW_HEADER

/// YOURS: call the operations that this one is made of, and list them in `.needs`. It touches no memory
/// itself, so it serves every device that has them.
static opreg_status my_composite(opreg_context *ctx, NEW_PARAMETERS) {
    return opreg_ops_NEW_C_OP(ctx, NEW_ARGUMENTS);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNELS(NEW_NAME, "cpu", OPREG_DECLARED(NEW_NAME), NEW_NAME_reference,
                      NEW_FORMATS.flags = OPREG_REFERENCE),
        OPREG_KERNELS(NEW_NAME, OPREG_EVERY_DEVICE, OPREG_DECLARED(NEW_NAME), my_composite,
                      NEW_FORMATS.flags = OPREG_STRIDED, .needs = "NEW_LIKE",
                      .priority = OPREG_PRIORITY_COMPOSITE),
    };
    OPREG_TRY(opreg_declare_NEW_NAME(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(NEW_NAME, load)
