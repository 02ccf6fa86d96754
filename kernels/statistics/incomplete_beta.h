// The regularised incomplete beta function I_x(a, b), for finite shapes above 0 and x strictly between 0
// and 1. Throughout, y is 1 - x.
// @provides beta_law beta_law_of
// @depends ONE_OVER_ROOT_2_PI ROUTINE stirling_error

typedef struct beta_law {
    double a, b;
    double m;            ///< a b / (a + b): the precision of log(x / y), for large shapes.
    double root, excess; ///< x^a y^b / B(a, b) peaks at root exp(excess), by Stirling's formula.
} beta_law;

ROUTINE beta_law beta_law_of(double a, double b) {
    const double least = a < b ? a : b, most = a < b ? b : a, m = least / (1 + least / most);
    const beta_law law = {a, b, m, sqrt(m > 0 ? m : least) * ONE_OVER_ROOT_2_PI,
                          stirling_error(a + b) - stirling_error(a) - stirling_error(b)};
    return law;
}

// @provides beta_shape_of
// @depends same_bits

/// The shape that goes with degrees of freedom, which does not underflow to 0.
FUNCTION double beta_shape_of(double df) {
    return df == 0x1p-1074 ? df : df / 2;
}

// @provides beta_point beta_point_of beta_point_at BETA_FAR
// @depends beta_law extended extended_log extended_subtract extended_times

/// Below this, a coordinate has lost digits to underflow.
#define BETA_FAR 0x1p-960

typedef struct beta_point {
    extended x, y;
    extended lambda;  ///< a y - b x, which is positive below the mean.
    extended far_log; ///< The logarithm of x or y, where one is below BETA_FAR.
} beta_point;

FUNCTION beta_point beta_point_of(const beta_law *law, extended x, extended y, extended far_log) {
    const beta_point point = {x, y, extended_subtract(extended_times(y, law->a), extended_times(x, law->b)),
                              far_log};
    return point;
}

/// The smaller of x and y is taken as exact.
FUNCTION beta_point beta_point_at(const beta_law *law, double x, double y) {
    const extended least = extended_of(x < y ? x : y), most = extended_ordered_sum(1, -least.high);
    return beta_point_of(law, x < y ? least : most, x < y ? most : least,
                         least.high < BETA_FAR ? extended_log(least) : extended_of(0));
}

// @provides beta_point_of_odds
// @depends LOG_2_HIGH ROUTINE beta_law beta_point extended extended_add extended_divide extended_log
// @depends own_ldexp split_double

/// The point at which x / y = u v / w, for positive finite numbers. The odds may be beyond a double's range.
ROUTINE beta_point beta_point_of_odds(const beta_law *law, double u, double v, double w) {
    extended above = extended_product(u, v), below = extended_of(w), far_log = extended_of(0);
    if (!(above.high > 0x1p-450 && above.high < 0x1p450 && w > 0x1p-450 && w < 0x1p450)) {
        const split_double of_u = split_from(u, 1), of_v = split_from(v, 1), of_w = split_from(w, 1);
        const double power = of_u.exponent + of_v.exponent - of_w.exponent;
        above = extended_product(of_u.mantissa, of_v.mantissa);
        below = extended_of(of_w.mantissa);
        far_log = extended_add(extended_log(extended_divide(above, below)),
                               extended_sum(power * LOG_2_HIGH, power * LOG_2_LOW));
        if (power > 0) {
            far_log = extended_negate(far_log);
            below.high = own_ldexp(below.high, -power);
        } else {
            above.high = own_ldexp(above.high, power);
            above.low = own_ldexp(above.low, power);
        }
    }
    const extended sum = extended_add(above, below);
    return beta_point_of(law, extended_divide(above, sum), extended_divide(below, sum), far_log);
}

// @provides beta_log_of_multiple
// @depends BETA_FAR ROUTINE extended extended_add extended_log extended_multiply

/// log(x multiple), where x is a coordinate of the point and `multiple` is at least 1.
ROUTINE extended beta_log_of_multiple(const beta_point *point, extended x, extended multiple) {
    const bool is_far = x.high < BETA_FAR;
    const extended logarithm = extended_log(is_far ? multiple : extended_multiply(x, multiple));
    return is_far ? extended_add(logarithm, point->far_log) : logarithm;
}

// @provides beta_deviance
// @depends BETA_FAR ROUTINE beta_law beta_log_of_multiple extended extended_add extended_atanh_rest
// @depends extended_divide extended_multiply log_plus

/// a (u - log(1 + u)), where a u = shift and 1 + u = x (a + b) / a.
ROUTINE extended beta_side_deviance(const beta_point *point, extended x, extended shift, double a, double b) {
    if (fabs(shift.high) < 0.29 * a) {
        const extended u = extended_divide(shift, extended_of(a)),
                       s = extended_divide(u, extended_plus(u, 2));
        return extended_subtract(extended_multiply(shift, s), extended_times(extended_atanh_rest(s), a));
    }
    // Where b / a would overflow, a is too small for an error in the logarithm to matter.
    const extended logarithm =
        b * 0x1p-1023 < a
            ? beta_log_of_multiple(point, x, extended_plus(extended_ratio(b, a), 1))
            : extended_plus(beta_log_of_multiple(point, x, extended_of(1)), own_log(b) - own_log(a));
    return extended_subtract(shift, extended_times(logarithm, a));
}

/// a log(1 + u), in the same terms.
FUNCTION double beta_side_logarithm(double x, double shift, double a, double sum) {
    const bool is_near = shift > -0.5 * a;
    const double u = (is_near ? shift : sum) / a, ratio = is_near ? 1 + u : x * u;
    return a * log_plus(ratio, is_near && u < 1 ? (u - (ratio - 1)) / ratio : 0);
}

/// How far the logarithm of x^a y^b is below its peak.
ROUTINE extended beta_deviance(const beta_law *law, const beta_point *point) {
    const double most_plain = 48, a = law->a, b = law->b, lambda = point->lambda.high;
    if (fabs(lambda) < most_plain && point->x.high >= BETA_FAR && point->y.high >= BETA_FAR) {
        const double plain = -beta_side_logarithm(point->x.high, -lambda, a, a + b) -
                             beta_side_logarithm(point->y.high, lambda, b, a + b);
        if (fabs(plain) < most_plain && (law->m < 100 || plain > 1))
            return extended_of(plain);
    }
    return extended_add(beta_side_deviance(point, point->x, extended_negate(point->lambda), a, b),
                        beta_side_deviance(point, point->y, point->lambda, b, a));
}

// @provides beta_kernel
// @depends ENDLESS beta_deviance beta_law beta_point extended extended_add extended_exp extended_log

/// x^a y^b / (B(a, b) divisor), of which several densities are made.
ROUTINE double beta_kernel(const beta_law *law, const beta_point *point, double divisor, bool give_log) {
    const extended exponent = extended_plus(extended_negate(beta_deviance(law, point)), law->excess);
    const double factor = law->root / divisor;
    if (!give_log && exponent.high > -700 && factor < ENDLESS)
        return factor * extended_exp(exponent);
    const extended logarithm = extended_add(exponent, extended_subtract(extended_log(extended_of(law->root)),
                                                                        extended_log(extended_of(divisor))));
    return give_log ? logarithm.high : extended_exp(logarithm);
}

// @provides beta_fraction
// @depends EPSILON

/// x^a y^b / (B(a, b) I_x(a, b)), by the even part of DLMF 8.17.22 in the form of DiDonato and Morris,
/// "Significant digit computation of the incomplete beta function ratios", 1992, equation 40. The terms are
/// scaled so that they stay near n and n^2, and the convergents need no division.
FUNCTION double beta_fraction(double a, double b, double x, double y, double lambda) {
    const double size = 1 + fabs(lambda), scale = 1 / size, expected = a * x + b * x;
    double inverse = 1 / (a + 1), share = a * inverse, n = 0;
    double above = share * (lambda + 1) * scale, below = 1, last_above = 1, last_below = 0, gap = 1;
    for (int turn = 0; turn < 200; turn++) {
        const double grown = (expected + n * x) * share * scale;
        n += 1;
        const double w = (b - n) * x * inverse * (n * scale), alpha = grown * w;
        inverse = 1 / (a + (2 * n + 1));
        share = (a + n) * inverse;
        const double beta = w + (n + share * (lambda + 1 + n * (1 + y))) * scale;
        const double next_above = beta * above + alpha * last_above,
                     next_below = beta * below + alpha * last_below;
        last_above = above;
        last_below = below;
        above = next_above;
        below = next_below;
        // Two convergents differ by gap / (below last_below).
        gap *= alpha;
        if (!(fabs(gap) > 2 * EPSILON * fabs(above * last_below)))
            break;
        if (fabs(below) > 0x1p400) {
            above *= 0x1p-400;
            below *= 0x1p-400;
            last_above *= 0x1p-400;
            last_below *= 0x1p-400;
            gap *= 0x1p-800;
        }
    }
    return size * (above / below);
}

// @provides beta_expansion
// @depends ROUTINE mills_ratio

/// The same ratio for large shapes, z standard deviations below the mean (Temme's expansion, DLMF 8.18(ii)).
/// With p = a / (a + b), q = 1 - p, x = p - p q u and the deviance m eta^2 / 2, the density of eta is
/// proportional to exp(-m eta^2 / 2) eta / u, and u du / deta = eta (1 + (p - q) u - p q u^2). That gives the
/// power series of u and of eta / u, which is integrated term by term.
ROUTINE double beta_expansion(double a, double b, double m, double z) {
    const double p = m / b, q = m / a, root = sqrt(m);
    // Entry k goes with eta^k in u / eta, in its square and in its reciprocal.
    double u[14], square[14], reciprocal[14];
    u[0] = square[0] = reciprocal[0] = 1;
    double last_moment = mills_ratio(z), moment = 1 / root, power = moment, sum = last_moment;
    for (int k = 1; k < 14; k++) {
        double inner = 0, product = 0;
        for (int i = 1; i < k; i++) {
            inner += u[i] * u[k - i];
            product += u[i] * reciprocal[k - i];
        }
        square[k] = 2 * ((p - q) * u[k - 1] - (k > 1 ? p * q * square[k - 2] : 0)) / (k + 2);
        u[k] = (square[k] - inner) / 2;
        reciprocal[k] = -u[k] - product;
        sum += reciprocal[k] * moment;
        power *= z / root;
        const double next_moment = power + k / m * last_moment;
        last_moment = moment;
        moment = next_moment;
    }
    return root / sum;
}

// @provides beta_tail beta_tail_as
// @depends ROUTINE extended extended_exp own_log tail_from tail_from_log

/// One tail, as factor exp(exponent). It is not near 1 unless `factor` is 1.
typedef struct beta_tail {
    extended exponent;
    double factor;
    double slope; ///< The size of the derivative of its logarithm by log(x / y).
    bool is_lower;
} beta_tail;

/// In the form that a caller asks for.
ROUTINE double beta_tail_as(const beta_tail *tail, bool lower_tail, bool log_p) {
    if (tail->is_lower == lower_tail && log_p)
        return tail->exponent.high + own_log(tail->factor);
    if (tail->is_lower != lower_tail && tail->factor == 1)
        return tail_from_log(tail->exponent.high, tail->is_lower, lower_tail, log_p);
    return tail_from(tail->factor * extended_exp(tail->exponent), tail->is_lower, lower_tail, log_p);
}

// @provides beta_log_share
// @depends ROUTINE extended extended_log extended_plus extended_ratio own_log

/// log((a + b) / b)
ROUTINE extended beta_log_share(double a, double b) {
    if (b >= 1 || a < b * 0x1p-60)
        return extended_of(own_log1p(a / b));
    return a * 0x1p-1000 < b ? extended_log(extended_plus(extended_ratio(a, b), 1))
                             : extended_of(own_log(a) - own_log(b));
}

// @provides beta_series
// @depends EPSILON beta_log_of_multiple beta_log_share beta_point beta_tail extended extended_plus
// @depends extended_times lgamma1p lgamma_rise own_exp own_log1p

/// For a small a, x up to 1 / 2 and b x up to 2, by the power series of DLMF 8.17.7. The logarithm's error is
/// in proportion to a, so that the other tail is accurate too.
ROUTINE beta_tail beta_series(const beta_point *point, bool is_lower, double a, double b) {
    const extended x = is_lower ? point->x : point->y;
    double term = 1, sum = 0;
    for (int j = 1; j < 60 && fabs(term) > EPSILON / 4; j++) {
        term *= (j - b) * x.high / j;
        sum += term / (a + j);
    }
    // Gamma(1 + b + a) / Gamma(1 + b) is nearly b^a for a huge b, which then joins x^a.
    const bool is_huge = b > 1e8;
    const double rise = is_huge ? a * (1 + a) / 2 / b : lgamma_rise(extended_sum(1, b), a);
    const extended power = extended_times(beta_log_of_multiple(point, x, extended_of(is_huge ? b : 1)), a);
    const extended exponent = extended_plus(extended_subtract(power, beta_log_share(a, b)),
                                            rise - lgamma1p(a) + own_log1p(a * sum));
    const beta_tail tail = {exponent, 1, a * own_exp(b * own_log1p(-x.high)) / (1 + a * sum), is_lower};
    return tail;
}

// @provides beta_tail_at
// @depends LEAST_NORMAL beta_deviance beta_expansion beta_fraction beta_law beta_point beta_series
// @depends beta_tail extended extended_plus

ROUTINE beta_tail beta_tail_at(const beta_law *law, const beta_point *point) {
    const double small_shape = 0.25, large_shapes = 200;
    // The function is mirrored so that x is at most 1 / 2.
    const bool is_left = point->x.high <= point->y.high;
    const double a = is_left ? law->a : law->b, b = is_left ? law->b : law->a,
                 x = is_left ? point->x.high : point->y.high, y = is_left ? point->y.high : point->x.high,
                 lambda = is_left ? point->lambda.high : -point->lambda.high;
    if (a < small_shape && b * x <= 2)
        return beta_series(point, is_left, a, b);
    const extended deviance_here = beta_deviance(law, point);
    const bool is_central = law->m > large_shapes && deviance_here.high < 4.5;
    // The fraction in y is slow where b x is small, so the one in x serves a little beyond the mean.
    const double reach = is_central || a < small_shape ? 0 : (y - x) * (a < 0.5 ? 0.5 + 3 * a : 2);
    const bool is_below = lambda >= -reach;
    const double own = is_below ? a : b, other = is_below ? b : a;
    const double slope = is_central ? beta_expansion(own, other, law->m, sqrt(2 * fabs(deviance_here.high)))
                                    : beta_fraction(own, other, is_below ? x : y, is_below ? y : x,
                                                    is_below ? lambda : -lambda);
    // A factor that would underflow is nothing beside its exponent.
    const double factor = law->root / slope;
    const beta_tail tail = {extended_plus(extended_negate(deviance_here), law->excess),
                            factor < LEAST_NORMAL ? LEAST_NORMAL : factor, slope, is_below == is_left};
    return tail;
}

// @provides beta_probability
// @depends beta_law beta_point beta_tail beta_tail_at

FUNCTION double beta_probability(const beta_law *law, const beta_point *point, bool lower_tail, bool log_p) {
    const beta_tail tail = beta_tail_at(law, point);
    return beta_tail_as(&tail, lower_tail, log_p);
}

// @provides incomplete_beta
// @depends ROUTINE beta_law beta_point beta_probability tail_beyond

/// The smaller of x and y is taken as exact, and may be 0.
ROUTINE double incomplete_beta(double x, double y, double a, double b, bool lower_tail, bool log_p) {
    if (x <= 0 || y <= 0)
        return tail_beyond(x <= 0, lower_tail, log_p);
    const beta_law law = beta_law_of(a, b);
    const beta_point point = beta_point_at(&law, x, y);
    return beta_probability(&law, &point, lower_tail, log_p);
}
