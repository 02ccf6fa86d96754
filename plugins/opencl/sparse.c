// Launches spmv on CSR, whose text is kernels/sparse/merge_spmv.h.
#include "opencl.h"

#include "kernels/host/merge.h"

#include <opreg/ops.h>

extern const char opencl_spmv_text[];

static opreg_status launch(opreg_context *ctx, merge_spmv_call *call, int64_t groups) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    if (!programs)
        return opreg_refuse_programs(ctx);
    const opreg_portable wanted = {sizeof wanted,
                                   call->dtype,
                                   opencl_spmv_text,
                                   "merge_spmv",
                                   (int32_t)opreg_dtype_size(call->index_dtype),
                                   (int32_t)call->block,
                                   NULL};
    const opreg_program *program;
    OPREG_TRY(programs->build_portable(ctx, &wanted, &program));
    opreg_launch_arg args[] = {[MERGE_BUFFERS] = {NULL, &call->values, sizeof call->values}};
    for (int i = 0; i < MERGE_BUFFERS; i++)
        args[i].memory = call->buffers[i];
    return programs->launch(
        ctx, program,
        &(opreg_launch){sizeof(opreg_launch), OPREG_COUNT(args), args, {groups, 1, 1}, {call->block, 1, 1}});
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    opencl_job sizes;
    OPREG_TRY(opencl_size_job(ctx, &sizes));
    return merge_spmv(ctx, a, x, y, alpha, beta, out, sizes.block, sizes.grid, launch);
}

opreg_status opencl_add_sparse(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNELS(
        spmv, "opencl", OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_COMPLEX128), spmv, .flags = OPREG_STRIDED)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
