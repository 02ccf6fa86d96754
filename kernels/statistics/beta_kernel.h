// The shapes and the argument of the incomplete beta function, and x^a y^b / B(a, b), where y is 1 - x.
// Shapes are finite and above 0, and x is strictly between 0 and 1.
// @provides beta_law beta_law_of BETA_SMALL BETA_LARGE
// @depends ONE_OVER_ROOT_2_PI stirling_error stirling_error_from_one

/// A shape below the first may take the power series, and an `m` above the second the uniform expansion.
#define BETA_SMALL 0.25
#define BETA_LARGE 200

typedef struct beta_law {
    double a, b;
    double m;            ///< a b / (a + b): the precision of log(x / y), for large shapes.
    double root, excess; ///< x^a y^b / B(a, b) peaks at root exp(excess), by Stirling's formula.
    bool is_moderate;    ///< Whether plain doubles can give the deviance.
} beta_law;

FUNCTION beta_law beta_law_of(double a, double b) {
    const double least = a < b ? a : b, most = a > b ? a : b, m = least / (1 + least / most);
    const double excess =
        least >= 1 && most < 0x1p58
            ? stirling_error_from_one(a + b) - stirling_error_from_one(a) - stirling_error_from_one(b)
            : stirling_error(a + b) - stirling_error(a) - stirling_error(b);
    const beta_law law = {a,      b,
                          m,      sqrt(m > 0 ? m : least) * ONE_OVER_ROOT_2_PI,
                          excess, least > 1e-100 && m < 1e4 && most < 1e12};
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

// @provides plain_beta_deviance BETA_PLAIN_MOST
// @depends beta_law own_log

/// The most that the deviance and |lambda| may add up to, for an error below about 4e-14.
#define BETA_PLAIN_MOST 128

/// In plain doubles, for moderate shapes. The ratios' rounding errors cancel to first order.
FUNCTION double plain_beta_deviance(const beta_law *law, double x, double y) {
    const double a = law->a, b = law->b, of_x = x * ((a + b) / a), of_y = y * ((a + b) / b);
    return a * ((of_x - 1) - own_log(of_x)) + b * ((of_y - 1) - own_log(of_y));
}

// @provides beta_deviance
// @depends BETA_FAR BETA_PLAIN_MOST ROUTINE beta_law beta_log_of_multiple extended extended_add
// @depends extended_atanh_rest extended_divide extended_log extended_multiply own_log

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

/// With no branch, so that the two sides are worked out together. Its error is about 2^-65 |lambda|.
FUNCTION extended beta_deviance_by_logarithms(const beta_law *law, const beta_point *point) {
    const double a = law->a, b = law->b;
    const extended sum = extended_sum(a, b);
    const extended of_x = extended_multiply(point->x, extended_divide(sum, extended_of(a))),
                   of_y = extended_multiply(point->y, extended_divide(sum, extended_of(b)));
    return extended_add(extended_times(extended_log(of_x), -a), extended_times(extended_log(of_y), -b));
}

/// How far the logarithm of x^a y^b is below its peak.
ROUTINE extended beta_deviance(const beta_law *law, const beta_point *point) {
    const double a = law->a, b = law->b, lambda = fabs(point->lambda.high);
    if (law->is_moderate && point->x.high >= BETA_FAR && point->y.high >= BETA_FAR) {
        // The last digits of one above 1500 reach no result.
        const double plain = plain_beta_deviance(law, point->x.high, point->y.high);
        if (plain + lambda < BETA_PLAIN_MOST || (plain > 1500 && lambda < 16 * plain))
            return extended_of(plain);
        if (lambda < 1e4)
            return beta_deviance_by_logarithms(law, point);
    }
    return extended_add(beta_side_deviance(point, point->x, extended_negate(point->lambda), a, b),
                        beta_side_deviance(point, point->y, point->lambda, b, a));
}

// @provides beta_kernel
// @depends ENDLESS beta_deviance beta_law beta_point extended extended_add extended_exp extended_log
// @depends own_log

/// x^a y^b / (B(a, b) divisor), of which several densities are made.
ROUTINE double beta_kernel(const beta_law *law, const beta_point *point, double divisor, bool give_log) {
    const extended exponent = extended_plus(extended_negate(beta_deviance(law, point)), law->excess);
    const double factor = law->root / divisor;
    if (!give_log && exponent.high > -700 && factor < ENDLESS)
        return factor * extended_exp(exponent);
    if (factor > 0x1p-24 && factor < 0x1p24 && (give_log || exponent.high < -800))
        return give_log ? exponent.high + own_log(factor) : 0;
    const extended logarithm = extended_add(exponent, extended_subtract(extended_log(extended_of(law->root)),
                                                                        extended_log(extended_of(divisor))));
    return give_log ? logarithm.high : extended_exp(logarithm);
}
