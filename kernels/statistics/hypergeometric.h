// The hypergeometric distribution, as that of one cell of a two-by-two table with fixed margins.
// @provides fourfold fourfold_of
// @depends ROUTINE extended extended_divide extended_multiply extended_plus own_ldexp split_from

/// The white balls that are drawn and left, and the black ones that are drawn and left.
typedef struct fourfold {
    double a, b, c, d;
    extended gap; ///< a less its mean. The other cells are as far from theirs.
} fourfold;

/// For x within the support.
ROUTINE fourfold fourfold_of(double x, double white, double black, double drawn) {
    const double total = white + black;
    if (total < 0x1p26) {
        const fourfold small = {x, white - x, drawn - x, black - drawn + x,
                                extended_ratio(x * total - white * drawn, total)};
        return small;
    }
    const double scale = own_ldexp(1, -1 - split_from(total, 1).exponent);
    const extended b = extended_sum(white, -x), c = extended_sum(drawn, -x),
                   d = extended_plus(extended_negate(c), black);
    const extended cross =
        extended_subtract(extended_times(d, x * scale), extended_multiply(b, extended_times(c, scale)));
    const fourfold table = {x, b.high, c.high, d.high,
                            extended_divide(cross, extended_sum(white * scale, black * scale))};
    return table;
}

// @provides fourfold_beyond
// @depends extended_negate extended_plus fourfold

/// The table with one more white ball drawn and the colours exchanged. Its lower tail is this one's upper.
FUNCTION fourfold fourfold_beyond(const fourfold *table) {
    const fourfold next = {table->c - 1, table->d + 1, table->a + 1, table->b - 1,
                           extended_negate(extended_plus(table->gap, 1))};
    return next;
}

// @provides fourfold_term
// @depends ROOT_2_PI ROUTINE extended extended_add extended_deviance extended_divide extended_multiply
// @depends factorials fourfold log1pmx own_log scaled_exp stirling_error_from_one

/// Stirling's sqrt(2 pi n) for a row's sum, over those for its cells, without the factors 2 pi.
FUNCTION double row_root(double first, double second) {
    const double less = first < second ? first : second, more = first < second ? second : first;
    return less > 0 ? sqrt((1 + less / more) / less) : ROOT_2_PI;
}

/// The probability of a table with no empty margin. For large ones, the nine factorials are Stirling's, which
/// leaves the cells' deviances as in Loader, "Fast and accurate computation of binomial probabilities", 2000.
ROUTINE scaled_exp fourfold_term(const fourfold *table) {
    const double a = table->a, b = table->b, c = table->c, d = table->d, total = (a + b) + (c + d);
    if (total <= 170) {
        const double of_white = factorials[(int)(a + b)] / (factorials[(int)a] * factorials[(int)b]);
        const double of_black = factorials[(int)(c + d)] / (factorials[(int)c] * factorials[(int)d]);
        const double of_all = factorials[(int)total] / (factorials[(int)(a + c)] * factorials[(int)(b + d)]);
        return scaled_exp_of(extended_of(0), of_white * of_black / of_all);
    }
    // Going round the table, each cell's neighbours make its margins, and the gaps alternate.
    const double cells[4] = {a, b, d, c};
    double errors = -stirling_error_from_one(total), plain = 0;
    for (int i = 0; i < 4; i++) {
        const double cell = cells[i], margin = cell + cells[(i + 1) & 3];
        const double mean = margin * ((cell + cells[(i + 3) & 3]) / total);
        const double gap = i & 1 ? -table->gap.high : table->gap.high;
        errors += stirling_error_from_one(margin) - (cell > 0 ? stirling_error_from_one(cell) : 0);
        plain += cell == 0                 ? mean
                 : fabs(gap) < 0.29 * cell ? -cell * log1pmx(-gap / cell)
                                           : cell * own_log(cell / mean) - gap;
    }
    extended sum = extended_of(plain < 32 ? plain : 0);
    for (int i = 0; i < 4 && !(plain < 32); i++) {
        const double cell = cells[i];
        const extended share = extended_divide(extended_sum(cell, cells[(i + 3) & 3]), extended_of(total));
        const extended mean = extended_multiply(extended_sum(cell, cells[(i + 1) & 3]), share);
        const extended gap = i & 1 ? extended_negate(table->gap) : table->gap;
        sum = extended_add(sum, cell == 0 ? mean : extended_deviance(extended_of(cell), mean, gap));
    }
    return scaled_exp_of(extended_plus(extended_negate(sum), errors),
                         row_root(a, b) * sqrt((a + c) / total * (b + d)) * row_root(c, d) / ROOT_2_PI);
}

// @provides integrated_fourfold_sum
// @depends ROUTINE fourfold fourfold_nodes fourfold_weights own_exp own_log1p

#define FOURFOLD_DEGREE 12

/// The sum of f(j), the term of a - j over that of a, where it has thousands of slowly falling terms: the
/// formula of Euler and Maclaurin (DLMF 2.10.1). -log f is the Taylor polynomial of DLMF 5.11.8 with h = 1
/// / 2.
ROUTINE double integrated_fourfold_sum(const fourfold *table, double variance) {
    const double a = table->a + 0.5, b = table->b + 0.5, c = table->c + 0.5, d = table->d + 0.5;
    const double total = (table->a + table->b) + (table->c + table->d);
    const double excess = table->gap.high + 0.5 * ((a - b) + (d - c)) / total;
    const double slope = -own_log1p(excess * (total / b / c));
    // The integral ends where f is exp(-40), and the polynomial is in j / reach.
    const double reach = 80 / (slope + sqrt(slope * slope + 80 / variance));
    const double cells[4] = {a, b, d, c};
    double terms[FOURFOLD_DEGREE + 1] = {0, slope * reach};
    for (int i = 0; i < 4; i++) {
        const double ratio = (i & 1 ? -reach : reach) / cells[i], small = 1 / (24 * cells[i] * cells[i]);
        double power = ratio * cells[i];
        terms[1] -= power * small;
        for (int k = 2; k <= FOURFOLD_DEGREE; k++) {
            power *= ratio;
            terms[k] += power * (1.0 / (k * (k - 1)) - small);
        }
    }
    double integral = 0;
    for (int node = 0; node < (int)(sizeof fourfold_nodes / sizeof(double)); node++) {
        double exponent = 0;
        for (int k = FOURFOLD_DEGREE; k > 0; k--)
            exponent = (exponent - terms[k]) * fourfold_nodes[node];
        integral += fourfold_weights[node] * own_exp(exponent);
    }
    double taylor[8] = {1};
    for (int k = 1; k < 8; k++) {
        for (int i = 1; i <= k; i++)
            taylor[k] -= i * terms[i] * taylor[k - i];
        taylor[k] /= k;
    }
    const double z = 1 / reach / reach;
    return reach * integral + 0.5 -
           (taylor[1] / 12 - z * (taylor[3] / 120 - z * (taylor[5] / 252 - z * taylor[7] / 240))) / reach;
}

// @provides fourfold_rest
// @depends ROUTINE fourfold integrated_fourfold_sum

/// The terms below a, over that of a, which is below its mean.
ROUTINE double fourfold_rest(const fourfold *table) {
    double a = table->a, b = table->b + 1, c = table->c + 1, d = table->d;
    double term = a / b * (d / c), sum = term;
    if (term > 0.9 && a > 2500) {
        const double variance = 1 / (1 / a + 1 / b + 1 / c + 1 / d);
        if (variance > 2500)
            return integrated_fourfold_sum(table, variance) - 1;
    }
    for (int count = 0; count < 600 && term > 0x1p-56 * sum; count++) {
        a -= 1;
        b += 1;
        c += 1;
        d -= 1;
        term *= a / b * (d / c);
        sum += term;
    }
    return sum;
}

// @provides is_urn least_white_drawn
// @depends ENDLESS bits_of extended extended_plus

FUNCTION bool is_urn(double white, double black, double drawn) {
    return white >= 0 && black >= 0 && drawn >= 0 && white + black < ENDLESS &&
           extended_plus(extended_sum(drawn, -black), -white).high <= 0;
}

/// Rounded up, where no double holds it.
FUNCTION double least_white_drawn(double black, double drawn) {
    const extended least = extended_sum(drawn, -black);
    return least.high <= 0 ? 0 : least.low > 0 ? double_of(bits_of(least.high) + 1) : least.high;
}

// @operation dhyper
// @provides dhyper
// @depends NOT_A_NUMBER extended_negate fourfold fourfold_rest fourfold_term is_fractional is_urn
// @depends no_density own_log1p scaled_exp_value

ROUTINE double dhyper(double x, double white, double black, double drawn, bool give_log) {
    if (isnan(x) || white < 0 || black < 0 || drawn < 0 || is_fractional(white) || is_fractional(black) ||
        is_fractional(drawn) || !is_urn(rint(white), rint(black), rint(drawn)))
        return NOT_A_NUMBER;
    if (x < 0 || is_fractional(x))
        return no_density(give_log);
    x = rint(x);
    white = rint(white);
    black = rint(black);
    drawn = rint(drawn);
    if (x < least_white_drawn(black, drawn) || x > white || x > drawn)
        return no_density(give_log);
    if (white == 0 || black == 0 || drawn == 0 || (x == white && drawn - x == black))
        return give_log ? 0 : 1;
    const fourfold table = fourfold_of(x, white, black, drawn);
    const double density = scaled_exp_value(fourfold_term(&table), give_log);
    if (!give_log || density < -0.1)
        return density;
    // Only an end of the support is so likely, and the rest of the law then gives the logarithm's digits.
    const fourfold exchanged = {table.c, table.d, table.a, table.b, extended_negate(table.gap)};
    return -own_log1p(fourfold_rest(table.gap.high > 0 ? &table : &exchanged));
}

// @provides hypergeometric_tail
// @depends ROUTINE fourfold fourfold_beyond fourfold_rest fourfold_term scaled_exp scaled_exp_value
// @depends tail_from

/// For whole arguments, and x from the least value to below the greatest.
ROUTINE double hypergeometric_tail(double x, double white, double black, double drawn, bool lower_tail,
                                   bool log_p) {
    fourfold table = fourfold_of(x, white, black, drawn);
    const bool is_lower = table.gap.high < -0.5, is_wanted = is_lower == lower_tail;
    if (!is_lower)
        table = fourfold_beyond(&table);
    scaled_exp tail = fourfold_term(&table);
    tail.factor *= 1 + fourfold_rest(&table);
    const double value = scaled_exp_value(tail, log_p && is_wanted);
    return is_wanted ? value : tail_from(value, is_lower, lower_tail, log_p);
}

// @operation phyper
// @provides phyper
// @depends NOT_A_NUMBER hypergeometric_tail is_urn tail_beyond

FUNCTION double phyper(double q, double white, double black, double drawn, bool lower_tail, bool log_p) {
    const double x = floor(q + 1e-7);
    white = rint(white);
    black = rint(black);
    drawn = rint(drawn);
    if (isnan(q) || !is_urn(white, black, drawn))
        return NOT_A_NUMBER;
    if (x >= white || x >= drawn || x < least_white_drawn(black, drawn))
        return tail_beyond(x < white && x < drawn, lower_tail, log_p);
    return hypergeometric_tail(x, white, black, drawn, lower_tail, log_p);
}

// @provides urn_moments urn_moments_of urn_quantile
// @depends same_bits

typedef struct urn_moments {
    double mean, variance, lean; ///< `lean` is the third cumulant over the variance.
} urn_moments;

/// For at least two balls.
FUNCTION urn_moments urn_moments_of(double white, double black, double drawn) {
    const double total = white + black, left = black > white ? black - drawn + white : white - drawn + black;
    const double mean = white / total * drawn;
    const urn_moments moments = {mean, mean * (black / total) * (left / (total - 1)),
                                 (black - white) / total * ((left - drawn) / total)};
    return moments;
}

/// About the quantile that is z for the normal law (Cornish and Fisher).
FUNCTION double urn_quantile(const urn_moments *moments, double z) {
    return rint(moments->mean + (sqrt(moments->variance) * z + moments->lean * (z * z - 1) / 6));
}

// @operation qhyper
// @provides qhyper
// @depends NOT_A_NUMBER count_search is_probability is_reached is_urn phyper standard_normal_quantile
// @depends tail_beyond urn_moments

ROUTINE double qhyper(double p, double white, double black, double drawn, bool lower_tail, bool log_p) {
    white = rint(white);
    black = rint(black);
    drawn = rint(drawn);
    if (!is_probability(p, log_p) || !is_urn(white, black, drawn))
        return NOT_A_NUMBER;
    const double least = least_white_drawn(black, drawn), most = white < drawn ? white : drawn;
    if (least == most || p == tail_beyond(true, lower_tail, log_p))
        return least;
    if (p == tail_beyond(false, lower_tail, log_p))
        return most;
    const urn_moments moments = urn_moments_of(white, black, drawn);
    const double guess = urn_quantile(&moments, standard_normal_quantile(p, lower_tail, log_p));
    count_search search = count_search_of(guess, least, most);
    while (search.goes_on) {
        const double tail = phyper(search.x, white, black, drawn, lower_tail, log_p);
        count_search_step(&search, is_reached(tail, p, lower_tail, log_p));
    }
    return search.x;
}

// @provides urn_law urn_law_of
// @depends NOT_A_NUMBER fourfold fourfold_term is_urn scaled_exp_value urn_moments

/// The law of the cell with the least mean, whose support starts at 0.
typedef struct urn_law {
    double white, black, drawn;
    double origin, direction; ///< The wanted cell is origin + direction * that one. NaN for a bad urn.
    urn_moments moments;
    double mode, peak; ///< The mode's probability is 0 where draws do not need it.
} urn_law;

ROUTINE urn_law urn_law_of(double white, double black, double drawn) {
    white = rint(white);
    black = rint(black);
    drawn = rint(drawn);
    const bool counts_black = black < white;
    const double rare = counts_black ? black : white, common = counts_black ? white : black;
    const double left = common - drawn + rare;
    const bool counts_left = left < drawn;
    const double origin = counts_black ? (counts_left ? drawn - black : drawn) : (counts_left ? white : 0);
    urn_law law = {rare,
                   common,
                   counts_left ? left : drawn,
                   is_urn(white, black, drawn) ? origin : NOT_A_NUMBER,
                   counts_black == counts_left ? 1.0 : -1.0,
                   {0, 0, 0},
                   0,
                   0};
    if (isnan(law.origin) || rare == 0 || law.drawn == 0)
        return law;
    law.moments = urn_moments_of(rare, common, law.drawn);
    law.mode = floor((law.drawn + 1) / (rare + common + 2) * (rare + 1));
    if (law.moments.variance < 1e14) {
        const fourfold table = fourfold_of(law.mode, rare, common, law.drawn);
        law.peak = scaled_exp_value(fourfold_term(&table), false);
    }
    return law;
}

// @provides urn_draw_by_inversion
// @depends draws unif_rand urn_law

/// Takes the probabilities outwards from the mode, on each side in turn.
FUNCTION double urn_draw_by_inversion(const urn_law *law, draws *stream) {
    const double spare = law->black - law->drawn;
    double rest = unif_rand(stream) - law->peak, above = law->peak, below = law->peak;
    for (int away = 1; away < 400 && rest > 0; away++) {
        const double high = law->mode + away, low = law->mode - away;
        above *= (law->white - high + 1) / (spare + high) * ((law->drawn - high + 1) / high);
        if (rest <= above)
            return high;
        below *= (low + 1) / (law->white - low) * ((spare + low + 1) / (law->drawn - low));
        rest -= above + below;
        if (rest <= 0 && below > 0)
            return low;
    }
    return law->mode;
}

// @provides urn_draw_by_ratio
// @depends URN_HAT_OFFSET draws fourfold fourfold_term scaled_exp_value unif_rand urn_law

/// Stadlober, "The ratio of uniforms approach for generating discrete random variates", 1990. Over two thirds
/// of the trials succeed.
FUNCTION double urn_draw_by_ratio(const urn_law *law, draws *stream) {
    const double width = URN_HAT_SLOPE * sqrt(law->moments.variance + 0.5) + URN_HAT_OFFSET;
    for (int trial = 0; trial < 100; trial++) {
        const double u = unif_rand(stream), v = unif_rand(stream);
        const double x = floor(law->moments.mean + (0.5 + width * (v - 0.5) / u));
        if (x < 0 || x > law->white || x > law->drawn)
            continue;
        const fourfold table = fourfold_of(x, law->white, law->black, law->drawn);
        if (u * u * law->peak <= scaled_exp_value(fourfold_term(&table), false))
            return x;
    }
    return law->mode;
}

// @operation rhyper
// @hoists rhyper urn_draw urn_law_of
// @provides rhyper
// @depends ROUTINE draws norm_rand urn_draw_by_inversion urn_draw_by_ratio urn_law urn_quantile

/// From a variance of 1e14 on, the law is that of `urn_quantile` to about 1e-14.
ROUTINE double urn_draw(const urn_law *law, draws *stream) {
    const double variance = law->moments.variance;
    if (variance == 0)
        return law->origin;
    return law->origin + law->direction * (variance < 1000 ? urn_draw_by_inversion(law, stream)
                                           : law->peak > 0 ? urn_draw_by_ratio(law, stream)
                                                           : urn_quantile(&law->moments, norm_rand(stream)));
}

FUNCTION double rhyper(draws *stream, double white, double black, double drawn) {
    const urn_law law = urn_law_of(white, black, drawn);
    return urn_draw(&law, stream);
}
