// The host's side of the launch forms. Every plugin that has portable kernels links its own copy.
#ifndef KERNELS_HOST_LAUNCH_H
#define KERNELS_HOST_LAUNCH_H

#include <opreg/kit/iterate.h>
#include <opreg/ops.h>
#include <opreg/program.h>

#include "kernels/forms/values.h"
#include "launchers.h"

/// The entry of a program in plain C11.
typedef void launch_entry(void *const *arguments, int64_t group, int64_t groups);

/// A program that was compiled with its plugin, for the CPU.
typedef struct launch_program {
    const char *unit;
    opreg_dtype dtype;
    int32_t variant;
    launch_entry *entry;
} launch_program;

struct launch_job;

/// Queues `groups` groups of the job's program, which was compiled ahead of time for the context's device.
typedef opreg_status launch_runner(const struct launch_job *job, int64_t groups);

/// A plugin's portable kernels. The build writes it.
typedef struct launch_library {
    const char *text; ///< For devices, as opreg_portable takes it.
    const launch_program *programs;
    int64_t program_count;
    launch_runner *runner; ///< For a device, in place of `text`. Or NULL.
} launch_library;

/// The `user` of a kernel's row.
typedef struct launch_kernel {
    const char *unit;
    const launch_library *library;
    int64_t first_program;    ///< Where the unit's programs begin in the library.
    opreg_dtypes as_unsigned; ///< Those that run the program of the unsigned integer of their size.
} launch_kernel;

/// The unsigned integer of the size of `dtype`, or of its parts.
static inline opreg_dtype launch_unsigned_dtype(opreg_dtype dtype) {
    static const opreg_dtype of_size[] = {
        [1] = OPREG_UINT8, [2] = OPREG_UINT16, [4] = OPREG_UINT32, [8] = OPREG_UINT64};
    return of_size[opreg_dtype_size(opreg_dtype_real(dtype))];
}

/// `unit`, which is a literal, `dtype`, `variant` and `block` choose the program.
typedef struct launch_job {
    opreg_context *ctx;
    const launch_library *library;
    int64_t first_program; ///< Where the search for the program starts.
    const char *unit;
    const char *defines; ///< For a device only: a literal with lines of the preprocessor, or NULL.
    opreg_dtype dtype;
    int32_t variant;
    int64_t block, grid; ///< The work-items in a group, and the most groups.
    int64_t total_bytes; ///< The room for a reduction's `total`: TOTAL_BYTES, unless the launcher says more.
    void *buffers[LAUNCH_BUFFERS];
    launch_values values;
} launch_job;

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
OPREG_EXTERN opreg_status launch_begin(opreg_context *ctx, opreg_dtype dtype, launch_job *job);
/// Makes the tensors the first buffers.
OPREG_EXTERN void launch_bind(launch_job *job, int32_t count, const opreg_tensor *const *tensors);
/// For scalar_at.
OPREG_EXTERN void launch_set_scalar(launch_job *job, int32_t first, opreg_scalar scalar);
/// Memory where the job runs, until the kernel returns.
OPREG_EXTERN opreg_status launch_scratch(const launch_job *job, int64_t bytes, void **memory);
/// The first tensor is the output, and the others broadcast to it.
OPREG_EXTERN opreg_status launch_map(launch_job *job, int32_t count, const opreg_tensor *const *tensors);
OPREG_EXTERN opreg_status launch_index(launch_job *job, int64_t count, int64_t length, int64_t work);

// run.c

/// Runs up to `groups` groups, which between them read about `work` elements.
OPREG_EXTERN opreg_status launch_run(const launch_job *job, int64_t groups, int64_t work);

// axes.c

/// Leaves out a size of 1, and merges the axis with the one before where the steps allow.
OPREG_EXTERN void launch_add_axis(launch_axes *axes, launch_axis axis);
/// Adds the axes of the first tensor, to which the others broadcast.
OPREG_EXTERN void launch_add_axes(launch_axes *axes, int32_t count, const opreg_tensor *const *tensors);
/// The largest step of the operands from `first` to `last`, without its sign.
OPREG_EXTERN int64_t launch_pace(const launch_axis *axis, int32_t first, int32_t last);
/// Orders the axes by that pace, and merges them again.
OPREG_EXTERN void launch_sort_axes(launch_axes *axes, int32_t first, int32_t last);
/// Sets `count` and `length` too. `inner` may be NULL.
OPREG_EXTERN void launch_set_axes(launch_job *job, const launch_axes *outer, const launch_axes *inner);

// reduce.c

/// The output and the inputs are bound. It changes the lists.
OPREG_EXTERN opreg_status launch_reduce(launch_job *job, launch_axes *kept, launch_axes *reduced);

#endif
