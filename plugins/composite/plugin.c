// The entry of the composite plugin: operations that are built from other operations.
#include "composite.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_COMPOSITE));
    OPREG_TRY(composite_add_linalg(host, plugin));
    OPREG_TRY(composite_add_movement(host, plugin));
    return composite_add_neural(host, plugin);
}

OPREG_PLUGIN(composite, load)
