// The distributions with closed forms and the basic generators, on whole vectors.
// @replaces dnorm pnorm qnorm rnorm dlnorm plnorm qlnorm rlnorm: float32 float64
// @replaces dlogis plogis qlogis rlogis dexp pexp qexp rexp runif: float32 float64
// @replaces unif_rand norm_rand exp_rand: float64
#include "statistics/vectors.h"

/// The last parameter is the scale.
FUNCTION derived of_scale(double a, double b, bool in_logs) {
    (void)a;
    return (derived){scale_term(b, in_logs), 0};
}

DENSITY(dnorm, of_scale, usual_dnorm(x, a, b, of.c, logs))
WITH_TAILS(pnorm, usual_pnorm(x, a, b, lower_tail, logs))
WITH_TAILS(qnorm, usual_qnorm(x, a, b, lower_tail, logs))
PLAIN(rnorm, usual_qnorm(x, a, b, true, false))
DENSITY(dlnorm, of_scale, usual_dlnorm(x, a, b, of.c, logs))
WITH_TAILS(plnorm, usual_plnorm(x, a, b, lower_tail, logs))
WITH_TAILS(qlnorm, own_exp(usual_qnorm(x, a, b, lower_tail, logs)))
PLAIN(rlnorm, own_exp(usual_qnorm(x, a, b, true, false)))
DENSITY(dlogis, of_scale, usual_dlogis(x, a, b, of.c, logs))
WITH_TAILS(plogis, plogis(x, a, b, lower_tail, logs))
WITH_TAILS(qlogis, usual_qlogis(x, a, b, lower_tail, logs))
PLAIN(rlogis, usual_qlogis(x, a, b, true, false))
DENSITY(dexp, of_scale, usual_dexp(x, a, of.c, logs))
WITH_TAILS(pexp, usual_pexp(x, a, lower_tail, logs))
WITH_TAILS(qexp, qexp(x, a, lower_tail, logs))
PLAIN(rexp, usual_moved(-own_log(x), 0, a))
PLAIN(runif, uniform_between(x, a, b))
PLAIN(unif_rand, x)
PLAIN(norm_rand, middle_normal_quantile(centred_tail_of(x, true, false)))
PLAIN(exp_rand, -own_log(x))

#define FAMILY(name)                                                                                         \
    CPU_STATISTIC_ROW(d##name), CPU_STATISTIC_ROW(p##name), CPU_STATISTIC_ROW(q##name),                      \
        CPU_STATISTIC_ROW(r##name)
CPU_KERNELS(FAMILY(norm), FAMILY(lnorm), FAMILY(logis), FAMILY(exp), CPU_STATISTIC_ROW(runif),
            CPU_STATISTIC_ROW(unif_rand), CPU_STATISTIC_ROW(norm_rand), CPU_STATISTIC_ROW(exp_rand))
