// The studentized range: the greatest of several normal ranges, over an independent s with df s^2
// chi-squared. A tail at q is the integral over x = log(s) of x's density times the range's tail at q exp(x).
// @provides tukey_law tukey_law_of is_tukey
// @depends ENDLESS range_law

typedef struct tukey_law {
    range_law range;
    double ranges, df;
} tukey_law;

FUNCTION bool is_tukey(double nranges, double nmeans, double df) {
    return nranges >= 1 && nmeans >= 2 && nmeans < ENDLESS && df >= 2;
}

FUNCTION tukey_law tukey_law_of(double nranges, double nmeans, double df) {
    const tukey_law law = {range_law_of(nmeans), nranges, df};
    return law;
}

// @provides tukey_integrand
// @depends ROUTINE exp_terms greatest_range_tail own_exp own_expm1 range_tail tukey_law

/// Its logarithm, less that of x's density at 0, with the slope of the range's tail.
ROUTINE range_tail tukey_integrand(const tukey_law *law, double q, double x, bool lower_tail) {
    const double s = own_exp(x / 2);
    range_tail tail =
        greatest_range_tail(&law->range, law->ranges, fabs(x) < 700 ? q * own_exp(x) : q * s * s, lower_tail);
    tail.log_tail -= law->df * (fabs(x) < 0.17 ? 2 * x * x * exp_terms(2 * x) : own_expm1(2 * x) / 2 - x);
    return tail;
}

// @provides tukey_spot tukey_peak
// @depends ROUTINE logspace_add own_exp own_expm1 own_log range_tail root_search tukey_integrand tukey_law

/// A point, the scale on which the integrand changes there, and its value.
typedef struct tukey_spot {
    double x, width;
    range_tail height;
} tukey_spot;

/// At the peak, the tail's slope balances df (exp(2 x) - 1). The secant method solves this in a logarithmic
/// form, whose own slope is about 2 or more, to within the peak's width.
ROUTINE tukey_spot tukey_peak(const tukey_law *law, double q, bool lower_tail) {
    const double df = law->df, typical = sqrt(8 * law->range.log_count + 4 * own_log(law->ranges) + 2 * df);
    // A huge q would make the slope at 0 overflow.
    const double guess = !lower_tail && q > 2 * typical ? own_log(typical / q) : 0;
    root_search search = root_search_of(guess, -760, 760, 1e-11);
    tukey_spot peak = {0, 0, {0, 0}};
    double last_error = 0, rise = 2;
    for (bool goes_on = true; goes_on;) {
        const double x = search.x, run = x - peak.x;
        peak.x = x;
        peak.height = tukey_integrand(law, q, x, lower_tail);
        const double pull = peak.height.slope / df, stiffness = lower_tail ? sqrt(df) * own_exp(x) : sqrt(df);
        const double error = lower_tail ? 2 * x - own_log1p(pull)
                             : x > -0.5 ? own_log1p(own_expm1(2 * x) + pull)
                                        : logspace_add(2 * x, own_log(pull));
        const double secant = search.steps ? (error - last_error) / run : 2;
        rise = secant > 1 && secant < 1e4 ? secant : rise;
        last_error = error;
        peak.width = 1 / (stiffness * sqrt(rise > 2 ? rise : 2));
        goes_on = !(fabs(error) * stiffness < 0.7) && root_search_goes_on(&search, error, x - error / rise);
    }
    return peak;
}

// @provides tukey_centre
// @depends greatest_range_tail own_exp own_log range_tail tukey_integrand tukey_law tukey_spot

/// Where the nodes are densest. With very many means or ranges, the range's tail has an edge that is far
/// sharper than x's density. If the integrand has weight there, the nodes crowd about that edge rather than
/// the peak.
FUNCTION tukey_spot tukey_centre(const tukey_law *law, double q, bool lower_tail, tukey_spot peak) {
    const double log_all = own_log(law->ranges) + law->range.log_count, sharpness = 2 * log_all;
    if (sharpness * sharpness < 36 * law->df)
        return peak;
    // Newton's method on log(-log(lower tail)) = 0, from Bonferroni's bound.
    double w = 2 * sqrt(log_all + law->range.log_count);
    for (int turn = 0; turn < 3; turn++) {
        const range_tail lower = greatest_range_tail(&law->range, law->ranges, w, true);
        w *= own_exp(own_log(-lower.log_tail) * -lower.log_tail / lower.slope);
    }
    const double x = own_log(w) - own_log(q);
    const tukey_spot edge = {x, 1 / sharpness, tukey_integrand(law, q, x, lower_tail)};
    return edge.height.log_tail > peak.height.log_tail - 35 ? edge : peak;
}

// @provides tukey_tail
// @depends ENDLESS PI ROOT_2_PI greatest_range_tail own_exp own_log range_tail stirling_error_from_one
// @depends tukey_centre tukey_integrand tukey_law tukey_peak

/// The trapezoid rule in t, where x less its centre is a multiple of sinh(t), so that long flanks take few
/// nodes. The spacing is halved until two sums agree to `tolerance`, which leaves about its square.
ROUTINE range_tail tukey_tail(const tukey_law *law, double q, bool lower_tail, double tolerance) {
    if (law->df == ENDLESS)
        return greatest_range_tail(&law->range, law->ranges, q, lower_tail);
    const tukey_spot centre = tukey_centre(law, q, lower_tail, tukey_peak(law, q, lower_tail));
    const double height = centre.height.log_tail, scale = 4 * centre.width;
    const double log_factor = 0.5 * own_log(law->df / PI) - stirling_error_from_one(law->df / 2);
    if (!(height > -1e13)) {
        // Rounding swamps the differences of the exponents, and Laplace's approximation is as good.
        const range_tail rough = {
            height == -ENDLESS ? height : height + log_factor + own_log(ROOT_2_PI * centre.width),
            centre.height.slope};
        return rough;
    }
    double spacing = 0.25, sum = 1, slopes = centre.height.slope, reach[2] = {0, 0};
    for (int level = 0; level < 8; level++) {
        const double before = 2 * sum;
        spacing /= level ? 2 : 1;
        for (int side = -1; side <= 1; side += 2)
            for (int node = 1; node * spacing < 16; node += level ? 2 : 1) {
                const double grown = own_exp(side * node * spacing), shrunk = 1 / grown;
                const range_tail at =
                    tukey_integrand(law, q, centre.x + scale * (grown - shrunk) / 2, lower_tail);
                const double term = own_exp(at.log_tail - height) * (grown + shrunk) / 2;
                sum += term;
                slopes += term > 0 ? term * at.slope : 0;
                // From an edge, the nodes with weight may lie some way off.
                if (term > 1e-5 * tolerance * sum)
                    reach[side > 0] = node * spacing > reach[side > 0] ? node * spacing : reach[side > 0];
                else if (node * spacing > reach[side > 0])
                    break;
            }
        if (level && !(fabs(sum - before) > (tolerance - 1e-14 * height) * sum))
            break;
    }
    const range_tail tail = {height + (log_factor + own_log(scale * spacing * sum)), slopes / sum};
    return tail;
}

// @operation ptukey
// @provides ptukey
// @depends ENDLESS LOG_2 greatest_range_tail is_tukey tail_beyond tail_from_log tukey_tail

ROUTINE double ptukey(double q, double nranges, double nmeans, double df, bool lower_tail, bool log_p) {
    if (isnan(q) || !is_tukey(nranges, nmeans, df))
        return NOT_A_NUMBER;
    if (q <= 0 || q == ENDLESS || nranges == ENDLESS)
        return tail_beyond(q < ENDLESS, lower_tail, log_p);
    const tukey_law law = tukey_law_of(nranges, nmeans, df);
    // The tail that is the smaller at s = 1 is below 0.82 in all.
    const bool is_lower = greatest_range_tail(&law.range, nranges, q, true).log_tail < -LOG_2;
    return tail_from_log(tukey_tail(&law, q, is_lower, 1e-9).log_tail, is_lower, lower_tail, log_p);
}

// @provides tukey_guess
// @depends LOG_2 PI log1mexp own_exp own_expm1 own_log tail_target tukey_law

/// For the lower tail, the numbers are taken to lie in an interval about 0. For the upper, it is Bonferroni's
/// bound, widened as Student's t is.
FUNCTION double tukey_guess(const tukey_law *law, tail_target target) {
    const double n = law->range.n, log_ranges = own_log(law->ranges);
    if (target.is_lower) {
        const double depth = own_log(-target.log_p) - log_ranges - own_log(n), each = own_exp(depth);
        return each > 3 ? 2 * own_exp(-each)
                        : 2 * sqrt(PI / 2 * -(depth < -30 ? depth + LOG_2 : log1mexp(2 * each)));
    }
    const double depth = log_ranges + law->range.log_count + own_log(n / 2) - target.log_p;
    const double square = 4 * depth - 2 * own_log1p(PI * depth) - 4 * own_log1p(n / (n + 30) * sqrt(depth));
    const double ratio = square / 2 / law->df * ((0.5 - target.log_p) / (0.5 + depth));
    return ratio > 40 ? sqrt(square / ratio) * own_exp(ratio / 2)
                      : sqrt(ratio > 1e-9 ? square * own_expm1(ratio) / ratio : square);
}

// @operation qtukey
// @provides qtukey
// @depends ENDLESS is_probability is_tukey own_exp own_log range_tail root_search tail_target tukey_guess
// @depends tukey_tail

/// A step that leaves the doubles tries the last of them, so that a quantile beyond them is known at once.
FUNCTION double tukey_trial(double x) {
    return x == 0 ? 0x1p-1074 : x == ENDLESS ? LARGEST : x;
}

/// Newton's method on the logarithms of q and of the tail, first with a coarse rule.
ROUTINE double qtukey(double p, double nranges, double nmeans, double df, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_tukey(nranges, nmeans, df))
        return NOT_A_NUMBER;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS || nranges == ENDLESS)
        return target.log_p == -ENDLESS && target.is_lower ? 0 : ENDLESS;
    const tukey_law law = tukey_law_of(nranges, nmeans, df);
    const double guess = tukey_guess(&law, target);
    double q = isnan(guess) ? LARGEST : tukey_trial(guess);
    for (int is_fine = 0; is_fine < 2 && q > 0 && q < ENDLESS; is_fine++) {
        root_search search = root_search_of(q, 0, ENDLESS, is_fine ? 1e-8 : 1e-2);
        for (bool goes_on = true; goes_on;) {
            const range_tail tail = tukey_tail(&law, search.x, target.is_lower, is_fine ? 1e-9 : 1e-2);
            const double error = (tail.log_tail - target.log_p) * (target.is_lower ? 1 : -1);
            // From too far out, the step is that for log(-log(tail)), which suits a Gaussian or steeper fall.
            const double ratio = tail.log_tail / target.log_p;
            const double stretch = ratio > 1.1 ? ratio / (ratio - 1) * own_log(ratio) : 1;
            const double next = search.x * own_exp(-error / tail.slope * stretch), held = tukey_trial(next);
            goes_on = root_search_goes_on(&search, error, held == search.x ? next : held);
        }
        q = search.x;
    }
    return q;
}
