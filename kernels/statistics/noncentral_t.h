// The non-central t distribution: that of (Z + ncp) / S, where Z is standard normal and df S^2 is
// chi-squared. It is mirrored so that ncp is not negative.
// @provides opposite_t_peak opposite_t_peak_of
// @depends BETA_FAR PI ROUTINE beta_shape_of extended extended_add extended_deviance extended_log
// @depends extended_multiply extended_ratio own_hypot scaled_exp stirling_error

/// The S at which S phi(ncp + size S) times the density of log(S) is greatest.
typedef struct opposite_t_peak {
    double radius;     ///< sqrt(df + size^2)
    double sharpness;  ///< radius S
    double pull;       ///< size S
    scaled_exp height; ///< The density of log(S) times phi(ncp + size S), there.
} opposite_t_peak;

ROUTINE opposite_t_peak opposite_t_peak_of(double size, double df, double ncp) {
    const double b = beta_shape_of(df), root = sqrt(df + 1), radius = own_hypot(sqrt(df), size);
    const double lean = ncp / 2 * (size / radius), sharpness = root * (root / (lean + own_hypot(lean, root)));
    // The peak is too narrow for one double to place it when df is huge, but it is near 1 then.
    const double fall =
        (size / radius * size / 2 + lean - 0.5 / radius) / (radius / 2 + sharpness / 2 + lean);
    const bool is_near = fabs(fall) < 0.25;
    const extended s = is_near ? extended_sum(1, -fall) : extended_ratio(sharpness, radius);
    const extended pull =
        s.high > BETA_FAR ? extended_times(s, size) : extended_times(extended_ratio(size, radius), sharpness);
    const extended z = extended_plus(pull, ncp), mean = extended_multiply(extended_times(s, b), s);
    extended depth;
    if (is_near) {
        const extended gap = extended_times(extended_times(extended_sum(2, -fall), fall), b);
        depth = extended_deviance(extended_of(b), mean, gap);
    } else {
        const extended log_s = s.high > BETA_FAR ? extended_log(s)
                                                 : extended_subtract(extended_log(extended_of(sharpness)),
                                                                     extended_log(extended_of(radius)));
        depth = extended_subtract(extended_plus(mean, -b), extended_times(log_s, df));
    }
    depth =
        extended_plus(extended_add(depth, extended_multiply(extended_times(z, 0.5), z)), stirling_error(b));
    const opposite_t_peak peak = {radius, sharpness, pull.high,
                                  scaled_exp_of(extended_negate(depth), sqrt(b) / PI)};
    return peak;
}

// @provides opposite_t_sums
// @depends EPSILON exp_terms exponential_parts mills_ratio mixture_sums opposite_t_peak own_exp own_expm1
// @depends scaled_exp scaled_exp_times two_to

/// The lower tail at -size is the mean of Phi(-ncp - size S), and the density that of S phi(ncp + size S).
/// Both are summed by the trapezoidal rule in v, where log(S / peak) = v - c (exp(-v) - 1), so that they fall
/// doubly exponentially on both sides (Takahasi and Mori, 1974). In place of the slope, this gives the
/// density.
ROUTINE mixture_sums opposite_t_sums(opposite_t_peak peak, double df, double ncp, bool wants_tail) {
    const double c = 0.12, spacing = 0.46 / sqrt(df + 13), negligible = EPSILON / 4;
    double tail = 0, density = 0;
    for (int way = -1; way <= 1; way += 2) {
        // Nodes go four at a time, which vector units can take at once. A bow is exp(-v) - 1.
        const double first = own_expm1(-way * spacing / 2), one = first * (2 + first), two = one * (2 + one),
                     four = two * (2 + two);
        const double second = first + one + first * one;
        double bows[4] = {first, second, first + two + first * two, second + two + second * two};
        for (int turn = 0; turn < 120; turn++) {
            double weights[4], ratios[4], parts[4] = {0};
            for (int k = 0; k < 4; k++) {
                const double u = way * (4 * turn + k + 0.5) * spacing - c * bows[k];
                const exponential_parts of_u = split_exponential(u > -700 ? u : -700, 0);
                const double power = two_to(of_u.k), rise = (power - 1) + power * of_u.rest,
                             sharp = peak.sharpness * rise;
                const double curve = of_u.k == 0 ? u * u * exp_terms(u) : rise - u;
                ratios[k] = power + power * of_u.rest;
                weights[k] = (1 + c + c * bows[k]) * own_exp(-df * curve - rise - sharp * sharp / 2);
                bows[k] += four + bows[k] * four;
            }
            if (wants_tail)
                for (int k = 0; k < 4; k++)
                    parts[k] = weights[k] * mills_ratio(ncp + peak.pull * ratios[k]);
            for (int k = 0; k < 4; k++) {
                tail += parts[k];
                density += weights[k] * ratios[k];
            }
            if (!(parts[3] > negligible * tail || weights[3] * ratios[3] > negligible * density))
                break;
        }
    }
    const scaled_exp unit = scaled_exp_times(peak.height, spacing, 1);
    const mixture_sums sums = {
        wants_tail ? scaled_exp_times(unit, tail, 1) : unit,
        scaled_exp_times(scaled_exp_times(unit, density, peak.radius), peak.sharpness, 1)};
    return sums;
}

// @provides noncentral_t_far_depth
// @depends own_hypot

/// Minus the logarithm of both the lower tail and the density, for a positive t so far below ncp that nothing
/// else shows. Elsewhere it is 0.
FUNCTION double noncentral_t_far_depth(double t, double df, double ncp) {
    if (t > 1e-10 * ncp)
        return 0;
    const double root = sqrt(df),
                 z = t > root ? ncp / own_hypot(root, t) * root : ncp / own_hypot(1, t / root);
    return z > 1e12 ? z / 2 * z : 0;
}

// @provides noncentral_t_mixture
// @depends extended_product mixture mixture_of_odds split_from two_to

/// Beside a huge ncp, Z is nothing and only t / ncp matters. So both shrink until the square is finite.
FUNCTION mixture noncentral_t_mixture(double t, double df, double ncp) {
    const double shrink = ncp < 0x1p512 ? 1 : two_to(511 - split_from(ncp, 1).exponent);
    const double size = t * shrink > 0 ? t * shrink : t;
    return mixture_of_odds(0.5, extended_product(ncp * shrink, ncp * shrink / 2), size, size, df);
}

// @provides noncentral_t_tail
// @depends ONE_OVER_ROOT_2_PI ROUTINE extended_of mills_ratio mixture mixture_sums mixture_tail
// @depends noncentral_t_far_depth noncentral_t_mixture noncentral_tail opposite_t_peak opposite_t_sums
// @depends scaled_exp scaled_exp_add scaled_exp_times

/// For t other than 0. On the side of ncp the tails are Poisson mixtures of beta ones (Lenth, "Cumulative
/// distribution function of the non-central t distribution", 1989). On the other those would cancel.
ROUTINE noncentral_tail noncentral_t_tail(double t, double df, double ncp) {
    if (t < 0) {
        // With fewer degrees of freedom S is too small to matter, whatever t is.
        const double least_df = 1e-20, held_df = df > least_df ? df : least_df;
        const opposite_t_peak peak = opposite_t_peak_of(-t, held_df, ncp);
        const mixture_sums sums = opposite_t_sums(peak, held_df, ncp, true);
        const noncentral_tail tail = {sums.tail, scaled_exp_times(sums.slope, -t, 1),
                                      peak.pull * (ncp + peak.pull), true};
        return tail;
    }
    const double depth = noncentral_t_far_depth(t, df, ncp);
    if (depth > 0) {
        const scaled_exp size = scaled_exp_of(extended_of(-depth), 1);
        const noncentral_tail far_tail = {size, size, 2 * depth / (1 + df / t / t), true};
        return far_tail;
    }
    const mixture mix = noncentral_t_mixture(t, df, ncp);
    noncentral_tail tail = mixture_tail(&mix, true);
    if (tail.is_lower) {
        const scaled_exp below_zero = scaled_exp_of(extended_product(-ncp / 2, ncp), ONE_OVER_ROOT_2_PI);
        tail.size = scaled_exp_add(tail.size, scaled_exp_times(below_zero, mills_ratio(ncp), 1));
    }
    tail.slope.factor *= 2;
    tail.far_rate *= 2;
    return tail;
}

// @operation dnt
// @provides dnt
// @depends ENDLESS MIXTURE_SLOPE dnorm4 mixture mixture_sum no_density noncentral_t_far_depth
// @depends noncentral_t_mixture opposite_t_peak_of opposite_t_sums scaled_exp_times scaled_exp_value

FUNCTION double dnt(double x, double df, double ncp, bool give_log) {
    if (isnan(x) || isnan(ncp) || !(df > 0))
        return NOT_A_NUMBER;
    if (isinf(x) || isinf(ncp))
        return no_density(give_log);
    if (df == ENDLESS)
        return dnorm4(x, ncp, 1, give_log);
    const double t = ncp == 0 ? fabs(x) : ncp < 0 ? -x : x;
    if (t <= 0)
        return scaled_exp_value(
            opposite_t_sums(opposite_t_peak_of(fabs(t), df, fabs(ncp)), df, fabs(ncp), false).slope,
            give_log);
    const double depth = noncentral_t_far_depth(t, df, fabs(ncp));
    if (depth > 0)
        return give_log ? -depth : 0;
    const mixture mix = noncentral_t_mixture(t, df, fabs(ncp));
    return scaled_exp_value(scaled_exp_times(mixture_sum(&mix, true, MIXTURE_SLOPE).slope, 2, t), give_log);
}

// @operation pnt
// @provides pnt
// @depends ENDLESS noncentral_t_tail noncentral_tail noncentral_tail_as pnorm5 tail_beyond

FUNCTION double pnt(double q, double df, double ncp, bool lower_tail, bool log_p) {
    if (isnan(q) || isnan(ncp) || !(df > 0))
        return NOT_A_NUMBER;
    if (isinf(q) || isinf(ncp))
        return tail_beyond(isinf(q) ? q < 0 : ncp > 0, lower_tail, log_p);
    if (df == ENDLESS || q == 0)
        return pnorm5(q, ncp, 1, lower_tail, log_p);
    const bool is_mirrored = ncp == 0 ? q < 0 : ncp < 0;
    const noncentral_tail tail = noncentral_t_tail(is_mirrored ? -q : q, df, fabs(ncp));
    return noncentral_tail_as(&tail, lower_tail != is_mirrored, log_p);
}

// @operation qnt
// @provides qnt
// @depends ENDLESS is_probability noncentral_search noncentral_t_tail noncentral_tail own_hypot qnorm5
// @depends tail_target

/// The size of a t near the one whose normal deviate is z, with t S - Z taken for normal (Johnson and Welch,
/// 1940).
FUNCTION double noncentral_t_guess(double z, double df, double ncp) {
    const double mean = 1 / sqrt(1 + 0.5 / df), variance = 0.5 / (df + 0.5),
                 most = mean * sqrt(0.8 / variance);
    const double held = fabs(z) < most ? z : copysign(most, z), room = mean * mean - held * held * variance;
    const double t = (mean * ncp + held * own_hypot(sqrt(room), ncp * sqrt(variance))) / room;
    return t * (z + ncp) > 0 ? fabs(t) : fabs(z + ncp);
}

FUNCTION double qnt(double p, double df, double ncp, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || isnan(ncp) || !(df > 0))
        return NOT_A_NUMBER;
    const double mirror = ncp < 0 ? -1 : 1;
    tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? -ENDLESS : ENDLESS;
    const double z = qnorm5(p, 0, 1, lower_tail, log_p);
    if (df == ENDLESS || isinf(ncp) || z + ncp == 0)
        return z + ncp;
    // The quantile has the sign of that of Z + ncp. The search is for its size, of which the tails may swap.
    const double side = z + ncp < 0 ? -1 : 1;
    target.is_lower = target.is_lower == (side > 0);
    noncentral_search search =
        noncentral_search_of(target, noncentral_t_guess(mirror * z, df, fabs(ncp)), ENDLESS);
    noncentral_tail tail;
    do {
        tail = noncentral_t_tail(mirror * side * search.root.x, df, fabs(ncp));
        tail.is_lower = tail.is_lower == (mirror == side);
    } while (noncentral_search_goes_on(&search, &tail, false));
    return side * search.root.x;
}
