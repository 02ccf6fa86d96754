// Launches the tiled matmul.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/kit/product.h>
#include <opreg/ops.h>

#include <stdlib.h>

/// With fewer rows or columns, the portable kernel's reductions waste less than a tile does.
enum { FEWEST = 8 };

/// Describes a matrix whose strides along the tile and along k, or along the rows and the columns of C, are
/// `outer` and `inner`.
static matmul_matrix describe(const opreg_tensor *tensor, int64_t start, int64_t batch, int64_t outer,
                              int64_t inner) {
    const int64_t size = opreg_dtype_size(tensor->dtype), pack = MATMUL_PACK(size);
    char *data = (char *)opreg_gpu_pointer(tensor) + start * size;
    const bool inner_is_faster = inner == 1 || (outer != 1 && llabs(inner) < llabs(outer));
    const int64_t fast = inner_is_faster ? inner : outer, slow = inner_is_faster ? outer : inner;
    return (matmul_matrix){data,
                           batch,
                           outer,
                           inner,
                           inner_is_faster,
                           fast == 1 && slow % pack == 0 && batch % pack == 0 &&
                               ((uintptr_t)data & (uintptr_t)(pack * size - 1)) == 0};
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    const opreg_product p = opreg_product_of(x1, x2, out);
    const opreg_product_batch *batch = &p.batches[0];
    const int64_t side = MATMUL_SIDE(opreg_dtype_size(out->dtype));
    const int64_t down = opreg_groups_for(p.m, side), across = opreg_groups_for(p.n, side);
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    sizes.block = MATMUL_BLOCK;
    for (int64_t round = 0; round < p.rounds; round++) {
        const opreg_product_batch start = opreg_product_round(&p, round);
        matmul_arguments arguments = {describe(x1, start.a, batch->a, p.a.row, p.a.column),
                                      describe(x2, start.b, batch->b, p.b.column, p.b.row),
                                      describe(out, start.c, batch->c, p.c.row, p.c.column),
                                      (int)p.m,
                                      (int)p.n,
                                      (int)p.k,
                                      (int)down,
                                      (int)across,
                                      (int)(batch->size * down * across)};
        OPREG_TRY(gpu_run(ctx, GPU_MATMUL, out->dtype, sizes, arguments.tiles, &arguments));
    }
    return OPREG_OK;
}

/// The kernel counts sizes and tiles in 32 bits, which saves registers.
static opreg_status fills_tiles(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    const int64_t most = INT32_MAX / 2, side = MATMUL_SIDE(opreg_dtype_size(out->dtype));
    const opreg_product p = opreg_product_of(x1, x2, out);
    return gpu_accept(
        ctx, p.m >= FEWEST && p.n >= FEWEST && p.k > 0 && p.m < most && p.n < most && p.k < most &&
                 p.batches[0].size * opreg_groups_for(p.m, side) * opreg_groups_for(p.n, side) < most);
}

opreg_status gpu_add_linalg(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel kernels[] = {OPREG_KERNELS(matmul, device, OPREG_DTYPES_FLOATING, matmul,
                                                  .flags = OPREG_STRIDED,
                                                  .accepts = OPREG_HOOK(matmul, fills_tiles))};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
