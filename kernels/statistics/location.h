// What the distributions share that are a standard one, moved and scaled.
// @provides is_usual_scale
// @depends same_bits

/// Whether it is positive, and its reciprocal is far from overflow and underflow.
FUNCTION bool is_usual_scale(double scale) {
    return (scale > 1e-290) & (scale < 1e290);
}

// @provides scale_term
// @depends own_log

/// What a density takes from its scale alone.
FUNCTION double scale_term(double scale, bool give_log) {
    return give_log ? own_log(scale) : 1 / scale;
}

// @provides centred_tail centred_tail_of
// @depends LOG_2_HIGH own_exp own_expm1

/// A probability, in two forms of which one is accurate wherever it lies.
typedef struct centred_tail {
    double smaller;    ///< The smaller tail, which is negative or NaN where the probability is not one.
    double difference; ///< The lower tail less the upper.
} centred_tail;

FUNCTION centred_tail centred_tail_of(double p, bool lower_tail, bool log_p) {
    const double given = log_p ? own_exp(p) : p, other = log_p ? 0 - own_expm1(p) : 1 - p;
    const double difference = log_p ? own_expm1((p + LOG_2_HIGH) + LOG_2_LOW) : 2 * p - 1;
    const centred_tail tail = {given < other ? given : other, lower_tail ? difference : 0 - difference};
    return tail;
}

// @provides usual_moved
// @depends ENDLESS

/// NaN unless the scale is positive and finite.
FUNCTION double usual_moved(double z, double location, double scale) {
    return ((scale > 0) & (scale < ENDLESS)) ? location + scale * z : NOT_A_NUMBER;
}

// @provides moved_quantile
// @depends NOT_A_NUMBER

/// From the standard quantile. The ends of the distribution stay infinite.
FUNCTION double moved_quantile(double z, double location, double scale) {
    if (isnan(location) || !(scale >= 0))
        return NOT_A_NUMBER;
    return isinf(z) ? z : scale == 0 ? location : location + scale * z;
}

// @provides moved_draw
// @depends usual_moved

FUNCTION double moved_draw(double z, double location, double scale) {
    return scale == 0 ? location : usual_moved(z, location, scale);
}
