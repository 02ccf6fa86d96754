// Launches linear and attention.
#include "kernels/host/launch.h"

#include "attention_values.h"

static int64_t capped_product(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

opreg_status launch_linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    launch_axes outputs = {0};
    launch_add_axis(&outputs, (launch_axis){weight->shape[0],
                                            {opreg_walk_step(out, 0), 0, opreg_walk_step(weight, 1),
                                             bias ? opreg_walk_step(bias, 0) : 0}});
    for (int32_t back = 1; back < out->rank; back++)
        launch_add_axis(&outputs, (launch_axis){out->shape[out->rank - 1 - back],
                                                {opreg_walk_step(out, back), opreg_walk_step(x, back)}});
    launch_set_axes(&job, &outputs, NULL);
    job.values.axes[job.values.outer_axes] =
        (launch_axis){weight->shape[1], {0, opreg_walk_step(x, 0), opreg_walk_step(weight, 0)}};
    job.values.numbers[0] = bias != NULL;
    launch_bind(&job, bias ? 4 : 3, (const opreg_tensor *[]){out, x, weight, bias});
    return launch_index(&job, job.values.count, 1, capped_product(job.values.count, weight->shape[1] + 1));
}

/// The axis that is `back` places before the last, for the operands whose bits are set in `moving`.
static launch_axis axis_of(const opreg_tensor *const *tensors, int64_t size, int32_t back, uint32_t moving) {
    launch_axis axis = {size, {0}};
    for (int32_t operand = 0; operand < LAUNCH_OPERANDS; operand++)
        if (tensors[operand] && (moving >> operand & 1))
            axis.steps[operand] = opreg_walk_step(tensors[operand], back);
    return axis;
}

opreg_status launch_attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                              const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                              opreg_tensor *out) {
    const uint32_t keyed = 1U << ATTENTION_KEY | 1U << ATTENTION_VALUE;
    const opreg_tensor *const tensors[] = {out, query, key, value, mask};
    const int64_t keys = key->shape[key->rank - 2], features = key->shape[key->rank - 1];
    const int64_t width = out->shape[out->rank - 1];
    launch_job job;
    OPREG_TRY(launch_begin(ctx, query->dtype, &job));
    launch_values *v = &job.values;
    launch_axes rows = {0};
    for (int32_t back = 1; back < out->rank; back++)
        launch_add_axis(&rows,
                        axis_of(tensors, out->shape[out->rank - 1 - back], back, back > 1 ? ~0U : ~keyed));
    launch_set_axes(&job, &rows, NULL);
    v->axes[KEYS_AXIS] = axis_of(tensors, keys, 1, keyed);
    v->axes[KEYS_AXIS].steps[ATTENTION_MASK] = mask ? opreg_walk_step(mask, 0) : 0;
    v->axes[FEATURES_AXIS] = axis_of(tensors, features, 0, 1U << ATTENTION_QUERY | 1U << ATTENTION_KEY);
    // With no features the default scale is infinite, and the scores are 0 all the same.
    launch_set_scalar(&job, ATTENTION_SCALE, opreg_scalar_real(features > 0 ? scale : 1));
    v->numbers[CAUSAL_QUERIES] = causal ? out->shape[out->rank - 2] : 0;
    v->numbers[MASK_KIND] = !mask                         ? NO_MASK
                            : mask->dtype == OPREG_BOOL   ? BOOL_MASK
                            : mask->dtype == query->dtype ? ADDED_MASK
                                                          : WIDE_MASK;
    v->numbers[VALUE_COLUMNS] = width;
    v->numbers[OUT_COLUMN_STEP] = opreg_walk_step(out, 0);
    v->numbers[VALUE_COLUMN_STEP] = opreg_walk_step(value, 0);
    launch_bind(&job, mask ? LAUNCH_OPERANDS : ATTENTION_MASK, tensors);
    return launch_run(&job, v->count, capped_product(v->count, capped_product(keys + 1, features + width)));
}
