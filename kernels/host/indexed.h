// For launchers that move elements whatever they mean, and those that follow indices on a device.
#ifndef KERNELS_HOST_INDEXED_H
#define KERNELS_HOST_INDEXED_H

#include "kernels/host/launch.h"
#include "kernels/movement/indexed_values.h"

#include <opreg/kit/gather.h>

/// Starts a job whose program takes an element of `dtype` as VARIANT unsigned integers.
OPREG_EXTERN opreg_status launch_begin_bits(opreg_context *ctx, opreg_dtype dtype, launch_job *job);

/// Lets the program read `indices`, and report one that is not from `least` to `most`.
OPREG_EXTERN opreg_status launch_watch(launch_job *job, const char *argument, const opreg_tensor *indices,
                                       int64_t least, int64_t most);

OPREG_EXTERN opreg_status launch_gather(opreg_context *ctx, const opreg_gather *gather,
                                        const opreg_tensor *out);

/// Runs the scatter form on `out`, which holds the elements to update. The tensors are as in scatter_add.
OPREG_EXTERN opreg_status launch_scatter(launch_job *job, const char *argument, const opreg_tensor *indices,
                                         const opreg_tensor *updates, int32_t axis, const opreg_tensor *out);

#endif
