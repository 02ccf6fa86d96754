// Registers the statistical functions: each is the form of kernels/forms/statistic.h around one call.
#include "library_portable.h"
#include "portable.h"

#include "kernels/host/inquiry.h"
#include "kernels/host/statistic.h"

static const launch_library library = {.text = opreg_portable_text_library};

#define STATISTIC(op, function, call, limits, ...)                                                           \
    static const device_statistic statistic_##op = {{statistic_launch, limits},                              \
                                                    &library,                                                \
                                                    #function " statistic_form",                             \
                                                    "#define STATISTIC_CALL " #call,                         \
                                                    OPREG_COST_OF_##op};
#include "statistics.inc"
#undef STATISTIC

opreg_status portable_add_statistics(const opreg_host *host, opreg_plugin *plugin) {
#define STATISTIC(op, ...)                                                                                   \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, OPREG_DECLARED(op), STATISTIC_KERNEL_##op,                         \
                  .flags = OPREG_STRIDED | OPREG_USES_FLOAT64, .priority = OPREG_PRIORITY_PORTABLE,          \
                  .user = (void *)&statistic_##op, .extension = OPREG_COMPILER),
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(r_check_user_interrupt, OPREG_EVERY_DEVICE, OPREG_BOOL, inquire_interrupt,
                     .flags = OPREG_UNCANCELLED, .priority = OPREG_PRIORITY_PORTABLE),
        OPREG_KERNEL(r_check_stack, OPREG_EVERY_DEVICE, OPREG_BOOL, inquire_stack,
                     .priority = OPREG_PRIORITY_PORTABLE),
#include "statistics.inc"
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
