// The block kernels that multiply and add numbers of the accumulators' own type.
#include "tile.h"

OPREG_INLINE vec tile_step(const number *a, vec b, vec sums) {
    return vec_fma(vec_broadcast(*a), b, sums);
}

block_adder CPU_NAME(cpu_block_add);

void CPU_NAME(cpu_block_add)(const matrix *from, int64_t rows, int64_t columns, const matrix *to) {
    const bool repeats = from->across == 0;
    for (int64_t i = 0; i < rows; i++) {
        const number *restrict terms = (const number *)from->data + i * from->down;
        number *restrict sums = (number *)to->data + i * to->down;
        for (int64_t j = 0; j < columns; j++)
            sums[j] += repeats ? terms[0] : terms[j];
    }
}

block_kernel CPU_NAME(cpu_block_dots);

const block_kernels CPU_NAME(cpu_block_kernels) = {
    sizeof(number), LANES, TILE_ROWS, PANEL_WIDTH, tiles, CPU_NAME(cpu_block_dots), CPU_NAME(cpu_block_add)};

CPU_NO_KERNELS
