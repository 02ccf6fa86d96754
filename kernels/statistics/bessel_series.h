// Bessel functions of moderate order, by series and recurrences. `square_sign` is that of x^2 in the power
// series: 1 for I and K, and -1 for J and Y.
// @provides bessel_order bessel_order_of
// @depends same_bits

/// order = steps + fraction, where the fraction is above -1 / 2 and at most 1 / 2.
typedef struct bessel_order {
    int steps;
    double fraction;
} bessel_order;

FUNCTION bessel_order bessel_order_of(double order) {
    const double steps = ceil(order - 0.5);
    const bessel_order parts = {(int)steps, order - steps};
    return parts;
}

// @provides bessel_power_series
// @depends LOG_2 ROUTINE bessel_gamma_even bessel_gamma_odd bessel_order bessel_split own_exp own_log
// @depends split_double

/// I or J by DLMF 10.25.2 and 10.2.2, for x up to 25 and orders up to 100.
ROUTINE split_double bessel_power_series(double x, double order, double square_sign) {
    const bessel_order parts = bessel_order_of(order);
    const split_double of_x = split_from(x, 1);
    const double mu = parts.fraction, quarter_square = square_sign * x * x / 4;
    double power = own_exp(mu * (own_log(x) - LOG_2)), factorial = 1;
    for (int k = 1; k <= parts.steps; k++) {
        power *= of_x.mantissa;
        factorial *= mu + k;
    }
    // Two terms share a division.
    double term = 1, sum = 1;
    for (int k = 1; k < 64 && fabs(term) > 0x1p-52 * sum; k += 2) {
        const double later = (k + 1) * (order + (k + 1));
        const double share = quarter_square / (k * (order + k) * later);
        sum += term * (share * (later + quarter_square));
        term *= share * quarter_square;
    }
    const double over_gamma = bessel_gamma_even(mu * mu) - mu * bessel_gamma_odd(mu * mu);
    return bessel_split(sum * over_gamma * power / factorial, parts.steps * (of_x.exponent - 1));
}

// @provides bessel_pair bessel_raise
// @depends bessel_order

/// A function at one order and at the next.
typedef struct bessel_pair {
    double here, next;
} bessel_pair;

/// From the fraction up to the whole order, by DLMF 10.6.1 and 10.29.1.
FUNCTION bessel_pair bessel_raise(bessel_pair pair, bessel_order order, double x, double weight) {
    for (int k = 1; k <= order.steps; k++) {
        const double next = 2 * (order.fraction + k) / x * pair.next + weight * pair.here;
        pair.here = pair.next;
        pair.next = next;
    }
    return pair;
}

// @provides bessel_temme_series
// @depends LOG_2 PI ROUTINE bessel_gamma_even bessel_gamma_odd bessel_order bessel_pair bessel_sinh_ratio
// @depends bessel_split own_exp own_ldexp own_log own_sinpi split_double

/// K or Y for x up to 2, by Temme, "On the numerical evaluation of the modified Bessel function of the third
/// kind", 1975, and "... of the ordinary Bessel function of the second kind", 1976.
ROUTINE split_double bessel_temme_series(double x, double order, double square_sign) {
    const bessel_order parts = bessel_order_of(order);
    const double mu = parts.fraction, even = bessel_gamma_even(mu * mu), odd = bessel_gamma_odd(mu * mu);
    const double gamma_above = 1 / (even - mu * odd), gamma_below = 1 / (even + mu * odd);
    const double logarithm = LOG_2 - own_log(x), sigma = mu * logarithm, power = own_exp(sigma);
    const double sinh_ratio =
        fabs(sigma) < 1 ? bessel_sinh_ratio(sigma * sigma) : (power - 1 / power) / (2 * sigma);
    const double sine = square_sign < 0 ? own_sinpi(mu / 2) : 0,
                 turn = sine == 0 ? 0 : 2 * sine * (sine / mu);
    double f = gamma_above * gamma_below * ((power + 1 / power) / 2 * odd + sinh_ratio * logarithm * even);
    double p = power * gamma_above / 2, q = gamma_below / (2 * power), c = 1;
    bessel_pair pair = {f + turn * q, p};
    for (int k = 1; k < 16 && fabs(c) > 0x1p-56; k++) {
        const double share = 1 / ((k - mu) * (k + mu));
        f = (k * f + p + q) * share;
        p *= (k + mu) * share;
        q *= (k - mu) * share;
        c *= square_sign * x * x / (4 * k);
        pair.here += c * (f + turn * q);
        pair.next += c * (p - k * (f + turn * q));
    }
    // Each order leaves out one more factor of x's power of two, so that none overflows.
    const split_double of_x = split_from(x, 1);
    pair.next *= 2 / of_x.mantissa;
    pair = bessel_raise(pair, parts, of_x.mantissa, own_ldexp(square_sign, 2 * of_x.exponent));
    return bessel_split(square_sign < 0 ? -2 / PI * pair.here : pair.here, -parts.steps * of_x.exponent);
}

// @provides bessel_confluent bessel_confluent_of
// @depends bessel_complex

/// K(z) / (sqrt(pi / 2 z) exp(-z)) at the order mu, and z times it at the next.
typedef struct bessel_confluent {
    bessel_complex here, next;
} bessel_confluent;

/// For z = re + i im on either axis, and of size 2 or more. It is Miller's algorithm for
/// n! U(mu + n + 1 / 2, 2 mu + 1, 2 z), as in Temme's paper of 1975. Inlining drops the part of z that is 0.
FUNCTION bessel_confluent bessel_confluent_of(double re, double im, double mu) {
    bessel_complex y = {1, 0}, later = {0, 0}, sum = {1, 0};
    for (int n = (int)(im == 0 ? 8 + 165 / re : 8 - 330 / im); n > 0; n--) {
        const double share = 1.0 / n, weight = (n - 0.5 - mu) * (n - 0.5 + mu) * share * share;
        const double along = 2 + 2 * re * share, across = 2 * im * share;
        const bessel_complex earlier = {im == 0 ? along * y.re - later.re * share
                                                : (2 * y.re - later.re * share) - across * y.im,
                                        im == 0 ? 0 : (2 * y.im - later.im * share) + across * y.re};
        later.re = weight * n * y.re;
        later.im = weight * n * y.im;
        y = earlier;
        sum.re = y.re + weight * sum.re;
        sum.im = y.im + weight * sum.im;
    }
    const double size = sum.re * sum.re + sum.im * sum.im;
    const bessel_complex inverse = {sum.re / size, -sum.im / size}, shifted = {mu + 0.5 + re, im};
    const bessel_complex lead = bessel_complex_product(shifted, y),
                         next = {lead.re - later.re, lead.im - later.im};
    const bessel_confluent both = {bessel_complex_product(y, inverse), bessel_complex_product(next, inverse)};
    return both;
}

// @provides bessel_k_recurrence
// @depends PI ROUTINE bessel_confluent bessel_order bessel_pair

/// K exp(x), for x from 2 on.
ROUTINE double bessel_k_recurrence(double x, double order) {
    const bessel_order parts = bessel_order_of(order);
    const bessel_confluent start = bessel_confluent_of(x, 0, parts.fraction);
    const bessel_pair pair = {start.here.re, start.next.re / x};
    return sqrt(PI / (2 * x)) * bessel_raise(pair, parts, x, 1).here;
}

// @provides bessel_hankel_recurrence
// @depends PI ROUTINE bessel_complex bessel_confluent bessel_half_turns bessel_order bessel_pair
// @depends bessel_rotation

/// J + i Y for x from 2 on, from K(-i x) by DLMF 10.27.8. Where J falls with the order, it comes from the
/// continued fraction 10.10.1 and the Wronskian 10.5.2.
ROUTINE bessel_complex bessel_hankel_recurrence(double x, double order) {
    const bessel_order parts = bessel_order_of(order);
    const bessel_confluent start = bessel_confluent_of(0, -x, parts.fraction);
    const bessel_complex rotation = bessel_rotation(bessel_half_turns(x), parts.fraction);
    const bessel_complex here = bessel_complex_product(start.here, rotation),
                         next = bessel_complex_product(start.next, rotation);
    const bessel_pair first = {here.re, next.re / x}, second = {here.im, next.im / x};
    const bessel_pair y = bessel_raise(second, parts, x, -1);
    const double size = sqrt(2 / (PI * x));
    bessel_complex hankel = {0, size * y.here};
    if (order <= x) {
        hankel.re = size * bessel_raise(first, parts, x, -1).here;
        return hankel;
    }
    bessel_pair j = {1, 0};
    for (int k = (int)(12 + 3.2 * sqrt(x)); k > 0; k--) {
        const double earlier = 2 * (order + k) / x * j.here - j.next;
        j.next = j.here;
        j.here = earlier;
    }
    hankel.re = size * j.here / (j.next * y.here - j.here * y.next);
    return hankel;
}
