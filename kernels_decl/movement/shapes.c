// Shape rules of the operations that move or convert elements.
#include "ops_rules.h"

opreg_status opreg_rule_convert(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype,
                                opreg_tensor *out) {
    if (opreg_dtype_in(x->dtype, OPREG_DTYPES_COMPLEX) &&
        !opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX | OPREG_DTYPE_BIT(OPREG_BOOL)))
        return opreg_fail(ctx, OPREG_WRONG_TYPE, "converting %s to %s would drop the imaginary part",
                          opreg_dtype_name(x->dtype), opreg_dtype_name(dtype));
    opreg_shape_like(x, out);
    return OPREG_OK;
}

static bool agree_off_axis(const opreg_tensor *a, const opreg_tensor *b, int32_t axis) {
    bool agree = a->rank == b->rank;
    for (int32_t i = 0; agree && i < a->rank; i++)
        agree = i == axis || a->shape[i] == b->shape[i];
    return agree;
}

opreg_status opreg_rule_concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    const opreg_tensor *first = &xs.items[0];
    if (first->rank == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "xs[0] has no axis to join along; reshape it to [1]");
    opreg_shape_like(first, out);
    for (int64_t i = 1; i < xs.count; i++) {
        if (!agree_off_axis(first, &xs.items[i], axis))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "xs[%" PRId64 "] has shape %s and xs[0] has %s; only axis %d may differ", i,
                              opreg_shape_text(&xs.items[i]).text, opreg_shape_text(first).text, axis);
        if (__builtin_add_overflow(out->shape[axis], xs.items[i].shape[axis], &out->shape[axis]))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the joined axis is too long to count in 64 bits");
    }
    return OPREG_OK;
}

opreg_status opreg_rule_split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                              opreg_tensor_list *out) {
    if (x->rank == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "x has no axis to cut along; reshape it to [1]");
    int64_t total = 0;
    for (int64_t i = 0; i < sizes.count; i++)
        if (__builtin_add_overflow(total, sizes.items[i], &total))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the sum of sizes is too large for 64 bits");
    if (total != x->shape[axis])
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "sizes add up to %" PRId64 ", but axis %d of x has size %" PRId64, total, axis,
                          x->shape[axis]);
    OPREG_TRY(opreg_shape_list(ctx, sizes.count, out));
    for (int64_t i = 0; i < sizes.count; i++) {
        opreg_shape_like(x, &out->items[i]);
        out->items[i].shape[axis] = sizes.items[i];
    }
    return OPREG_OK;
}
