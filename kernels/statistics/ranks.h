// The distributions of Wilcoxon's rank sum and signed rank statistics.
// @provides MOST_RANKS MOST_DRAWN_RANKS
// @depends same_bits

// The @limit tags repeat these.
#define MOST_RANKS 10000
#define MOST_DRAWN_RANKS 100000

// @provides is_rank_size
// @depends MOST_RANKS

FUNCTION bool is_rank_size(double size) {
    return rint(size) > 0 && size <= MOST_RANKS;
}

// @provides rank_sum_law
// @depends rank_law

FUNCTION rank_law rank_sum_law(double size1, double size2) {
    return rank_law_of(rint(size1 < size2 ? size1 : size2), rint(size1 < size2 ? size2 : size1));
}

// @provides rank_share
// @depends LOG_2 own_ldexp own_log rank_law

/// The probability of `count` 2^exponent orderings.
FUNCTION double rank_share(const rank_law *law, double count, double exponent, bool give_log) {
    const double share = count / law->total.mantissa, twos = exponent - law->total.exponent;
    if (give_log && twos < -800)
        return own_log(share) + twos * LOG_2;
    const double plain = own_ldexp(share, twos);
    return give_log ? own_log(plain) : plain;
}

// @provides rank_density
// @depends ROUTINE no_density rank_count rank_count_of rank_law rank_share

ROUTINE double rank_density(const rank_law *law, double x, bool give_log) {
    const double value = rint(x);
    if (!(value >= 0 && value <= law->top) || fabs(x - value) > 1e-7)
        return isnan(x) ? x : no_density(give_log);
    const rank_count count = rank_count_of(law, 2 * value < law->top ? value : law->top - value, false);
    return rank_share(law, count.at, count.exponent, give_log);
}

// @provides rank_tail rank_tail_of folded_rank
// @depends LOG_2 ROUTINE rank_count rank_count_of rank_law rank_share tail_beyond tail_from

/// The smaller tail at a whole number from 0 to below the top is the lower tail at this one.
FUNCTION double folded_rank(const rank_law *law, double value) {
    return 2 * value < law->top ? value : law->top - 1 - value;
}

/// `count` is that of the folded value.
ROUTINE double rank_tail_of(const rank_law *law, double value, rank_count count, bool lower_tail,
                            bool log_p) {
    const bool is_lower = 2 * value < law->top;
    if (2 * value + 1 == law->top)
        return log_p ? -LOG_2 : 0.5;
    const double tail = rank_share(law, count.up_to, count.exponent, log_p && is_lower == lower_tail);
    return is_lower == lower_tail ? tail : tail_from(tail, is_lower, lower_tail, log_p);
}

FUNCTION double rank_tail(const rank_law *law, double value, bool lower_tail, bool log_p) {
    if (!(value >= 0 && value < law->top))
        return isnan(value) ? value : tail_beyond(value < 0, lower_tail, log_p);
    return rank_tail_of(law, value, rank_count_of(law, folded_rank(law, value), true), lower_tail, log_p);
}

// @provides rank_quantile
// @depends ENDLESS count_search folded_rank is_reached own_log1p rank_count rank_count_of rank_law
// @depends rank_share standard_normal_quantile tail_target

/// Starts from the normal quantile with Cornish and Fisher's term for the kurtosis. The logarithm of a tail
/// is about concave, and each count also gives its slope, so the first steps are Newton's.
ROUTINE double rank_quantile(const rank_law *law, double p, bool lower_tail, bool log_p) {
    const int newton_steps = 16;
    const tail_target target = target_of(p, lower_tail, log_p);
    if (target.log_p == -ENDLESS)
        return target.is_lower ? 0 : law->top;
    const double z = standard_normal_quantile(p, lower_tail, log_p), few = law->few, many = law->many;
    const double kurtosis = many > 0 ? -1.2 * (1 / few + 1 / many - 1 / (few + many)) : -3.6 / (few + 0.5);
    const double bend = kurtosis * (z * z - 3) / 24;
    const double guess = law->top / 2 + 0.5 + law->sd * z * (bend > -0.3 ? 1 + bend : 0.7);
    count_search search = count_search_of(guess, 0, law->top);
    while (search.goes_on) {
        const double x = search.x;
        const rank_count count = rank_count_of(law, folded_rank(law, x), true);
        count_search_step(&search,
                          is_reached(rank_tail_of(law, x, count, lower_tail, log_p), p, lower_tail, log_p));
        if (!search.goes_on || search.steps > newton_steps || (2 * x < law->top) != target.is_lower)
            continue;
        // The step is taken in the square root of the folded value, as partitions grow.
        const double lack = target.log_p - rank_share(law, count.up_to, count.exponent, true);
        const double slope = count.at < count.up_to ? -own_log1p(-count.at / count.up_to) : 1;
        const double from = folded_rank(law, x) + 1, growth = 1 + lack / (2 * from * slope);
        const double folded = growth > 0 ? from * growth * growth - 1 : 0;
        const double next = ceil(target.is_lower ? folded : law->top - 1 - folded);
        search.x = next <= search.below    ? search.below + 1
                   : next < search.reached ? next
                                           : search.reached - 1;
    }
    return search.x;
}

// @operation dwilcox
// @limit dwilcox 10000 size1 size2
// @provides dwilcox
// @depends NOT_A_NUMBER is_rank_size rank_density rank_law rank_sum_law

FUNCTION double dwilcox(double x, double size1, double size2, bool give_log) {
    if (!is_rank_size(size1) || !is_rank_size(size2))
        return NOT_A_NUMBER;
    const rank_law law = rank_sum_law(size1, size2);
    return rank_density(&law, x, give_log);
}

// @operation pwilcox
// @limit pwilcox 10000 size1 size2
// @provides pwilcox
// @depends NOT_A_NUMBER is_rank_size rank_law rank_sum_law rank_tail

FUNCTION double pwilcox(double q, double size1, double size2, bool lower_tail, bool log_p) {
    if (!is_rank_size(size1) || !is_rank_size(size2))
        return NOT_A_NUMBER;
    const rank_law law = rank_sum_law(size1, size2);
    return rank_tail(&law, floor(q + 1e-7), lower_tail, log_p);
}

// @operation qwilcox
// @limit qwilcox 10000 size1 size2
// @provides qwilcox
// @depends NOT_A_NUMBER is_probability is_rank_size rank_law rank_quantile rank_sum_law

FUNCTION double qwilcox(double p, double size1, double size2, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_rank_size(size1) || !is_rank_size(size2))
        return NOT_A_NUMBER;
    const rank_law law = rank_sum_law(size1, size2);
    return rank_quantile(&law, p, lower_tail, log_p);
}

// @operation rwilcox
// @limit rwilcox 100000 size1 size2
// @provides rwilcox
// @depends MOST_DRAWN_RANKS NOT_A_NUMBER draws unif_rand

/// Deals the ranks in order to the two samples, and counts the pairs in which the first sample's is dealt
/// first.
FUNCTION double rwilcox(draws *stream, double size1, double size2) {
    double first = rint(size1), second = rint(size2), pairs = 0;
    if (!(first >= 0 && second >= 0 && size1 <= MOST_DRAWN_RANKS && size2 <= MOST_DRAWN_RANKS))
        return NOT_A_NUMBER;
    while (first > 0 && second > 0) {
        const double taken = (int)(unif_rand(stream) * (first + second) < first);
        pairs += taken * second;
        first -= taken;
        second -= 1 - taken;
    }
    return pairs;
}

// @operation dsignrank
// @limit dsignrank 10000 size
// @provides dsignrank
// @depends NOT_A_NUMBER is_rank_size rank_density rank_law

FUNCTION double dsignrank(double x, double size, bool give_log) {
    if (!is_rank_size(size))
        return NOT_A_NUMBER;
    const rank_law law = rank_law_of(rint(size), 0);
    return rank_density(&law, x, give_log);
}

// @operation psignrank
// @limit psignrank 10000 size
// @provides psignrank
// @depends NOT_A_NUMBER is_rank_size rank_law rank_tail

/// As in R, q is rounded to the nearest whole number, not down.
FUNCTION double psignrank(double q, double size, bool lower_tail, bool log_p) {
    if (!is_rank_size(size))
        return NOT_A_NUMBER;
    const rank_law law = rank_law_of(rint(size), 0);
    return rank_tail(&law, rint(q + 1e-7), lower_tail, log_p);
}

// @operation qsignrank
// @limit qsignrank 10000 size
// @provides qsignrank
// @depends NOT_A_NUMBER is_probability is_rank_size rank_law rank_quantile

FUNCTION double qsignrank(double p, double size, bool lower_tail, bool log_p) {
    if (!is_probability(p, log_p) || !is_rank_size(size))
        return NOT_A_NUMBER;
    const rank_law law = rank_law_of(rint(size), 0);
    return rank_quantile(&law, p, lower_tail, log_p);
}

// @operation rsignrank
// @limit rsignrank 100000 size
// @provides rsignrank
// @depends MOST_DRAWN_RANKS NOT_A_NUMBER draws next_bits

/// Each rank's sign is one random bit.
FUNCTION double rsignrank(draws *stream, double size) {
    if (!(rint(size) >= 0 && size <= MOST_DRAWN_RANKS))
        return NOT_A_NUMBER;
    const int64_t ranks = (int64_t)rint(size);
    int64_t sum = 0;
    uint64_t bits = 0;
    for (int64_t rank = 1; rank <= ranks; rank++) {
        bits = (rank & 63) == 1 ? next_bits(stream) : bits >> 1;
        sum += (int64_t)(bits & 1) * rank;
    }
    return (double)sum;
}
