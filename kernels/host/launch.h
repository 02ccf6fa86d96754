// The host's side of the launch forms. The portable and cpu plugins share it, each with a runner of its own.
#ifndef KERNELS_HOST_LAUNCH_H
#define KERNELS_HOST_LAUNCH_H

#include <opreg/kit/iterate.h>
#include <opreg/ops.h>
#include <opreg/program.h>

#include "kernels/forms/values.h"
#include "launchers.h"

typedef struct launch_job launch_job;

typedef struct launch_runner {
    /// Gives the work-items in a group, and the most groups.
    opreg_status (*sizes)(opreg_context *ctx, int64_t *block, int64_t *grid);
    opreg_status (*run)(const launch_job *job, int64_t groups);
} launch_runner;

/// The `user` of a kernel's row.
typedef struct launch_kernel {
    const char *unit;
    const launch_runner *runner;
} launch_kernel;

/// `unit`, `dtype`, `variant` and `block` choose the program.
struct launch_job {
    opreg_context *ctx;
    const launch_runner *runner;
    const char *unit;
    opreg_dtype dtype;
    int32_t variant;
    int64_t block, grid;
    void *buffers[LAUNCH_BUFFERS];
    launch_values values;
};

/// With the fastest first. All zeros is an empty list.
typedef struct launch_axes {
    int32_t count;
    launch_axis items[LAUNCH_AXES];
} launch_axes;

static inline int64_t launch_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t launch_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// launch.c

/// Starts a job for the running kernel's own unit.
opreg_status launch_begin(opreg_context *ctx, opreg_dtype dtype, launch_job *job);
/// Makes the tensors the first buffers.
void launch_bind(launch_job *job, int32_t count, const opreg_tensor *const *tensors);
/// For scalar_at.
void launch_set_scalar(launch_job *job, int32_t first, opreg_scalar scalar);
/// Memory where the job runs, until the kernel returns.
opreg_status launch_scratch(const launch_job *job, int64_t bytes, void **memory);
/// Runs up to `groups` groups, which between them read about `work` elements.
opreg_status launch_run(const launch_job *job, int64_t groups, int64_t work);
/// The first tensor is the output, and the others broadcast to it.
opreg_status launch_map(launch_job *job, int32_t count, const opreg_tensor *const *tensors);
opreg_status launch_index(launch_job *job, int64_t count, int64_t length, int64_t work);

// axes.c

/// Leaves out a size of 1, and merges the axis with the one before where the steps allow.
void launch_add_axis(launch_axes *axes, launch_axis axis);
/// Adds the axes of the first tensor, to which the others broadcast.
void launch_add_axes(launch_axes *axes, int32_t count, const opreg_tensor *const *tensors);
/// The largest step of the operands from `first` to `last`, without its sign.
int64_t launch_pace(const launch_axis *axis, int32_t first, int32_t last);
/// Orders the axes by that pace, and merges them again.
void launch_sort_axes(launch_axes *axes, int32_t first, int32_t last);
/// Sets `count` and `length` too. `inner` may be NULL.
void launch_set_axes(launch_job *job, const launch_axes *outer, const launch_axes *inner);

// reduce.c

/// The output and the inputs are bound. It changes the lists.
opreg_status launch_reduce(launch_job *job, launch_axes *kept, launch_axes *reduced);

#endif
