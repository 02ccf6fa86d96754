// Constants and polynomials. tools/dev/tables.py computes them from families/polygamma.py.
// clang-format off
//
// The positive zero of digamma.
// @provides DIGAMMA_ZERO DIGAMMA_ZERO_LOW
// @depends same_bits

#define DIGAMMA_ZERO 1.4616321449683622
#define DIGAMMA_ZERO_LOW 9.549995429965697e-17

// digamma(x) = (x - DIGAMMA_ZERO) p(x) / (x q(x)) for x up to 4. Its relative error is 6.2e-17.
// @provides digamma_above
// @depends same_bits

FUNCTION double digamma_above(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.6841666717870696 + x * (((2.4036006533731715 + x * 2.655045813226755) + x2 * (1.295370724653064 +
           x * 0.3071635068559339)) + x4 * ((0.034976984882140155 + x * 0.001703864240244372) + x2 *
           (2.5715813916619835e-05 + x * 2.1986146593871577e-08)));
}

// The denominator of digamma_above.
// @provides digamma_below
// @depends same_bits

FUNCTION double digamma_below(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 1.0 + x * (((2.251797641948585 + x * 1.8222608473298427) + x2 * (0.6884739206926568 + x *
           0.12922467896448098)) + x4 * ((0.011647595395430584 + x * 0.0004383518289832147) + x2 *
           4.710140563276798e-06));
}

// digamma(x) = log(x) - 1 / (2 x) - p(1 / x^2) / x^2 for x from 4 on. Its error is 7.1e-17.
// @provides digamma_terms
// @depends same_bits

FUNCTION double digamma_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.08333333333333058 + x * (((-0.008333333330572915 + x * 0.00396825315347743) + x2 *
           (-0.004166556469933106 + x * 0.007567564710594649)) + x4 * ((-0.020725420903529964 + x *
           0.07287022582962598) + x2 * (-0.2470762386225244 + x * 0.5005671352945583)));
}

// B(2 k) / (2 k)! from k = 1, each as the sum of two doubles.
// @provides bernoulli_terms
// @depends same_bits

CONSTANT double bernoulli_terms[24] = {
    0.08333333333333333, 4.625929269271485e-18, -0.001388888888888889, 5.300543954373577e-20,
    3.306878306878307e-05, -2.2300719288557665e-21, -8.267195767195768e-07, 3.457597454003665e-23,
    2.08767569878681e-08, -1.2073450591132599e-24, -5.284190138687493e-10, 3.517096671929869e-27,
    1.3382536530684679e-11, -2.828354019907999e-29, -3.3896802963225827e-13, -1.4986928409964295e-29,
    8.586062056277845e-15, -6.05252374381974e-31, -2.174868698558062e-16, 4.961617782549996e-33,
    5.5090028283602295e-18, -1.49827152194499e-35, -1.3954464685812522e-19, -1.0350590497256251e-35
};
// clang-format on
