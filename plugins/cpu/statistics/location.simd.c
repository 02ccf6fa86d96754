// The distributions with closed forms and the basic generators, on whole vectors.
// @replaces dnorm pnorm qnorm rnorm dlnorm plnorm qlnorm rlnorm: float32 float64
// @replaces dlogis plogis qlogis rlogis dexp pexp qexp rexp runif: float32 float64
// @replaces unif_rand norm_rand exp_rand: float64
#include "statistics/vectors.h"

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

#define FAMILY(name)                                                                                         \
    CPU_STATISTIC_ROW(d##name), CPU_STATISTIC_ROW(p##name), CPU_STATISTIC_ROW(q##name),                      \
        CPU_STATISTIC_ROW(r##name)
CPU_KERNELS(FAMILY(norm), FAMILY(lnorm), FAMILY(logis), FAMILY(exp), CPU_STATISTIC_ROW(runif),
            CPU_STATISTIC_ROW(unif_rand), CPU_STATISTIC_ROW(norm_rand), CPU_STATISTIC_ROW(exp_rand))
