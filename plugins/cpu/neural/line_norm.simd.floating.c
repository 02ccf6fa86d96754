// layer_norm and rms_norm, usually in two passes over a block of lines: the moments, and the results.
//
// The moments are taken about a pivot, which is at first 0. Where the mean is so far from it that the
// variance would cancel, the pivot moves to the mean and they are taken again. Then x - pivot is exact where
// the mean dwarfs the spread. Where a square overflows or underflows, all is done again with a power of two
// as the unit.
// @replaces layer_norm rms_norm: floating
#include "movement/convert.h"
#include "neural/lines.h"
#include "prefetch.h"
#include "reduction/rules.h"

#include <float.h>
#include <math.h>

enum {
    /// Sums that grow side by side, and the terms that each takes in sequence. Longer lines are summed
    /// pairwise.
    ABREAST = 4,
    RUN = 16,
    STRIDE = ABREAST * LANES,
    /// After this many, the pivot is the number nearest to the mean, which is within one deviation of it.
    ROUNDS = 3,
    /// The largest of a scaled line is near 2 to this power: far from overflow, and its small elements stay
    /// normal.
    SCALED_EXPONENT = 32,
    /// The bytes by which the output is prefetched.
    OUTPUT_AHEAD = 2048,
};

#ifdef CPU_FOR_DOUBLE
static const double least_square = 0x1p-900, largest_number = DBL_MAX;
enum { WIDEST_EXPONENT = DBL_MAX_EXP - 2 };
#else
static const double least_square = 0x1p-100, largest_number = FLT_MAX;
enum { WIDEST_EXPONENT = FLT_MAX_EXP - 2 };
#endif

typedef struct norm {
    const element *weight, *bias; ///< Contiguous, or NULL.
    double epsilon;
    bool centres;
} norm;

/// A line is normalised as (x * scale - pivot) * factor + shift.
typedef struct line_map {
    number scale, pivot, factor, shift;
} line_map;

typedef struct moments {
    vec first, second;
} moments;

/// Of at most RUN * STRIDE elements, each taken as x * scale - pivot unless it is `plain`.
OPREG_INLINE moments moments_of_run(const element *x, int64_t length, bool plain, number scale,
                                    number pivot) {
    const vec times = vec_broadcast(scale), plus = vec_broadcast(-pivot), zero = vec_broadcast(0);
    vec first[ABREAST] = {0}, second[ABREAST] = {0};
    for (; length >= STRIDE; length -= STRIDE, x += STRIDE) {
        OPREG_UNROLL
        for (int i = 0; i < ABREAST; i++) {
            const vec d = plain ? vec_read(x + i * LANES) : vec_fma(vec_read(x + i * LANES), times, plus);
            first[i] += d;
            second[i] = vec_fma(d, d, second[i]);
        }
    }
    moments all = {(first[0] + first[1]) + (first[2] + first[3]),
                   (second[0] + second[1]) + (second[2] + second[3])};
    for (; length > 0; length -= LANES, x += LANES) {
        vec d = length >= LANES ? vec_read(x) : vec_read_part(x, length, zero);
        if (!plain)
            d = vec_fma(d, times,
                        length >= LANES ? plus : vec_load_part((const number *)&plus, length, zero));
        all = (moments){all.first + d, vec_fma(d, d, all.second)};
    }
    return all;
}

static moments moments_of(const element *x, int64_t length, number scale, number pivot) {
    if (length <= RUN * STRIDE)
        return scale == 1 && pivot == 0 ? moments_of_run(x, length, true, 1, 0)
                                        : moments_of_run(x, length, false, scale, pivot);
    const int64_t half = cpu_groups(length / 2, STRIDE) * STRIDE;
    const moments front = moments_of(x, half, scale, pivot),
                  back = moments_of(x + half, length - half, scale, pivot);
    return (moments){front.first + back.first, front.second + back.second};
}

/// The mean of a line, less the pivot, and its variance.
typedef struct spread {
    double offset, variance;
} spread;

OPREG_INLINE spread spread_of(moments sums, double share, bool centres) {
    const double offset = centres ? vec_sum(sums.first) * share : 0;
    return (spread){offset, vec_sum(sums.second) * share - offset * offset};
}

/// Whether the variance has lost less than a fifth of itself to cancellation, or is NaN.
OPREG_INLINE bool is_centred(spread found) {
    return !(4 * found.offset * found.offset > found.variance);
}

OPREG_INLINE bool is_in_range(double square) {
    return square >= least_square && square <= largest_number;
}

static number scale_for(const element *x, int64_t length, double root) {
    vec largest = vec_broadcast(0);
    for (; length > 0; length -= LANES, x += LANES)
        largest = vec_max(largest, vec_abs(vec_read_part(x, cpu_min(length, LANES), vec_broadcast(0))));
    const int64_t exponent = SCALED_EXPONENT - (int64_t)ilogb(fmax(vec_largest(largest), root));
    return (number)ldexp(1, (int)cpu_max(cpu_min(exponent, WIDEST_EXPONENT), -WIDEST_EXPONENT));
}

/// Moves the map's pivot to the mean, starting from what was `found` about the present one.
static spread centre(const element *x, int64_t length, line_map *map, spread found) {
    for (int round = 1; round < ROUNDS && !is_centred(found); round++) {
        map->pivot = (number)(map->pivot + found.offset);
        found = spread_of(moments_of(x, length, map->scale, map->pivot), 1 / (double)length, true);
    }
    return found;
}

/// For a line whose first moments, which gave `found`, do not serve.
__attribute__((noinline)) static line_map study_further(const norm *how, const element *x, int64_t length,
                                                        spread found) {
    line_map map = {1, 0, 0, 0};
    found = centre(x, length, &map, found);
    double square = found.variance + how->epsilon;
    if (!is_in_range(square)) {
        const double root = sqrt(how->epsilon);
        map = (line_map){scale_for(x, length, root), 0, 0, 0};
        found = centre(x, length, &map,
                       spread_of(moments_of(x, length, map.scale, 0), 1 / (double)length, how->centres));
        square = found.variance + (root * map.scale) * (root * map.scale);
    }
    // An epsilon that vanishes beside a huge and constant line must still keep 0 / 0 away.
    const double exact = 1 / sqrt(square), factor = exact > largest_number && how->epsilon > 0 ? 1 : exact;
    return (line_map){map.scale, map.pivot, (number)factor, (number)(-found.offset * factor)};
}

/// Gives the maps of up to LANES lines from `first` on, each of which takes a lane.
OPREG_INLINE void study(const norm *how, const cpu_lines *block, int64_t first, int64_t rows,
                        line_map *maps) {
    const int64_t length = block->length;
    const double share = 1 / (double)length;
    vec firsts[LANES], seconds[LANES];
    for (int64_t i = 0; i < rows; i++) {
        const element *x = (const element *)(block->x + (first + i) * block->x_step);
        const moments sums =
            length <= RUN * STRIDE ? moments_of_run(x, length, true, 1, 0) : moments_of(x, length, 1, 0);
        firsts[i] = sums.first;
        seconds[i] = sums.second;
    }
    const vec mean =
        how->centres ? collapse_rows(&sum_rule, firsts, rows) / (number)length : vec_broadcast(0);
    const vec variance = vec_fma(-mean, mean, collapse_rows(&sum_rule, seconds, rows) / (number)length);
    const vec square = variance + (number)(how->epsilon < largest_number ? how->epsilon : largest_number);
    const vec factor = 1 / vec_sqrt(square), shift = -mean * factor;
    const uint32_t usual =
        vec_bits((vec_mask)(4 * mean * mean <= variance) & (vec_mask)(square >= (number)least_square) &
                 (vec_mask)(square < (number)largest_number));
    for (int64_t i = 0; i < rows; i++)
        maps[i] = usual >> i & 1
                      ? (line_map){1, 0, factor[i], shift[i]}
                      : study_further(how, (const element *)(block->x + (first + i) * block->x_step), length,
                                      spread_of((moments){firsts[i], seconds[i]}, share, how->centres));
}

OPREG_INLINE vec read_lanes(const element *x, int64_t lanes) {
    return lanes == LANES ? vec_read(x) : vec_read_part(x, lanes, vec_broadcast(0));
}

/// The results from place `i` on: the constant LANES of them, or fewer.
OPREG_INLINE vec results_at(const norm *how, line_map map, const element *x, int64_t i, int64_t lanes) {
    const vec d = vec_fma(read_lanes(x + i, lanes), vec_broadcast(map.scale), vec_broadcast(-map.pivot));
    const vec normal = vec_fma(d, vec_broadcast(map.factor), vec_broadcast(map.shift));
    if (how->weight && how->bias)
        return vec_fma(normal, read_lanes(how->weight + i, lanes), read_lanes(how->bias + i, lanes));
    if (how->weight)
        return normal * read_lanes(how->weight + i, lanes);
    return how->bias ? normal + read_lanes(how->bias + i, lanes) : normal;
}

/// Meanwhile it fetches the input that lies `ahead`, and the output, so that reading memory and writing it
/// overlap.
OPREG_INLINE void write_line(const norm *how, line_map map, const element *x, element *out, int64_t length,
                             int64_t ahead) {
    int64_t i = 0;
    for (; i + STRIDE <= length; i += STRIDE) {
        OPREG_UNROLL
        for (int64_t byte = 0; byte < STRIDE * ITEM_BYTES; byte += CPU_CACHE_LINE) {
            prefetch(x + i, ahead + byte);
            prefetch(out + i, OUTPUT_AHEAD + byte);
        }
        vec results[ABREAST];
        OPREG_UNROLL
        for (int part = 0; part < ABREAST; part++)
            results[part] = results_at(how, map, x, i + part * LANES, LANES);
        OPREG_UNROLL
        for (int part = 0; part < ABREAST; part++)
            vec_write(out + i + part * LANES, results[part]);
    }
    for (; i + LANES <= length; i += LANES)
        vec_write(out + i, results_at(how, map, x, i, LANES));
    if (i < length)
        vec_write_part(out + i, length - i, results_at(how, map, x, i, length - i));
}

/// Each pass covers all the rows, so that one row's arithmetic hides the wait for another's.
static void normalise_along(const cpu_lines *lines) {
    const cpu_lines block = *lines;
    const norm how = *(const norm *)block.argument;
    line_map maps[CPU_LINES_ALONG];
    for (int64_t row = 0; row < block.rows; row += LANES)
        study(block.argument, &block, row, cpu_min(block.rows - row, LANES), maps + row);
    for (int64_t row = 0; row < block.rows; row++)
        write_line(&how, maps[row], (const element *)(block.x + row * block.x_step),
                   (element *)(block.out + row * block.out_step), block.length, block.rows * block.x_step);
}

/// Gives the elements of `x` in row-major order, or NULL for no tensor.
static opreg_status in_order(opreg_context *ctx, const opreg_tensor *x, const element **elements) {
    *elements = x ? opreg_tensor_data(x) : NULL;
    if (!x || opreg_tensor_is_contiguous(x))
        return OPREG_OK;
    element *copy = opreg_scratch(ctx, opreg_tensor_count(x), sizeof *copy);
    if (!copy)
        return OPREG_OUT_OF_MEMORY;
    const opreg_tensor packed = opreg_tensor_wrap(copy, x->dtype, x->rank, x->shape);
    cpu_convert(ctx, &packed, x);
    *elements = copy;
    return OPREG_OK;
}

static opreg_status normalise(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                              const opreg_tensor *bias, int32_t axis, norm how, opreg_tensor *out) {
    OPREG_TRY(in_order(ctx, weight, &how.weight));
    OPREG_TRY(in_order(ctx, bias, &how.bias));
    return cpu_map_trailing(ctx, &(cpu_line_operation){normalise_along, NULL, 0, CPU_LINES_CHEAP_GRAIN, &how},
                            x, axis, out);
}

static opreg_status layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, bias, axis, (norm){.epsilon = epsilon, .centres = true}, out);
}

static opreg_status rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, NULL, axis, (norm){.epsilon = epsilon}, out);
}

CPU_KERNELS(CPU_KERNEL(layer_norm, CPU_DTYPES, layer_norm, .flags = OPREG_STRIDED),
            CPU_KERNEL(rms_norm, CPU_DTYPES, rms_norm, .flags = OPREG_STRIDED))
