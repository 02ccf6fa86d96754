// The distribution of exp(x) for a normal x.
// @provides lognormal_deviate
// @depends extended

/// The logarithm is extended, since all but its last digits cancel where sdlog is small.
FUNCTION double lognormal_deviate(extended log_x, double meanlog, double sdlog) {
    return ((log_x.high - meanlog) + log_x.low) / sdlog;
}

// @provides NARROW_SDLOG lognormal_log
// @depends ENDLESS extended extended_log full_log

/// Below this, the error of extended_log shows in the far tails.
#define NARROW_SDLOG 1e-6

FUNCTION extended lognormal_log(double x, double sdlog) {
    const bool is_narrow = sdlog > 0 && sdlog < NARROW_SDLOG && x >= LEAST_NORMAL && x < ENDLESS;
    return is_narrow ? full_log(extended_of(x)) : extended_log(extended_of(x));
}

// @operation dlnorm
// @provides dlnorm usual_dlnorm
// @depends ENDLESS LOG_ROOT_2_PI NARROW_SDLOG extended extended_log gaussian_times is_usual_scale
// @depends lognormal_deviate no_density own_exp own_log scale_term

FUNCTION double usual_dlnorm(double x, double meanlog, double sdlog, double term, bool give_log) {
    const extended log_x = extended_log(extended_of(x));
    const double z = lognormal_deviate(log_x, meanlog, sdlog);
    const double density = give_log ? -(0.5 * z * z + (LOG_ROOT_2_PI + term) + log_x.high)
                                    : gaussian_times(z, ONE_OVER_ROOT_2_PI * term / x);
    return ((sdlog >= NARROW_SDLOG) & (sdlog < 1e290) & is_usual_scale(x * sdlog)) ? density : NOT_A_NUMBER;
}

ROUTINE double dlnorm(double x, double meanlog, double sdlog, bool give_log) {
    if (sdlog >= NARROW_SDLOG && sdlog < 1e290 && is_usual_scale(x * sdlog))
        return usual_dlnorm(x, meanlog, sdlog, scale_term(sdlog, give_log), give_log);
    if (isnan(x) || isnan(meanlog) || !(sdlog >= 0))
        return NOT_A_NUMBER;
    const extended log_x = lognormal_log(x, sdlog);
    if (x < 0 || (x == 0 && sdlog > 0))
        return no_density(give_log);
    if (sdlog == 0)
        return x == ENDLESS && meanlog == x ? NOT_A_NUMBER
               : log_x.high == meanlog      ? ENDLESS
                                            : no_density(give_log);
    const double z = lognormal_deviate(log_x, meanlog, sdlog);
    const double logarithm = -(0.5 * z * z + (LOG_ROOT_2_PI + own_log(sdlog)) + log_x.high);
    return give_log ? logarithm : own_exp(logarithm);
}

// @operation plnorm
// @provides plnorm usual_plnorm
// @depends ENDLESS NARROW_SDLOG extended_log extended_of lognormal_deviate own_log standard_normal_tail
// @depends tail_beyond

FUNCTION double usual_plnorm(double q, double meanlog, double sdlog, bool lower_tail, bool log_p) {
    const double z = lognormal_deviate(extended_log(extended_of(q)), meanlog, sdlog);
    const double tail = standard_normal_tail(z, lower_tail, log_p);
    return ((sdlog >= NARROW_SDLOG) & (fabs(z) < 1e300)) ? tail : NOT_A_NUMBER;
}

ROUTINE double plnorm(double q, double meanlog, double sdlog, bool lower_tail, bool log_p) {
    const double usual = usual_plnorm(q, meanlog, sdlog, lower_tail, log_p);
    if (!isnan(usual) || isnan(q) || isnan(meanlog) || !(sdlog >= 0) || (q == ENDLESS && meanlog == q))
        return usual;
    const double z = lognormal_deviate(lognormal_log(q, sdlog), meanlog, sdlog);
    if (fabs(z) < 1e300)
        return standard_normal_tail(z, lower_tail, log_p);
    return tail_beyond(q <= 0 || own_log(q) < meanlog, lower_tail, log_p);
}

// @operation qlnorm
// @provides qlnorm
// @depends own_exp qnorm5

FUNCTION double qlnorm(double p, double meanlog, double sdlog, bool lower_tail, bool log_p) {
    return own_exp(qnorm5(p, meanlog, sdlog, lower_tail, log_p));
}

// @operation rlnorm
// @provides rlnorm
// @depends draws own_exp rnorm

FUNCTION double rlnorm(draws *stream, double meanlog, double sdlog) {
    return own_exp(rnorm(stream, meanlog, sdlog));
}
