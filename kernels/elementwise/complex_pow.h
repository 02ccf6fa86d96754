// x1 to the power x2, of complex numbers.
// @kernel pow launch_binary complex
// @provides complex_pow
// @depends binary whole_power exponential complex_log reciprocal_of

/// As in NumPy, whole powers up to this are products, so that the square of i is real.
enum { LARGEST_WHOLE = 99 };

/// factor * whole + rest. Its low part is left out where it is too large to serve as a correction.
FUNCTION twofold exponent_part(real factor, real whole, real rest) {
    const twofold product = exact_product(factor, whole);
    twofold part = exact_sum(product.high, product.low + rest);
    part.low = fabs(part.low) < 0x1p-10f ? part.low : 0;
    return part;
}

/// exp(w log(z)), for z that is finite and not 0. The exponential makes a relative error of the absolute one
/// of its argument, so the large part of log |z|, a multiple of ln 2, is multiplied exactly.
FUNCTION number polar_power(number z, number w) {
    const int twos = is_near_unit_circle(z) ? 0 : exponent_of(z);
    const real whole = (real)twos * LN2_HIGH, angle = atan2(z.im, z.re);
    const real rest = fma((real)twos, (real)LN2_LOW, log_modulus(scaled_by_power(z, -twos)));
    const twofold size = exponent_part(w.re, whole, fma(w.re, rest, -w.im * angle));
    const twofold turn = exponent_part(w.im, whole, fma(w.im, rest, w.re * angle));
    const number power = exponential(complex_of(size.high, turn.high));
    if (!isfinite(larger_part(power)))
        return power;
    return plus(power, times(power, complex_of(size.low, turn.low)));
}

/// log(z), in which a part that vanished by underflow is still not 0, so that it may multiply an infinity.
FUNCTION number lasting_log(number z) {
    const number w = complex_log(z);
    if (z.re == 0 || z.im == 0 || isinf(z.re))
        return w;
    return complex_of(w.re == 0 ? REAL_LEAST : w.re, w.im == 0 ? mirrored(REAL_LEAST, z.im) : w.im);
}

FUNCTION number binary(number x1, number x2) {
    if (!is_nonzero(x2))
        return complex_of(1, 0);
    if (!is_nonzero(x1))
        return x2.re > 0 ? zero() : complex_of(NAN, NAN);
    if (!isfinite(x1.re) || !isfinite(x1.im) || !(fabs(x2.re) + fabs(x2.im) < 1 / REAL_EPSILON))
        return exponential(times(x2, isinf(larger_part(x2)) ? lasting_log(x1) : complex_log(x1)));
    if (x2.im == 0 && x2.re == trunc(x2.re) && fabs(x2.re) <= LARGEST_WHOLE)
        return whole_power(x2.re < 0 ? reciprocal_of(x1) : x1, (uint64_t)fabs(x2.re));
    return polar_power(x1, x2);
}
