// The regularised incomplete beta function I_x(a, b), in the terms of beta_kernel.h.
// @provides beta_fraction
// @depends EPSILON

/// x^a y^b / (B(a, b) I_x(a, b)), by the even part of DLMF 8.17.22 in the form of DiDonato and Morris,
/// "Significant digit computation of the incomplete beta function ratios", 1992, equation 40. The terms are
/// scaled so that they stay near n and n^2, and the convergents need no division.
ROUTINE double beta_fraction(double a, double b, double x, double y, double lambda) {
    const double size = 1 + fabs(lambda), scale = 1 / size, expected = a * x + b * x;
    double above = a / (a + 1) * (lambda + 1) * scale, below = 1, last_above = 1, last_below = 0, gap = 1;
    for (int first = 1; first < 200; first += 4) {
        // Four terms at a time fill a vector.
        double alpha[4], beta[4];
        for (int k = 0; k < 4; k++) {
            const double n = first + k, inverse = 1 / (a + (2 * n - 1)),
                         w = (b - n) * x * inverse * (n * scale);
            alpha[k] = (expected + (n - 1) * x) * scale * ((a + (n - 1)) * inverse) * w;
            beta[k] = w + (n + (a + n) / (a + (2 * n + 1)) * (lambda + 1 + n * (1 + y))) * scale;
        }
        for (int k = 0; k < 4; k += 2) {
            last_above = beta[k] * above + alpha[k] * last_above;
            last_below = beta[k] * below + alpha[k] * last_below;
            above = beta[k + 1] * last_above + alpha[k + 1] * above;
            below = beta[k + 1] * last_below + alpha[k + 1] * below;
        }
        // The last two convergents differ by gap / (below last_below).
        gap *= (alpha[0] * alpha[1]) * (alpha[2] * alpha[3]);
        if (!(fabs(gap) > 8 * EPSILON * fabs(above * last_below)))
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
    // With a subnormal shape, rounding errors may be all that is left of it.
    const beta_tail tail = {exponent.high < 0 ? exponent : extended_of(-0x1p-1074), 1,
                            a * own_exp(b * own_log1p(-x.high)) / (1 + a * sum), is_lower};
    return tail;
}

// @provides beta_tail_at
// @depends BETA_LARGE LEAST_NORMAL beta_deviance beta_expansion beta_fraction beta_point beta_series
// @depends beta_tail extended extended_plus

ROUTINE beta_tail beta_tail_at(const beta_law *law, const beta_point *point) {
    // The function is mirrored so that x is at most 1 / 2.
    const bool is_left = point->x.high <= point->y.high;
    const double a = is_left ? law->a : law->b, b = is_left ? law->b : law->a,
                 x = is_left ? point->x.high : point->y.high, y = is_left ? point->y.high : point->x.high,
                 lambda = is_left ? point->lambda.high : -point->lambda.high;
    if (a < BETA_SMALL && b * x <= 2)
        return beta_series(point, is_left, a, b);
    const extended deviance_here = beta_deviance(law, point);
    const bool is_central = law->m > BETA_LARGE && deviance_here.high < 4.5;
    // The fraction in y is slow where b x is small, so the one in x serves a little beyond the mean.
    const double reach = is_central || a < BETA_SMALL ? 0 : (y - x) * (a < 0.5 ? 0.5 + 3 * a : 2);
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

// @provides usual_beta_tail plain_beta_tail
// @depends BETA_FAR BETA_LARGE BETA_PLAIN_MOST NOT_A_NUMBER beta_fraction one_of own_exp

typedef struct plain_beta_tail {
    double p, slope; ///< `p` is NaN where the general method must serve.
    bool is_lower;
} plain_beta_tail;

/// beta_tail_at for ordinary arguments, in plain doubles and with few branches.
FUNCTION plain_beta_tail usual_beta_tail(const beta_law *law, double x, double y) {
    const double a = law->a, b = law->b, lambda = a * y - b * x;
    plain_beta_tail tail = {NOT_A_NUMBER, 0, lambda >= (x - y) * (a < 0.5 || b < 0.5 ? 1.25 : 2)};
    if (!(law->is_moderate && law->m <= BETA_LARGE && a >= BETA_SMALL && b >= BETA_SMALL && x >= BETA_FAR &&
          y >= BETA_FAR))
        return tail;
    const double deviance_here = plain_beta_deviance(law, x, y);
    if (deviance_here + fabs(lambda) < BETA_PLAIN_MOST) {
        const bool is_lower = tail.is_lower;
        tail.slope = beta_fraction(one_of(is_lower, a, b), one_of(is_lower, b, a), one_of(is_lower, x, y),
                                   one_of(is_lower, y, x), one_of(is_lower, lambda, -lambda));
        tail.p = law->root * own_exp(law->excess - deviance_here) / tail.slope;
    }
    return tail;
}

// @provides beta_probability_at
// @depends ROUTINE beta_law beta_point beta_probability one_of plain_beta_tail tail_from

/// The smaller of x and y is taken as exact.
ROUTINE double beta_probability_at(const beta_law *law, double x, double y, bool lower_tail, bool log_p) {
    const plain_beta_tail tail = usual_beta_tail(law, x, y);
    if (!isnan(tail.p))
        return log_p ? tail_from(tail.p, tail.is_lower, lower_tail, true)
                     : one_of(tail.is_lower == lower_tail, tail.p, 1 - tail.p);
    const beta_point point = beta_point_at(law, x, y);
    return beta_probability(law, &point, lower_tail, log_p);
}
