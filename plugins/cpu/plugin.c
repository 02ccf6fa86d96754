// The entry of the cpu plugin: registers the kernel tables of one tier. The build lists them in tables.inc.
#include "cpu.h"
#include "cpu_portable.h"
#include "parallel.h"
#include "tier.h"

#define CPU_TABLE_OF(tier, table) cpu_table table;
#include "tables.inc"
#undef CPU_TABLE_OF

static inline opreg_status add_table(const opreg_host *host, opreg_plugin *plugin, cpu_tier chosen,
                                     cpu_tier built_for, cpu_table *table) {
    return built_for == chosen || built_for == cpu_tier_any ? table(host, plugin, "cpu") : OPREG_OK;
}

// Calls, because an array of the tables would need a relocation for each. The build writes this function's
// body. NOLINTNEXTLINE(readability-function-size)
static opreg_status add_tables(const opreg_host *host, opreg_plugin *plugin, cpu_tier tier) {
#define CPU_TABLE_OF(built_for, table) OPREG_TRY(add_table(host, plugin, tier, cpu_tier_##built_for, table));
#include "tables.inc"
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    cpu_tier tier;
    OPREG_TRY(cpu_choose_tier(host, plugin, &tier));
    if (!cpu_parallel_start())
        return host->refuse(plugin, OPREG_OUT_OF_MEMORY, "no memory for a fork handler");
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_NATIVE));
    OPREG_TRY(add_tables(host, plugin, tier));
    static const opreg_threads threads = {sizeof threads, 0, cpu_parallel};
    OPREG_TRY(host->add_service(plugin, OPREG_THREADS, OPREG_THREADS_VERSION, &threads));
    return opreg_add_portable_cpu(host, plugin);
}

OPREG_PLUGIN(cpu, load)
