// Shape rules of the operations that make a tensor from attributes alone.
#include "ops_rules.h"

opreg_status opreg_rule_full(opreg_context *ctx, opreg_int64_list shape, opreg_scalar value,
                             opreg_dtype dtype, opreg_tensor *out) {
    if (shape.count > OPREG_MAX_RANK)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "shape has %" PRId64 " sizes, and may have %d",
                          shape.count, OPREG_MAX_RANK);
    if (value.imag != 0 && !opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))
        return opreg_fail(ctx, OPREG_WRONG_TYPE, "value has the imaginary part %g, which %s would drop",
                          value.imag, opreg_dtype_name(dtype));
    for (out->rank = 0; out->rank < shape.count; out->rank++)
        out->shape[out->rank] = shape.items[out->rank];
    return OPREG_OK;
}

opreg_status opreg_rule_arange(opreg_context *ctx, opreg_scalar start, opreg_scalar stop, opreg_scalar step,
                               opreg_tensor *out) {
    const double from = start.real, to = stop.real, by = step.real;
    if (by == 0 || !isfinite(from) || !isfinite(to) || !isfinite(by))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "start is %g, stop is %g and step is %g; all must be finite, and step not 0", from,
                          to, by);
    out->rank = 1;
    return opreg_shape_size(ctx, fmax(ceil((to - from) / by), 0), "(stop - start) / step", &out->shape[0]);
}
