// Circular and hyperbolic functions, and their inverses. libm sees complex numbers of the first quadrant, so
// that symmetry, and not the library, settles the signs that C's Annex G leaves open.
#include "function.h"

#include <complex.h>
#include <math.h>

typedef reference_complex complex_function(reference_complex z);

static reference_complex in_first_quadrant(reference_complex z) {
    return reference_complex_of(fabsl(creall(z)), fabsl(cimagl(z)));
}

static long double sign_of(long double x) {
    return copysignl(1, x);
}

static reference_complex odd(complex_function *function, reference_complex z) {
    const reference_complex w = function(in_first_quadrant(z));
    return reference_complex_of(creall(w) * sign_of(creall(z)), cimagl(w) * sign_of(cimagl(z)));
}

static reference_complex complex_cosh(reference_complex z) {
    const reference_complex w = ccoshl(in_first_quadrant(z));
    return reference_complex_of(creall(w), cimagl(w) * sign_of(creall(z)) * sign_of(cimagl(z)));
}

static reference_complex complex_sinh(reference_complex z) {
    return odd(csinhl, z);
}

/// At infinity the array API has 1 + 0i, where C gives the zero the sign of sin(2 y).
static reference_complex complex_tanh(reference_complex z) {
    if (isinf(creall(z)))
        return reference_complex_of(sign_of(creall(z)), copysignl(0, cimagl(z)));
    return odd(ctanhl, z);
}

static reference_complex complex_asinh(reference_complex z) {
    return odd(casinhl, z);
}

static reference_complex complex_atanh(reference_complex z) {
    return odd(catanhl, z);
}

static reference_complex times_i(reference_complex z) {
    return reference_complex_of(-cimagl(z), creall(z));
}

static reference_complex over_i(reference_complex z) {
    return reference_complex_of(cimagl(z), -creall(z));
}

static reference_complex complex_sin(reference_complex z) {
    return over_i(complex_sinh(times_i(z)));
}

static reference_complex complex_cos(reference_complex z) {
    return complex_cosh(times_i(z));
}

static reference_complex complex_tan(reference_complex z) {
    return over_i(complex_tanh(times_i(z)));
}

static reference_complex complex_asin(reference_complex z) {
    return over_i(complex_asinh(times_i(z)));
}

static reference_complex complex_atan(reference_complex z) {
    return over_i(complex_atanh(times_i(z)));
}

static reference_complex complex_acos(reference_complex z) {
    const reference_complex w = cacosl(z);
    return reference_complex_of(creall(w), copysignl(cimagl(w), -cimagl(z)));
}

static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(sin, .on_real = sinl, .on_complex = complex_sin),
    REFERENCE_UNARY(cos, .on_real = cosl, .on_complex = complex_cos),
    REFERENCE_UNARY(tan, .on_real = tanl, .on_complex = complex_tan),
    REFERENCE_UNARY(asin, .on_real = asinl, .on_complex = complex_asin),
    REFERENCE_UNARY(acos, .on_real = acosl, .on_complex = complex_acos),
    REFERENCE_UNARY(atan, .on_real = atanl, .on_complex = complex_atan),
    REFERENCE_UNARY(sinh, .on_real = sinhl, .on_complex = complex_sinh),
    REFERENCE_UNARY(cosh, .on_real = coshl, .on_complex = complex_cosh),
    REFERENCE_UNARY(tanh, .on_real = tanhl, .on_complex = complex_tanh),
    REFERENCE_UNARY(asinh, .on_real = asinhl, .on_complex = complex_asinh),
    REFERENCE_UNARY(acosh, .on_real = acoshl, .on_complex = cacoshl),
    REFERENCE_UNARY(atanh, .on_real = atanhl, .on_complex = complex_atanh),
    REFERENCE_BINARY(atan2, .on_real = atan2l),
    REFERENCE_BINARY(hypot, .on_real = hypotl),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
