// The reference plugin: plain serial kernels in wide precision, by which all others are judged.
#include "table.h"

#define TABLE(name) extern const reference_table name;
#include "tables.inc"
#undef TABLE

static const reference_table *const tables[] = {
#define TABLE(name) &(name),
#include "tables.inc"
#undef TABLE
};

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_REFERENCE));
    for (int64_t i = 0; i < OPREG_COUNT(tables); i++)
        OPREG_TRY(host->add_kernels(plugin, tables[i]->kernels, tables[i]->count));
    return OPREG_OK;
}

OPREG_PLUGIN(reference, load)
