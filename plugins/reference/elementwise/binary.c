// Elementwise arithmetic of two tensors, or of one and a scalar.
//
// One real + - * or / is done in double, not long double. For float64 that is the correctly rounded result.
// For the narrower types a second rounding is harmless, since a double has over twice their digits and 2 more
// (Figueroa, "When is double rounding innocuous?", 1995); x86's long double does not have that for float64.
#include "function.h"

#include <complex.h>
#include <math.h>

static opreg_scalar sum_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return reference_wrapped((uint64_t)a.integer + (uint64_t)b.integer);
    return opreg_scalar_complex(a.real + b.real, a.imag + b.imag);
}

static opreg_scalar difference_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return reference_wrapped((uint64_t)a.integer - (uint64_t)b.integer);
    return opreg_scalar_complex(a.real - b.real, a.imag - b.imag);
}

static opreg_scalar product_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_scalar_is_integer(a))
        return reference_wrapped((uint64_t)a.integer * (uint64_t)b.integer);
    if (opreg_dtype_in(a.dtype, OPREG_DTYPES_FLOATING))
        return opreg_scalar_real(a.real * b.real);
    return reference_narrow(a.dtype, reference_product(a.dtype, reference_widen(a), reference_widen(b)));
}

/// The squares of a complex divisor's parts neither overflow nor vanish in long double. A divisor that is 0
/// or infinite gives what NumPy does.
static opreg_scalar quotient_of(opreg_scalar a, opreg_scalar b) {
    if (opreg_dtype_in(a.dtype, OPREG_DTYPES_FLOATING))
        return opreg_scalar_real(a.real / b.real);
    if (b.real == 0 && b.imag == 0)
        return opreg_scalar_complex(a.real / fabs(b.real), a.imag / fabs(b.real));
    if (!isinf(b.real) != !isinf(b.imag) && !isnan(b.real + b.imag))
        return isinf(b.real) ? opreg_scalar_complex(a.real / b.real, a.imag / b.real)
                             : opreg_scalar_complex(a.imag / b.imag, -a.real / b.imag);
    reference_wide divisor = reference_widen(b), conjugate = {divisor.real, -divisor.imag};
    reference_wide top = reference_product(a.dtype, reference_widen(a), conjugate);
    long double bottom = reference_product(a.dtype, divisor, conjugate).real;
    return reference_narrow(a.dtype, (reference_wide){top.real / bottom, top.imag / bottom});
}

static opreg_scalar integer_floor_quotient(opreg_scalar a, opreg_scalar b) {
    if (b.integer == 0)
        return b;
    if (a.dtype == OPREG_UINT64)
        return reference_wrapped((uint64_t)a.integer / (uint64_t)b.integer);
    if (b.integer == -1)
        return reference_wrapped(0 - (uint64_t)a.integer);
    const bool rounded_up = a.integer % b.integer != 0 && (a.integer < 0) != (b.integer < 0);
    return opreg_scalar_int(a.integer / b.integer - rounded_up);
}

static opreg_scalar integer_remainder(opreg_scalar a, opreg_scalar b) {
    const uint64_t taken = (uint64_t)integer_floor_quotient(a, b).integer * (uint64_t)b.integer;
    return b.integer == 0 ? b : reference_wrapped((uint64_t)a.integer - taken);
}

/// That of the exact quotient, as in NumPy and Python: 1 // 0.1 is 9, inf // 1 is NaN and -1 // inf is -1.
static long double real_floor_quotient(long double a, long double b) {
    const long double rest = fmodl(a, b);
    const long double whole = roundl((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : whole == 0 ? copysignl(0, a / b) : whole;
}

static long double real_remainder(long double a, long double b) {
    const double rest = fmod((double)a, (double)b);
    return rest == 0 ? copysignl(0, b) : (rest < 0) != (b < 0) ? rest + (double)b : rest;
}

static opreg_scalar integer_power(opreg_scalar base, opreg_scalar exponent) {
    if (reference_is_negative_integer(exponent) && base.integer != 1 && base.integer != -1)
        return opreg_scalar_int(0);
    uint64_t power = 1;
    for (int bit = 63; bit >= 0; bit--)
        power *= power * ((uint64_t)exponent.integer >> bit & 1 ? (uint64_t)base.integer : 1);
    return reference_wrapped(power);
}

/// As in NumPy, anything to the power 0 is 1, and powers up to LARGEST_WHOLE are products, so i^2 is real.
static reference_complex complex_power(reference_complex z, reference_complex w) {
    enum { LARGEST_WHOLE = 99 };
    const long double a = creall(w), b = cimagl(w);
    if (w == 0)
        return 1;
    if (z == 0)
        return a > 0 ? 0 : reference_complex_of(NAN, NAN);
    if (b == 0 && a == truncl(a) && fabsl(a) <= LARGEST_WHOLE && isfinite(cabsl(z))) {
        reference_complex factor = a < 0 ? 1 / z : z, power = factor;
        for (int done = 1; done < fabsl(a); done++)
            power *= factor;
        return power;
    }
    const long double size = creall(clogl(z)), angle = cargl(z);
    return cexpl(reference_complex_of(a * size - b * angle, a * angle + b * size));
}

static opreg_status scale(opreg_context *ctx, const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out) {
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, i, product_of(opreg_tensor_get(x, i), alpha));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_BINARY(add, .on_any = sum_of),
    REFERENCE_BINARY(subtract, .on_any = difference_of),
    REFERENCE_BINARY(multiply, .on_any = product_of),
    REFERENCE_BINARY(divide, .on_any = quotient_of),
    REFERENCE_BINARY(floor_divide, .on_real = real_floor_quotient, .on_any = integer_floor_quotient),
    REFERENCE_BINARY(remainder, .on_real = real_remainder, .on_any = integer_remainder),
    REFERENCE_BINARY(pow, .on_real = powl, .on_complex = complex_power, .on_any = integer_power),
    REFERENCE_KERNEL(scale, scale),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
