// Launches the statistical functions: each is the form of kernels/forms/statistic.h around one call.
#include "library_portable.h"
#include "portable.h"

#include "kernels/host/inquiry.h"
#include "kernels/host/statistic.h"

typedef struct device_statistic {
    statistic common;
    const char *names, *defines;
    int64_t cost;
} device_statistic;

static opreg_status run(opreg_context *ctx, const statistic *common, const statistic_call *call) {
    /// About the nanoseconds of an element that launch_run counts as one of work.
    enum { UNIT_COST = 2 };
    static const launch_library library = {opreg_portable_text_library, NULL, 0};
    const device_statistic *self = (const device_statistic *)common;
    launch_job job = {.ctx = ctx,
                      .library = &library,
                      .unit = self->names,
                      .defines = self->defines,
                      .dtype = call->out->dtype,
                      .variant = call->input_count};
    opreg_usual_launch_sizes(ctx, &job.block, &job.grid);
    OPREG_TRY(opreg_launch_sizes(ctx, 1, &job.block, &job.grid));
    const opreg_tensor *operands[LAUNCH_OPERANDS];
    const int32_t count = statistic_operands(call, operands);
    // The axes stay in their order, since a draw depends on its element's position.
    launch_axes axes = {0};
    launch_add_axes(&axes, count, operands);
    launch_set_axes(&job, &axes, NULL);
    launch_bind(&job, count, operands);
    const int64_t numbers[] = {call->options[0], call->options[1], call->seed, call->offset,
                               call->second ? call->second->dtype : OPREG_NO_DTYPE};
    memcpy(job.values.numbers, numbers, sizeof numbers);
    const int64_t elements = job.values.count;
    return launch_run(&job, opreg_groups_for(elements, job.block),
                      launch_min(elements, INT32_MAX) * self->cost / UNIT_COST);
}

#define STATISTIC(op, function, call, limits, ...)                                                           \
    static const device_statistic statistic_##op = {                                                         \
        {run, limits}, #function " statistic_form", "#define STATISTIC_CALL " #call, OPREG_COST_OF_##op};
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
