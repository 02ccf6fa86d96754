// exp, log and the circular functions, the same on every device and within about two units in the last place.
// exp and log have no branch, so that loops over them are vectorised.
// @provides split_exponential exponential_parts
// @depends LOG_2_HIGH exp_terms nearest_small

/// x = k log(2) + log(1 + rest)
typedef struct exponential_parts {
    double k, rest;
} exponential_parts;

/// Of x = high + low, where |high| is at most 5000 and `low` is small (Cody and Waite's reduction).
FUNCTION exponential_parts split_exponential(double high, double low) {
    const double k = nearest_small(high * ONE_OVER_LOG_2),
                 r = (high - k * LOG_2_HIGH) + (low - k * LOG_2_LOW);
    const exponential_parts parts = {k, r + r * r * exp_terms(r)};
    return parts;
}

// @provides own_exp exp_of_sum
// @depends exponential_parts times_two_to

/// exp(high + low), where `low` is a rounding error of `high`.
FUNCTION double exp_of_sum(double high, double low) {
    const double bounded = high < -750 ? -750 : high > 710 ? 710 : high;
    const exponential_parts parts = split_exponential(bounded, bounded == high ? low : 0);
    return times_two_to(1 + parts.rest, parts.k);
}

FUNCTION double own_exp(double x) {
    return exp_of_sum(x, -0.0);
}

// @provides exp_times
// @depends exponential_parts times_two_to

/// factor exp(high + low), where `high` is not positive. It underflows only where the product does, for a
/// factor up to 1e290.
FUNCTION double exp_times(double high, double low, double factor) {
    const exponential_parts parts = split_exponential(high < -1415 ? -1415 : high, high < -1415 ? 0 : low);
    return times_two_to((1 + parts.rest) * factor, parts.k);
}

// @provides own_expm1
// @depends exponential_parts two_to

FUNCTION double own_expm1(double x) {
    const exponential_parts parts = split_exponential(x < -40 ? -40 : x > 710 ? 710 : x, -0.0);
    // Half of the power does not overflow where the result does not.
    const double half_power = two_to(parts.k - 1);
    return fabs(x) < 0x1p-54 ? x : 2 * ((half_power - 0.5) + half_power * parts.rest);
}

// @provides own_log own_log1p log_plus
// @depends ENDLESS LOG_2_HIGH ROOT_2 log_terms split_double

/// log(x) + small, from log(1 + f) = 2 atanh(f / (2 + f)), with the leading terms kept apart.
FUNCTION double log_plus(double x, double small) {
    const split_double parts = split_from(x, ROOT_2 / 2);
    const double f = parts.mantissa - 1, s = f / (2 + f), z = s * s, half_square = 0.5 * f * f;
    const double rest = s * (half_square + z * log_terms(z)) + (parts.exponent * LOG_2_LOW + small);
    const double usual = parts.exponent * LOG_2_HIGH + (f - (half_square - rest));
    const double unusual = x == 0 ? -ENDLESS : x > 0 ? ENDLESS : NOT_A_NUMBER;
    // Against infinity this would become a test of x's class, which DPC++ 2025.3 gets wrong for negated
    // subnormals.
    return ((x > 0) & (x <= LARGEST)) ? usual : unusual;
}

FUNCTION double own_log(double x) {
    return log_plus(x, -0.0);
}

FUNCTION double own_log1p(double x) {
    const double sum = 1 + x;
    return fabs(x) < 0x1p-54 ? x : log_plus(sum, (x - (sum - 1)) / sum);
}

// @provides own_sinpi own_cospi own_tanpi
// @depends PI cosine_terms sine_terms

/// sin(pi (x + quarters / 2)), for 0 or 1 quarters of a turn. The reduction is exact.
FUNCTION double turned_sine(double x, int quarters) {
    const double within = x - 2 * rint(x / 2), halves = rint(2 * within), r = within - halves / 2, z = r * r;
    const double quadrant = halves + quarters;
    const bool is_odd = fabs(quadrant) == 1 || quadrant == 3;
    const double size = is_odd ? 1 + z * cosine_terms(z) : r * PI + r * (PI_LOW + z * sine_terms(z));
    return quadrant == 0 || quadrant == 1 ? size : 0 - size;
}

FUNCTION double own_sinpi(double x) {
    return turned_sine(x, 0);
}

FUNCTION double own_cospi(double x) {
    return turned_sine(x, 1);
}

FUNCTION double own_tanpi(double x) {
    const double within = x - rint(x);
    return fabs(within) == 0.25 ? 4 * within : own_sinpi(x) / own_cospi(x);
}

// @provides own_atan
// @depends PI arctangent_terms

/// By the addition formula about 0, 1 and infinity.
FUNCTION double own_atan(double x) {
    const double size = fabs(x), turns = size > 2 ? 0.5 : size > 0.5 ? 0.25 : 0;
    const double t = (size > 2     ? -1
                      : size > 0.5 ? size - 1
                                   : size) /
                     (size > 2     ? size
                      : size > 0.5 ? size + 1
                                   : 1);
    return copysign(turns * PI + (t + (turns * PI_LOW + t * (t * t) * arctangent_terms(t * t))), x);
}
