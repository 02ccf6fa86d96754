// spmv on CSR, whose text is kernels/spmv.wgsl.
#include "job.h"

#include <opreg/kit/half.h>

extern const char webgpu_spmv_text[];

enum { BLOCK = 1024 }; // As in the text.
enum { OUT, Y, STARTS, VALUES, COLUMNS, X, BLOCK_SUMS };

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    const opreg_tensor *starts = &a->parts[OPREG_CSR_STARTS];
    const int64_t blocks = opreg_tensor_count(&a->parts[OPREG_CSR_VALUES]) / BLOCK;
    webgpu_job rows =
        webgpu_job_of(x->dtype, out, 0, 3, (const opreg_tensor *[]){out, beta.real != 0 ? y : NULL, starts});
    rows.operands[STARTS].reach = 1;
    rows.operands[VALUES] = webgpu_whole(&a->parts[OPREG_CSR_VALUES]);
    rows.operands[COLUMNS] = webgpu_whole(&a->parts[OPREG_CSR_COLUMNS]);
    rows.operands[X] = webgpu_whole(x);
    rows.operands[X].reach *= x->strides[0];
    rows.operands[BLOCK_SUMS].dtype = OPREG_FLOAT32;
    rows.texts[0] = webgpu_spmv_text;
    rows.texts[1] = WEBGPU_EACH("multiply_row(p);");
    memcpy(rows.words,
           (uint32_t[]){opreg_float_bits((float)alpha.real), opreg_float_bits((float)beta.real),
                        (uint32_t)x->strides[0], (uint32_t)a->shape[0]},
           4 * sizeof(uint32_t));
    if (blocks > 0) {
        webgpu_job sums = rows;
        sums.outer = sums.rank = 0;
        sums.parts = blocks;
        sums.texts[1] = WEBGPU_EACH("sum_block(part);");
        sums.operands[Y].memory = NULL;
        sums.operands[STARTS] = webgpu_whole(starts);
        OPREG_TRY(webgpu_scratch(ctx, &sums, OUT, OPREG_FLOAT32, blocks));
        OPREG_TRY(webgpu_run(ctx, &sums));
        rows.operands[BLOCK_SUMS] = sums.operands[OUT];
    }
    return webgpu_run(ctx, &rows);
}

opreg_status webgpu_add_sparse(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {WEBGPU_KERNEL(spmv, spmv)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
