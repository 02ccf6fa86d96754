// Launches spmv on CSR.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/ops.h>

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    const opreg_tensor *parts = a->parts;
    spmv_arguments arguments = {.out = opreg_gpu_pointer(out),
                                .values = opreg_gpu_pointer(&parts[OPREG_CSR_VALUES]),
                                .columns = opreg_gpu_pointer(&parts[OPREG_CSR_COLUMNS]),
                                .starts = opreg_gpu_pointer(&parts[OPREG_CSR_STARTS]),
                                .x = opreg_gpu_pointer(x),
                                .y = y && beta.real != 0 ? opreg_gpu_pointer(y) : NULL,
                                .rows = a->shape[0],
                                .alpha = alpha.real,
                                .beta = beta.real,
                                .team = 1};
    // The most work-items for a row that an average one keeps busy.
    while (arguments.team < sizes.warp &&
           2 * arguments.team * a->shape[0] <= opreg_tensor_count(&parts[OPREG_CSR_VALUES]))
        arguments.team *= 2;
    return gpu_run(ctx, parts[OPREG_CSR_COLUMNS].dtype == OPREG_INT32 ? GPU_SPMV_INT32 : GPU_SPMV_INT64,
                   out->dtype, sizes, opreg_groups_for(a->shape[0], sizes.block / arguments.team),
                   &arguments);
}

static opreg_status is_contiguous(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                  const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                  opreg_tensor *out) {
    (void)a, (void)alpha, (void)beta;
    return gpu_accept(ctx, opreg_tensor_is_contiguous(x) && (!y || opreg_tensor_is_contiguous(y)) &&
                               opreg_tensor_is_contiguous(out));
}

opreg_status gpu_add_sparse(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel kernels[] = {OPREG_KERNELS(spmv, device,
                                                  OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_FLOAT64), spmv,
                                                  .accepts = OPREG_HOOK(spmv, is_contiguous))};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
