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

// @provides gamma_tail gamma_tail_at
// @depends EPSILON EULER ONE_OVER_ROOT_2_PI extended extended_deviance extended_log extended_plus
// @depends extended_times gamma_exponent gamma_law gamma_log_point gamma_point own_exp own_expm1 own_log
// @depends plain_poisson_exponent scaled_exp scaled_exp_log scaled_normal_tail temme_0 temme_1 temme_2
// @depends temme_3 temme_4 temme_5 temme_6

/// One of the two tails, which is below 0.98.
typedef struct gamma_tail {
    scaled_exp size;
    double pace; ///< x times the density is pace exp(size.exponent).
    bool is_lower;
} gamma_tail;

/// The sum of x^k / ((a + 1) ... (a + k)) from k = 0 (DLMF 8.7.1), as a fraction that takes four terms a
/// turn.
FUNCTION double lower_gamma_series(double a, double x) {
    const double t = 1 / a, t2 = 2 * t, u = x * t, u2 = u * u, u3 = u2 * u, u4 = u2 * u2;
    double above = 1, below = 1, power = 1, k = 0;
    for (int turn = 0; turn < 32 && power > EPSILON / 4 * above; turn++) {
        k += 4;
        const double fourth = 1 + k * t, second = fourth - t2, last_two = (fourth - t) * fourth;
        const double all = (second - t) * second * last_two;
        above = above * all + power * ((u * second + u2) * last_two + (u3 * fourth + u4));
        below *= all;
        power *= u4;
    }
    return above / below;
}

/// The even part of Legendre's continued fraction (DLMF 8.9.2) over its first approximant t = 1 / (x + 1 -
/// a), two steps a turn. `change` is the determinant of the last two approximants.
FUNCTION double upper_gamma_fraction(double a, double t) {
    double above = 1, below = 1, last_above = 0, last_below = 1, change = 1, k = 0;
    for (int turn = 0; turn < 40 && fabs(change) > EPSILON * below * last_above; turn++) {
        const double odd = (k + 1) * t, even = (k + 2) * t;
        const double odd_part = odd * ((a - (k + 1)) * t), even_part = even * ((a - (k + 2)) * t);
        last_above = (1 + 2 * odd) * above + odd_part * last_above;
        last_below = (1 + 2 * odd) * below + odd_part * last_below;
        above = (1 + 2 * even) * last_above + even_part * above;
        below = (1 + 2 * even) * last_below + even_part * below;
        change *= odd_part * even_part;
        k += 2;
    }
    return above / below;
}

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
    const extended gap = extended_subtract(a, x), depth = extended_deviance(a, x, gap);
    const double root = sqrt(a.high), z = sqrt(2 * depth.high), side = gap.high > 0 ? -1 : 1;
    const double eta = side * z / root, t = 1 / a.high;
    const double rest = temme_3(eta) + t * (temme_4(eta) + t * (temme_5(eta) + t * temme_6(eta)));
    const double sum = temme_0(eta) + t * (temme_1(eta) + t * (temme_2(eta) + t * rest));
    const double factor = scaled_normal_tail(z) + side * ONE_OVER_ROOT_2_PI * sum / root,
                 offset = law->shape.offset;
    const double pace = ONE_OVER_ROOT_2_PI * root * (1 - offset * (1 - offset * (0.5 - offset / 6)));
    const gamma_tail tail = {{extended_negate(depth), factor}, pace, gap.high > 0};
    return tail;
}

/// For a positive finite shape and scale, and a positive q whose quotient by the scale is finite.
FUNCTION gamma_tail gamma_tail_at(const gamma_law *law, double q) {
    const double a = law->shape.count, x = q / law->scale;
    if (a < 1 && x < 2)
        return small_gamma_tail(law, q, x);
    if (a >= 64 && x > 0.6 * a && x / 1.5 < a)
        return uniform_gamma_tail(law, q);
    const double plain = plain_poisson_exponent(&law->shape, x);
    gamma_tail tail = {{isnan(plain) ? gamma_exponent(law, q) : extended_of(plain), 0},
                       a * law->shape.factor,
                       a >= 1 && x < a + 2.5};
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
