// The gamma distribution, lgammafn and digamma, on whole vectors.
// @replaces dgamma pgamma rgamma lgammafn digamma: float32 float64
#include "statistics/gamma_tails.h"

PLAIN(lgammafn, ((x > 0) & (x < ENDLESS)) ? positive_lgamma(x) : NOT_A_NUMBER)
PLAIN(digamma, ((x > 0) & (x < ENDLESS)) ? positive_digamma(x) : NOT_A_NUMBER)

FUNCTION derived of_shape(double shape, double scale, bool in_logs) {
    (void)scale, (void)in_logs;
    const poisson_count count = poisson_count_of(shape);
    return (derived){count.offset, count.factor};
}

DENSITY(dgamma, of_shape, usual_gamma_density(&(gamma_law){{a, of.c, of.d}, 0, b}, x, logs))

static void evaluate_pgamma(const statistic_block *block) {
    lanes v;
    open_lanes(block, false, NULL, &v);
    derive_lanes(&v, of_shape, false);
    map_usual_pgamma(&v, block->option[0], block->option[1], block->out);
    finish(block, whole_pgamma);
}
CPU_STATISTIC(pgamma, evaluate_pgamma, NULL);

FUNCTION derived of_sampler(double shape, double scale, bool in_logs) {
    (void)in_logs;
    const gamma_sampler law = gamma_sampler_of(shape, scale);
    return (derived){law.mode, law.spread};
}

/// Makes each element's first try, which is mostly accepted.
FUNCTION void try_rgamma(const lanes *v, const double *next, bool may_be_small, double *out) {
    const double *first = v->x, *shape = v->a, *scale = v->b;
    const int64_t count = v->count & -WIDEST;
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = usual_rgamma(&(gamma_sampler){shape[i], scale[i], v->c[i], v->d[i]}, first[i], next[i],
                              may_be_small);
}

static void evaluate_rgamma(const statistic_block *block) {
    /// Shapes below 1 need a dearer loop. While fewer than one in this many are, the whole function takes
    /// them.
    enum { FEW_SMALL = 8 };
    _Alignas(CPU_CACHE_LINE) double next[STATISTIC_BLOCK];
    lanes v;
    open_lanes(block, true, next, &v);
    derive_lanes(&v, of_sampler, false);
    int64_t small = 0;
    for (int64_t i = 0; i < v.count; i++)
        small += v.a[i] < 1;
    if (small * FEW_SMALL > v.count)
        try_rgamma(&v, next, true, block->out);
    else
        try_rgamma(&v, next, false, block->out);
    finish(block, whole_rgamma);
}
CPU_STATISTIC(rgamma, evaluate_rgamma, NULL);

CPU_KERNELS(CPU_STATISTIC_ROW(dgamma), CPU_STATISTIC_ROW(pgamma), CPU_STATISTIC_ROW(rgamma),
            CPU_STATISTIC_ROW(lgammafn), CPU_STATISTIC_ROW(digamma))
