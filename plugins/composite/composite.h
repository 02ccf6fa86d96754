// What the composites share. They compute nothing themselves, so they serve every device.
#ifndef OPREG_COMPOSITE_H
#define OPREG_COMPOSITE_H

#include <opreg/ops.h>

#define HALF_DTYPES OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_BFLOAT16)

/// COMPOSITE(op, set of dtypes, function, the operations that it needs or NULL)
#define COMPOSITE(op, dtypes, function, needed)                                                              \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, dtypes, function, .flags = OPREG_STRIDED, .needs = (needed))

opreg_plugin_entry_function composite_add_linalg, composite_add_movement, composite_add_neural;

/// Releases the tensors that a composite's calls allocated, and returns `status`.
static inline opreg_status composite_finish(opreg_context *ctx, opreg_status status,
                                            opreg_tensor *temporaries, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ctx->host->release(&temporaries[i]);
    return status;
}

/// Points `x` to a tensor of `dtype`: itself, or a conversion of it in the blank `temporary`.
static inline opreg_status composite_convert(opreg_context *ctx, const opreg_tensor **x, opreg_dtype dtype,
                                             opreg_tensor *temporary) {
    if ((*x)->dtype == dtype)
        return OPREG_OK;
    OPREG_TRY(opreg_ops_astype(ctx, *x, dtype, temporary));
    *x = temporary;
    return OPREG_OK;
}

#endif
