// Runs a statistical function's form without branches, which the compiler turns into vector code. That form
// gives NaN for what it does not cover, and those elements go through the whole function afterwards.
#ifndef CPU_STATISTICS_VECTORS_H
#define CPU_STATISTICS_VECTORS_H

#include "statistics/uniforms.h"

#define FUNCTION static inline __attribute__((always_inline))
#include "statistic_text.h"

#ifndef INDEPENDENT
#define INDEPENDENT
#endif

/// The loops take a multiple of this many elements.
enum { WIDEST = 8 };

/// What is worked out from the two parameters alone.
typedef struct derived {
    double c, d;
} derived;

/// A block's operands, each as an array. GCC does not vectorise a loop in which a condition never changes.
typedef struct lanes {
    int64_t count;
    const double *x;     ///< Points, probabilities, or each stream's first uniform draw.
    const double *a, *b; ///< The parameters.
    bool is_broadcast;   ///< They are the same throughout.
    _Alignas(CPU_CACHE_LINE) double c[STATISTIC_BLOCK], d[STATISTIC_BLOCK], room[3][STATISTIC_BLOCK];
} lanes;

typedef derived derivation(double a, double b, bool in_logs);
typedef double element_function(double x, double a, double b, derived of, bool lower_tail, bool in_logs);

static inline const double *spread(const statistic_block *block, int32_t input, double *room) {
    if (input >= block->input_count)
        return room;
    if (block->step[input])
        return block->in[input];
    const double value = block->in[input][0];
    for (int64_t i = 0, count = block->count; i < count; i++)
        room[i] = value;
    return room;
}

/// A generator gets its second draws in `next`, unless that is NULL.
static inline void open_lanes(const statistic_block *block, bool is_generator, double *next, lanes *v) {
    const int32_t first = !is_generator;
    if (is_generator)
        CPU_TIERED(cpu_draw_uniforms)(block, v->room[0], next);
    v->count = block->count & -WIDEST;
    v->x = is_generator ? v->room[0] : spread(block, 0, v->room[0]);
    v->a = first < block->input_count ? spread(block, first, v->room[1]) : v->x;
    v->b = first + 1 < block->input_count ? spread(block, first + 1, v->room[2]) : v->a;
    v->is_broadcast = !block->step[first] && !block->step[first + 1];
}

/// Fills `c` and `d`. With broadcast parameters, that takes one call.
FUNCTION void derive_lanes(lanes *v, derivation *derive, bool in_logs) {
    const double *a = v->a, *b = v->b;
    const int64_t count = v->count;
    if (v->is_broadcast) {
        const derived once = derive(a[0], b[0], in_logs);
        for (int64_t i = 0; i < count; i++) {
            v->c[i] = once.c;
            v->d[i] = once.d;
        }
        return;
    }
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        const derived each = derive(a[i], b[i], in_logs);
        v->c[i] = each.c;
        v->d[i] = each.d;
    }
}

/// `derive` may be NULL.
FUNCTION void map_lanes(lanes *v, derivation *derive, element_function *usual, bool lower_tail, bool in_logs,
                        double *out) {
    if (derive)
        derive_lanes(v, derive, in_logs);
    const double *x = v->x, *a = v->a, *b = v->b;
    const int64_t count = v->count & -WIDEST; // Said again, so that the loop gets no copy for a remainder.
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = usual(x[i], a[i], b[i], (derived){derive ? v->c[i] : 0, derive ? v->d[i] : 0}, lower_tail,
                       in_logs);
}

/// Calls `whole` on each element that is left, as the other devices do on all.
static inline void finish(const statistic_block *block, double (*whole)(statistic_element *e)) {
    enum { STRIDE = 16 };
    statistic_element e = {.option = {block->option[0], block->option[1]}};
    double *out = block->out;
    for (int64_t i = block->count & -WIDEST; i < block->count; i++)
        out[i] = NAN;
    for (int64_t begin = 0; begin < block->count; begin += STRIDE) {
        const int64_t end = cpu_min(begin + STRIDE, block->count);
        int64_t left = 0;
        for (int64_t i = begin; i < end; i++)
            left += out[i] != out[i];
        for (int64_t i = begin; left > 0; i++) {
            if (!isnan(out[i]))
                continue;
            for (int32_t input = 0; input < block->input_count; input++)
                e.in[input] = block->in[input][i * block->step[input]];
            e.stream = draws_of(block->seed, block->first + (uint64_t)i);
            out[i] = whole(&e);
            left--;
        }
    }
}

#define STATISTIC(op, function, call, ...)                                                                   \
    static inline double whole_##op(statistic_element *e) {                                                  \
        return call;                                                                                         \
    }
#include "statistics.inc"
#undef STATISTIC

/// `in_upper` and `in_logs` read the options, or are false. Each way that they can go gets a loop.
#define VECTOR(op, in_upper, in_logs, derive, expression)                                                    \
    FUNCTION double element_##op(double x, double a, double b, derived of, bool lower_tail, bool logs) {     \
        (void)a, (void)b, (void)of, (void)lower_tail, (void)logs;                                            \
        return expression;                                                                                   \
    }                                                                                                        \
    static void evaluate_##op(const statistic_block *block) {                                                \
        lanes v;                                                                                             \
        open_lanes(block, STATISTIC_DRAWS_##op, NULL, &v);                                                   \
        if ((in_upper) && (in_logs))                                                                         \
            map_lanes(&v, derive, element_##op, false, true, block->out);                                    \
        else if (in_upper)                                                                                   \
            map_lanes(&v, derive, element_##op, false, false, block->out);                                   \
        else if (in_logs)                                                                                    \
            map_lanes(&v, derive, element_##op, true, true, block->out);                                     \
        else                                                                                                 \
            map_lanes(&v, derive, element_##op, true, false, block->out);                                    \
        finish(block, whole_##op);                                                                           \
    }                                                                                                        \
    CPU_STATISTIC(op, evaluate_##op, NULL);

#define DENSITY(op, derive, expression) VECTOR(op, false, block->option[0], derive, expression)
#define WITH_TAILS(op, expression) VECTOR(op, !block->option[0], block->option[1], NULL, expression)
#define PLAIN(op, expression) VECTOR(op, false, false, NULL, expression)

#endif
