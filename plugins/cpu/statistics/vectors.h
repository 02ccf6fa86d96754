// Runs a statistical function's form without branches, which the compiler turns into vector code. That form
// gives NaN for what it does not cover, and those elements go through the whole function afterwards.
#ifndef CPU_STATISTICS_VECTORS_H
#define CPU_STATISTICS_VECTORS_H

#include "statistics/uniforms.h"

#include "statistic_text.h"

#ifndef INDEPENDENT
#define INDEPENDENT
#endif
#define INLINED static inline __attribute__((always_inline))

/// The loops take a multiple of this many elements, which spares each its copies for a remainder.
enum { WIDEST = 8 };

/// Of a point, a probability or a uniform draw, and of up to two parameters.
typedef double element_function(double x, double a, double b, bool lower_tail, bool in_logs);

static inline const double *spread(const statistic_block *block, int32_t input, double *room) {
    if (input < block->input_count && block->step[input])
        return block->in[input];
    const double value = input < block->input_count ? block->in[input][0] : 0;
    for (int64_t i = 0; i < block->count; i++)
        room[i] = value;
    return room;
}

/// With broadcast parameters, what depends on them alone leaves the loop.
INLINED void map_usual(const statistic_block *block, element_function *usual, const double *x, int32_t first,
                       int32_t parameters, bool lower_tail, bool in_logs) {
    const int64_t count = block->count & -WIDEST;
    double *out = block->out;
    if ((parameters < 1 || !block->step[first]) && (parameters < 2 || !block->step[first + 1])) {
        const double a = parameters > 0 ? block->in[first][0] : 0,
                     b = parameters > 1 ? block->in[first + 1][0] : 0;
        INDEPENDENT
        for (int64_t i = 0; i < count; i++)
            out[i] = usual(x[i], a, b, lower_tail, in_logs);
        return;
    }
    _Alignas(CPU_CACHE_LINE) double room[2][STATISTIC_BLOCK];
    const double *a = spread(block, first, room[0]), *b = spread(block, first + 1, room[1]);
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = usual(x[i], a[i], b[i], lower_tail, in_logs);
}

/// Gives the first element that map_usual left undone, or one not far before it.
static inline int64_t skip_done(const statistic_block *block, int64_t i) {
    enum { STRIDE = 32 };
    for (; i + STRIDE <= block->count; i += STRIDE) {
        int64_t undone = 0;
        for (int64_t j = 0; j < STRIDE; j++)
            undone |= block->out[i + j] != block->out[i + j];
        if (undone)
            break;
    }
    return i;
}

/// Calls `whole` on the element itself, as the other devices do.
static inline void finish(const statistic_block *block, double (*whole)(statistic_element *e)) {
    statistic_element e = {.option = {block->option[0], block->option[1]}};
    const int64_t mapped = block->count & -WIDEST;
    for (int64_t i = mapped; i < block->count; i++)
        block->out[i] = NAN;
    for (int64_t i = skip_done(block, 0); i < block->count; i++) {
        if (!isnan(block->out[i]))
            continue;
        for (int32_t input = 0; input < block->input_count; input++)
            e.in[input] = block->in[input][i * block->step[input]];
        e.stream = draws_of(block->seed, block->first + (uint64_t)i);
        block->out[i] = whole(&e);
        i = skip_done(block, i + 1) - 1;
    }
}

#define STATISTIC(op, function, call, ...)                                                                   \
    static inline double whole_##op(statistic_element *e) {                                                  \
        return call;                                                                                         \
    }
#include "statistics.inc"
#undef STATISTIC

#define USUAL(op, expression)                                                                                \
    INLINED double element_##op(double x, double a, double b, bool lower_tail, bool in_logs) {               \
        (void)a, (void)b, (void)lower_tail, (void)in_logs;                                                   \
        return expression;                                                                                   \
    }                                                                                                        \
    __attribute__((flatten)) static void map_##op(const statistic_block *block, const double *x);            \
    static void evaluate_##op(const statistic_block *block) {                                                \
        _Alignas(CPU_CACHE_LINE) double room[STATISTIC_BLOCK];                                               \
        if (STATISTIC_DRAWS_##op)                                                                            \
            CPU_TIERED(cpu_draw_uniforms)(block, room, NULL);                                                \
        map_##op(block, STATISTIC_DRAWS_##op ? room : spread(block, 0, room));                               \
        finish(block, whole_##op);                                                                           \
    }                                                                                                        \
    CPU_STATISTIC(op, evaluate_##op, NULL);

/// `in_logs` is the option that asks for logarithms, or false.
#define VECTOR(op, parameters, in_logs, expression)                                                          \
    USUAL(op, expression)                                                                                    \
    static void map_##op(const statistic_block *block, const double *x) {                                    \
        if (in_logs)                                                                                         \
            map_usual(block, element_##op, x, !STATISTIC_DRAWS_##op, parameters, block->option[0], true);    \
        else                                                                                                 \
            map_usual(block, element_##op, x, !STATISTIC_DRAWS_##op, parameters, block->option[0], false);   \
    }

#define LOG (block->option[0])
#define LOG_P (block->option[1])

#endif
