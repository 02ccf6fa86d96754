// The gamma distribution, lgammafn and digamma, on whole vectors.
// @replaces dgamma pgamma rgamma lgammafn digamma: float32 float64
#include "statistics/gamma_tails.h"

VECTOR(dgamma, 2, LOG, usual_dgamma(x, a, b, in_logs))
VECTOR(lgammafn, 0, false, (x > 0) & (x < ENDLESS) ? positive_lgamma(x) : NOT_A_NUMBER)
VECTOR(digamma, 0, false, (x > 0) & (x < ENDLESS) ? positive_digamma(x) : NOT_A_NUMBER)

static void evaluate_pgamma(const statistic_block *block) {
    _Alignas(CPU_CACHE_LINE) double room[3][STATISTIC_BLOCK];
    map_usual_pgamma(block->count & -WIDEST, spread(block, 0, room[0]), spread(block, 1, room[1]),
                     spread(block, 2, room[2]), block->option[0], block->option[1], block->out);
    finish(block, whole_pgamma);
}
CPU_STATISTIC(pgamma, evaluate_pgamma, NULL);

/// Makes each element's first try, which is mostly accepted.
__attribute__((flatten)) static void try_rgamma(const statistic_block *block) {
    _Alignas(CPU_CACHE_LINE) double first[STATISTIC_BLOCK], next[STATISTIC_BLOCK], room[2][STATISTIC_BLOCK];
    CPU_TIERED(cpu_draw_uniforms)(block, first, next);
    const double *shape = spread(block, 0, room[0]), *scale = spread(block, 1, room[1]);
    const int64_t count = block->count & -WIDEST;
    double *out = block->out;
    int64_t small = 0;
    for (int64_t i = 0; i < count; i++)
        small += shape[i] < 1;
    // Shapes below 1 need a dearer loop. While they are few, the whole function takes them for less.
    if (small * 6 > count) {
        INDEPENDENT
        for (int64_t i = 0; i < count; i++)
            out[i] = usual_rgamma(first[i], next[i], shape[i], scale[i], true);
        return;
    }
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = usual_rgamma(first[i], next[i], shape[i], scale[i], false);
}

static void evaluate_rgamma(const statistic_block *block) {
    try_rgamma(block);
    finish(block, whole_rgamma);
}
CPU_STATISTIC(rgamma, evaluate_rgamma, NULL);

CPU_KERNELS(CPU_STATISTIC_ROW(dgamma), CPU_STATISTIC_ROW(pgamma), CPU_STATISTIC_ROW(rgamma),
            CPU_STATISTIC_ROW(lgammafn), CPU_STATISTIC_ROW(digamma))
