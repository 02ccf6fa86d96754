// The Bessel functions I, K, J and Y of any real order: their limits, negative orders, and the choice of
// method.
// @provides bessel_is_undefined
// @depends same_bits

FUNCTION bool bessel_is_undefined(double x, double nu) {
    return !(x >= 0) || isnan(nu) || (isinf(x) && isinf(nu));
}

// @provides bessel_k_parts
// @depends DEBYE_REACH ENDLESS PI bessel_exponential bessel_is_undefined bessel_k_recurrence bessel_split
// @depends bessel_temme_series debye_monotonic extended_of own_exp split_double

/// exp(shift x) K.
ROUTINE split_double bessel_k_parts(double x, double nu, double shift) {
    const double order = fabs(nu), reach = sqrt(x * x + order * order);
    if (bessel_is_undefined(x, nu))
        return bessel_split(NOT_A_NUMBER, 0);
    if (x == 0 || isinf(x) || isinf(nu))
        return bessel_split(isinf(x) ? 0 : ENDLESS, 0);
    if (reach >= DEBYE_REACH) {
        const split_double k = debye_monotonic(x, order, 1, -1, shift, reach);
        return bessel_split(PI * k.mantissa, k.exponent);
    }
    if (x > 2)
        return bessel_exponential(bessel_k_recurrence(x, order), extended_of((shift - 1) * x));
    const split_double k = bessel_temme_series(x, order, 1);
    return bessel_split(shift == 0 ? k.mantissa : k.mantissa * own_exp(shift * x), k.exponent);
}

// @provides bessel_i_parts
// @depends DEBYE_REACH ENDLESS PI bessel_is_undefined bessel_k_parts bessel_power_series bessel_split
// @depends bessel_sum bessel_weighted debye_monotonic own_exp own_sinpi split_double

/// exp(shift x) I. Negative orders are reflected by DLMF 10.27.2.
ROUTINE split_double bessel_i_parts(double x, double nu, double shift) {
    if (bessel_is_undefined(x, nu) || nu == -ENDLESS)
        return bessel_split(NOT_A_NUMBER, 0);
    if (isinf(x) || isinf(nu))
        return bessel_split(isinf(x) && shift == 0 ? ENDLESS : 0, 0);
    const double order = fabs(nu), reach = sqrt(x * x + order * order), sine = nu < 0 ? own_sinpi(order) : 0;
    if (x == 0)
        return bessel_split(sine != 0 ? sine * ENDLESS : nu == 0 ? 1 : 0, 0);
    split_double i = reach >= DEBYE_REACH ? debye_monotonic(x, order, 1, 1, shift, reach)
                                          : bessel_power_series(x, order, 1);
    if (reach < DEBYE_REACH && shift != 0)
        i.mantissa *= own_exp(shift * x);
    return sine == 0 ? i : bessel_sum(i, bessel_weighted(2 / PI * sine, bessel_k_parts(x, order, shift)));
}

// @provides bessel_cylinder
// @depends DEBYE_REACH ENDLESS ROOT_2 bessel_complex bessel_hankel_recurrence bessel_is_undefined
// @depends bessel_power_series bessel_split bessel_sum bessel_temme_series bessel_weighted debye_monotonic
// @depends debye_oscillating olver_turning split_double

/// of_j J + of_y Y, for an order that is not negative.
ROUTINE split_double bessel_cylinder(double x, double order, double of_j, double of_y) {
    if (bessel_is_undefined(x, order) || isnan(of_j))
        return bessel_split(NOT_A_NUMBER, 0);
    if (isinf(x))
        return bessel_split(0, 0);
    if (x == 0 || isinf(order))
        return bessel_split(of_y != 0 ? -of_y * ENDLESS : order == 0 ? of_j : 0, 0);
    // The phase or the exponent gained since the turning point, by Shafer's estimate of the arctangent.
    const double gap = fabs(x - order), root = sqrt(gap) * sqrt(x / 2 + order / 2) * ROOT_2;
    const double gained = gap / (order / 4 + x / 2) / 2 * root,
                 reach = x < order && order < gained ? order : gained;
    const bool is_far = reach >= DEBYE_REACH;
    if (!is_far && order >= 100)
        return bessel_split(olver_turning(x, order, of_j, of_y), 0);
    // Beyond this, two doubles hold the phase to little better than 1e-12.
    if (x > order && root > 1e19 && order / x * order > 1e19)
        return bessel_split(NOT_A_NUMBER, 0);
    if (is_far ? x > order : x > 2) {
        const bessel_complex hankel =
            is_far ? debye_oscillating(x, order, reach) : bessel_hankel_recurrence(x, order);
        return bessel_split(of_j * hankel.re + of_y * hankel.im, 0);
    }
    split_double j = bessel_split(0, 0);
    if (of_j != 0)
        j = bessel_weighted(of_j, is_far ? debye_monotonic(x, order, -1, 1, 0, reach)
                                         : bessel_power_series(x, order, -1));
    if (of_y == 0)
        return j;
    const split_double y = is_far ? bessel_weighted(-2 * of_y, debye_monotonic(x, order, -1, -1, 0, reach))
                                  : bessel_weighted(of_y, bessel_temme_series(x, order, -1));
    return of_j == 0 ? y : bessel_sum(j, y);
}

// @provides bessel_j_parts
// @depends bessel_cylinder own_cospi split_double

/// Negative orders are reflected by DLMF 10.4.7 and 10.4.8.
FUNCTION split_double bessel_j_parts(double x, double nu) {
    return bessel_cylinder(x, fabs(nu), nu < 0 ? own_cospi(nu) : 1, nu < 0 ? own_sinpi(nu) : 0);
}

// @provides bessel_y_parts
// @depends bessel_cylinder own_cospi split_double

/// Negative orders are reflected by DLMF 10.4.7 and 10.4.8.
FUNCTION split_double bessel_y_parts(double x, double nu) {
    return bessel_cylinder(x, fabs(nu), nu < 0 ? -own_sinpi(nu) : 0, nu < 0 ? own_cospi(nu) : 1);
}

// @operation bessel_i
// @provides bessel_i
// @depends bessel_i_parts bessel_value

/// The choice is between doubles: DPC++ 2025.3 loses the sign of a choice between -1 and 0 that it converts.
FUNCTION double bessel_i(double x, double nu, bool scaled) {
    return bessel_value(bessel_i_parts(x, nu, scaled ? -1.0 : 0.0));
}

// @operation bessel_i_ex
// @provides bessel_i_ex
// @depends bessel_i_parts bessel_mantissa

FUNCTION double bessel_i_ex(double x, double nu, bool scaled, double *exponent) {
    return bessel_mantissa(bessel_i_parts(x, nu, scaled ? -1.0 : 0.0), exponent);
}

// @operation bessel_k
// @provides bessel_k
// @depends bessel_k_parts bessel_value

FUNCTION double bessel_k(double x, double nu, bool scaled) {
    return bessel_value(bessel_k_parts(x, nu, scaled ? 1 : 0));
}

// @operation bessel_k_ex
// @provides bessel_k_ex
// @depends bessel_k_parts bessel_mantissa

FUNCTION double bessel_k_ex(double x, double nu, bool scaled, double *exponent) {
    return bessel_mantissa(bessel_k_parts(x, nu, scaled ? 1 : 0), exponent);
}

// @operation bessel_j
// @provides bessel_j
// @depends bessel_j_parts bessel_value

FUNCTION double bessel_j(double x, double nu) {
    return bessel_value(bessel_j_parts(x, nu));
}

// @operation bessel_j_ex
// @provides bessel_j_ex
// @depends bessel_j_parts bessel_mantissa

FUNCTION double bessel_j_ex(double x, double nu, double *exponent) {
    return bessel_mantissa(bessel_j_parts(x, nu), exponent);
}

// @operation bessel_y
// @provides bessel_y
// @depends bessel_value bessel_y_parts

FUNCTION double bessel_y(double x, double nu) {
    return bessel_value(bessel_y_parts(x, nu));
}

// @operation bessel_y_ex
// @provides bessel_y_ex
// @depends bessel_mantissa bessel_y_parts

FUNCTION double bessel_y_ex(double x, double nu, double *exponent) {
    return bessel_mantissa(bessel_y_parts(x, nu), exponent);
}
