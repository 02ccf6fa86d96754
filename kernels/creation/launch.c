// Launches the operations that make a tensor from attributes alone.
#include "kernels/host/indexed.h"

#include <opreg/kit/element.h>

opreg_status launch_full(opreg_context *ctx, opreg_int64_list shape, opreg_scalar value, opreg_dtype dtype,
                         opreg_tensor *out) {
    (void)shape; // It is the output's.
    launch_job job;
    OPREG_TRY(launch_begin_bits(ctx, dtype, &job));
    _Alignas(double) char element[2 * sizeof(double)] = {0};
    opreg_element_set(dtype, element, 0, value);
    memcpy(job.values.numbers, element, sizeof element);
    return launch_map(&job, 1, (const opreg_tensor *[]){out});
}

opreg_status launch_arange(opreg_context *ctx, opreg_scalar start, opreg_scalar stop, opreg_scalar step,
                           opreg_dtype dtype, opreg_tensor *out) {
    (void)stop; // It gave the output's size.
    launch_job job;
    OPREG_TRY(launch_begin(ctx, dtype, &job));
    int64_t *numbers = job.values.numbers;
    numbers[0] = (int64_t)opreg_scalar_to_integer(start, OPREG_INT64);
    numbers[1] = (int64_t)opreg_scalar_to_integer(step, OPREG_INT64);
    memcpy(&numbers[2], (double[]){start.real, step.real}, 2 * sizeof(double));
    memcpy(&numbers[4], (float[]){(float)start.real, (float)step.real}, 2 * sizeof(float));
    numbers[6] = opreg_walk_step(out, 0);
    launch_bind(&job, 1, (const opreg_tensor *[]){out});
    return launch_index(&job, out->shape[0], 1, out->shape[0]);
}
