// full and arange, whose elements the host makes and uploads.
#include "rows.h"

/// What full uploads. The device doubles it until the output is full.
enum { SEED_ELEMENTS = 256 };

static opreg_status full(opreg_context *ctx, opreg_int64_list shape, opreg_scalar value, opreg_dtype dtype,
                         opreg_tensor *out) {
    (void)shape; // It is the output's.
    const int64_t count = opreg_tensor_count(out);
    opreg_tensor from;
    OPREG_TRY(composite_host_vector(ctx, dtype, count < SEED_ELEMENTS ? count : SEED_ELEMENTS, &from));
    for (int64_t i = 0; i < from.shape[0]; i++)
        opreg_element_set(dtype, from.memory, i, value);
    for (int64_t done = 0; done < count;) {
        const opreg_tensor to = composite_stretch(*out, done, from.shape[0]);
        OPREG_TRY(opreg_copy(ctx, &from, &to));
        done += from.shape[0];
        from = composite_stretch(*out, 0, done < count - done ? done : count - done);
    }
    return OPREG_OK;
}

static opreg_status arange(opreg_context *ctx, opreg_scalar start, opreg_scalar stop, opreg_scalar step,
                           opreg_dtype dtype, opreg_tensor *out) {
    (void)stop; // It gave the output's size.
    const uint64_t first = opreg_scalar_to_integer(start, OPREG_INT64),
                   each = opreg_scalar_to_integer(step, OPREG_INT64);
    opreg_tensor made;
    OPREG_TRY(composite_host_vector(ctx, dtype, out->shape[0], &made));
    for (int64_t i = 0; i < out->shape[0]; i++)
        opreg_element_set(dtype, made.memory, i,
                          opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER)
                              ? opreg_scalar_int((int64_t)(first + (uint64_t)i * each))
                              : opreg_scalar_real(start.real + (double)i * step.real));
    return opreg_copy(ctx, &made, out);
}

COMPOSITE_KERNELS(COMPOSITE_OF_COPIES(full, full), COMPOSITE_OF_COPIES(arange, arange))
