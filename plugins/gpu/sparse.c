// Launches spmv on CSR, whose text is kernels/sparse/merge_spmv.h.
#include "gpu.h"
#include "kernels/arguments.h"

#include "kernels/host/merge.h"

#include <opreg/ops.h>

static opreg_status launch(opreg_context *ctx, merge_spmv_call *call, int64_t groups) {
    void *args[] = {[MERGE_BUFFERS] = &call->values};
    for (int i = 0; i < MERGE_BUFFERS; i++)
        args[i] = &call->buffers[i];
    return gpu_launch(ctx, call->index_dtype == OPREG_INT32 ? GPU_SPMV_INT32 : GPU_SPMV_INT64, call->dtype,
                      call->block, groups, args);
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    return merge_spmv(ctx, a, x, y, alpha, beta, out, sizes.block < SPMV_BLOCK ? sizes.block : SPMV_BLOCK,
                      sizes.grid, launch);
}

static opreg_status is_tuned(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                             const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                             opreg_tensor *out) {
    (void)a, (void)x, (void)y, (void)alpha, (void)beta, (void)out;
    return gpu_accept(ctx, true);
}

opreg_status gpu_add_sparse(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel kernels[] = {
        OPREG_KERNELS(spmv, device, OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_COMPLEX128), spmv,
                      .flags = OPREG_STRIDED, .accepts = OPREG_HOOK(spmv, is_tuned))};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
