// The entry of the composite plugin: operations that are built from other operations.
#include "composite.h"

#define TABLE(name) extern const composite_table name;
#include "tables.inc"
#undef TABLE

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_COMPOSITE));
#define TABLE(name) OPREG_TRY(host->add_kernels(plugin, (name).kernels, (name).count));
#include "tables.inc"
#undef TABLE
    return OPREG_OK;
}

OPREG_PLUGIN(composite, load)
