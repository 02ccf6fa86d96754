// The entry of the mpi plugin: collectives and partitioned matrices, on every device.
#include "group.h"
#include "partition_ops_rules.h"

#include <stdlib.h>

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    const char *option = host->option(plugin, "most_count");
    char *end = NULL;
    const long long most_count = option ? strtoll(option, &end, 10) : 1 << 30;
    if (option && (*end || most_count < 1 || most_count > INT32_MAX))
        return host->refuse(plugin, OPREG_INVALID_ARGUMENT,
                            "its option most_count is no count; give one from 1 to 2147483647");
    OPREG_TRY(host->add_service(plugin, OPREG_COMMUNICATORS "mpi", OPREG_COMMUNICATORS_VERSION,
                                group_service((int32_t)most_count)));
    OPREG_TRY(opreg_declare_partition_ops(host, plugin));
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_NATIVE));
    const group_kernels *const tables[] = {&group_collectives, &group_partitions, &group_matrices,
                                           &group_products};
    for (int64_t i = 0; i < OPREG_COUNT(tables); i++)
        OPREG_TRY(host->add_kernels(plugin, tables[i]->rows, tables[i]->count));
    return OPREG_OK;
}

OPREG_PLUGIN(mpi, load)
