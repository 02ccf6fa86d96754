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

// log(1 - exp(-x)), with the cut-off of Maechler, "Accurately computing log(1 - exp(-|a|))", 2012.
// @operation log1mexp
// @provides log1mexp
// @depends LOG_2 own_exp own_expm1 own_log

FUNCTION double log1mexp(double x) {
    return x <= LOG_2 ? own_log(-own_expm1(-x)) : own_log1p(-own_exp(-x));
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
