// Packs a constant x2 once, for all the runs of a prepared call.
#include "product.h"

#include <stdlib.h>

/// Rows that are packed at once, so that what is being written stays in cache.
enum { PREPACK_ROWS = 256 };

/// The bytes of one matrix's panels, or 0 if they are too many to count.
static int64_t matrix_bytes(const product *work) {
    int64_t row = round_up(work->n, work->kernels->panel_width) * work->kernels->size, bytes;
    return __builtin_mul_overflow(row, work->k, &bytes) ? 0 : bytes;
}

void cpu_product_use_prepacked(product *work, void *panels) {
    int64_t step = matrix_bytes(work);
    work->prepacked = true;
    work->first.b = (matrix){panels, work->kernels->panel_width, 1};
    for (int32_t i = 0; i < work->rank; i++)
        if (work->batch[i].b != 0) {
            work->batch[i].b = step;
            step *= work->batch[i].size;
        }
}

void cpu_product_prepack(opreg_context *ctx, const product *work) {
    const block_kernels *kernels = work->kernels;
    if (!cpu_product_gains_by_prepacking(work))
        return;
    product distinct = *work;
    distinct.count = 1;
    for (int32_t i = 0; i < work->rank; i++) {
        if (work->batch[i].b == 0)
            distinct.batch[i].size = 1;
        distinct.count *= distinct.batch[i].size;
    }
    int64_t each = matrix_bytes(work), bytes;
    if (each == 0 || __builtin_mul_overflow(each, distinct.count, &bytes))
        return;
    void *panels;
    if (posix_memalign(&panels, OPREG_ALIGNMENT, (size_t)bytes) != 0)
        return; // The runs pack as they go.
    for (int64_t i = 0; i < distinct.count; i++)
        for (int64_t row = 0; row < work->k; row += PREPACK_ROWS) {
            window part = {row, 0, cpu_min(PREPACK_ROWS, work->k - row), work->n};
            char *to = (char *)panels + i * each + row * kernels->panel_width * kernels->size;
            cpu_product_pack_panels(work, cpu_product_item(&distinct, i).b, part, to,
                                    work->k * kernels->panel_width);
        }
    opreg_keep(ctx, panels, free);
}

CPU_NO_KERNELS
