// Launches softmax, its logarithm and the normalisations.
#include "kernels/host/launch.h"
#include "kernels/neural/norm_values.h"

#include <opreg/kit/shape.h>

/// With fewer lines, adjacent work-items share one, wherever its elements lie.
enum { FEW_LINES = 32 };

/// Launches the lines form over the `axes` of the output, one bit for each. The other tensors broadcast to
/// it.
static opreg_status launch_lines(launch_job *job, uint32_t axes, int32_t count,
                                 const opreg_tensor *const *tensors) {
    const opreg_tensor *out = tensors[0];
    launch_axes lines = {0}, line = {0};
    for (int32_t back = 0; back < out->rank; back++) {
        const int32_t own = out->rank - 1 - back;
        launch_axis axis = {out->shape[own], {0}};
        for (int32_t operand = 0; operand < count; operand++)
            axis.steps[operand] = opreg_walk_step(tensors[operand], back);
        launch_add_axis(axes >> own & 1 ? &line : &lines, axis);
    }
    launch_sort_axes(&lines, 1, 1);
    launch_sort_axes(&line, 1, 1);
    launch_bind(job, count, tensors);
    launch_set_axes(job, &lines, &line);
    const launch_values *v = &job->values;
    const bool are_columns =
        v->count >= FEW_LINES && launch_pace(&v->axes[0], 1, 1) < launch_pace(&v->axes[v->outer_axes], 1, 1);
    job->variant = job->block > 1 && (are_columns || 8 * v->length < job->block);
    return launch_run(job, job->variant ? opreg_groups_for(v->count, job->block) : v->count,
                      opreg_tensor_count(out));
}

static opreg_status launch_exponentials(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                        bool logarithm, opreg_tensor *out) {
    if (x->dtype != out->dtype) {
        OPREG_TRY(opreg_ops_astype(ctx, x, out->dtype, out));
        x = out;
    }
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    job.values.numbers[0] = logarithm;
    return launch_lines(&job, 1U << axis, 2, (const opreg_tensor *[]){out, x});
}

opreg_status launch_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // It is the output's.
    return launch_exponentials(ctx, x, axis, false, out);
}

opreg_status launch_log_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                opreg_tensor *out) {
    (void)dtype;
    return launch_exponentials(ctx, x, axis, true, out);
}

static opreg_status begin_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, double epsilon, launch_job *job) {
    OPREG_TRY(launch_begin(ctx, x->dtype, job));
    launch_set_scalar(job, NORM_EPSILON, opreg_scalar_real(epsilon));
    job->values.numbers[NORM_HAS_WEIGHT] = weight != NULL;
    job->values.numbers[NORM_HAS_BIAS] = bias != NULL;
    return OPREG_OK;
}

static opreg_status launch_line_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                     const opreg_tensor *bias, int32_t axis, double epsilon, bool centres,
                                     opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(begin_norm(ctx, x, weight, bias, sqrt(epsilon), &job));
    job.values.numbers[NORM_ROUNDS] = centres ? 2 : 0;
    return launch_lines(&job, ~0U << axis, 4,
                        (const opreg_tensor *[]){out, x, weight ? weight : x, bias ? bias : x});
}

opreg_status launch_layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return launch_line_norm(ctx, x, weight, bias, axis, epsilon, true, out);
}

opreg_status launch_rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    return launch_line_norm(ctx, x, weight, NULL, axis, epsilon, false, out);
}

opreg_status launch_batch_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                               const opreg_tensor *variance, const opreg_tensor *weight,
                               const opreg_tensor *bias, double epsilon, opreg_layout layout,
                               opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(begin_norm(ctx, x, weight, bias, epsilon, &job));
    const int64_t channels = job.values.numbers[NORM_CHANNELS] = mean->shape[0];
    opreg_tensor table =
        opreg_tensor_wrap(NULL, x->dtype == OPREG_FLOAT64 ? OPREG_FLOAT64 : OPREG_FLOAT32, 1, &channels);
    OPREG_TRY(launch_scratch(&job, TABLE_ROWS * channels * opreg_dtype_size(table.dtype), &table.memory));
    OPREG_TRY(launch_map(
        &job, 5,
        (const opreg_tensor *[]){&table, mean, variance, weight ? weight : mean, bias ? bias : mean}));
    while (layout == OPREG_NCHW && table.rank < x->rank - 1)
        table.shape[table.rank++] = 1;
    job.variant = out->strides[x->rank - table.rank] == 1 && channels > 1 ? 2 : 1;
    return launch_map(&job, 3, (const opreg_tensor *[]){out, x, &table});
}
