// Elementwise arithmetic of one tensor, and the parts of complex numbers.
#include "function.h"

#include <complex.h>
#include <math.h>

static opreg_scalar itself(opreg_scalar x) {
    return x;
}

static opreg_scalar negative_of(opreg_scalar x) {
    if (opreg_scalar_is_integer(x))
        return reference_wrapped(0 - (uint64_t)x.integer);
    return opreg_scalar_complex(-x.real, -x.imag);
}

static opreg_scalar integer_abs(opreg_scalar x) {
    return reference_is_negative_integer(x) ? negative_of(x) : x;
}

static reference_complex modulus(reference_complex z) {
    return cabsl(z);
}

static opreg_scalar sign_of(opreg_scalar x) {
    return opreg_scalar_real(x.real > 0 ? 1 : x.real < 0 ? -1 : x.real == 0 ? 0 : NAN);
}

/// One infinite part gives the direction of its axis, as in NumPy.
static reference_complex direction(reference_complex z) {
    const long double x = creall(z), y = cimagl(z);
    if (isnan(x) || isnan(y) || (isinf(x) && isinf(y)))
        return reference_complex_of(NAN, NAN);
    if (isinf(x) || isinf(y))
        return reference_complex_of(isinf(x) ? copysignl(1, x) : 0, isinf(y) ? copysignl(1, y) : 0);
    return z == 0 ? 0 : reference_complex_of(x / cabsl(z), y / cabsl(z));
}

/// A real square is rounded correctly in double: see binary.c.
static opreg_scalar square_of(opreg_scalar x) {
    if (opreg_scalar_is_integer(x))
        return reference_wrapped((uint64_t)x.integer * (uint64_t)x.integer);
    return opreg_scalar_real(x.real * x.real);
}

static reference_complex complex_square(reference_complex z) {
    const long double x = fabsl(creall(z)), y = fabsl(cimagl(z));
    return reference_complex_of((x - y) * (x + y), 2 * creall(z) * cimagl(z));
}

/// In double, so that float64 is not rounded twice.
static long double real_sqrt(long double x) {
    return sqrt((double)x);
}

static long double real_reciprocal(long double x) {
    return 1 / (double)x;
}

static reference_complex complex_reciprocal(reference_complex z) {
    const long double x = creall(z), y = cimagl(z), size = x * x + y * y;
    if (size == 0)
        return reference_complex_of(INFINITY, NAN);
    if (isinf(size))
        return reference_complex_of(copysignl(0, x), copysignl(0, -y));
    return reference_complex_of(x / size, -y / size);
}

static long double real_rsqrt(long double x) {
    return 1 / sqrtl(x);
}

static reference_complex complex_rsqrt(reference_complex z) {
    return complex_reciprocal(csqrtl(z));
}

/// Ties go to even, whatever the rounding mode.
static long double nearest_whole(long double x) {
    return fabsl(x - truncl(x)) == 0.5 ? 2 * roundl(x / 2) : roundl(x);
}

static reference_complex nearest_whole_parts(reference_complex z) {
    return reference_complex_of(nearest_whole(creall(z)), nearest_whole(cimagl(z)));
}

static opreg_scalar imaginary_part(opreg_scalar x) {
    return opreg_scalar_real(x.imag);
}

// A real output drops the imaginary part of what is stored in it.
static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(abs, .on_real = fabsl, .on_complex = modulus, .on_any = integer_abs),
    REFERENCE_UNARY(negative, .on_any = negative_of),
    REFERENCE_UNARY(sign, .on_complex = direction, .on_any = sign_of),
    REFERENCE_UNARY(square, .on_complex = complex_square, .on_any = square_of),
    REFERENCE_UNARY(sqrt, .on_real = real_sqrt, .on_complex = csqrtl),
    REFERENCE_UNARY(rsqrt, .on_real = real_rsqrt, .on_complex = complex_rsqrt),
    REFERENCE_UNARY(reciprocal, .on_real = real_reciprocal, .on_complex = complex_reciprocal),
    REFERENCE_UNARY(floor, .on_real = floorl, .on_any = itself),
    REFERENCE_UNARY(ceil, .on_real = ceill, .on_any = itself),
    REFERENCE_UNARY(round, .on_real = nearest_whole, .on_complex = nearest_whole_parts, .on_any = itself),
    REFERENCE_UNARY(trunc, .on_real = truncl, .on_any = itself),
    REFERENCE_UNARY(real, .on_any = itself),
    REFERENCE_UNARY(imag, .on_any = imaginary_part),
    REFERENCE_UNARY(conj, .on_complex = conjl, .on_any = itself),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
