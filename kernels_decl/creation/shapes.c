// Shape rules of the operations that make a tensor from attributes alone.
#include "ops_rules.h"

#include <opreg/kit/element.h>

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

/// Holds every int64 and uint64 exactly.
static long double widened(opreg_scalar x) {
    if (!opreg_scalar_is_integer(x))
        return x.real;
    return x.dtype == OPREG_UINT64 ? (long double)(uint64_t)x.integer : (long double)x.integer;
}

/// NumPy's count, which is worked out in double save where all three are integers.
static double count_steps(opreg_scalar start, opreg_scalar stop, opreg_scalar step) {
    if (opreg_scalar_is_integer(start) && opreg_scalar_is_integer(stop) && opreg_scalar_is_integer(step))
        return (double)ceill((widened(stop) - widened(start)) / widened(step));
    return ceil((stop.real - start.real) / step.real);
}

static bool is_whole(opreg_scalar x) {
    return opreg_scalar_is_integer(x) || (x.real == trunc(x.real) && fabs(x.real) < 0x1p63);
}

opreg_status opreg_rule_arange(opreg_context *ctx, opreg_scalar start, opreg_scalar stop, opreg_scalar step,
                               opreg_dtype dtype, opreg_tensor *out) {
    const double from = start.real, to = stop.real, by = step.real;
    if (by == 0 || !isfinite(from) || !isfinite(to) || !isfinite(by) || start.imag != 0 || stop.imag != 0 ||
        step.imag != 0)
        return opreg_fail(
            ctx, OPREG_INVALID_ARGUMENT,
            "start is %g, stop is %g and step is %g; all must be real and finite, and step not 0", from, to,
            by);
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER) && !(is_whole(start) && is_whole(step)))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "start is %g and step is %g; for %s, both must be whole and fit in 64 bits", from,
                          by, opreg_dtype_name(dtype));
    out->rank = 1;
    return opreg_shape_size(ctx, fmax(count_steps(start, stop, step), 0), "(stop - start) / step",
                            &out->shape[0]);
}
