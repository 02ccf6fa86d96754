// Kernel prototypes and typed callers. Written by opreg-declc: edit the declarations instead.
#ifndef OPREG_GENERATED_frozen_H
#define OPREG_GENERATED_frozen_H

#include <opreg/plugin.h>

// frozen.stretch

#define OPREG_DTYPES_OF_frozen_stretch UINT64_C(0x1000)

typedef opreg_status opreg_prototype_frozen_stretch(opreg_context *ctx, const opreg_tensor *x_,
                                                    double factor_, opreg_tensor *out_);

static inline opreg_status opreg_unpack_frozen_stretch(opreg_context *ctx, const opreg_arg *args,
                                                       opreg_function kernel) {
    return ((opreg_prototype_frozen_stretch *)kernel)(ctx, ((const opreg_tensor *)args[0].pointer),
                                                      args[1].float64, ((opreg_tensor *)args[2].pointer));
}

static const opreg_signature opreg_signature_frozen_stretch = {sizeof(opreg_signature),
                                                               0,
                                                               UINT64_C(0x5cd2077fcc102470),
                                                               "frozen.stretch",
                                                               "(tensor<T0>; float64) -> (tensor<T0>)",
                                                               "dense",
                                                               opreg_unpack_frozen_stretch};

/// `x` times `factor`, plus the launch parameter `step`.
OPREG_MUST_USE static inline opreg_status opreg_ops_frozen_stretch(opreg_context *ctx, const opreg_tensor *x_,
                                                                   double factor_, opreg_tensor *out_) {
    opreg_arg args[3];
    args[0].pointer = x_;
    args[1].float64 = factor_;
    args[2].pointer = out_;
    return ctx->host->invoke(ctx, &opreg_signature_frozen_stretch, args);
}

#endif
