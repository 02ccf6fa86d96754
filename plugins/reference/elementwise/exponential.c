// Exponentials, logarithms and the error function. The array API's special values are those of C's Annexes F
// and G.
#include "function.h"

#include <complex.h>
#include <math.h>

/// exp(x) cos(y) - 1 = expm1(x) cos(y) - 2 sin(y / 2)^2.
static reference_complex complex_expm1(reference_complex z) {
    const long double x = creall(z), y = cimagl(z), half = sinl(y / 2);
    const reference_complex power = cexpl(z);
    if (!(fabsl(x) < 1) || z == 0)
        return reference_complex_of(creall(power) - 1, cimagl(power));
    return reference_complex_of(expm1l(x) * cosl(y) - 2 * half * half, cimagl(power));
}

static reference_complex complex_log1p(reference_complex z) {
    const long double x = creall(z), y = cimagl(z);
    const reference_complex plain = clogl(reference_complex_of(1 + x, y));
    return cabsl(z) < 0.5 ? reference_complex_of(log1pl(x * (2 + x) + y * y) / 2, cimagl(plain)) : plain;
}

static reference_complex log_to_base(reference_complex z, long double base) {
    const reference_complex natural = clogl(z);
    return reference_complex_of(creall(natural) / logl(base), cimagl(natural) / logl(base));
}

static reference_complex complex_log2(reference_complex z) {
    return log_to_base(z, 2);
}

static reference_complex complex_log10(reference_complex z) {
    return log_to_base(z, 10);
}

static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(exp, .on_real = expl, .on_complex = cexpl),
    REFERENCE_UNARY(expm1, .on_real = expm1l, .on_complex = complex_expm1),
    REFERENCE_UNARY(log, .on_real = logl, .on_complex = clogl),
    REFERENCE_UNARY(log1p, .on_real = log1pl, .on_complex = complex_log1p),
    REFERENCE_UNARY(log2, .on_real = log2l, .on_complex = complex_log2),
    REFERENCE_UNARY(log10, .on_real = log10l, .on_complex = complex_log10),
    REFERENCE_UNARY(erf, .on_real = erfl),
    REFERENCE_UNARY(erfc, .on_real = erfcl),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
