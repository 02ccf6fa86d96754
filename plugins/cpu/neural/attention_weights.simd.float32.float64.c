// attention's kernel, and its softmax. The half types are widened as they are packed, and run as float32.
// @replaces attention: floating
#include "attention.h"

#include "elementwise/exp.h"

#include <math.h>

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

/// Sets the scores from `visible` on to -inf, up to the end of the last vector, and gives the largest of all.
/// It may miss one where there is a NaN, which makes the whole result NaN anyway.
OPREG_INLINE number hide_and_find_largest(number *scores, int64_t visible, int64_t keys) {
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
    return vec_largest(vec_max(even, odd));
}

/// Gives the sums of the weights in each lane.
OPREG_INLINE vec exponentiate(number *scores, int64_t keys, number base, number factor) {
    vec total = {0};
    for (int64_t j = 0; j < keys; j += LANES) {
        const vec weights = vec_exp_bounded((vec_load(scores + j) - base) * factor);
        vec_store(scores + j, weights);
        total += weights;
    }
    return total;
}

OPREG_INLINE void scale_row(number *sums, int64_t width, vec factor) {
    int64_t j = 0;
    for (; j + LANES <= width; j += LANES)
        vec_store(sums + j, vec_load(sums + j) * factor);
    if (j < width)
        vec_store_part(sums + j, width - j, vec_load_part(sums + j, width - j, (vec){0}) * factor);
}

/// All rows take each step before any takes the next, so that their latencies overlap.
static void weigh(const attention_strip *given) {
    const attention_strip strip = *given; // Stores cannot change this one.
    // An ordinary scale keeps the scores' order, so without a mask it can wait for the exponential.
    const bool waits = !strip.mask.data && isnormal((number)strip.scale) && strip.scale > 0;
    const number factor = waits ? (number)strip.scale : 1;
    number *largest = (number *)strip.largest, *totals = (number *)strip.totals, grown[STRIP_QUERIES];
    for (int64_t i = 0; i < strip.rows && !waits; i++)
        adjust(given, i, strip.keys);
    for (int64_t i = 0; i < strip.rows; i++) {
        grown[i] = hide_and_find_largest(row_of(strip.scores, i), cpu_min(i + strip.diagonal, strip.keys),
                                         strip.keys);
        const number before =
            strip.first ? -(sizeof(number) == sizeof(float) ? FLT_MAX : DBL_MAX) : largest[i];
        grown[i] = grown[i] > before ? grown[i] : before; // Never -inf, so that hidden keys weigh 0.
    }
    for (int64_t i = 0; i < strip.rows; i++) {
        vec total = exponentiate(row_of(strip.scores, i), strip.keys, grown[i], factor);
        if (!strip.first) {
            const vec decay = vec_exp_bounded(vec_broadcast((largest[i] - grown[i]) * factor));
            scale_row(row_of(strip.sums, i), strip.width, decay);
            total = vec_fma(vec_load(totals + i * LANES), decay, total);
        }
        vec_store(totals + i * LANES, total);
        largest[i] = grown[i];
    }
}

/// A total is at least 1, unless the row is wholly masked.
static void normalise(const attention_strip *strip) {
    for (int64_t i = 0; i < strip->rows; i++) {
        const number total = vec_sum(vec_load((const number *)strip->totals + i * LANES));
        if (total == 0)
            memset(row_of(strip->sums, i), 0, (size_t)strip->width * sizeof(number));
        else
            scale_row(row_of(strip->sums, i), strip->width, vec_broadcast(1 / total));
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
    attention_job job = {.kernels = {&CPU_NAME(cpu_block_kernels), copies, weigh, normalise},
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
