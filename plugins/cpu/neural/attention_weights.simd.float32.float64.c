// attention's kernel, and its softmax. The half types are widened as they are packed, and run as float32.
// @replaces attention: floating
#include "attention.h"

#include "elementwise/exp.h"
#include "reduction/rules.h"

#include <float.h>
#include <math.h>

/// The rows whose exponentials are worked out side by side.
enum { WEIGHED_ROWS = 4 };

static number *row_of(matrix x, int64_t row) {
    return (number *)x.data + row * x.down;
}

OPREG_INLINE void hide(number *restrict scores, const char *restrict flags, int64_t step, int64_t count,
                       number scale) {
    for (int64_t j = 0; j < count; j++) {
        const number score = scores[j] * scale;
        scores[j] = flags[j * step] ? score : -INFINITY;
    }
}

/// Scales a row of scores, and applies any mask.
static void adjust(const attention_strip *strip, int64_t row, int64_t count) {
    number *restrict scores = row_of(strip->scores, row);
    const number scale = (number)strip->scale;
    const matrix mask = strip->mask;
    if (!mask.data) {
        for (int64_t j = 0; j < count; j++)
            scores[j] *= scale;
    } else if (!strip->bool_mask) {
        const number *restrict terms = row_of(mask, row);
        for (int64_t j = 0; j < count; j++)
            scores[j] = scores[j] * scale + terms[j];
    } else if (mask.across == 1) {
        hide(scores, mask.data + row * mask.down, 1, count, scale);
    } else {
        hide(scores, mask.data + row * mask.down, mask.across, count, scale);
    }
}

/// Sets the scores from `visible` on to -inf, up to the end of the last vector, and gives the largest in each
/// lane. It may miss one where there is a NaN, which makes the whole result NaN anyway.
OPREG_INLINE vec hide_and_find_largest(number *scores, int64_t visible, int64_t keys) {
    const vec hidden = vec_broadcast(-INFINITY);
    vec even = hidden, odd = hidden;
    int64_t j = 0;
    for (; j + 2 * LANES <= visible; j += 2 * LANES) {
        even = vec_max(even, vec_load(scores + j));
        odd = vec_max(odd, vec_load(scores + j + LANES));
    }
    for (; j < keys; j += LANES) {
        const vec last = vec_load_part(scores + j, cpu_max(cpu_min(visible - j, LANES), 0), hidden);
        vec_store(scores + j, last);
        even = vec_max(even, last);
    }
    return vec_max(even, odd);
}

#ifdef CPU_FOR_DOUBLE
/// What turns the difference of two scores into the argument of to_weights.
static const double score_unit = 1;

/// The exponentials of `count` vectors that are not above 0.
OPREG_INLINE void to_weights(vec *x, int count) {
    OPREG_UNROLL
    for (int i = 0; i < count; i++)
        x[i] = vec_exp_bounded(x[i]);
}
#elif defined(CPU_HAS_LOOKUP)
static const double score_unit = M_LOG2E;

/// A weight that would be subnormal is 0.
OPREG_INLINE void to_weights(vec *x, int count) {
    OPREG_UNROLL
    for (int i = 0; i < count; i++) {
        const vec r = opreg_vf32_fraction(x[i]);
        const vec power = vec_scale(vec_fma(POLYNOMIAL(r, exp2_fraction_terms), r, vec_broadcast(1)), x[i]);
        x[i] = vec_select((vec_mask)(x[i] < FLT_MIN_EXP), vec_broadcast(0), power);
    }
}
#else
static const double score_unit = M_LOG2E;

/// 2^x = 2^n 2^r, with a whole n and |r| <= 1/2. It is 0 from 2^-126.5 down, which is nothing beside the
/// largest weight of 1. The vectors take each step together, so that their latencies overlap.
OPREG_INLINE void to_weights(vec *x, int count) {
    const float bias = FLT_MAX_EXP - 1,
                rounder = 0x1.8p23F + bias; // Leaves 2^n's exponent in the lowest bits.
    vec power[WEIGHED_ROWS], r[WEIGHED_ROWS];
    OPREG_UNROLL
    for (int i = 0; i < count; i++) {
        const vec bounded = vec_max(vec_broadcast(-bias), x[i]), shifted = bounded + rounder;
        r[i] = bounded - (shifted - rounder);
        power[i] = (vec)((vec_word)shifted << (FLT_MANT_DIG - 1));
        x[i] = vec_broadcast(exp2_terms[OPREG_COUNT(exp2_terms) - 1]);
    }
    OPREG_UNROLL
    for (int term = OPREG_COUNT(exp2_terms) - 2; term >= -1; term--) {
        OPREG_UNROLL
        for (int i = 0; i < count; i++)
            x[i] = vec_fma(x[i], r[i], vec_broadcast(term < 0 ? 1 : exp2_terms[term]));
    }
    OPREG_UNROLL
    for (int i = 0; i < count; i++)
        x[i] *= power[i];
}
#endif

/// Turns `count` rows of scores into weights, and adds those to the rows' totals, lane by lane.
OPREG_INLINE void exponentiate(const attention_strip *strip, int64_t first, int count, number factor) {
    const number *bases = (const number *)strip->largest + first;
    vec totals[WEIGHED_ROWS] = {{0}};
    for (int64_t j = 0; j < strip->keys; j += LANES) {
        vec x[WEIGHED_ROWS];
        OPREG_UNROLL
        for (int i = 0; i < count; i++)
            x[i] = (vec_load(row_of(strip->scores, first + i) + j) - bases[i]) * factor;
        to_weights(x, count);
        OPREG_UNROLL
        for (int i = 0; i < count; i++) {
            vec_store(row_of(strip->scores, first + i) + j, x[i]);
            totals[i] += x[i];
        }
    }
    OPREG_UNROLL
    for (int i = 0; i < count; i++) {
        number *total = (number *)strip->totals + (first + i) * LANES;
        vec_store(total, strip->first ? totals[i] : totals[i] + vec_load(total));
    }
}

OPREG_INLINE void scale_row(number *sums, int64_t width, vec factor) {
    int64_t j = 0;
    for (; j + LANES <= width; j += LANES)
        vec_store(sums + j, vec_load(sums + j) * factor);
    if (j < width)
        vec_store_part(sums + j, width - j, vec_load_part(sums + j, width - j, (vec){0}) * factor);
}

/// Brings the largest scores of up to LANES rows up to date, and scales down what those have gathered so far.
OPREG_INLINE void find_largest(const attention_strip *strip, int64_t first, int64_t rows, number factor) {
    const vec lowest = vec_broadcast(-BY_PRECISION(FLT_MAX, DBL_MAX));
    number *largest = (number *)strip->largest + first;
    vec peaks[LANES];
    for (int64_t i = 0; i < rows; i++)
        peaks[i] = hide_and_find_largest(row_of(strip->scores, first + i),
                                         cpu_min(first + i + strip->diagonal, strip->keys), strip->keys);
    const vec before = strip->first ? lowest : vec_load_part(largest, rows, lowest);
    const vec found = collapse_rows(&bound_rule, peaks, rows);
    const vec now =
        vec_select((vec_mask)(found > before), found, before); // Never -inf, so that hidden keys weigh 0.
    vec_store_part(largest, rows, now);
    if (strip->first)
        return;
    vec decays = (before - now) * factor;
    to_weights(&decays, 1);
    for (int64_t i = 0; i < rows; i++) {
        scale_row(row_of(strip->sums, first + i), strip->width, vec_broadcast(decays[i]));
        scale_row((number *)strip->totals + (first + i) * LANES, LANES, vec_broadcast(decays[i]));
    }
}

/// All rows take each step before any takes the next, so that their latencies overlap.
static void weigh(const attention_strip *given) {
    const attention_strip strip = *given; // Stores cannot change this one.
    // An ordinary scale keeps the scores' order, so without a mask it can wait for the exponential.
    const bool waits = !strip.mask.data && isnormal((number)(strip.scale * score_unit)) && strip.scale > 0;
    const number factor = (number)(waits ? strip.scale * score_unit : score_unit);
    for (int64_t i = 0; i < strip.rows && !waits; i++)
        adjust(given, i, strip.keys);
    for (int64_t i = 0; i < strip.rows; i += LANES)
        find_largest(&strip, i, cpu_min(strip.rows - i, LANES), factor);
    int64_t i = 0;
    for (; i + WEIGHED_ROWS <= strip.rows; i += WEIGHED_ROWS)
        exponentiate(&strip, i, WEIGHED_ROWS, factor);
    for (; i < strip.rows; i++)
        exponentiate(&strip, i, 1, factor);
}

/// A total is at least 1, unless the row is wholly masked.
static void normalise(const attention_strip *strip) {
    for (int64_t first = 0; first < strip->rows; first += LANES) {
        const int64_t rows = cpu_min(strip->rows - first, LANES);
        const vec totals = collapse_rows(&sum_rule, (const vec *)strip->totals + first, rows),
                  shares = 1 / totals;
        for (int64_t i = 0; i < rows; i++)
            if (totals[i] == 0)
                memset(row_of(strip->sums, first + i), 0, (size_t)strip->width * sizeof(number));
            else
                scale_row(row_of(strip->sums, first + i), strip->width, vec_broadcast(shares[i]));
    }
}

extern const block_kernels CPU_NAME(cpu_block_kernels);
extern const block_copies CPU_NAME(cpu_block_copies), CPU_JOIN(cpu_block_copies_float16, CPU_TIER),
    CPU_JOIN(cpu_block_copies_bfloat16, CPU_TIER);

static opreg_status attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                              const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                              opreg_tensor *out) {
    const block_copies *copies = out->dtype == OPREG_FLOAT16 ? &CPU_JOIN(cpu_block_copies_float16, CPU_TIER)
                                 : out->dtype == OPREG_BFLOAT16
                                     ? &CPU_JOIN(cpu_block_copies_bfloat16, CPU_TIER)
                                     : &CPU_NAME(cpu_block_copies);
    attention_job job = {
        .kernels = {&CPU_NAME(cpu_block_kernels), copies, &CPU_NAME(cpu_block_copies), weigh, normalise},
        .tensors = {out, query, key, value, mask},
        .scale = scale,
        .causal = causal};
    return cpu_attention_run(ctx, &job);
}

#ifdef CPU_FOR_DOUBLE
#define DTYPES CPU_DTYPES
#else
#define DTYPES (CPU_DTYPES | OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_BFLOAT16))
#endif

CPU_KERNELS(CPU_KERNEL(attention, DTYPES, attention, .flags = OPREG_STRIDED))
