// The range w of n + 1 standard normal numbers. With the least of them at z = u - w / 2 and D(u) the
// probability from z to z + w, the range's tails are the integrals of (n + 1) phi(z) times D^n and
// Q(z)^n - D^n (Hartley, "The range in random samples", 1942). The trapezoid rule takes u and -u together,
// since they share D.
// @provides range_law range_law_of range_tail
// @depends own_log

typedef struct range_law {
    double n, log_count;
    int whole; ///< n, if it is whole and small enough to take powers by squaring. Otherwise 0.
} range_law;

FUNCTION range_law range_law_of(double count) {
    const range_law law = {count - 1, own_log(count),
                           count <= 256 && count == rint(count) ? (int)count - 1 : 0};
    return law;
}

typedef struct range_tail {
    double log_tail;
    double slope; ///< The size of its derivative in log w.
} range_tail;

// @provides range_powers range_powers_of
// @depends same_bits

/// b^n, and (a^n - b^n) / (n (a - b)).
typedef struct range_powers {
    double power, quotient;
} range_powers;

FUNCTION range_powers range_powers_of(double a, double b, int n) {
    double of_b = 1, quotient = 0, square_quotient = 1;
    for (int left = n; left > 0; left >>= 1) {
        if (left & 1) {
            quotient = quotient * a + of_b * square_quotient;
            of_b *= b;
        }
        square_quotient *= a + b;
        a *= a;
        b *= b;
    }
    const range_powers powers = {of_b, quotient / n};
    return powers;
}

// @provides narrow_range expand_narrow_range narrow_range_at
// @depends same_bits

#define NARROW_RANGE_TERMS 12

/// For w below 1, where the difference of two tails would cancel: D(u) = w phi(u) times a series in u^2,
/// whose terms are h^2k / (2k)! times the moments of exp(-h^2 s^2 / 2) from 0 to 1, with h = w / 2.
typedef struct narrow_range {
    double terms[NARROW_RANGE_TERMS];
} narrow_range;

FUNCTION void expand_narrow_range(narrow_range *series, double h, double edge) {
    double moment = edge / (2 * NARROW_RANGE_TERMS + 1), power = 1;
    for (int k = NARROW_RANGE_TERMS - 1; k >= 0; k--) {
        moment = (edge + h * h * moment) * (1.0 / (2 * k + 1));
        series->terms[k] = moment;
    }
    for (int k = 1; k < NARROW_RANGE_TERMS; k++) {
        power *= h * h / (2 * k * (2 * k - 1));
        series->terms[k] *= power;
    }
}

FUNCTION double narrow_range_at(const narrow_range *series, double u) {
    double sum = 0;
    for (int k = NARROW_RANGE_TERMS - 1; k >= 0; k--)
        sum = sum * (u * u) + series->terms[k];
    return sum;
}

// @provides range_lower_tail
// @depends LOG_ROOT_2_PI ROUTINE expand_narrow_range log_plus own_exp range_law range_powers_of
// @depends scaled_normal_tail

/// For w up to about the median. `edge` is exp(-w^2 / 8).
ROUTINE range_tail range_lower_tail(const range_law *law, double w, double edge) {
    const double h = w / 2, n = law->n;
    const bool is_narrow = w < 1;
    narrow_range series;
    if (is_narrow)
        expand_narrow_range(&series, h, edge);
    // A narrow range's D is in units of w phi(0).
    const double outside = is_narrow ? 0 : 2 * edge * scaled_normal_tail(h);
    const double centre = is_narrow ? series.terms[0] : 1 - outside;
    const double log_centre = is_narrow ? own_log(centre) : own_log1p(-outside);
    const double log_peak = n * (log_centre + (is_narrow ? own_log(w) - LOG_ROOT_2_PI : 0));
    // The curvature of -log D^n at 0, which is also about the tail's slope.
    const double bend = n * ((is_narrow ? 1 : w * ONE_OVER_ROOT_2_PI) * edge / centre);
    // The spacing resolves that Gaussian, and the double-exponential flanks that D^n has for a large n.
    const double spacing = 0.74 / sqrt(1 + bend + 7.5 * (h * h) * (h * h) / (h * h + 4));
    double sum = 1, density = 0.5;
    // Where rounding swamps the differences of the exponents, only the peak counts.
    for (int node = 1; node < 100 && log_peak > -1e13; node++) {
        const double u = node * spacing;
        const double near_end = own_exp(u * (h - u / 2)), far_end = own_exp(-u * (h + u / 2));
        double within, lost = 0;
        if (is_narrow) {
            within = sqrt(near_end * far_end) * narrow_range_at(&series, u);
        } else {
            const double beyond_near = edge * near_end * scaled_normal_tail(fabs(h - u));
            const double beyond_far = edge * far_end * scaled_normal_tail(h + u);
            within = u < h ? 1 - (beyond_near + beyond_far) : beyond_near - beyond_far;
            lost = u < h ? (1 - within) - (beyond_near + beyond_far) : 0;
        }
        const double share = within / centre;
        const double power = law->whole ? range_powers_of(0, share, law->whole).power
                                        : own_exp(n * (log_plus(within, lost / within) - log_centre));
        const double term = (near_end + far_end) * power;
        sum += term;
        density += near_end * far_end * power / share;
        if (!(term > 1e-14 * sum))
            break;
    }
    const range_tail tail = {log_peak + own_log((n + 1) * edge * ONE_OVER_ROOT_2_PI * spacing * sum),
                             log_peak > -1e13 ? bend * (2 * density / sum) : bend};
    return tail;
}

// @provides range_upper_tail
// @depends ONE_OVER_ROOT_2_PI ROUTINE log_plus mills_ratio own_exp own_expm1 range_law range_powers

/// For a = 1 - `below` and b = a - `beyond`.
FUNCTION range_powers range_powers_for(const range_law *law, double a, double below, double beyond) {
    if (law->whole)
        return range_powers_of(a, a - beyond, law->whole);
    const double power = own_exp(law->n * log_plus(a, a > 0.5 ? ((1 - a) - below) / a : 0));
    const double ratio = beyond < a ? beyond / a : 1, fall = own_expm1(law->n * own_log1p(-ratio));
    const range_powers powers = {power * (1 + fall), power / a * (ratio > 0 ? -fall / (law->n * ratio) : 1)};
    return powers;
}

/// For w from about the median on.
ROUTINE range_tail range_upper_tail(const range_law *law, double w) {
    const double h = w / 2, log_pairs = law->log_count + own_log(law->n);
    // Far out, no two pairs of the numbers are so far apart at once, and Bonferroni's bound is met.
    if (law->whole == 1 || w * w > 12 * (37 + law->log_count)) {
        const double scaled = mills_ratio(h * ROOT_2);
        const range_tail far_tail = {log_pairs - h * h + own_log(scaled * ONE_OVER_ROOT_2_PI),
                                     h * ROOT_2 / scaled};
        return far_tail;
    }
    // The spacing resolves exp(-u^2), and the edge of Q(z)^n as far as that has weight. Its constants are
    // fitted so that a finer rule changes the tail by under 1e-13.
    const double log_count = law->log_count, apart = h - sqrt(2 * log_count);
    const double share = apart < 0 ? 1 : apart < 5.4 ? 1 - apart * apart / 30 : 0;
    const double spacing = 1 / sqrt(3.3 + 22 * (share * log_count) * (share * log_count) / (log_count + 10));
    double sum = 0, density = 0;
    for (int node = 0; node < 2000; node++) {
        const double u = node * spacing, weight = own_exp(-u * u) * (node ? 1 : 0.5);
        const double near_end = own_exp(-0.5 * (h - u) * (h - u)),
                     far_end = own_exp(-0.5 * (h + u) * (h + u));
        const double of_near = scaled_normal_tail(fabs(h - u)), of_far = scaled_normal_tail(h + u);
        const double smaller = near_end * of_near, beyond_far = far_end * of_far;
        const double beyond_near = u < h ? smaller : 1 - smaller, before_near = u < h ? 1 - smaller : smaller;
        const range_powers ahead = range_powers_for(law, before_near, beyond_near, beyond_far);
        const range_powers behind = range_powers_for(law, 1 - beyond_far, beyond_far, beyond_near);
        const double term =
            weight * (of_far * ahead.quotient + (u < h ? of_near : beyond_near / near_end) * behind.quotient);
        sum += term;
        density += weight * ahead.power / (before_near - beyond_far);
        if (!(term > 3e-15 * sum))
            break;
    }
    const range_tail tail = {log_pairs - h * h + own_log(ONE_OVER_ROOT_2_PI * spacing * sum),
                             2 * w * ONE_OVER_ROOT_2_PI * density / sum};
    return tail;
}

// @provides greatest_range_tail
// @depends ROUTINE gaussian_times log1mexp own_exp own_expm1 own_log range_law range_lower_tail
// @depends range_upper_tail scaled_normal_tail

/// A tail of the greatest of `ranges` independent ranges.
ROUTINE range_tail greatest_range_tail(const range_law *law, double ranges, double w, bool lower_tail) {
    const double edge = w < 80 ? gaussian_times(w / 2, 1) : 0;
    double depth, slope; // The lower tail is exp(-depth).
    if (w < 80 && (law->n + 1) * edge * scaled_normal_tail(w / 2) > 0.6) {
        const range_tail lower = range_lower_tail(law, w, edge);
        depth = -ranges * lower.log_tail;
        slope = ranges * lower.slope;
    } else {
        range_tail upper = range_upper_tail(law, w);
        const double share = own_exp(upper.log_tail), log_all = own_log(ranges) + upper.log_tail;
        if (!lower_tail && (ranges == 1 || log_all < -40)) {
            upper.log_tail = log_all;
            return upper;
        }
        const bool is_tiny = upper.log_tail < -40;
        depth = is_tiny ? own_exp(log_all) : -ranges * own_log1p(-share);
        slope = depth == 0 ? 0 : upper.slope * (is_tiny ? depth : ranges * share / (1 - share));
    }
    const range_tail tail = {lower_tail ? -depth : log1mexp(depth), lower_tail    ? slope
                                                                    : depth > 700 ? 0
                                                                                  : slope / own_expm1(depth)};
    return tail;
}
