// The gamma function and its logarithm.
// @provides stirling_error_from_one
// @depends stirling_above stirling_below

/// lgamma(x) - ((x - 1 / 2) log(x) - x + log(2 pi) / 2) for x from 1 on, to about 1e-17.
FUNCTION double stirling_error_from_one(double x) {
    return x < 0x1p60 ? stirling_above(x) / stirling_below(x) : (1.0 / 12) / x;
}

// @provides positive_lgamma
// @depends LOG_ROOT_2_PI lgamma_above lgamma_below own_log stirling_terms

/// For a positive finite x, with no branch. Below 4 the zeros at 1 and 2 are factors, and from there on it is
/// Stirling's series (DLMF 5.11.1).
FUNCTION double positive_lgamma(double x) {
    const bool is_small = x < 0.75, is_large = x >= 4;
    const double log_x = own_log(x), y = x + (is_small ? 1 : 0);
    const double above = lgamma_above(y), below = lgamma_below(y);
    const double quotient = (is_large ? 1 : above) / (is_large ? x : below);
    const double near = (x - 1) * (x - (is_small ? 0 : 2)) * quotient - (is_small ? log_x : 0);
    const double inverse = x < 0x1p60 ? quotient : 0;
    const double far =
        (x - 0.5) * (log_x - 1) + (LOG_ROOT_2_PI - 0.5 + inverse * stirling_terms(inverse * inverse));
    return is_large ? far : near + 0.0;
}

// @provides lgamma1p_near
// @depends lgamma_above lgamma_below

/// lgamma(1 + x) for x from -1 / 4 to 3.
FUNCTION double lgamma1p_near(double x) {
    return x * (x - 1) * (lgamma_above(1 + x) / lgamma_below(1 + x)) + 0.0;
}

// @provides stirling_error
// @depends LOG_ROOT_2_PI ROUTINE lgamma1p_near own_log stirling_error_from_one

/// lgamma(x + 1) - ((x + 1 / 2) log(x) - x + log(2 pi) / 2), for a positive x.
ROUTINE double stirling_error(double x) {
    if (x >= 1)
        return stirling_error_from_one(x);
    return lgamma1p_near(x) + (x - LOG_ROOT_2_PI) - (x + 0.5) * own_log(x);
}

// @provides extended_lgamma
// @depends LOG_ROOT_2_PI ROUTINE extended extended_log extended_multiply extended_plus lgamma1p_near
// @depends stirling_error_from_one

/// For a positive x. Its error is about 3e-16, plus 2^-64 of itself.
ROUTINE extended extended_lgamma(double x) {
    if (x >= 1 && x < 4)
        return extended_of(lgamma1p_near(x - 1));
    const extended log_x = extended_log(extended_of(x));
    if (x < 1)
        return extended_plus(extended_negate(log_x), lgamma1p_near(x));
    const extended leading = extended_multiply(extended_sum(x, -0.5), extended_plus(log_x, -1));
    return extended_plus(leading, LOG_ROOT_2_PI - 0.5 + stirling_error_from_one(x));
}

// @provides lgamma_rise
// @depends EPSILON extended own_log stirling_series

/// log |gamma(x + d) / gamma(x)|, to a few roundings of itself however small d is, unless digamma(x) is near
/// 0. x is above -20, and no pole lies between the two. Both are raised by the recurrence until Stirling's
/// series holds, whose divided difference Horner's rule gives.
ROUTINE double lgamma_rise(extended x, double d) {
    const int terms = 8;
    double raised = x.high + x.low, product_less_one = 0, log_product = 0;
    for (int k = 1; k <= 40 && (raised < 10 || raised + d < 10); k++) {
        const double share = d / raised;
        if (fabs(share) < 0.125)
            product_less_one += share + share * product_less_one;
        else
            log_product += own_log1p(share);
        raised = (x.high + k) + x.low;
    }
    const double u = 1 / raised, v = 1 / (raised + d);
    double at_u = 0, slope = 0;
    for (int k = terms - 1; k >= 0; k--) {
        slope = slope * (v * v) + at_u;
        at_u = at_u * (u * u) + stirling_series[k];
    }
    const double share = d * u, of_series = -share * v * (at_u + v * (u + v) * slope);
    const double leading = fabs(share) < EPSILON ? d - 0.5 * share : (raised - 0.5) * own_log1p(share);
    return (leading - d) + d * own_log(raised + d) + of_series - (log_product + own_log1p(product_less_one));
}

// @operation lgammafn
// @provides lgammafn
// @depends ENDLESS PI extended lgamma1p_near lgamma_rise lgamma_zeros own_log own_sinpi positive_lgamma

/// For x that is not positive and finite, by reflection (DLMF 5.5.3). Where that cancels, it is the rise from
/// the nearest zero.
ROUTINE double reflected_lgamma(double x) {
    if (x == floor(x) || isnan(x))
        return isnan(x) ? x : ENDLESS;
    if (x > -0.25)
        return lgamma1p_near(x) - own_log(-x);
    const double value = -own_log(fabs(x * own_sinpi(x)) * (1 / PI)) - positive_lgamma(-x);
    if (fabs(value) > 0.125 || x > -2 || x < -17)
        return value;
    const int place = 2 * ((int)(-2 * x) - 4);
    const extended zero = {lgamma_zeros[place], lgamma_zeros[place + 1]};
    return lgamma_rise(zero, (x - zero.high) - zero.low);
}

ROUTINE double lgammafn(double x) {
    return x > 0 && x < ENDLESS ? positive_lgamma(x) : reflected_lgamma(x);
}

// @provides sign_of_gamma
// @depends same_bits

FUNCTION double sign_of_gamma(double x) {
    return x < 0 && floor(x) - 2 * floor(x / 2) == 1 ? -1 : 1;
}

// @operation lgammafn_sign
// @provides lgammafn_sign
// @depends lgammafn sign_of_gamma

FUNCTION double lgammafn_sign(double x, double *sign_found) {
    *sign_found = x == floor(x) ? 1 : sign_of_gamma(x);
    return lgammafn(x);
}

// @operation lgamma1p
// @provides lgamma1p
// @depends ROUTINE lgamma1p_near lgammafn

ROUTINE double lgamma1p(double x) {
    return x >= -0.25 && x <= 3 ? lgamma1p_near(x) : lgammafn(1 + x);
}

// @operation gammafn
// @provides gammafn
// @depends ENDLESS LOG_2_HIGH PI extended extended_exp extended_lgamma extended_subtract factorials
// @depends lgamma1p_near own_exp own_sinpi

ROUTINE double gammafn(double x) {
    if (!(x < 172))
        return x + ENDLESS;
    if (x == floor(x))
        return x > 0 ? factorials[(int)x - 1] : NOT_A_NUMBER;
    if (fabs(x) < 24) {
        double y = x > -0.25 ? x : -x, product = 1;
        for (int k = 0; k < 24 && y >= 2; k++)
            product *= --y;
        const double direct = product * own_exp(lgamma1p_near(y)) / y;
        return x > -0.25 ? direct : -PI / (x * own_sinpi(x) * direct);
    }
    const extended of_size = extended_lgamma(fabs(x));
    if (x > 0)
        return extended_exp(of_size);
    // The power of two keeps the exponential normal wherever the result is not 0.
    const extended shift = {128 * LOG_2_HIGH, 128 * LOG_2_LOW};
    return -PI / (x * own_sinpi(x)) * extended_exp(extended_subtract(shift, of_size)) * 0x1p-128;
}
