// Operations that move or convert elements.
#include "indices.h"
#include "map.h"
#include "table.h"

static void copy_elements(const opreg_tensor *from, const opreg_tensor *to) {
    for (int64_t i = 0, count = opreg_tensor_count(from); i < count; i++)
        reference_move(from, i, to, i);
}

static opreg_status copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx;
    copy_elements(x, out);
    return OPREG_OK;
}

static opreg_scalar itself(opreg_scalar x) {
    return x;
}

static opreg_status astype(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    // Storing an element converts it.
    return dtype == x->dtype ? copy(ctx, x, out) : reference_map_unary(ctx, x, out, itself);
}

static opreg_status concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    (void)ctx;
    int64_t start = 0;
    for (int64_t i = 0; i < xs.count; i++) {
        opreg_tensor piece = reference_slice(out, axis, start, xs.items[i].shape[axis]);
        copy_elements(&xs.items[i], &piece);
        start += piece.shape[axis];
    }
    return OPREG_OK;
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)ctx;
    int64_t start = 0;
    for (int64_t i = 0; i < sizes.count; i++) {
        opreg_tensor piece = reference_slice(x, axis, start, sizes.items[i]);
        copy_elements(&piece, &out->items[i]);
        start += piece.shape[axis];
    }
    return OPREG_OK;
}

static bool is_nonzero(opreg_scalar x) {
    return x.real != 0 || x.imag != 0;
}

static opreg_status nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    int64_t count = opreg_tensor_count(x), found = 0;
    for (int64_t i = 0; i < count; i++)
        found += is_nonzero(opreg_tensor_get(x, i));
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, (int64_t[]){found, x->rank}, out));
    for (int64_t i = 0, row = 0; i < count; i++) {
        if (!is_nonzero(opreg_tensor_get(x, i)))
            continue;
        int64_t rest = i;
        for (int32_t axis = x->rank - 1; axis >= 0; axis--) {
            opreg_tensor_set(out, row * x->rank + axis, opreg_scalar_int(rest % x->shape[axis]));
            rest /= x->shape[axis];
        }
        row++;
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(copy, copy),   REFERENCE_KERNEL(astype, astype),   REFERENCE_KERNEL(concat, concat),
    REFERENCE_KERNEL(split, split), REFERENCE_KERNEL(nonzero, nonzero),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
