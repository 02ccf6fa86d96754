// Runs a product in pairs where it can, and else with its operands as they are or widened.
#include "product.h"

/// The launch parameter `pairs` turns them off with 0.
static const pairing *pairs_for(const opreg_context *ctx, const product *work, pairing_finder *find) {
    return find && cpu_product_gains_by_pairing(work) && opreg_parameter(ctx, "pairs", 1) ? find() : NULL;
}

static product in_pairs(product work, const pairing *pairs) {
    work.pairs = pairs;
    work.kernels = pairs->kernels;
    work.halves = work.k;
    work.k = round_up(cpu_groups(work.k, pairs->terms), pairs->depth_unit);
    return work;
}

opreg_status cpu_product_multiply(opreg_context *ctx, product *work, pairing_finder *find) {
    const pairing *pairs = ctx->state ? cpu_product_prepacked_pairs(ctx->state) : pairs_for(ctx, work, find);
    if (pairs) {
        product paired = in_pairs(*work, pairs);
        if (ctx->state)
            cpu_product_use_prepacked(&paired, ctx->state);
        const opreg_status status = cpu_product_run(ctx, &paired);
        if (status != OPREG_DECLINED)
            return status;
    } else if (ctx->state) {
        cpu_product_use_prepacked(work, ctx->state);
    }
    return cpu_product_run(ctx, work);
}

void cpu_product_prepare(opreg_context *ctx, const product *work, const opreg_tensor *x2,
                         pairing_finder *find) {
    const pairing *pairs = pairs_for(ctx, work, find);
    if (pairs) {
        const product paired = in_pairs(*work, pairs);
        if (!cpu_product_gains_by_prepacking(&paired) || cpu_product_prepack(ctx, &paired, x2))
            return;
    }
    cpu_product_prepack(ctx, work, x2);
}

static pair_lines lines_of(const product *work, matrix a, window part, matrix to) {
    const int64_t first = cpu_min(part.column * work->pairs->terms, work->halves);
    const matrix from = matrix_at(a, part.row, first < work->halves ? first : 0, work->size);
    return (pair_lines){from, part.rows, work->halves - first, part.columns, to, 0, 0};
}

bool cpu_pairs_load_a(const product *work, matrix a, window part, matrix to) {
    const pair_lines lines = lines_of(work, a, part, to);
    return work->pairs->load(&lines);
}

bool cpu_pairs_load_b(const product *work, matrix b, window part, char *to, int64_t panel_step) {
    const int64_t width = work->kernels->panel_width;
    pair_lines lines =
        lines_of(work, matrix_transposed(b), (window){part.column, part.row, part.columns, part.rows},
                 (matrix){to, 1, width});
    lines.panel_width = width;
    lines.panel_step = panel_step;
    return work->pairs->load(&lines);
}

CPU_NO_KERNELS
