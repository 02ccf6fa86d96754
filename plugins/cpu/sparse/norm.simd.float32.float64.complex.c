// The fused scaled_product_sum_norm: each block of a x is scaled, added to y and squared before it leaves the
// first cache, so no vector is stored.
// @replaces scaled_product_sum_norm: all
#include "product.h"
#include "total.h"

// A block whose squares sum to between 1 / SAFE_SUM and SAFE_SUM has lost nothing that counts. Any other is
// multiplied or divided by SCALE, and squared again. Each of the three ranges has its own total, as in Blue,
// "A portable Fortran program to find the Euclidean norm of a vector", 1978.
#ifdef CPU_FOR_DOUBLE
#define SAFE_SUM 0x1p500
#define SCALE 0x1p600
#else
#define SAFE_SUM 0x1p60F
#define SCALE 0x1p84F
#endif

enum { SMALL, SAFE, LARGE, RANGES };

/// Blocks are summed pairwise down to this many numbers, in this many chains of vectors.
enum { CHAINS = 4, LEAF_NUMBERS = 8 * CHAINS * LANES };

/// The squares of one share of the rows, on a cache line of their own.
typedef struct squares {
    _Alignas(CPU_CACHE_LINE) total of[RANGES];
} squares;

typedef struct terms {
    factor alpha, beta;
    const number *y;
    squares *shares;
} terms;

static vec sum_squares(const number *v, int64_t count, number scale) {
    if (count > LEAF_NUMBERS) {
        const int64_t half = cpu_groups(count, 2 * LEAF_NUMBERS) * LEAF_NUMBERS;
        return sum_squares(v, half, scale) + sum_squares(v + half, count - half, scale);
    }
    vec sums[CHAINS] = {{0}};
    int64_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        OPREG_UNROLL
        for (int k = 0; k < CHAINS; k++) {
            const vec term = scale * vec_load(v + i + k * LANES);
            sums[k] = vec_fma(term, term, sums[k]);
        }
    }
    for (; i < count; i += LANES) {
        const vec term = scale * vec_load_part(v + i, cpu_min(LANES, count - i), (vec){0});
        sums[0] = vec_fma(term, term, sums[0]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void add_block(const void *argument, const block *part) {
    const terms *with = argument;
    combine(with->beta, part->sums, with->alpha, with->y + part->first * PARTS, part->count, part->sums);
    number sum = vec_sum(sum_squares(part->sums, part->count * PARTS, 1));
    const int range = sum > SAFE_SUM ? LARGE : sum < 1 / SAFE_SUM ? SMALL : SAFE; // NaN stays as it is.
    if (range != SAFE)
        sum = vec_sum(sum_squares(part->sums, part->count * PARTS, range == LARGE ? 1 / SCALE : SCALE));
    add(&with->shares[part->share].of[range], sum);
}

/// The highest range that has anything gives the unit. The one below it may still count, and no other.
static double norm_of(const squares *shares, int64_t count, bool root) {
    double sums[RANGES];
    for (int range = 0; range < RANGES; range++) {
        total all = {0};
        for (int64_t i = 0; i < count; i++)
            add(&all, value_of(shares[i].of[range]));
        sums[range] = value_of(all);
    }
    const int top = sums[LARGE] != 0 ? LARGE : sums[SAFE] != 0 ? SAFE : SMALL;
    const double unit = top == LARGE ? SCALE : top == SAFE ? 1 : 1 / SCALE;
    const double sum = top == SMALL ? sums[top] : sums[top] + sums[top - 1] / SCALE / SCALE;
    return root ? sqrt(sum) * unit : sum * unit * unit;
}

static opreg_status fused_norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                               const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                               opreg_tensor *out) {
    terms with = {factor_of(alpha), factor_of(beta), opreg_tensor_data(y), NULL};
    product work = {.x = opreg_tensor_data(x), .take = add_block, .argument = &with};
    OPREG_TRY(CPU_NAME(cpu_matrix_view)(ctx, a, &work.a));
    CPU_NAME(cpu_product_plan)(ctx, &work); // Reads the launch parameter "block".
    with.shares = opreg_scratch(ctx, work.shares, sizeof *with.shares);
    if (with.shares == NULL)
        return OPREG_OUT_OF_MEMORY;
    memset(with.shares, 0, (size_t)work.shares * sizeof *with.shares);
    OPREG_TRY(CPU_NAME(cpu_product_run)(ctx, &work));
    *(number *)opreg_tensor_data(out) = (number)norm_of(with.shares, work.shares, root);
    return OPREG_OK;
}

static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                            opreg_tensor *out) {
    (void)x, (void)y, (void)alpha, (void)beta, (void)root, (void)out;
    CPU_NAME(cpu_matrix_prepare)(ctx, a, CPU_NAME(cpu_product_block)(ctx));
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(scaled_product_sum_norm, CPU_DTYPES, fused_norm, .format = OPREG_MATRIX_FORMATS,
                       .prepare = OPREG_HOOK(scaled_product_sum_norm, prepare)))
