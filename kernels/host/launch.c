// Fills in a job, and launches the map and index forms.
#include "kernels/host/launch.h"

#include <opreg/kit/element.h>

opreg_status launch_begin(opreg_context *ctx, opreg_dtype dtype, launch_job *job) {
    const launch_kernel *kernel = opreg_user_data(ctx);
    if (opreg_dtype_in(dtype, kernel->as_unsigned))
        dtype = launch_unsigned_dtype(dtype);
    *job = (launch_job){.ctx = ctx,
                        .library = kernel->library,
                        .first_program = kernel->first_program,
                        .unit = kernel->unit,
                        .dtype = dtype,
                        .block = 1,
                        .grid = ctx->threads,
                        .total_bytes = TOTAL_BYTES};
    if (ctx->device == OPREG_HOST)
        return OPREG_OK;
    opreg_usual_launch_sizes(ctx, &job->block, &job->grid);
    return opreg_launch_sizes(ctx, 1, &job->block, &job->grid);
}

void launch_bind(launch_job *job, int32_t count, const opreg_tensor *const *tensors) {
    for (int32_t i = 0; i < count; i++) {
        job->buffers[i] = tensors[i]->memory;
        job->values.offsets[i] = tensors[i]->offset;
    }
}

void launch_set_scalar(launch_job *job, int32_t first, opreg_scalar scalar) {
    bool is_half = job->dtype == OPREG_FLOAT16 || job->dtype == OPREG_BFLOAT16;
    _Alignas(double) char number[2 * sizeof(double)] = {0};
    opreg_element_set(is_half ? OPREG_FLOAT32 : job->dtype, number, 0, scalar);
    memcpy(&job->values.numbers[first], number, sizeof number);
}

opreg_status launch_scratch(const launch_job *job, int64_t bytes, void **memory) {
    if (job->ctx->device != OPREG_HOST)
        return opreg_device_scratch(job->ctx, bytes, memory);
    *memory = opreg_scratch(job->ctx, bytes, 1);
    return *memory ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

opreg_status launch_map(launch_job *job, int32_t count, const opreg_tensor *const *tensors) {
    launch_axes axes = {0};
    launch_add_axes(&axes, count, tensors);
    launch_sort_axes(&axes, 0, 0);
    launch_set_axes(job, &axes, NULL);
    launch_bind(job, count, tensors);
    return launch_run(job, opreg_groups_for(job->values.count, job->block), job->values.count);
}

opreg_status launch_index(launch_job *job, int64_t count, int64_t length, int64_t work) {
    job->values.count = count;
    job->values.length = length;
    return launch_run(job, opreg_groups_for(count * length, job->block), work);
}
