// Chooses the instruction set whose kernels are registered.
#ifndef CPU_TIER_H
#define CPU_TIER_H

#include <opreg/plugin.h>

/// Spelt as the build and the option `isa` spell them. Kernels of `any` are compiled once, for every tier.
typedef enum cpu_tier {
    cpu_tier_any,
    cpu_tier_baseline,
    cpu_tier_avx2,
    cpu_tier_avx512,
    cpu_tier_neon
} cpu_tier;

/// The tier that the option `isa` names, else the processor's best. Refuses one that cannot run here.
opreg_status cpu_choose_tier(const opreg_host *host, opreg_plugin *plugin, cpu_tier *tier);

#endif
