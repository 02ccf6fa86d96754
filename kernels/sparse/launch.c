// Launches spmv.
#include "kernels/host/launch.h"

opreg_status launch_spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, x->dtype, &job));
    const opreg_tensor *parts = a->parts;
    const bool reads_y = y && (beta.real != 0 || beta.imag != 0);
    job.variant = (int32_t)opreg_dtype_size(parts[OPREG_CSR_COLUMNS].dtype);
    launch_bind(&job, 5 + reads_y,
                (const opreg_tensor *[]){out, &parts[OPREG_CSR_VALUES], &parts[OPREG_CSR_COLUMNS],
                                         &parts[OPREG_CSR_STARTS], x, y});
    launch_set_scalar(&job, 0, alpha);
    launch_set_scalar(&job, 2, beta);
    job.values.numbers[4] = opreg_walk_step(out, 0);
    job.values.numbers[5] = opreg_walk_step(x, 0);
    job.values.numbers[6] = reads_y ? opreg_walk_step(y, 0) : 0;
    job.values.flags = reads_y;
    return launch_index(&job, a->shape[0], 1, a->shape[0] + opreg_tensor_count(&parts[OPREG_CSR_VALUES]));
}
