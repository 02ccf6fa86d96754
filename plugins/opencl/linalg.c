// The tiled matmul.
#include "opencl.h"

#include <opreg/kit/product.h>
#include <opreg/ops.h>

extern const char opencl_matmul_text[];

/// As in matmul.cl. With fewer rows or columns than FEWEST, most of a tile would be idle.
enum { ITEM_SIDE = 4, PANEL_ROWS = 192, FEWEST = 4 };
/// The multiply-adds that pay for one more work-item, where each takes a range.
enum { GRAIN = 1 << 19 };

typedef struct values {
    int64_t m, n, k, batches;
    struct {
        int64_t start, batch, row, column;
    } c, a, b;
} values;

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    const opreg_product p = opreg_product_of(x1, x2, out);
    const opreg_product_batch *batch = &p.batches[0];
    values v = {p.m,
                p.n,
                p.k,
                batch->size,
                {0, batch->c, p.c.row, p.c.column},
                {0, batch->a, p.a.row, p.a.column},
                {0, batch->b, p.b.row, p.b.column}};
    opencl_job job = {"plugins/opencl/kernels/matmul.cl",
                      opencl_matmul_text,
                      "matmul",
                      out->dtype,
                      .buffers = {out->memory, x1->memory, x2->memory},
                      .values = &v,
                      .values_bytes = sizeof v};
    OPREG_TRY(opencl_size_job(ctx, &job));
    // The group is a square, and the variant its side.
    while ((int64_t)(job.variant + 1) * (job.variant + 1) <= job.block)
        job.variant++;
    job.block = (int64_t)job.variant * job.variant;
    const int64_t side = (int64_t)job.variant * ITEM_SIDE, size = out->dtype == OPREG_FLOAT64 ? 8 : 4;
    int64_t tiles = v.batches * opreg_groups_for(p.m, job.block == 1 ? PANEL_ROWS : side) *
                    opreg_groups_for(p.n, job.block == 1 ? opencl_lanes(&job) : side);
    const double grains = (double)v.batches * (double)p.m * (double)p.n * (double)p.k / GRAIN + 1;
    if (job.block == 1 && grains < (double)tiles)
        tiles = (int64_t)grains;
    for (int64_t round = 0; round < p.rounds; round++) {
        const opreg_product_batch start = opreg_product_round(&p, round);
        v.c.start = out->offset / size + start.c;
        v.a.start = x1->offset / size + start.a;
        v.b.start = x2->offset / size + start.b;
        OPREG_TRY(opencl_run(ctx, &job, tiles));
    }
    return OPREG_OK;
}

static opreg_status fills_tiles(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    (void)ctx;
    const opreg_product p = opreg_product_of(x1, x2, out);
    return p.m >= FEWEST && p.n >= FEWEST && p.k > 0 ? OPREG_OK : OPREG_DECLINED;
}

opreg_status opencl_add_linalg(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNELS(matmul, "opencl", OPENCL_TUNED_DTYPES, matmul,
                                                         .flags = OPREG_STRIDED,
                                                         .accepts = OPREG_HOOK(matmul, fills_tiles))};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
