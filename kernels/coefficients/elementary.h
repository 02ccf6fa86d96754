// Constants and polynomials. tools/dev/tables.py computes them from families/elementary.py.
// clang-format off
//
// log(2). The high part has 40 bits, so its product with any exponent is exact.
// @provides LOG_2 LOG_2_HIGH LOG_2_LOW ONE_OVER_LOG_2
// @depends same_bits

#define LOG_2 0.6931471805599453
#define LOG_2_HIGH 0.6931471805601177
#define LOG_2_LOW (-1.7239444525614835e-13)
#define ONE_OVER_LOG_2 1.4426950408889634

// Pi, and what rounding it loses.
// @provides PI PI_LOW
// @depends same_bits

#define PI 3.141592653589793
#define PI_LOW 1.2246467991473532e-16

// The factors of normal densities.
// @provides ROOT_2 ROOT_2_PI ONE_OVER_ROOT_2_PI LOG_ROOT_2_PI LOG_PI
// @depends same_bits

#define ROOT_2 1.4142135623730951
#define ROOT_2_PI 2.5066282746310007
#define ONE_OVER_ROOT_2_PI 0.3989422804014327
#define LOG_ROOT_2_PI 0.9189385332046728
#define LOG_PI 1.1447298858494002

// Euler's constant.
// @provides EULER
// @depends same_bits

#define EULER 0.5772156649015329

// What rounding 2 / 3 loses.
// @provides TWO_THIRDS_LOW
// @depends same_bits

#define TWO_THIRDS_LOW 3.700743415417188e-17

// expm1(r) = r + r^2 p(r) for |r| up to log(2) / 2. Its error is 3.2e-19.
// @provides exp_terms
// @depends same_bits

FUNCTION double exp_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    return 0.5 + x * ((((0.16666666666666677 + x * 0.04166666666666669) + x2 * (0.008333333333321823 + x *
           0.0013888888888890611)) + x4 * ((0.00019841269885217413 + x * 2.480158728227557e-05) + x2 *
           (2.7557245301278346e-06 + x * 2.7557328921080897e-07))) + x8 * (2.5108634075576024e-08 + x *
           2.0893587495115593e-09));
}

// log((1 + s) / (1 - s)) = 2 s + s^3 p(s^2) for |s| up to 0.1716. Its error is 1.2e-18.
// @provides log_terms
// @depends same_bits

FUNCTION double log_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.6666666666666735 + x * (((0.3999999999940917 + x * 0.2857142874375578) + x2 *
           (0.22222198419832662 + x * 0.1818357290897892)) + x4 * (0.15313816366872135 + x *
           0.1479843075094492));
}

// log((1 + s) / (1 - s)) = 2 s + 2 s^3 / 3 + s^5 p(s^2) for |s| up to 0.1716. Its error is 5.5e-17.
// @provides long_log_terms
// @depends same_bits

FUNCTION double long_log_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.4 + x * (((0.28571428571418916 + x * 0.22222222229115035) + x2 * (0.18181816307259901 + x *
           0.15384865710026924)) + x4 * ((0.1331518105125729 + x * 0.12494049021490819) + x2 *
           (-0.047436698301565224 + x * 1.398135302990867)));
}

// sin(pi r) = pi r + r^3 p(r^2) for |r| up to 1 / 4. Its error is 3.5e-18.
// @provides sine_terms
// @depends same_bits

FUNCTION double sine_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return -5.16771278004996 + x * (((2.55016403987406 + x * -0.5992645289782403) + x2 * (0.08214587022767604
           + x * -0.007370035163954914)) + x4 * 0.0004615993102316765);
}

// cos(pi r) = 1 + r^2 p(r^2) for |r| up to 1 / 4. Its error is 3.0e-19.
// @provides cosine_terms
// @depends same_bits

FUNCTION double cosine_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return -4.934802200544679 + x * (((4.058712126416665 + x * -1.3352627688430891) + x2 *
           (0.23533062976206837 + x * -0.025806875173669006)) + x4 * (0.001929340158221126 + x *
           -0.0001029802510635995));
}

// atan(t) = t + t^3 p(t^2) for |t| up to 1 / 2. Its error is 3.9e-18.
// @provides arctangent_terms
// @depends same_bits

FUNCTION double arctangent_terms(double x) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    return -0.33333333333332993 + x * ((((0.19999999999905715 + x * -0.14285714276601513) + x2 *
           (0.11111110668459405 + x * -0.09090896453078455)) + x4 * ((0.07692076993446176 + x *
           -0.06663840391698589) + x2 * (0.05858490003617172 + x * -0.051228133841495764))) + x8 *
           ((0.04188664357540348 + x * -0.027468090244881373) + x2 * 0.010139069432117488));
}
// clang-format on
