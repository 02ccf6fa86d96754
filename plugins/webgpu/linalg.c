// matmul, in tiles where both sides are floating matrices, and otherwise as a sum of products; and vecdot.
#include "job.h"

#include <opreg/kit/product.h>
#include <opreg/kit/shape.h>

extern const char webgpu_matmul_text[];

enum { MOST_DEPTH = 16384 }; ///< The products that one launch adds for each result.

static const webgpu_rule dot = WEBGPU_SUM_OF("times(get1(q[1]), get2(q[2]))");

/// A deeper product passes its sums from launch to launch in float32.
static opreg_status multiply_tiles(opreg_context *ctx, webgpu_job job) {
    const webgpu_axis inner = job.axes[job.outer];
    int64_t depth = MOST_DEPTH;
    for (int i = 1; i <= 2; i++)
        depth =
            webgpu_min(depth, webgpu_places_that_fit(ctx, inner.strides[i] * opreg_dtype_size(job.dtype)));
    job.form = WEBGPU_TILES;
    job.texts[0] = webgpu_matmul_text;
    job.operands[3].dtype = OPREG_FLOAT32;
    webgpu_job sums = job;
    if (inner.size > depth)
        OPREG_TRY(webgpu_scratch(ctx, &sums, 0, OPREG_FLOAT32, 1));
    for (int64_t start = 0; start < inner.size; start += depth) {
        webgpu_job piece = start + depth < inner.size ? sums : job;
        if (start > 0)
            webgpu_borrow(&piece, 3, &sums, 0);
        webgpu_slice(&piece, piece.outer, start, webgpu_min(depth, inner.size - start));
        OPREG_TRY(webgpu_run(ctx, &piece));
    }
    return OPREG_OK;
}

/// The job has the operands, and no axes yet.
static webgpu_job job_without_axes(const opreg_tensor *x1, const opreg_tensor *x2, const opreg_tensor *out) {
    return webgpu_job_of(out->dtype, &(opreg_tensor){0}, 0, 3, (const opreg_tensor *[]){out, x1, x2});
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    const opreg_product p = opreg_product_of(x1, x2, out);
    webgpu_job job = job_without_axes(x1, x2, out);
    for (const opreg_product_batch *batch = p.batches + p.batch_axes; batch-- > p.batches;)
        job.axes[job.rank++] = (webgpu_axis){batch->size, {batch->c, batch->a, batch->b}};
    job.axes[job.rank++] = (webgpu_axis){p.m, {p.c.row, p.a.row, 0}};
    job.axes[job.rank++] = (webgpu_axis){p.n, {p.c.column, 0, p.b.column}};
    job.outer = job.rank;
    job.axes[job.rank++] = (webgpu_axis){p.k, {0, p.a.column, p.b.row}};
    return webgpu_is_real(out->dtype) && p.m > 1 && p.n > 1 && p.k > 0 ? multiply_tiles(ctx, job)
                                                                       : webgpu_reduce(ctx, job, &dot);
}

static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    const opreg_tensor a = opreg_axis_last(x1, axis), b = opreg_axis_last(x2, axis);
    webgpu_job job = job_without_axes(x1, x2, out);
    for (int32_t back = out->rank; back > 0; back--)
        job.axes[job.rank++] =
            (webgpu_axis){out->shape[out->rank - back],
                          {opreg_product_stride(out, back - 1), opreg_product_stride(&a, back),
                           opreg_product_stride(&b, back)}};
    job.outer = job.rank;
    job.axes[job.rank++] =
        (webgpu_axis){a.shape[a.rank - 1], {0, opreg_product_stride(&a, 0), opreg_product_stride(&b, 0)}};
    return webgpu_reduce(ctx, job, &dot);
}

opreg_status webgpu_add_linalg(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {WEBGPU_KERNEL(matmul, matmul), WEBGPU_KERNEL(vecdot, vecdot)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
