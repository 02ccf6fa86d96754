// Registers the statistical functions. The program of each has its operation's name.
#include "sycl.h"

#include "kernels/host/statistic.h"

static const launch_library library = {.runner = sycl_run};

#define STATISTIC(op, function, call, limits, ...)                                                           \
    static const device_statistic statistic_##op = {                                                         \
        {statistic_launch, limits}, &library, #op, NULL, OPREG_COST_OF_##op};
#include "statistics.inc"
#undef STATISTIC

opreg_status sycl_add_statistics(const opreg_host *host, opreg_plugin *plugin) {
#define STATISTIC(op, ...)                                                                                   \
    OPREG_KERNELS(op, "sycl", OPREG_DECLARED(op), STATISTIC_KERNEL_##op,                                     \
                  .flags = OPREG_STRIDED | OPREG_USES_FLOAT64, .priority = OPREG_PRIORITY_PORTABLE,          \
                  .user = (void *)&statistic_##op),
    static const opreg_kernel kernels[] = {
#include "statistics.inc"
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
