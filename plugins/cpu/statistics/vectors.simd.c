// The statistical functions that have a form without branches, which the compiler runs on whole vectors. That
// form gives NaN for what it does not cover, and those elements go through the whole function afterwards.
// @replaces dnorm pnorm qnorm rnorm dlnorm plnorm qlnorm rlnorm: float32 float64
// @replaces dlogis plogis qlogis rlogis dexp pexp qexp rexp lgammafn runif: float32 float64
// @replaces unif_rand norm_rand exp_rand: float64
#include "statistics/uniforms.h"

#include "statistic_text.h"

#define INLINED static inline __attribute__((always_inline))

/// The loops take a multiple of this many elements, which spares each its copies for a remainder.
enum { WIDEST = 8 };

/// Of a point, a probability or a uniform draw, and of up to two parameters.
typedef double element_function(double x, double a, double b, bool lower_tail, bool in_logs);

static const double *spread(const statistic_block *block, int32_t input, double *room) {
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
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            out[i] = usual(x[i], a, b, lower_tail, in_logs);
        return;
    }
    _Alignas(CPU_CACHE_LINE) double room[2][STATISTIC_BLOCK];
    const double *a = spread(block, first, room[0]), *b = spread(block, first + 1, room[1]);
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        out[i] = usual(x[i], a[i], b[i], lower_tail, in_logs);
}

/// Gives the first element that map_usual left undone, or one not far before it.
static int64_t skip_done(const statistic_block *block, int64_t i) {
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
static void finish(const statistic_block *block, double (*whole)(statistic_element *e)) {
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
            CPU_TIERED(cpu_draw_uniforms)(block, room);                                                      \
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

VECTOR(dnorm, 2, LOG, usual_dnorm(x, a, b, in_logs))
VECTOR(pnorm, 2, LOG_P, usual_pnorm(x, a, b, lower_tail, in_logs))
VECTOR(qnorm, 2, LOG_P, usual_qnorm(x, a, b, lower_tail, in_logs))
VECTOR(rnorm, 2, false, usual_qnorm(x, a, b, true, false))
VECTOR(dlnorm, 2, LOG, usual_dlnorm(x, a, b, in_logs))
VECTOR(plnorm, 2, LOG_P, usual_plnorm(x, a, b, lower_tail, in_logs))
VECTOR(qlnorm, 2, LOG_P, own_exp(usual_qnorm(x, a, b, lower_tail, in_logs)))
VECTOR(rlnorm, 2, false, own_exp(usual_qnorm(x, a, b, true, false)))
VECTOR(dlogis, 2, LOG, usual_dlogis(x, a, b, in_logs))
VECTOR(plogis, 2, LOG_P, plogis(x, a, b, lower_tail, in_logs))
VECTOR(qlogis, 2, LOG_P, usual_qlogis(x, a, b, lower_tail, in_logs))
VECTOR(rlogis, 2, false, usual_qlogis(x, a, b, true, false))
VECTOR(dexp, 1, LOG, usual_dexp(x, a, in_logs))
VECTOR(pexp, 1, LOG_P, usual_pexp(x, a, lower_tail, in_logs))
VECTOR(qexp, 1, LOG_P, qexp(x, a, lower_tail, in_logs))
VECTOR(rexp, 1, false, usual_moved(-own_log(x), 0, a))
VECTOR(runif, 2, false, uniform_between(x, a, b))
VECTOR(unif_rand, 0, false, x)
VECTOR(norm_rand, 0, false, middle_normal_quantile(centred_tail_of(x, true, false)))
VECTOR(exp_rand, 0, false, -own_log(x))
VECTOR(lgammafn, 0, false, (x > 0) & (x < ENDLESS) ? positive_lgamma(x) : NOT_A_NUMBER)

#define FAMILY(name)                                                                                         \
    CPU_STATISTIC_ROW(d##name), CPU_STATISTIC_ROW(p##name), CPU_STATISTIC_ROW(q##name),                      \
        CPU_STATISTIC_ROW(r##name)
CPU_KERNELS(FAMILY(norm), FAMILY(lnorm), FAMILY(logis), FAMILY(exp), CPU_STATISTIC_ROW(runif),
            CPU_STATISTIC_ROW(unif_rand), CPU_STATISTIC_ROW(norm_rand), CPU_STATISTIC_ROW(exp_rand),
            CPU_STATISTIC_ROW(lgammafn))
