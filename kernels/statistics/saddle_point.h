// Poisson and binomial terms for real counts, in the saddle-point form of Loader, "Fast and accurate
// computation of binomial probabilities", 2000, in which no large terms cancel.
// @provides scaled_exp scaled_exp_of
// @depends extended

/// factor exp(exponent), where the factor is positive.
typedef struct scaled_exp {
    extended exponent;
    double factor;
} scaled_exp;

FUNCTION scaled_exp scaled_exp_of(extended exponent, double factor) {
    const scaled_exp result = {exponent, factor};
    return result;
}

// @provides scaled_exp_log
// @depends ROUTINE extended extended_add extended_log scaled_exp

ROUTINE extended scaled_exp_log(scaled_exp x) {
    return extended_add(x.exponent, extended_log(extended_of(x.factor)));
}

// @provides scaled_exp_value
// @depends extended_exp own_log scaled_exp scaled_exp_log

FUNCTION double scaled_exp_value(scaled_exp x, bool give_log) {
    if (give_log)
        return x.exponent.high + own_log(x.factor);
    const bool is_apart = fabs(x.exponent.high) < 700 || (x.exponent.high < 0) == (x.factor <= 1);
    return (is_apart ? x.factor : 1) * extended_exp(is_apart ? x.exponent : scaled_exp_log(x));
}

// @provides extended_deviance
// @depends ENDLESS extended extended_add extended_atanh_rest extended_divide extended_log extended_multiply

/// x log(x / mean) + mean - x for positive finite arguments, to about 2^-61 of itself. `gap` is x - mean,
/// which a caller may know better than the mean.
ROUTINE extended extended_deviance(extended x, extended mean, extended gap) {
    const double shrink = x.high > 1 ? 0.5 : 1;
    const extended part_x = {shrink * x.high, shrink * x.low},
                   part_mean = {shrink * mean.high, shrink * mean.low},
                   part_gap = {shrink * gap.high, shrink * gap.low};
    if (fabs(part_gap.high) < 0.1715 * (part_x.high + part_mean.high)) {
        const extended s = extended_divide(part_gap, extended_add(part_x, part_mean));
        return extended_add(extended_multiply(gap, s), extended_multiply(x, extended_atanh_rest(s)));
    }
    const extended ratio = extended_divide(x, mean);
    const bool is_held = ratio.high > 0x1p-900 && ratio.high < ENDLESS && x.high > 0x1p-900;
    extended log_ratio = extended_log(is_held ? ratio : x);
    if (!is_held)
        log_ratio = extended_subtract(log_ratio, extended_log(mean));
    return extended_add(extended_multiply(x, extended_plus(log_ratio, -1)), mean);
}

// @provides poisson_count poisson_count_of
// @depends ONE_OVER_ROOT_2_PI lgamma1p_near stirling_error_from_one

/// What a Poisson term needs of its count, which is finite and not negative.
typedef struct poisson_count {
    double count, offset, factor;
} poisson_count;

FUNCTION poisson_count poisson_count_of(double count) {
    const bool is_small = count < 1;
    const poisson_count result = {count, is_small ? lgamma1p_near(count) : stirling_error_from_one(count),
                                  is_small ? 1 : ONE_OVER_ROOT_2_PI / sqrt(count)};
    return result;
}

// @provides plain_poisson_exponent
// @depends NOT_A_NUMBER own_log poisson_count

/// The exponent of a Poisson term in plain doubles, whose error is at most 4e-14 and mostly a tenth of that.
/// It is NaN where it would be more. The ratio's rounding error cancels to first order.
FUNCTION double plain_poisson_exponent(const poisson_count *of, double mean) {
    const double most = 128, count = of->count;
    const bool is_small = count < 1;
    const double ratio = is_small ? mean : mean / count, power = count * own_log(ratio);
    const double decay = is_small ? mean : count * (ratio - 1);
    const double exponent = power - decay - of->offset;
    return ((fabs(power) + fabs(decay) < most) & (ratio > 0x1p-1000)) ? exponent : NOT_A_NUMBER;
}

// @provides extended_poisson_exponent
// @depends ROUTINE extended extended_deviance extended_log extended_multiply extended_plus poisson_count

/// `count` is that of `of`, with its low part, and `gap` is count - mean.
ROUTINE extended extended_poisson_exponent(const poisson_count *of, extended count, extended mean,
                                           extended gap) {
    const extended leading = count.high < 1
                                 ? extended_subtract(extended_multiply(count, extended_log(mean)), mean)
                                 : extended_negate(extended_deviance(count, mean, gap));
    return extended_plus(leading, -of->offset);
}

// @provides poisson_term
// @depends ROUTINE extended extended_plus extended_poisson_exponent plain_poisson_exponent poisson_count
// @depends scaled_exp

/// mean^x exp(-mean) / gamma(x + 1), for a positive finite mean.
ROUTINE scaled_exp poisson_term(double x, extended mean) {
    const poisson_count of = poisson_count_of(x);
    const double plain = plain_poisson_exponent(&of, mean.high);
    if (!isnan(plain))
        return scaled_exp_of(extended_of(plain), of.factor);
    const extended gap = extended_plus(extended_negate(mean), x);
    return scaled_exp_of(extended_poisson_exponent(&of, extended_of(x), mean, gap), of.factor);
}

// @provides poisson_term_or_limit
// @depends ENDLESS extended_of poisson_term scaled_exp

/// For any arguments.
FUNCTION scaled_exp poisson_term_or_limit(double x, double lambda) {
    if (x >= 0 && x < ENDLESS && lambda > 0 && lambda < ENDLESS)
        return poisson_term(x, extended_of(lambda));
    const double exponent = isnan(x) || !(lambda >= 0) ? NOT_A_NUMBER : x == 0 && lambda == 0 ? 0 : -ENDLESS;
    return scaled_exp_of(extended_of(exponent), 1);
}

// @operation dpois_raw
// @provides dpois_raw
// @depends ROUTINE poisson_term_or_limit scaled_exp_value

ROUTINE double dpois_raw(double x, double lambda, bool give_log) {
    return scaled_exp_value(poisson_term_or_limit(x, lambda), give_log);
}

// @provides binomial_term
// @depends NOT_A_NUMBER ONE_OVER_ROOT_2_PI extended extended_add extended_lgamma extended_log
// @depends extended_multiply extended_poisson_exponent lgamma1p_near lgamma_rise own_log
// @depends plain_poisson_exponent poisson_count scaled_exp stirling_error_from_one

/// The Poisson term of `count` whose mean is size * share, which may underflow.
ROUTINE scaled_exp binomial_side(extended count, extended size, extended share, extended gap) {
    const poisson_count of = poisson_count_of(count.high);
    const double plain = size.high * share.high > 0x1p-900
                             ? plain_poisson_exponent(&of, size.high * share.high)
                             : NOT_A_NUMBER;
    if (!isnan(plain))
        return scaled_exp_of(extended_of(plain), of.factor);
    const extended mean = extended_multiply(size, share);
    if (mean.high > 0x1p-900)
        return scaled_exp_of(extended_poisson_exponent(&of, count, mean, gap), of.factor);
    const extended power = extended_multiply(count, extended_add(extended_log(size), extended_log(share)));
    return scaled_exp_of(extended_subtract(power, extended_lgamma(1 + count.high)), 1);
}

/// gamma(x + y + 1) / (gamma(x + 1) gamma(y + 1)) p^x q^y, as a quotient of three Poisson terms. x and y are
/// not negative and have a finite sum. p and q are positive, and add up to 1: pass `extended_sum(1, -p)` for
/// q.
ROUTINE scaled_exp binomial_term(extended x, extended y, extended p, extended q) {
    if (x.high >= 1 && y.high >= 1) {
        const double n = x.high + y.high;
        const poisson_count of_x = poisson_count_of(x.high), of_y = poisson_count_of(y.high);
        const double plain =
            plain_poisson_exponent(&of_x, n * p.high) + plain_poisson_exponent(&of_y, n * q.high);
        if (!isnan(plain))
            return scaled_exp_of(extended_of(plain + stirling_error_from_one(n)),
                                 ONE_OVER_ROOT_2_PI * sqrt(1 / x.high + 1 / y.high));
    }
    if (x.high < 0x1p-10 || y.high < 0x1p-10) {
        // The term may be near 1, so its logarithm is summed from parts that vanish with the lesser count.
        const bool is_first = x.high < y.high;
        const extended kept = is_first ? q : p, lost = is_first ? p : q, most = is_first ? y : x;
        const double least = is_first ? x.high : y.high;
        const extended log_kept =
            extended_log(lost.high < kept.high ? extended_plus(extended_negate(lost), 1) : kept);
        const double rest = least == 0 ? 0
                                       : lgamma_rise(extended_plus(most, 1), least) - lgamma1p_near(least) +
                                             least * own_log(lost.high);
        return scaled_exp_of(extended_plus(extended_multiply(most, log_kept), rest), 1);
    }
    const extended size = extended_add(x, y);
    // Only the lesser mean is held well enough to give the gap, when the size is huge.
    const bool is_rare = p.high < q.high;
    const extended rare = is_rare ? p : q, common = is_rare ? q : p, few = is_rare ? x : y;
    const extended gap = extended_subtract(few, extended_multiply(size, rare));
    const double lack = ((1 - common.high) - rare.high) - common.low - rare.low;
    const extended other_gap =
        extended_plus(extended_negate(gap), fabs(lack) > 0x1p-100 ? size.high * lack : 0);
    const scaled_exp first = binomial_side(few, size, rare, gap),
                     second = binomial_side(is_rare ? y : x, size, common, other_gap);
    const poisson_count whole = poisson_count_of(size.high);
    const double of_whole = whole.offset + (size.high < 1 ? size.high * (1 - own_log(size.high)) : 0);
    return scaled_exp_of(extended_plus(extended_add(first.exponent, second.exponent), of_whole),
                         first.factor / whole.factor * second.factor);
}

// @provides binomial_term_or_limit
// @depends ENDLESS binomial_term extended_of scaled_exp

/// For any arguments.
ROUTINE scaled_exp binomial_term_or_limit(double x, double size, double p, double q) {
    if (isnan(x) || isnan(size) || !(p >= 0 && q >= 0))
        return scaled_exp_of(extended_of(NOT_A_NUMBER), 1);
    if (p > 0 && q > 0 && x >= 0 && x <= size && size < ENDLESS)
        return binomial_term(extended_of(x), extended_sum(size, -x), extended_of(p), extended_of(q));
    return scaled_exp_of(extended_of((p == 0 ? x == 0 : q == 0 && x == size) ? 0 : -ENDLESS), 1);
}

// @operation dbinom_raw
// @provides dbinom_raw
// @depends binomial_term_or_limit scaled_exp_value

FUNCTION double dbinom_raw(double x, double size, double p, double q, bool give_log) {
    return scaled_exp_value(binomial_term_or_limit(x, size, p, q), give_log);
}
