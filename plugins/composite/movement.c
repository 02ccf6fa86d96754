// copy, concat and split, from the copies of byte ranges that every device has.
#include "composite.h"

static opreg_status copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return x->memory == out->memory && x->offset == out->offset ? OPREG_OK : opreg_copy(ctx, x, out);
}

/// Copies between each piece and its place in `whole`.
static opreg_status copy_pieces(opreg_context *ctx, opreg_tensor whole, opreg_tensor_list pieces,
                                int32_t axis, bool joins) {
    for (const opreg_tensor *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        whole.shape[axis] = piece->shape[axis];
        OPREG_TRY(joins ? opreg_copy(ctx, piece, &whole) : opreg_copy(ctx, &whole, piece));
        whole.offset += whole.shape[axis] * whole.strides[axis] * opreg_dtype_size(whole.dtype);
    }
    return OPREG_OK;
}

static opreg_status concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    return copy_pieces(ctx, *out, xs, axis, true);
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes; // The pieces have them.
    return copy_pieces(ctx, *x, *out, axis, false);
}

opreg_status composite_add_movement(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        COMPOSITE(copy, OPREG_DECLARED(copy), copy, NULL),
        COMPOSITE(concat, OPREG_DECLARED(concat), concat, NULL),
        COMPOSITE(split, OPREG_DECLARED(split), split, NULL),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
