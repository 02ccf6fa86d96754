// Shape rules of the normalisations and the layers.
#include "requirements.h"

static opreg_status require_trailing(opreg_context *ctx, const char *name, const opreg_tensor *tensor,
                                     const opreg_tensor *x, int32_t axis) {
    return require_shape(ctx, name, tensor, x->rank - axis, x->shape + axis, "the sizes of x from axis on");
}

opreg_status opreg_rule_rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                 int32_t axis, opreg_tensor *out) {
    opreg_shape_like(x, out);
    return require_trailing(ctx, "weight", weight, x, axis);
}

opreg_status opreg_rule_layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                   const opreg_tensor *bias, int32_t axis, opreg_tensor *out) {
    OPREG_TRY(opreg_rule_rms_norm(ctx, x, weight, axis, out));
    return require_trailing(ctx, "bias", bias, x, axis);
}

opreg_status opreg_rule_batch_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                                   const opreg_tensor *variance, const opreg_tensor *weight,
                                   const opreg_tensor *bias, opreg_layout layout, opreg_tensor *out) {
    const bool last = layout == OPREG_NHWC;
    OPREG_TRY(require_rank(ctx, "x", x, 2, OPREG_MAX_RANK,
                           last ? "[batch, ..., channels]" : "[batch, channels, ...]"));
    const char *const names[] = {"mean", "variance", "weight", "bias"};
    const opreg_tensor *const vectors[] = {mean, variance, weight, bias};
    for (int i = 0; i < 4; i++)
        OPREG_TRY(require_shape(ctx, names[i], vectors[i], 1, &x->shape[last ? x->rank - 1 : 1],
                                "one element for each channel of x"));
    opreg_shape_like(x, out);
    return OPREG_OK;
}

opreg_status opreg_rule_linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, opreg_tensor *out) {
    OPREG_TRY(require_rank(ctx, "x", x, 1, OPREG_MAX_RANK, "[..., in]"));
    OPREG_TRY(require_rank(ctx, "weight", weight, 2, 2, "[out, in]"));
    OPREG_TRY(require_shape(ctx, "weight", weight, 2, (int64_t[]){weight->shape[0], x->shape[x->rank - 1]},
                            "one column for each element along the last axis of x"));
    OPREG_TRY(require_shape(ctx, "bias", bias, 1, weight->shape, "one element for each row of weight"));
    opreg_shape_like(x, out);
    out->shape[out->rank - 1] = weight->shape[0];
    return OPREG_OK;
}

/// Two inputs of attention agree in the size that is `back` from the end of their shapes.
static opreg_status require_same_size(opreg_context *ctx, const char *name, const opreg_tensor *x,
                                      const opreg_tensor *key, int32_t back) {
    if (x->shape[x->rank - back] == key->shape[key->rank - back])
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "%s has shape %s and key has %s, which must agree along axis -%d", name,
                      opreg_shape_text(x).text, opreg_shape_text(key).text, back);
}

static opreg_status require_mask(opreg_context *ctx, const opreg_tensor *mask, opreg_dtype dtype,
                                 const opreg_tensor *scores) {
    const bool is_half = dtype == OPREG_FLOAT16 || dtype == OPREG_BFLOAT16;
    if (mask->dtype != OPREG_BOOL && mask->dtype != dtype && !(is_half && mask->dtype == OPREG_FLOAT32))
        return opreg_fail(ctx, OPREG_WRONG_TYPE, "mask is %s, and must be bool, %sor %s as query is",
                          opreg_dtype_name(mask->dtype), is_half ? "float32, " : "", opreg_dtype_name(dtype));
    bool fits = mask->rank <= scores->rank;
    for (int32_t back = 1; fits && back <= mask->rank; back++) {
        const int64_t size = mask->shape[mask->rank - back];
        fits = size == 1 || size == scores->shape[scores->rank - back];
    }
    if (fits)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "mask has shape %s, which does not broadcast to the scores' %s",
                      opreg_shape_text(mask).text, opreg_shape_text(scores).text);
}

opreg_status opreg_rule_attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                                  const opreg_tensor *value, const opreg_tensor *mask, opreg_tensor *out) {
    const char *const names[] = {"query", "key", "value"};
    const opreg_tensor *const inputs[] = {query, key, value};
    for (int i = 0; i < 3; i++)
        OPREG_TRY(require_rank(ctx, names[i], inputs[i], 2, OPREG_MAX_RANK, "[..., positions, features]"));
    OPREG_TRY(opreg_shape_broadcast(ctx, 3, names, inputs, 2, out));
    OPREG_TRY(require_same_size(ctx, "query", query, key, 1));
    OPREG_TRY(require_same_size(ctx, "value", value, key, 2));
    out->shape[out->rank++] = query->shape[query->rank - 2];
    out->shape[out->rank++] = key->shape[key->rank - 2];
    if (mask)
        OPREG_TRY(require_mask(ctx, mask, query->dtype, out));
    out->shape[out->rank - 1] = value->shape[value->rank - 1];
    return OPREG_OK;
}
