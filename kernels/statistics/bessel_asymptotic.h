// Bessel functions of large order or argument, by Debye's expansions, and by Olver's at the turning point.
// The root is that of |order^2 + square_sign x^2|, where `square_sign` is 1 for I and K, and -1 for J and Y.
// @provides DEBYE_REACH
// @depends same_bits

/// Debye's terms fall like (k - 1)! / (2 reach)^k. From this reach on, the 17 that there are suffice.
#define DEBYE_REACH 25

// @provides debye_sums debye_sums_of
// @depends ROUTINE debye_terms

typedef struct debye_sums {
    double even, odd;
} debye_sums;

/// Of the terms U_k(p) / order^k in DLMF 10.41.3, where p = order / root. Where the functions oscillate, p is
/// imaginary: `turn` is then -1, and a factor of i is left out of the odd terms.
ROUTINE debye_sums debye_sums_of(double order, double over_root, double turn, double reach) {
    const double p = order * over_root, z = turn * p * p, shrink = turn * over_root * over_root;
    debye_sums sums = {0, 0};
    // The table interleaves each odd polynomial with the next, to be summed side by side.
    for (int pair = (int)(3 + 130 / reach); pair > 0; pair--) {
        const int first = 2 * (pair * pair - 1);
        double odd = 0, even = debye_terms[first + 1];
        for (int i = first + 2; i < first + 4 * pair + 2; i += 2) {
            odd = odd * z + debye_terms[i];
            even = even * z + debye_terms[i + 1];
        }
        sums.odd = sums.odd * shrink + odd;
        sums.even = (sums.even + even) * shrink;
    }
    sums.even += 1;
    sums.odd *= over_root;
    return sums;
}

// @provides debye_point debye_point_of debye_unscaled
// @depends ROUTINE extended extended_add extended_multiply extended_sqrt split_from two_to

/// All three are in units of 2^exponent, so that their squares fit.
typedef struct debye_point {
    double x, order, exponent;
    extended root;
} debye_point;

ROUTINE debye_point debye_point_of(double x, double order, double square_sign) {
    const double exponent = 2 * floor(split_from(x > order ? x : order, 1).exponent / 2),
                 unit = two_to(-exponent);
    const double a = x * unit, b = order * unit;
    const extended square =
        square_sign > 0
            ? extended_add(extended_product(a, a), extended_product(b, b))
            : extended_multiply(a > b ? extended_sum(a, -b) : extended_sum(b, -a), extended_sum(a, b));
    const debye_point point = {a, b, exponent, extended_sqrt(square)};
    return point;
}

FUNCTION extended debye_unscaled(debye_point point, extended value) {
    return extended_join(value.high * two_to(point.exponent), value.low * two_to(point.exponent));
}

// @provides debye_excess
// @depends bessel_arc debye_point extended extended_divide extended_subtract extended_times

/// root - 2 order atanh(t), or with atan, where t = root / (x + order). Near the turning point, this is the
/// exponent or the phase.
FUNCTION extended debye_excess(debye_point point, double order, double square_sign) {
    const extended t = extended_divide(point.root, extended_sum(point.x, point.order));
    return debye_unscaled(
        point, extended_subtract(point.root, extended_times(bessel_arc(t, square_sign, order), point.order)));
}

// @provides debye_lag
// @depends bessel_arc debye_point extended extended_divide extended_plus extended_times

/// order (t - 2 atanh(t)), or with atan, where t = order / (x + root). Where x leads, this is what the
/// exponent has beyond x, or what the phase lacks of x - order pi / 2.
FUNCTION extended debye_lag(debye_point point, double order, double square_sign) {
    const extended t = extended_divide(extended_of(point.order), extended_plus(point.root, point.x));
    return extended_times(extended_subtract(t, bessel_arc(t, square_sign, order)), order);
}

// @provides debye_exponent
// @depends BESSEL_LOG_2_LOW LOG_2 ROOT_2 bessel_arc debye_point extended extended_add extended_divide
// @depends extended_times split_double two_to

/// root - order log((order + root) / x). The logarithm has all 106 bits if the order needs them.
FUNCTION extended debye_exponent(debye_point point, double x, double order) {
    const split_double of_x = split_from(x, 1);
    const extended above = extended_plus(point.root, point.order), log_2 = {LOG_2, BESSEL_LOG_2_LOW};
    const double twos = split_from(above.high / of_x.mantissa, ROOT_2 / 2).exponent,
                 below = of_x.mantissa * two_to(twos);
    const extended t = extended_divide(extended_plus(above, -below), extended_plus(above, below));
    const extended logarithm =
        extended_add(extended_times(log_2, twos + point.exponent - of_x.exponent), bessel_arc(t, 1, order));
    return debye_unscaled(point, extended_subtract(point.root, extended_times(logarithm, point.order)));
}

// @provides debye_monotonic
// @depends ONE_OVER_ROOT_2_PI ROUTINE bessel_exponential debye_excess debye_exponent debye_lag
// @depends debye_lag_terms debye_point debye_sums extended extended_plus split_double two_to

/// exp(shift x) times I or J for a `kind` of 1, and times K / pi or -Y / 2 for -1 (DLMF 10.41.3, 10.41.4 and
/// 10.19.3).
ROUTINE split_double debye_monotonic(double x, double order, double square_sign, double kind, double shift,
                                     double reach) {
    const bool x_leads = order <= x;
    double over_root;
    extended power;
    if (x_leads && order * order <= 8 * x && x < 1e150) {
        // The lag is below 4, so a double holds it well enough.
        const double root = sqrt(x * x + order * order), t = order / (x + root);
        over_root = 1 / root;
        power = extended_of(order * t * debye_lag_terms(t * t));
    } else {
        const debye_point point = debye_point_of(x, order, square_sign);
        over_root = two_to(-point.exponent) / point.root.high;
        power = x_leads ? debye_lag(point, order, 1)
                : square_sign < 0 && point.root.high < x * two_to(-point.exponent)
                    ? debye_excess(point, order, 1)
                    : debye_exponent(point, x, order);
    }
    const debye_sums sums = debye_sums_of(order, over_root, 1, reach);
    return bessel_exponential(
        (sums.even + kind * sums.odd) * sqrt(over_root) * ONE_OVER_ROOT_2_PI,
        extended_plus(kind > 0 ? power : extended_negate(power), (x_leads ? kind + shift : shift) * x));
}

// @provides debye_oscillating
// @depends BESSEL_OVER_PI PI ROUTINE bessel_add_turns bessel_complex bessel_rotation debye_excess debye_lag
// @depends debye_point debye_sums extended extended_multiply two_to

/// J + i Y for x beyond the order (DLMF 10.19.6). The phase is off by about 1e-32 order^2 / x at most.
ROUTINE bessel_complex debye_oscillating(double x, double order, double reach) {
    const debye_point point = debye_point_of(x, order, -1);
    const bool x_leads = point.root.high > point.order;
    const extended inverse = {BESSEL_OVER_PI, BESSEL_OVER_PI_LOW};
    const extended rest =
        x_leads ? extended_negate(debye_lag(point, order, -1)) : debye_excess(point, order, -1);
    const extended angle =
        bessel_add_turns(bessel_half_turns(x_leads ? x : 0), extended_multiply(rest, inverse));
    const double over_root = two_to(-point.exponent) / point.root.high, size = sqrt(2 / PI * over_root);
    const debye_sums sums = debye_sums_of(order, over_root, -1, reach);
    const bessel_complex amplitude = {size * sums.even, -size * sums.odd};
    return bessel_complex_product(amplitude, bessel_rotation(angle, x_leads ? order : 0));
}

// @provides olver_turning
// @depends ROUTINE airy_anchors extended_divide extended_exp extended_log extended_of olver_a1 olver_a2
// @depends olver_a3 olver_b0 olver_b1 olver_b2 olver_stretch

/// of_j J + of_y Y within Debye's reach of the turning point, for orders from 100 on (DLMF 10.20.4
/// and 10.20.5). The Airy functions are Taylor series about the nearest multiple of 1 / 2, by their
/// equation 9.2.1.
ROUTINE double olver_turning(double x, double order, double of_j, double of_y) {
    const double cube_root = extended_exp(extended_divide(extended_log(extended_of(order)), extended_of(3)));
    const double d = (order - x) / order, stretch = olver_stretch(d), at = (order - x) / cube_root * stretch;
    const double anchor = rint(2 * at) / 2, h = at - anchor;
    const int row = 4 * (int)(2 * anchor + 23);
    double before = 0, term = of_j * airy_anchors[row] - of_y * airy_anchors[row + 2];
    double next = of_j * airy_anchors[row + 1] - of_y * airy_anchors[row + 3];
    double value = term, slope = 0, power = 1;
    for (int k = 1; k < 20; k++) {
        const double later = (anchor * term + before) / (k * (k + 1));
        slope += k * next * power;
        power *= h;
        value += next * power;
        before = term;
        term = next;
        next = later;
    }
    const double s = 1 / order / order;
    const double a = 1 + s * (olver_a1(d) + s * (olver_a2(d) + s * olver_a3(d))),
                 b = olver_b0(d) + s * (olver_b1(d) + s * olver_b2(d));
    return sqrt(sqrt(4 * stretch / (2 - d))) * (value * a + slope * b / order / cube_root) / cube_root;
}
