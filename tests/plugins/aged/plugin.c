// Declares an operation with a schema that is shorter than the host's, as an earlier release would.
#include "aged_rules.h"

static opreg_schema shorter;

static opreg_status shorten(opreg_plugin *plugin, const opreg_schema *const *schemas, int64_t count) {
    (void)plugin, (void)count;
    shorter = *schemas[0];
    shorter.struct_size = offsetof(opreg_schema, cost);
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    if (!shorter.struct_size)
        OPREG_TRY(opreg_declare_aged(&(opreg_host){.add_operations = shorten}, plugin));
    return host->add_operations(plugin, (const opreg_schema *[]){&shorter}, 1);
}

OPREG_PLUGIN(aged, load)
