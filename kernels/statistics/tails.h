// Probabilities in the four forms that callers ask for: of the lower or the upper tail, plain or as a
// logarithm.
// @provides no_density
// @depends ENDLESS

FUNCTION double no_density(bool give_log) {
    return give_log ? -ENDLESS : 0;
}

// @provides tail_beyond
// @depends ENDLESS

/// For a point below all of a distribution, or with `is_below` false above all of it.
FUNCTION double tail_beyond(bool is_below, bool lower_tail, bool log_p) {
    if (is_below == lower_tail)
        return log_p ? -ENDLESS : 0;
    return log_p ? 0 : 1;
}

// @provides tail_from
// @depends own_log

/// From the tail `p`, which is the lower one if `is_lower`. For the other to be accurate, p is not near 1.
FUNCTION double tail_from(double p, bool is_lower, bool lower_tail, bool log_p) {
    if (is_lower == lower_tail)
        return log_p ? own_log(p) : p;
    return log_p ? own_log1p(-p) : 1 - p;
}

// @provides tail_from_log
// @depends log1mexp own_exp own_expm1

/// From the logarithm of one tail, which is the lower one if `is_lower`.
FUNCTION double tail_from_log(double log_tail, bool is_lower, bool lower_tail, bool log_p) {
    if (is_lower == lower_tail)
        return log_p ? log_tail : own_exp(log_tail);
    return log_p ? log1mexp(-log_tail) : 0 - own_expm1(log_tail);
}

// @provides is_probability
// @depends same_bits

FUNCTION bool is_probability(double p, bool log_p) {
    return log_p ? p <= 0 : (p >= 0) & (p <= 1);
}

// @provides log_of_tail
// @depends tail_from tail_from_log

/// The logarithm of the lower tail, or with `of_lower` false of the upper, where a caller gave `p`.
FUNCTION double log_of_tail(double p, bool of_lower, bool lower_tail, bool log_p) {
    return log_p ? tail_from_log(p, lower_tail, of_lower, true) : tail_from(p, lower_tail, of_lower, true);
}

// @provides tail_target target_of
// @depends LOG_2 own_exp own_expm1 own_log

/// What a quantile must meet, as the smaller of the two tails.
typedef struct tail_target {
    double p, log_p; ///< `p` may have underflowed. `log_p` is -infinity only at an end of the distribution.
    bool is_lower;
} tail_target;

FUNCTION tail_target target_of(double p, bool lower_tail, bool log_p) {
    const bool is_smaller = p <= (log_p ? -LOG_2 : 0.5);
    const double smaller = log_p ? (is_smaller ? own_exp(p) : 0 - own_expm1(p)) : (is_smaller ? p : 1 - p);
    const tail_target target = {smaller, log_p && is_smaller ? p : own_log(smaller),
                                is_smaller == lower_tail};
    return target;
}

// @provides is_reached
// @depends EPSILON

/// Whether a discrete distribution has reached the caller's `p` at a point whose tail, in the same form, is
/// `tail`. It allows for the rounding errors in both, so that a quantile of an exact probability is not one
/// too high.
FUNCTION bool is_reached(double tail, double p, bool lower_tail, bool log_p) {
    // Near 1, the other tail's error may tip the rounding. Next to 1 it hardly can, and each double counts.
    const double tipped = !log_p && p > 0.5 && p < 1 - 0x1p-20 ? EPSILON / 2 : 0;
    // A tail may be off by 1e-13 of itself, and a large logarithm by some roundings more.
    const double size = log_p ? -p : p < 0.5 ? p : 1 - p;
    const double slack = EPSILON * (64 * size + 448 * (size < 1 ? size : 1)) + tipped;
    return lower_tail ? tail >= p - slack : tail <= p + slack;
}
