// The regularised incomplete gamma functions P(a, x) and Q(a, x), at x = q / scale.
// @provides gamma_law gamma_law_of
// @depends poisson_count

typedef struct gamma_law {
    poisson_count shape;
    double shape_low; ///< What rounding the shape lost, where it is a sum.
    double scale;
} gamma_law;

FUNCTION gamma_law gamma_law_of(double shape, double scale) {
    const gamma_law law = {poisson_count_of(shape), 0, scale};
    return law;
}

// @provides gamma_point
// @depends extended extended_ratio

/// q / scale, whose rounding error matters to a narrow distribution. It is magnified so as not to underflow.
FUNCTION extended gamma_point(double q, double scale) {
    const double zoom = q < 0x1p-900 && scale < 1 ? 0x1p200 : 1;
    return extended_ratio(q * zoom, scale * zoom);
}

// @provides gamma_log_point
// @depends ROUTINE extended extended_log extended_subtract gamma_point

/// log(q / scale), although the quotient may underflow.
ROUTINE extended gamma_log_point(double q, double scale) {
    const extended x = gamma_point(q, scale);
    const bool is_held = x.high > 0x1p-900;
    const extended of_first = extended_log(is_held ? x : extended_of(q));
    return is_held ? of_first : extended_subtract(of_first, extended_log(extended_of(scale)));
}

// @provides gamma_exponent
// @depends ROUTINE extended extended_log extended_plus extended_poisson_exponent extended_times gamma_law
// @depends gamma_log_point gamma_point

/// The exponent of x^a exp(-x) / gamma(a + 1) in two doubles, for a finite x.
ROUTINE extended gamma_exponent(const gamma_law *law, double q) {
    const extended x = gamma_point(q, law->scale), a = {law->shape.count, law->shape_low};
    if (x.high > 0x1p-900)
        return extended_poisson_exponent(&law->shape, a, x, extended_subtract(a, x));
    extended each = gamma_log_point(q, law->scale);
    if (a.high >= 1)
        each = extended_plus(extended_subtract(each, extended_log(a)), 1);
    return extended_plus(extended_times(each, a.high), -law->shape.offset);
}

// The sum of x^k / ((a + 1) ... (a + k)) from k = 0 (DLMF 8.7.1), as a fraction, so that no turn divides.
// @provides lower_gamma_series MOST_GAMMA_TURNS
// @depends EPSILON

#define MOST_GAMMA_TURNS 40

typedef struct gamma_series {
    double above, below, power;
} gamma_series;

FUNCTION bool gamma_series_goes_on(gamma_series sum) {
    return sum.power > EPSILON / 4 * sum.above;
}

/// Adds the four terms after the first 4 * turn, where t = 1 / a and u = x t.
FUNCTION gamma_series gamma_series_turn(gamma_series sum, double t, double u, int turn) {
    const double u2 = u * u, u4 = u2 * u2, fourth = 1 + (4 * turn + 4) * t, second = fourth - 2 * t;
    const double last_two = (fourth - t) * fourth, all = (second - t) * second * last_two;
    const gamma_series next = {sum.above * all +
                                   sum.power * ((u * second + u2) * last_two + (u2 * u * fourth + u4)),
                               sum.below * all, sum.power * u4};
    return next;
}

FUNCTION double lower_gamma_series(double a, double x) {
    const double t = 1 / a;
    gamma_series sum = {1, 1, 1};
    for (int turn = 0; turn < MOST_GAMMA_TURNS && gamma_series_goes_on(sum); turn++)
        sum = gamma_series_turn(sum, t, x * t, turn);
    return sum.above / sum.below;
}

// The even part of Legendre's continued fraction (DLMF 8.9.2), over its first approximant t = 1 / (x + 1 -
// a).
// @provides upper_gamma_fraction
// @depends EPSILON MOST_GAMMA_TURNS

typedef struct gamma_fraction {
    double above, below, last_above, last_below;
    double change; ///< The determinant of these two approximants, but for its sign.
} gamma_fraction;

FUNCTION bool gamma_fraction_goes_on(gamma_fraction f) {
    return fabs(f.change) > EPSILON * f.below * f.last_above;
}

/// Takes the two steps after the first 2 * turn.
FUNCTION gamma_fraction gamma_fraction_turn(gamma_fraction f, double a, double t, int turn) {
    const double k = 2 * turn + 1, odd = k * t, even = odd + t;
    const double odd_part = odd * ((a - k) * t), even_part = even * ((a - (k + 1)) * t);
    const double above = (1 + 2 * odd) * f.above + odd_part * f.last_above,
                 below = (1 + 2 * odd) * f.below + odd_part * f.last_below;
    const gamma_fraction next = {(1 + 2 * even) * above + even_part * f.above,
                                 (1 + 2 * even) * below + even_part * f.below, above, below,
                                 f.change * (odd_part * even_part)};
    return next;
}

FUNCTION double upper_gamma_fraction(double a, double t) {
    gamma_fraction f = {1, 1, 0, 1, 1};
    for (int turn = 0; turn < MOST_GAMMA_TURNS && gamma_fraction_goes_on(f); turn++)
        f = gamma_fraction_turn(f, a, t, turn);
    return f.above / f.below;
}

// Which method serves where. The first that applies is taken, and the continued fraction has the rest.
// @provides is_gamma_small is_gamma_uniform is_gamma_series
// @depends same_bits

FUNCTION bool is_gamma_small(double a, double x) {
    return (a < 1) & (x < 2);
}

FUNCTION bool is_gamma_uniform(double a, double x) {
    return (a >= 64) & (x > 0.6 * a) & (x * (2.0 / 3) < a);
}

FUNCTION bool is_gamma_series(double a, double x) {
    return (a >= 1) & (x < a + 2.5);
}

// @provides gamma_tail gamma_tail_at
// @depends EPSILON EULER ONE_OVER_ROOT_2_PI extended extended_deviance extended_log extended_plus
// @depends extended_times gamma_exponent gamma_law gamma_log_point gamma_point is_gamma_series
// @depends long_log_terms lower_gamma_series own_exp own_expm1 own_log plain_poisson_exponent scaled_exp
// @depends scaled_exp_log scaled_normal_tail temme_0 temme_1 temme_2 temme_3 temme_4 temme_5 temme_6
// @depends upper_gamma_fraction

/// One of the two tails, which is below 0.98.
typedef struct gamma_tail {
    scaled_exp size;
    double pace; ///< x times the density is pace exp(size.exponent).
    bool is_lower;
} gamma_tail;

/// For a below 1 and x below 2, by DLMF 8.7.3, in which Q is found without taking P from 1.
ROUTINE gamma_tail small_gamma_tail(const gamma_law *law, double q, double x) {
    const double a = law->shape.count;
    double sum = 0, term = 1;
    for (int k = 1; k < 28 && fabs(term) > EPSILON / 16; k++) {
        term *= -x / k;
        sum += term / (a + k);
    }
    const extended log_x = x > 0x1p-50 ? extended_of(own_log(x)) : gamma_log_point(q, law->scale);
    const double decay = own_exp(-x);
    if (a < 0x1p-100) {
        const gamma_tail limit = {{extended_log(extended_of(a)), -log_x.high - EULER - sum}, decay, false};
        return limit;
    }
    const extended power = extended_plus(extended_times(log_x, a), -law->shape.offset);
    if (power.high < -1) {
        const gamma_tail lower = {{power, 1 + a * sum}, a * decay, true};
        return lower;
    }
    const double less_one = own_expm1(power.high), front = a * (1 + less_one);
    const gamma_tail upper = {{{0, 0}, -less_one - front * sum}, front * decay, false};
    return upper;
}

/// Temme's uniform expansion (DLMF 8.12.3 to 8.12.8), for a from 64 on and x / a from 0.6 to 1.5.
ROUTINE gamma_tail uniform_gamma_tail(const gamma_law *law, double q) {
    const extended x = gamma_point(q, law->scale), a = {law->shape.count, law->shape_low};
    const double gap = (a.high - x.high) + (a.low - x.low), s = 0.5 * gap / (a.high - 0.5 * gap),
                 square = s * s;
    extended depth = extended_of(s * (gap + a.high * square * (2.0 / 3 + square * long_log_terms(square))));
    if (depth.high > 32 || fabs(s) > 0.1716)
        depth = extended_deviance(a, x, extended_subtract(a, x));
    const double root = sqrt(a.high), z = sqrt(2 * depth.high), side = gap > 0 ? -1 : 1;
    const double eta = side * z / root, t = 1 / a.high;
    const double rest = temme_3(eta) + t * (temme_4(eta) + t * (temme_5(eta) + t * temme_6(eta)));
    const double sum = temme_0(eta) + t * (temme_1(eta) + t * (temme_2(eta) + t * rest));
    const double factor = scaled_normal_tail(z) + side * ONE_OVER_ROOT_2_PI * sum / root,
                 offset = law->shape.offset;
    const double pace = ONE_OVER_ROOT_2_PI * root * (1 - offset * (1 - offset * (0.5 - offset / 6)));
    const gamma_tail tail = {{extended_negate(depth), factor}, pace, gap > 0};
    return tail;
}

/// For a positive finite shape and scale, and a positive q whose quotient by the scale is finite.
FUNCTION gamma_tail gamma_tail_at(const gamma_law *law, double q) {
    const double a = law->shape.count, x = q / law->scale;
    if (is_gamma_small(a, x))
        return small_gamma_tail(law, q, x);
    if (is_gamma_uniform(a, x))
        return uniform_gamma_tail(law, q);
    const double plain = plain_poisson_exponent(&law->shape, x);
    gamma_tail tail = {{isnan(plain) ? gamma_exponent(law, q) : extended_of(plain), 0},
                       a * law->shape.factor,
                       is_gamma_series(a, x)};
    if (tail.is_lower) {
        tail.size.factor = law->shape.factor * lower_gamma_series(a, x);
        return tail;
    }
    const double t = 1 / (x - a + 1);
    if (tail.pace * t < 0x1p-1000) {
        tail.size.exponent = scaled_exp_log(scaled_exp_of(tail.size.exponent, tail.pace));
        tail.pace = 1;
    }
    tail.size.factor = tail.pace * t * upper_gamma_fraction(a, t);
    return tail;
}

// @provides gamma_probability
// @depends ENDLESS gamma_law gamma_tail own_log1p scaled_exp_value tail_beyond

/// pgamma, for any arguments.
ROUTINE double gamma_probability(const gamma_law *law, double q, bool lower_tail, bool log_p) {
    const double a = law->shape.count, x = q / law->scale;
    if (isnan(x) || !(a >= 0 && law->scale > 0))
        return NOT_A_NUMBER;
    if (q <= 0 || law->scale == ENDLESS)
        return tail_beyond(true, lower_tail, log_p);
    if (a == 0 || x == ENDLESS || a == ENDLESS)
        return tail_beyond(a > x, lower_tail, log_p);
    const gamma_tail tail = gamma_tail_at(law, q);
    const bool is_asked = tail.is_lower == lower_tail;
    if (is_asked && log_p)
        return scaled_exp_value(tail.size, true);
    const double p = scaled_exp_value(tail.size, false);
    return log_p ? own_log1p(-p) : (is_asked ? 0 : 1) + (is_asked ? p : -p);
}
