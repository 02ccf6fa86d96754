// What the kernels of norm.rms share. On a device, a group of work-items takes one row at a time.
#ifndef NORM_RMS_H
#define NORM_RMS_H

#include "norm.h"

/// rms.cu and rms.cl have room for a group of this many, which is a power of two.
enum { BLOCK = 128 };

opreg_prototype_norm_rms rms_on_cuda, rms_on_opencl;

/// A kernel is not called for an empty output, so this is positive.
static inline int64_t row_length(const opreg_tensor *x) {
    return x->shape[x->rank - 1];
}

/// Enough groups to fill the device.
static inline int64_t groups_for(const opreg_context *ctx, int64_t rows) {
    const int64_t most = 16 * ctx->host->properties(ctx)->processors;
    return rows < most ? rows : most;
}

#endif
