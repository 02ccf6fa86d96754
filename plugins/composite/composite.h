// What the composites share. They compute nothing themselves, so they serve every device.
//
// A blank tensor that is given to a call as its output becomes a temporary, for composite_finish to release.
// On a device it is managed, so it suits opreg_ops_copy but not opreg_copy. A view is a copy of a descriptor
// with another shape, strides or offset, and is never released.
#ifndef OPREG_COMPOSITE_H
#define OPREG_COMPOSITE_H

#include <opreg/kit/element.h>
#include <opreg/ops.h>

#define HALF_DTYPES OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_BFLOAT16)
#define SINGLE_DTYPES (OPREG_DTYPE_BIT(OPREG_FLOAT32) | OPREG_DTYPE_BIT(OPREG_COMPLEX64))
#define DOUBLE_DTYPES (OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128))

/// COMPOSITE(op, set of dtypes, function, the operations that it needs or NULL[, .field = value...])
#define COMPOSITE(op, dtypes, function, ...)                                                                 \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, dtypes, function, .flags = OPREG_STRIDED, .needs = __VA_ARGS__)

/// The row of a `function` that widens half inputs, calls `op` in float32, and rounds the result.
#define COMPOSITE_IN_FLOAT32(op, function)                                                                   \
    COMPOSITE(op, HALF_DTYPES, function, "astype astype:float32 " #op ":float32")

typedef struct composite_table {
    const opreg_kernel *kernels;
    int64_t count;
} composite_table;

/// Ends a file, and offers its rows. The build finds the file, and defines COMPOSITE_TABLE.
#define COMPOSITE_KERNELS(...)                                                                               \
    static const opreg_kernel composite_rows[] = {__VA_ARGS__};                                              \
    const composite_table COMPOSITE_TABLE = {composite_rows, OPREG_COUNT(composite_rows)};

/// Releases the tensors that a composite's calls allocated, and returns `status`.
static inline opreg_status composite_finish(opreg_context *ctx, opreg_status status,
                                            opreg_tensor *temporaries, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ctx->host->release(&temporaries[i]);
    return status;
}

/// Points `x` to a tensor of `dtype`: itself, or a conversion of it in the blank `temporary`. NULL stays so.
static inline opreg_status composite_convert(opreg_context *ctx, const opreg_tensor **x, opreg_dtype dtype,
                                             opreg_tensor *temporary) {
    if (!*x || (*x)->dtype == dtype)
        return OPREG_OK;
    OPREG_TRY(opreg_ops_astype(ctx, *x, dtype, temporary));
    *x = temporary;
    return OPREG_OK;
}

/// What arithmetic on `dtype` is done in: float32 for the half types.
static inline opreg_dtype composite_working_dtype(opreg_dtype dtype) {
    return opreg_dtype_in(dtype, HALF_DTYPES) ? OPREG_FLOAT32 : dtype;
}

/// Converts each of `count` inputs that is of a half type to float32, in the temporary of the same index.
static inline opreg_status composite_widen(opreg_context *ctx, const opreg_tensor **inputs, int64_t count,
                                           opreg_tensor *temporaries) {
    for (int64_t i = 0; i < count; i++)
        if (inputs[i])
            OPREG_TRY(composite_convert(ctx, &inputs[i], composite_working_dtype(inputs[i]->dtype),
                                        &temporaries[i]));
    return OPREG_OK;
}

/// Rounds `result` into `out` if `status` is OPREG_OK, and then is composite_finish.
static inline opreg_status composite_narrow(opreg_context *ctx, opreg_status status,
                                            const opreg_tensor *result, opreg_tensor *out,
                                            opreg_tensor *temporaries, int64_t count) {
    if (status == OPREG_OK)
        status = opreg_ops_astype(ctx, result, out->dtype, out);
    return composite_finish(ctx, status, temporaries, count);
}

/// Room for a host tensor of rank 0.
typedef struct composite_cell {
    opreg_tensor tensor;
    double element[2];
} composite_cell;

static inline const opreg_tensor *composite_cell_set(composite_cell *cell, opreg_dtype dtype,
                                                     opreg_scalar value) {
    cell->tensor = opreg_tensor_wrap(cell->element, dtype, 0, NULL);
    opreg_tensor_set(&cell->tensor, 0, value);
    return &cell->tensor;
}

/// A real number as a tensor of rank 0, which lasts to the end of the block. A call uploads it to the device.
#define COMPOSITE_CONSTANT(dtype, value)                                                                     \
    composite_cell_set(&(composite_cell){0}, dtype, (opreg_scalar){OPREG_FLOAT64, 0, value, 0})

/// Describes contiguous memory of the context's device that lasts until the kernel returns, and is not
/// released. It is for a result that several calls write in parts. Its elements start with any value.
static inline opreg_status composite_scratch(opreg_context *ctx, opreg_dtype dtype, int32_t rank,
                                             const int64_t *shape, opreg_tensor *tensor) {
    *tensor = opreg_tensor_wrap(NULL, dtype, rank, shape);
    tensor->device = ctx->device;
    const int64_t count = opreg_tensor_count(tensor), size = opreg_dtype_size(dtype);
    if (ctx->device != OPREG_HOST)
        return opreg_device_scratch(ctx, count * size, &tensor->memory);
    tensor->memory = opreg_scratch(ctx, count, size);
    return tensor->memory ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

/// Sets every element of the view `to`.
static inline opreg_status composite_fill(opreg_context *ctx, opreg_tensor to, double value) {
    const opreg_tensor *cell = COMPOSITE_CONSTANT(to.dtype, value);
    opreg_tensor from = opreg_tensor_wrap(cell->memory, to.dtype, to.rank, to.shape);
    memset(from.strides, 0, sizeof from.strides);
    return opreg_ops_copy(ctx, &from, &to);
}

/// A view of `x` with an axis of size 1 at `place`. The rank of `x` is below OPREG_MAX_RANK.
static inline opreg_tensor composite_unit_axis(opreg_tensor x, int32_t place) {
    for (int32_t axis = x.rank++; axis > place; axis--) {
        x.shape[axis] = x.shape[axis - 1];
        x.strides[axis] = x.strides[axis - 1];
    }
    x.shape[place] = x.strides[place] = 1;
    return x;
}

/// A view of `count` places along `axis`, from `start` on and `step` apart.
static inline opreg_tensor composite_slice(opreg_tensor x, int32_t axis, int64_t start, int64_t count,
                                           int64_t step) {
    x.offset += start * x.strides[axis] * opreg_dtype_size(x.dtype);
    x.shape[axis] = count;
    x.strides[axis] *= step;
    return x;
}

/// A view of `x` with two axes exchanged.
static inline opreg_tensor composite_transpose(const opreg_tensor *x, int32_t first, int32_t second) {
    opreg_tensor view = *x;
    view.shape[first] = x->shape[second];
    view.strides[first] = x->strides[second];
    view.shape[second] = x->shape[first];
    view.strides[second] = x->strides[first];
    return view;
}

/// A view of a contiguous vector as a real one, in which a complex element is two.
static inline opreg_tensor composite_parts(const opreg_tensor *x) {
    opreg_tensor view = *x;
    view.dtype = opreg_dtype_real(x->dtype);
    view.shape[0] *= view.dtype == x->dtype ? 1 : 2;
    view.strides[0] = 1;
    return view;
}

/// The view of `dtype` whose parts are `parts`.
static inline opreg_tensor composite_whole(const opreg_tensor *parts, opreg_dtype dtype) {
    opreg_tensor view = *parts;
    view.dtype = dtype;
    view.shape[0] /= dtype == parts->dtype ? 1 : 2;
    return view;
}

/// A kernel's sparse input, which its own call has checked, marked so that further calls do not check it
/// again.
static inline opreg_sparse composite_checked(const opreg_sparse *a) {
    opreg_sparse checked = *a;
    checked.flags |= OPREG_VALIDATED;
    return checked;
}

#endif
