// For launchers whose operation works over some axes of its input, or along one.
#ifndef KERNELS_HOST_ALONG_H
#define KERNELS_HOST_ALONG_H

#include "kernels/host/launch.h"

/// Runs the reduce form over the `axes` of `x`, one bit for each.
OPREG_EXTERN opreg_status launch_reduce_axes(launch_job *job, const opreg_tensor *x, uint32_t axes,
                                             bool keepdims, const opreg_tensor *out);

/// Binds tensors whose shapes differ at most in `axis`, which becomes the inner axis. The second is the
/// input, and gives its length.
OPREG_EXTERN void launch_along(launch_job *job, int32_t count, const opreg_tensor *const *tensors,
                               int32_t axis);

#endif
