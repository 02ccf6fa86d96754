// Counts the orderings that give each value of Wilcoxon's two statistics, in constant memory.
//
// The generating function of the rank sum is the product of (1 - z^(many + i)) / (1 - z^i), and that of the
// signed rank statistic the product of 1 + z^i, for i from 1 to `few` (DLMF 26.9.4 and 26.10.2). Both are
// symmetric, so only values up to the middle are counted.
// @provides rank_law rank_law_of
// @depends split_double

typedef struct rank_law {
    double few, many; ///< `many` is 0 for the signed rank statistic.
    double top, sd;   ///< The statistic runs from 0 to `top`.
    split_double total;
} rank_law;

FUNCTION rank_law rank_law_of(double few, double many) {
    const double top = many > 0 ? few * many : few * (few + 1) / 2;
    rank_law law = {
        few, many, top, sqrt(top * (few + 1 + (many > 0 ? many : few)) / 12), {1, many > 0 ? 0 : few}};
    for (int i = 1; many > 0 && i <= (int)few; i++) {
        const double next = law.total.mantissa * (many + i) / i;
        law.total.mantissa = next > 0x1p128 ? next * 0x1p-64 : next;
        law.total.exponent += next > 0x1p128 ? 64 : 0;
    }
    return law;
}

// @provides rank_count
// @depends same_bits

/// How many orderings give a value, and how many give at most that, in units of 2^exponent.
typedef struct rank_count {
    double at, up_to, exponent;
} rank_count;

// @provides tabled_rank_count RANK_TABLE_SIZE
// @depends ROUTINE rank_count rank_law

#define RANK_TABLE_SIZE 208

/// Multiplies the series out modulo 2^32, which is exact where the final counts fit.
ROUTINE rank_count tabled_rank_count(const rank_law *law, int value) {
    const int many = law->many > 0 ? (int)law->many : 0, factors = law->few < value ? (int)law->few : value;
    uint32_t counts[RANK_TABLE_SIZE] = {1};
    int degree = 0;
    for (int i = 1; i <= factors; i++) {
        degree += many ? many : i;
        const int last = degree < value ? degree : value, shift = many + i;
        for (int k = last; k >= shift; k--)
            counts[k] += many ? 0 - counts[k - shift] : counts[k - shift];
        for (int k = i; many && k <= last; k++)
            counts[k] += counts[k - i];
    }
    int64_t sum = 0;
    for (int k = 0; k <= value; k++)
        sum += counts[k];
    const rank_count count = {(double)counts[value], (double)sum, 0};
    return count;
}

// Larger counts are Cauchy's integral over the circle |z| = exp(-rate), by the trapezoid rule. Where the
// circle passes through the saddle point nothing cancels, however far out the value lies (Bornemann,
// "Accuracy and stability of computing high-order derivatives of analytic functions by Cauchy integrals",
// 2011).
// @provides rank_circle rank_circle_for
// @depends ROUTINE bits_of own_expm1 rank_law

typedef struct rank_circle {
    double rate;
    double factors; ///< The generating function's later factors are 1 on this circle.
    double nodes;
} rank_circle;

/// Tilts the law by exp(-rate x) until its mean is about `value`. The moments need only be rough, so their
/// sums are sampled.
ROUTINE rank_circle rank_circle_for(const rank_law *law, double value) {
    // The pole at 1 of the cumulative counts must stay two widths of the peak away.
    const double least = 2 / law->sd, linear = (law->top / 2 - value) / (law->sd * law->sd);
    rank_circle circle = {0, 0, 0};
    double next = linear > least ? linear : least;
    for (int turn = 0; turn < 40; turn++) {
        // With 24 bits, its products with whole numbers are exact.
        circle.rate = double_of(bits_of(next) >> 29 << 29);
        circle.factors = law->few * circle.rate < 45 ? law->few : ceil(45 / circle.rate);
        const int samples = circle.factors < 96 ? (int)circle.factors : 96;
        const double weight = circle.factors / samples, unit = law->many > 0 ? 1 : 2;
        double mean = 0, variance = 0;
        for (int sample = 0; sample < samples; sample++) {
            const double i = 0.5 + (sample + 0.5) * weight, j = law->many + unit * i;
            const double of_i = i / own_expm1(circle.rate * i), of_j = j / own_expm1(circle.rate * j);
            mean += weight * (of_i - of_j);
            variance += weight * (of_i * (of_i + i) - of_j * (of_j + j));
        }
        // Beyond this distance the tilted law, which the rule aliases, holds under exp(-40) by Bernstein's
        // bound.
        circle.nodes = ceil(fabs(mean - value) + 9 * sqrt(variance) + 40 / circle.rate);
        if (fabs(mean - value) < 0.25 * sqrt(variance) || (mean < value && next == least))
            break;
        // Newton's step for 1 / sqrt(mean), which is linear in the far tail.
        next = circle.rate + 2 * mean / variance * (sqrt(mean / value) - 1);
        next = next > least ? next : least;
    }
    return circle;
}

// Points of the circle are taken four at a time, so that their chains of products overlap.
// @provides rank_lanes rank_points rank_gaps RANK_LANES
// @depends PI ROUTINE cosine_terms nearest_small own_expm1 sine_terms

#define RANK_LANES 4

typedef struct rank_lanes {
    double real[RANK_LANES], imaginary[RANK_LANES];
} rank_lanes;

/// z = exp(-rate + 2 pi i index / nodes)
typedef struct rank_points {
    double rate, nodes, index[RANK_LANES];
} rank_points;

/// 1 - z^power, accurate near 0 too.
ROUTINE rank_lanes rank_gaps(const rank_points *points, double rate, double power) {
    const double gap = -own_expm1(-rate * power), twice_size = 2 * (1 - gap), nodes = points->nodes;
    rank_lanes gaps;
    for (int lane = 0; lane < RANK_LANES; lane++) {
        const double whole = points->index[lane] * power;
        const double r = (whole - nodes * nearest_small(whole / nodes)) / (2 * nodes), z = r * r;
        const double quarter_sine = r * PI + r * (PI_LOW + z * sine_terms(z));
        const double half_sine = 2 * quarter_sine * (1 + z * cosine_terms(z));
        gaps.real[lane] = gap + twice_size * half_sine * half_sine;
        gaps.imaginary[lane] = -twice_size * half_sine * (1 - 2 * quarter_sine * quarter_sine);
    }
    return gaps;
}

// @provides rank_values rank_values_at
// @depends RANK_LANES ROUTINE bits_of rank_law two_to

typedef struct rank_values {
    rank_lanes mantissa;
    double exponent[RANK_LANES];
} rank_values;

/// Multiplies by 1 + sense z^i for `count` powers from `first` on, where `gaps` is 1 - z. Each run of factors
/// starts from a fresh power, and only their small differences from it are recurred.
ROUTINE void multiply_rank_values(rank_values *values, const rank_points *points, const rank_lanes *gaps,
                                  double sense, int first, int count) {
    const int run = 32;
    rank_lanes product = values->mantissa;
    for (int done = 0; done < count; done += run) {
        rank_lanes start = first + done == 1 ? *gaps : rank_gaps(points, points->rate, first + done);
        rank_lanes rise, moved;
        for (int lane = 0; lane < RANK_LANES; lane++) {
            const double a = sense * (start.real[lane] - 1), b = sense * start.imaginary[lane];
            rise.real[lane] = a * gaps->real[lane] - b * gaps->imaginary[lane];
            rise.imaginary[lane] = a * gaps->imaginary[lane] + b * gaps->real[lane];
            start.real[lane] = (1 + sense) - sense * start.real[lane];
            start.imaginary[lane] = -b;
            moved.real[lane] = moved.imaginary[lane] = 0;
        }
        for (int left = count - done < run ? count - done : run; left > 0; left--)
            for (int lane = 0; lane < RANK_LANES; lane++) {
                const double a = moved.real[lane], b = moved.imaginary[lane];
                const double c = start.real[lane] + a, d = start.imaginary[lane] + b;
                const double e = product.real[lane], f = product.imaginary[lane];
                const double x = 1 - gaps->real[lane], y = gaps->imaginary[lane];
                product.real[lane] = c * e - d * f;
                product.imaginary[lane] = c * f + d * e;
                moved.real[lane] = (a * x + b * y) + rise.real[lane];
                moved.imaginary[lane] = (b * x - a * y) + rise.imaginary[lane];
            }
        for (int lane = 0; lane < RANK_LANES; lane++) {
            const double size = fabs(product.real[lane]) + fabs(product.imaginary[lane]);
            const double exponent = double_of(bits_of(size) >> 52 | bits_of(0x1p52)) - (0x1p52 + 1023);
            product.real[lane] *= two_to(-exponent);
            product.imaginary[lane] *= two_to(-exponent);
            values->exponent[lane] += exponent;
        }
    }
    values->mantissa = product;
}

/// The generating function.
FUNCTION rank_values rank_values_at(const rank_law *law, const rank_points *points, const rank_lanes *gaps,
                                    int factors) {
    rank_values values = {{{1, 1, 1, 1}, {0, 0, 0, 0}}, {0, 0, 0, 0}};
    multiply_rank_values(&values, points, gaps, law->many > 0 ? -1 : 1, 1, factors);
    if (law->many == 0)
        return values;
    for (int lane = 0; lane < RANK_LANES; lane++) {
        const double a = values.mantissa.real[lane], b = values.mantissa.imaginary[lane];
        values.mantissa.real[lane] = a / (a * a + b * b);
        values.mantissa.imaginary[lane] = -b / (a * a + b * b);
        values.exponent[lane] = -values.exponent[lane];
    }
    const double reach = ceil(45 / points->rate) - law->many;
    multiply_rank_values(&values, points, gaps, -1, (int)law->many + 1,
                         reach < factors ? (int)reach : factors);
    return values;
}

// @provides rank_terms rank_terms_at
// @depends RANK_LANES ROUTINE rank_law rank_values two_to

/// The real parts of the integrands of both counts, without the circle's radius, in units of 2^exponent.
typedef struct rank_terms {
    double at[RANK_LANES], up_to[RANK_LANES], exponent;
    double square[RANK_LANES]; ///< The squared modulus of the wanted one.
} rank_terms;

/// The point on the positive axis, in the first lane, sets the exponent for those that follow.
ROUTINE void rank_terms_at(rank_terms *terms, const rank_law *law, const rank_points *points, int factors,
                           double value, bool wants_tail) {
    const rank_lanes gaps = rank_gaps(points, points->rate, 1);
    const rank_values values = rank_values_at(law, points, &gaps, factors);
    const rank_lanes turn = rank_gaps(points, 0, -value);
    const double exponent = points->index[0] == 0 ? values.exponent[0] : terms->exponent;
    terms->exponent = exponent;
    for (int lane = 0; lane < RANK_LANES; lane++) {
        const double shift = values.exponent[lane] - exponent, scale = two_to(shift > -200 ? shift : -200);
        const double a = scale * values.mantissa.real[lane], b = scale * values.mantissa.imaginary[lane];
        const double c = 1 - turn.real[lane], d = turn.imaginary[lane];
        const double x = gaps.real[lane], y = gaps.imaginary[lane], inverse = 1 / (x * x + y * y);
        terms->at[lane] = a * c + b * d;
        terms->up_to[lane] = ((a * c + b * d) * x + (b * c - a * d) * y) * inverse;
        terms->square[lane] = (a * a + b * b) * (wants_tail ? inverse : 1);
    }
}

// @provides integrated_rank_count
// @depends LOG_2_HIGH RANK_LANES ROUTINE extended extended_plus own_exp own_expm1 own_ldexp rank_circle
// @depends rank_count rank_law rank_terms two_to

/// The count that is not wanted may have only a few digits.
ROUTINE rank_count integrated_rank_count(const rank_law *law, double value, bool wants_tail) {
    const rank_circle circle = rank_circle_for(law, value);
    // The sum may end with the peak on the positive axis, unless the peak at another root of unity counts.
    // The highest of those is at the second, third or fourth root.
    rank_points points = {circle.rate, 12, {0, 6, 4, 3}};
    rank_terms terms = {{0}, {0}, 0, {0}};
    rank_terms_at(&terms, law, &points, (int)circle.factors, value, wants_tail);
    const double negligible = 1e-33 * terms.square[0];
    const bool is_alone = terms.square[1] + terms.square[2] + terms.square[3] < 100 * negligible;

    // With this many nodes, only the cumulative counts beyond the top are aliased, and they are known.
    const double enough = law->top - value + 1;
    points.nodes = circle.nodes < enough ? circle.nodes : enough;
    extended at = extended_of(0), up_to = at;
    for (int first = 0; 2 * first <= (int)points.nodes; first += RANK_LANES) {
        for (int lane = 0; lane < RANK_LANES; lane++)
            points.index[lane] = first + lane;
        rank_terms_at(&terms, law, &points, (int)circle.factors, value, wants_tail);
        double more_at = 0, more_up_to = 0, squares = 0;
        for (int lane = 0; lane < RANK_LANES; lane++) {
            const double beyond = 2 * points.index[lane] - points.nodes;
            const double weight = beyond > 0 ? 0 : beyond == 0 || first + lane == 0 ? 1 : 2;
            more_at += weight * terms.at[lane];
            more_up_to += weight * terms.up_to[lane];
            squares += terms.square[lane];
        }
        at = extended_plus(at, more_at);
        up_to = extended_plus(up_to, more_up_to);
        if (is_alone && squares < negligible)
            break;
    }

    const double power = circle.rate * value, twos = rint(power * ONE_OVER_LOG_2);
    const extended taken = extended_product(twos, LOG_2_HIGH);
    const double factor = own_exp((power - taken.high) - (taken.low + twos * LOG_2_LOW)) / points.nodes;
    rank_count count = {at.high * factor, up_to.high * factor, terms.exponent + twos};
    if (points.nodes == enough)
        count.up_to -= own_ldexp(law->total.mantissa / own_expm1(circle.rate * enough),
                                 law->total.exponent - count.exponent);
    if (count.exponent < 100) {
        const double unit = two_to(count.exponent);
        count.at = rint(count.at * unit);
        count.up_to = rint(count.up_to * unit);
        count.exponent = 0;
    }
    return count;
}

// @provides rank_count_of
// @depends RANK_TABLE_SIZE ROUTINE integrated_rank_count rank_count rank_law

/// For a whole value from 0 to the middle.
ROUTINE rank_count rank_count_of(const rank_law *law, double value, bool wants_tail) {
    // 2^32 exceeds the partitions of 127, and those of any tabled value into distinct parts. No value has
    // more than a share 1 / (2 sd) of the orderings.
    const bool fits = value <= 127 || law->many == 0 ||
                      (law->total.exponent == 0 && law->total.mantissa < 0x1p33 * law->sd);
    return value < RANK_TABLE_SIZE && fits ? tabled_rank_count(law, (int)value)
                                           : integrated_rank_count(law, value, wants_tail);
}
