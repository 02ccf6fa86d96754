// Sums and differences of numbers that are held as logarithms.
// @operation log1pmx
// @provides log1pmx
// @depends ENDLESS ROOT_2 long_log_terms own_log1p

/// With s = x / (2 + x), log(1 + x) - x = 2 atanh(s) - 2 s - s x, in which little cancels.
FUNCTION double log1pmx(double x) {
    if (!(x > ROOT_2 / 2 - 1 && x < ROOT_2 - 1))
        return x == ENDLESS ? -x : own_log1p(x) - x;
    const double s = x / (2 + x), z = s * s;
    return s * (z * (2.0 / 3 + z * long_log_terms(z)) - x);
}

// @operation log1pexp
// @provides log1pexp
// @depends own_exp own_log1p

FUNCTION double log1pexp(double x) {
    return (x > 0 ? x : 0) + own_log1p(own_exp(-fabs(x)));
}

// log(1 - exp(-x)). The exponential is 2^k (1 + rest), and what the difference from 1 loses is kept.
// @operation log1mexp
// @provides log1mexp
// @depends LOG_2 own_exp own_expm1 own_log

FUNCTION double log1mexp(double x) {
    const exponential_parts parts = split_exponential(x > 750 ? -750 : x < -1 ? 1 : -x, -0.0);
    const double power = times_two_to(1, parts.k), whole = 1 - power, part = power * parts.rest;
    const double difference = whole - part;
    const double logarithm = log_plus(difference, ((whole - difference) - part) / difference);
    return x > 36.5 ? -times_two_to(1 + parts.rest, parts.k) : logarithm;
}

// @operation logspace_add
// @provides logspace_add
// @depends LOG_2 own_exp own_log1p

FUNCTION double logspace_add(double logx, double logy) {
    if (logx == logy)
        return logx + LOG_2;
    return (logx > logy ? logx : logy) + own_log1p(own_exp(-fabs(logx - logy)));
}

// @operation logspace_sub
// @provides logspace_sub
// @depends ENDLESS log1mexp

FUNCTION double logspace_sub(double logx, double logy) {
    return logy == -ENDLESS ? logx : logx + log1mexp(logx - logy);
}
