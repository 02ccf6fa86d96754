// pgamma on whole vectors. A block's elements are sorted by method, and those of a method take its turns side
// by side, each until it has converged, so the bits are those of kernels/statistics/incomplete_gamma.h.
#ifndef CPU_STATISTICS_GAMMA_TAILS_H
#define CPU_STATISTICS_GAMMA_TAILS_H

#include "statistics/vectors.h"

/// This many elements take turns together: more hide each other's latency, but all wait for the slowest.
enum { GAMMA_GROUP = 16 };

/// The elements of one method, and room to fill up their last group.
typedef struct gamma_list {
    int count, place[STATISTIC_BLOCK + 1];
    double a[STATISTIC_BLOCK + GAMMA_GROUP], x[STATISTIC_BLOCK + GAMMA_GROUP],
        sum[STATISTIC_BLOCK + GAMMA_GROUP];
} gamma_list;

static inline void sum_gamma_series(const double *a, const double *x, double *sum) {
    double t[GAMMA_GROUP], above[GAMMA_GROUP], below[GAMMA_GROUP], power[GAMMA_GROUP];
    for (int i = 0; i < GAMMA_GROUP; i++) {
        t[i] = 1 / a[i];
        above[i] = below[i] = power[i] = 1;
    }
    int64_t going = 1;
    for (int turn = 0; turn < MOST_GAMMA_TURNS && going; turn++) {
        going = 0;
        for (int i = 0; i < GAMMA_GROUP; i++) {
            const gamma_series now = {above[i], below[i], power[i]};
            const gamma_series next = gamma_series_turn(now, t[i], x[i] * t[i], turn);
            const uint64_t moves = gamma_series_goes_on(now) ? UINT64_MAX : 0;
            above[i] = double_of((bits_of(next.above) & moves) | (bits_of(now.above) & ~moves));
            below[i] = double_of((bits_of(next.below) & moves) | (bits_of(now.below) & ~moves));
            power[i] = double_of(bits_of(next.power) & moves);
            going |= gamma_series_goes_on((gamma_series){above[i], below[i], power[i]}) ? -1 : 0;
        }
    }
    for (int i = 0; i < GAMMA_GROUP; i++)
        sum[i] = above[i] / below[i];
}

static inline void sum_gamma_fractions(const double *a, const double *x, double *sum) {
    double t[GAMMA_GROUP], above[GAMMA_GROUP], below[GAMMA_GROUP], last_above[GAMMA_GROUP],
        last_below[GAMMA_GROUP], change[GAMMA_GROUP];
    for (int i = 0; i < GAMMA_GROUP; i++) {
        t[i] = 1 / (x[i] - a[i] + 1);
        above[i] = below[i] = last_below[i] = change[i] = 1;
        last_above[i] = 0;
    }
    int64_t going = 1;
    for (int turn = 0; turn < MOST_GAMMA_TURNS && going; turn++) {
        going = 0;
        for (int i = 0; i < GAMMA_GROUP; i++) {
            const gamma_fraction now = {above[i], below[i], last_above[i], last_below[i], change[i]};
            const gamma_fraction next = gamma_fraction_turn(now, a[i], t[i], turn);
            const uint64_t moves = gamma_fraction_goes_on(now) ? UINT64_MAX : 0;
            above[i] = double_of((bits_of(next.above) & moves) | (bits_of(now.above) & ~moves));
            below[i] = double_of((bits_of(next.below) & moves) | (bits_of(now.below) & ~moves));
            last_above[i] = double_of(bits_of(next.last_above) & moves);
            last_below[i] = double_of(bits_of(next.last_below) & moves);
            change[i] = double_of(bits_of(next.change) & moves);
            going |= (int64_t)moves & (gamma_fraction_goes_on(next) ? -1 : 0);
        }
    }
    for (int i = 0; i < GAMMA_GROUP; i++)
        sum[i] = above[i] / below[i];
}

/// Writes each element's sum to its place in `sums`.
static inline void sum_gamma_list(gamma_list *list, bool is_series, double *sums) {
    for (int i = list->count; i % GAMMA_GROUP; i++) {
        list->a[i] = list->a[i - 1];
        list->x[i] = list->x[i - 1];
    }
    for (int i = 0; i < list->count; i += GAMMA_GROUP)
        (is_series ? sum_gamma_series : sum_gamma_fractions)(list->a + i, list->x + i, list->sum + i);
    for (int i = 0; i < list->count; i++)
        sums[list->place[i]] = list->sum[i];
}

/// The lanes have the offset and the factor of each shape's poisson_count. It gives NaN for those that it
/// leaves to the whole function.
static void map_usual_pgamma(const lanes *v, bool lower_tail, bool log_p, double *restrict out) {
    const int64_t count = v->count & -WIDEST;
    const double *q = v->x, *shape = v->a, *scale = v->b;
    double x[STATISTIC_BLOCK], exponent[STATISTIC_BLOCK], front[STATISTIC_BLOCK], method[STATISTIC_BLOCK];
    // A method is 1 for the series, -1 for the fraction, and 0 or NaN for any other.
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        const double a = shape[i], point = q[i] / scale[i];
        const poisson_count of = {a, v->c[i], v->d[i]};
        const double plain = plain_poisson_exponent(&of, point),
                     of_fraction = a * of.factor * (1 / (point - a + 1));
        const bool is_small = is_gamma_small(a, point), is_uniform = is_gamma_uniform(a, point);
        const bool is_usual = (scale[i] > 0) & (a > 0x1p-500) & !is_small & !is_uniform;
        x[i] = point;
        exponent[i] = plain;
        front[i] = is_gamma_series(a, point) ? of.factor : of_fraction;
        method[i] = is_usual ? (is_gamma_series(a, point) ? 1 : -1) + 0 * plain : 0;
        out[i] = NOT_A_NUMBER;
    }
    gamma_list series = {0}, fractions = {0};
    int lower = 0, upper = 0;
    for (int i = 0; i < count; i++) {
        series.place[lower] = fractions.place[upper] = i;
        series.a[lower] = fractions.a[upper] = shape[i];
        series.x[lower] = fractions.x[upper] = x[i];
        lower += method[i] > 0;
        upper += method[i] < 0;
    }
    series.count = lower;
    fractions.count = upper;
    sum_gamma_list(&series, true, out);
    sum_gamma_list(&fractions, false, out);
    const double asked = lower_tail ? 1 : -1;
    if (log_p) {
        INDEPENDENT
        for (int64_t i = 0; i < count; i++) {
            const double factor = front[i] * out[i];
            const double same = exponent[i] + own_log(factor),
                         other = own_log1p(-factor * own_exp(exponent[i]));
            out[i] = method[i] == asked ? same : other;
        }
        return;
    }
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        const double p = front[i] * out[i] * own_exp(exponent[i]);
        out[i] = method[i] == asked ? p : 1 - p;
    }
}

#endif
