// Asks the processor which tiers it can run.
#include "tier.h"

#include <string.h>
#include <strings.h>

static const char names[][12] = {"", "baseline", "avx2", "avx512", "neon"};

#if defined(__x86_64__)
#include <cpuid.h>

/// The bits of XCR0 by which the system says that it saves the wider registers.
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

static bool has_all(uint32_t bits, uint32_t wanted) {
    return (bits & wanted) == wanted;
}

/// The features are those that CMakeLists.txt compiles with. In a virtual machine, each cpuid traps.
static void find_tiers(cpu_tier *lowest, cpu_tier *best) {
    uint32_t a, b, c, d, saved;
    *lowest = *best = cpu_tier_baseline;
    __cpuid(1, a, b, c, d);
    if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT))
        return;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    __cpuid_count(7, 0, a, b, c, d); // XSAVE is described by leaf 13, so leaf 7 exists.
    if (!has_all(saved, SAVES_YMM) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2))
        return;
    bool wide =
        has_all(saved, SAVES_ZMM) && has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
    *best = wide ? cpu_tier_avx512 : cpu_tier_avx2;
}
#elif defined(__aarch64__)
static void find_tiers(cpu_tier *lowest, cpu_tier *best) {
    *lowest = *best = cpu_tier_neon;
}
#else
static void find_tiers(cpu_tier *lowest, cpu_tier *best) {
    *lowest = *best = cpu_tier_baseline;
}
#endif

opreg_status cpu_choose_tier(const opreg_host *host, opreg_plugin *plugin, cpu_tier *tier) {
    cpu_tier lowest, best;
    find_tiers(&lowest, &best);
    if (best < CPU_LOWEST)
        return host->refuse(plugin, OPREG_INCOMPATIBLE,
                            "it was built for a later processor; configure with -DOPREG_CPU_TIERS=all");
    const cpu_tier runs = best;
    lowest = lowest < CPU_LOWEST ? CPU_LOWEST : lowest;
    best = best > CPU_HIGHEST ? CPU_HIGHEST : best;
    const char *wanted = host->option(plugin, "isa");
    *tier = best;
    if (!wanted || !*wanted)
        return OPREG_OK;
    *tier = cpu_tier_neon;
    while (*tier != cpu_tier_any && strcasecmp(wanted, names[*tier]) != 0)
        (*tier)--;
    if (*tier >= lowest && *tier <= best)
        return OPREG_OK;

    bool known = *tier != cpu_tier_any;
    const char *why = !known                                  ? "is no instruction set"
                      : *tier > runs || runs == cpu_tier_neon ? "this processor lacks"
                                                              : "this build leaves out";
    char reason[256];
    int used = snprintf(reason, sizeof reason,
                        "the option isa (OPREG_CPU_ISA) is '%.40s', which %s; choose from", wanted, why);
    for (cpu_tier usable = lowest; usable <= best; usable++)
        used += snprintf(reason + used, sizeof reason - (size_t)used, "%s %s", usable == lowest ? "" : ",",
                         names[usable]);
    return host->refuse(plugin, known ? OPREG_INCOMPATIBLE : OPREG_INVALID_ARGUMENT, reason);
}
