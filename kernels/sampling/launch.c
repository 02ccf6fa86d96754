// Launches rmultinom.
#include "kernels/host/launch.h"

opreg_status launch_rmultinom(opreg_context *ctx, const opreg_tensor *size, const opreg_tensor *prob,
                              opreg_int64_list n, int64_t seed, int64_t offset, opreg_tensor *out) {
    /// A class is as much work as this many elements of a plain map.
    enum { CLASS_WORK = 32 };
    (void)n; // It gave the output's shape.
    launch_job job;
    OPREG_TRY(launch_begin(ctx, out->dtype, &job));
    opreg_tensor draws = *out, laws = *prob;
    draws.rank--;
    laws.rank--;
    // The axes stay in their order, since a draw depends on its position.
    launch_axes axes = {0};
    launch_add_axes(&axes, 3, (const opreg_tensor *[]){&draws, size, &laws});
    launch_set_axes(&job, &axes, NULL);
    launch_bind(&job, 3, (const opreg_tensor *[]){out, size, prob});
    const int64_t numbers[] = {seed, offset, out->shape[draws.rank], opreg_walk_step(out, 0),
                               opreg_walk_step(prob, 0)};
    memcpy(job.values.numbers, numbers, sizeof numbers);
    return launch_index(&job, job.values.count, 1,
                        launch_min(opreg_tensor_count(out), INT32_MAX) * CLASS_WORK);
}
