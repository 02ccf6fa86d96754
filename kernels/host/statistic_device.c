// Launches a statistical function on a device.
#include "kernels/host/launch.h"
#include "kernels/host/statistic.h"

opreg_status statistic_launch(opreg_context *ctx, const statistic *common, const statistic_call *call) {
    /// About the nanoseconds of an element that launch_run counts as one of work.
    enum { UNIT_COST = 2 };
    const device_statistic *self = (const device_statistic *)common;
    launch_job job = {.ctx = ctx,
                      .library = self->library,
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
