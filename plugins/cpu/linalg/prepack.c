// Packs a constant x2 once, for all the runs of a prepared call.
#include "product.h"

#include "kept.h"

/// Rows that are packed at once, so that what is being written stays in cache.
enum { PREPACK_ROWS = 256 };

/// What a prepared call keeps.
typedef struct packed {
    const pairing *pairs;
    _Alignas(OPREG_ALIGNMENT) char panels[];
} packed;

/// The bytes of one matrix's panels, or 0 if they are too many to count.
static int64_t matrix_bytes(const product *work) {
    int64_t row = round_up(work->n, work->kernels->panel_width) * work->kernels->size, bytes;
    return __builtin_mul_overflow(row, work->k, &bytes) ? 0 : bytes;
}

const pairing *cpu_product_prepacked_pairs(const void *state) {
    return ((const packed *)state)->pairs;
}

void cpu_product_use_prepacked(product *work, void *state) {
    int64_t step = matrix_bytes(work);
    work->prepacked = true;
    work->first.b = (matrix){((packed *)state)->panels, work->kernels->panel_width, 1};
    for (int32_t i = 0; i < work->rank; i++)
        if (work->batch[i].b != 0) {
            work->batch[i].b = step;
            step *= work->batch[i].size;
        }
}

bool cpu_product_prepack(opreg_context *ctx, const product *work, const opreg_tensor *x2) {
    const block_kernels *kernels = work->kernels;
    if (!cpu_product_gains_by_prepacking(work))
        return false;
    const cpu_origin origin = {x2, kernels, {work->k, work->pairs != NULL}};
    if (cpu_kept_join(ctx, origin))
        return true;
    product distinct = *work;
    distinct.count = 1;
    for (int32_t i = 0; i < work->rank; i++) {
        if (work->batch[i].b == 0)
            distinct.batch[i].size = 1;
        distinct.count *= distinct.batch[i].size;
    }
    int64_t each = matrix_bytes(work), bytes;
    if (each == 0 || __builtin_mul_overflow(each, distinct.count, &bytes))
        return false;
    packed *kept = bytes < INT64_MAX / 2 ? cpu_kept_allocate((int64_t)sizeof *kept + bytes) : NULL;
    if (!kept)
        return false; // The runs pack as they go.
    kept->pairs = work->pairs;
    for (int64_t i = 0; i < distinct.count; i++)
        for (int64_t row = 0; row < work->k; row += PREPACK_ROWS) {
            window part = {row, 0, cpu_min(PREPACK_ROWS, work->k - row), work->n};
            char *to = kept->panels + i * each + row * kernels->panel_width * kernels->size;
            if (!cpu_product_pack_panels(work, cpu_product_item(&distinct, i).b, part, to,
                                         work->k * kernels->panel_width)) {
                cpu_kept_release(kept);
                return false;
            }
        }
    cpu_keep(ctx, origin, kept);
    return true;
}

CPU_NO_KERNELS
