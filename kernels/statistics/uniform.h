// The uniform distribution from `low` to `high`, and uniform whole numbers.
// @operation dunif
// @provides dunif
// @depends LOG_2 NOT_A_NUMBER no_density own_log

FUNCTION double dunif(double x, double low, double high, bool give_log) {
    if (isnan(x) || !(low < high))
        return NOT_A_NUMBER;
    if (x < low || x > high)
        return no_density(give_log);
    const double unit = isinf(high - low) ? 0.5 : 1, width = high * unit - low * unit;
    return give_log ? (unit < 1 ? -LOG_2 : 0) - own_log(width) : unit / width;
}

// @operation punif
// @provides punif
// @depends NOT_A_NUMBER own_log tail_beyond

FUNCTION double punif(double q, double low, double high, bool lower_tail, bool log_p) {
    if (isnan(q) || !(low <= high && isfinite(low) && isfinite(high)))
        return NOT_A_NUMBER;
    if (q >= high || q <= low)
        return tail_beyond(q < high, lower_tail, log_p);
    const double unit = isinf(high - low) ? 0.5 : 1, width = high * unit - low * unit;
    const double below = q * unit - low * unit, above = high * unit - q * unit;
    const double wanted = lower_tail ? below : above, other = lower_tail ? above : below;
    if (!log_p)
        return wanted / width;
    if (wanted > other)
        return own_log1p(-other / width);
    return wanted / width > 1e-300 ? own_log(wanted / width) : own_log(wanted) - own_log(width);
}

// It is measured from the nearer end.
// @operation qunif
// @provides qunif
// @depends NOT_A_NUMBER is_probability tail_target

FUNCTION double qunif(double p, double low, double high, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !(low <= high && isfinite(low) && isfinite(high)))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    const double part = isinf(high - low) ? target.p * high - target.p * low : target.p * (high - low);
    return target.is_lower ? low + part : high - part;
}

// @operation runif
// @provides runif uniform_between
// @depends ENDLESS draws unif_rand

FUNCTION double uniform_between(double u, double low, double high) {
    const double x = high - low < ENDLESS ? low + (high - low) * u : low * (1 - u) + high * u;
    return ((low <= high) & (low > -ENDLESS) & (high < ENDLESS)) ? x : NOT_A_NUMBER;
}

FUNCTION double runif(draws *stream, double low, double high) {
    return uniform_between(unif_rand(stream), low, high);
}

// Without bias: 64 bits are drawn again while they fall in the last, incomplete round of remainders. That
// happens less than once in 2^11 times.
// @operation r_unif_index R_unif_index
// @provides R_unif_index
// @depends NOT_A_NUMBER draws next_bits

/// A limit that is not whole is rounded up, and one beyond 2^53 gives NaN.
FUNCTION double R_unif_index(draws *stream, double limit) {
    if (!(limit > 0 && limit <= 0x1p53))
        return limit <= 0 ? 0 : NOT_A_NUMBER;
    const uint64_t count = (uint64_t)ceil(limit);
    uint64_t index = 0;
    for (int turn = 0; turn < 16; turn++) {
        const uint64_t bits = next_bits(stream);
        index = bits % count;
        if (bits - index <= 0 - count)
            break;
    }
    return (double)index;
}
