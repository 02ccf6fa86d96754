// Operations that make a tensor from attributes alone.
#include "table.h"
#include "wide.h"

static opreg_status full(opreg_context *ctx, opreg_int64_list shape, opreg_scalar value, opreg_dtype dtype,
                         opreg_tensor *out) {
    (void)ctx, (void)shape, (void)dtype;
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++)
        opreg_tensor_set(out, i, value);
    return OPREG_OK;
}

static opreg_status arange(opreg_context *ctx, opreg_scalar start, opreg_scalar stop, opreg_scalar step,
                           opreg_dtype dtype, opreg_tensor *out) {
    (void)ctx, (void)stop;
    for (int64_t i = 0; i < out->shape[0]; i++) {
        if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)) {
            const uint64_t wrapped = opreg_scalar_to_integer(start, OPREG_INT64) +
                                     (uint64_t)i * opreg_scalar_to_integer(step, OPREG_INT64);
            opreg_tensor_set(out, i, opreg_scalar_int((int64_t)wrapped));
        } else {
            const long double element = start.real + (long double)i * step.real;
            opreg_tensor_set(out, i, reference_narrow(dtype, (reference_wide){element, 0}));
        }
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {REFERENCE_KERNEL(full, full), REFERENCE_KERNEL(arange, arange)};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
