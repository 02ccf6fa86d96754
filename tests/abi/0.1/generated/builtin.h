// Kernel prototypes and typed callers. Written by opreg-declc: edit the declarations instead.
#ifndef OPREG_GENERATED_builtin_H
#define OPREG_GENERATED_builtin_H

#include <opreg/plugin.h>

// negative

#define OPREG_DTYPES_OF_negative UINT64_C(0x1000)

typedef opreg_status opreg_prototype_negative(opreg_context *ctx, const opreg_tensor *x_, opreg_tensor *out_);

static inline opreg_status opreg_unpack_negative(opreg_context *ctx, const opreg_arg *args,
                                                 opreg_function kernel) {
    return ((opreg_prototype_negative *)kernel)(ctx, ((const opreg_tensor *)args[0].pointer),
                                                ((opreg_tensor *)args[1].pointer));
}

static const opreg_signature opreg_signature_negative = {
    sizeof(opreg_signature),        0,       UINT64_C(0x61afad4802590953), "negative",
    "(tensor<T0>) -> (tensor<T0>)", "dense", opreg_unpack_negative};

/// -x.
OPREG_MUST_USE static inline opreg_status opreg_ops_negative(opreg_context *ctx, const opreg_tensor *x_,
                                                             opreg_tensor *out_) {
    opreg_arg args[2];
    args[0].pointer = x_;
    args[1].pointer = out_;
    return ctx->host->invoke(ctx, &opreg_signature_negative, args);
}

#endif
